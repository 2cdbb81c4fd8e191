#include "process/machine.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "core/text.hpp"

namespace perfgate::process {
namespace {

// The values of these keys for the first processor. x86 and Arm use different ones.
std::string cpu_fields(const std::set<std::string_view>& keys) {
  std::ifstream info("/proc/cpuinfo");
  std::vector<std::string> values;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::string_view text = line;
    const auto colon = text.find(':');
    if (colon != std::string_view::npos && keys.contains(trim(text.substr(0, colon)))) {
      values.emplace_back(trim(text.substr(colon + 1)));
    }
  }
  return join(values, " ");
}

}  // namespace

Machine this_machine() {
  utsname system{};
  uname(&system);
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  return {.hostname = system.nodename,
          .cpu = cpu_fields({"model name", "CPU implementer", "CPU part", "cpu"}),
          .os = fmt::format("{} {}", system.sysname, system.release),
          .architecture = system.machine,
          .cores = static_cast<std::uint64_t>(CPU_COUNT(&allowed)),
          .memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

std::string cpu_identity() {
  return cpu_fields({"model name", "cpu family", "model", "flags", "CPU implementer", "CPU part",
                     "Features", "cpu", "isa"});
}

}  // namespace perfgate::process
