#include "os/machine.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "os/capacity.hpp"
#include "os/host.hpp"
#include "util/stopwatch.hpp"
#include "util/text.hpp"

namespace perfgate::os {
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

class RealHost final : public Host {
 public:
  std::vector<Finished> run_together(std::span<const Launch> launches) override {
    return os::run_together(launches);
  }
  [[nodiscard]] double now() const override { return watch_.seconds(); }
  [[nodiscard]] std::vector<int> cores() const override {
    return Capacity().separate(allowed_cores());
  }
  [[nodiscard]] double core_quota() const override { return Capacity().core_quota(); }
  // The kernel has put perfgate itself where there is room.
  [[nodiscard]] int quiet_core() const override { return sched_getcpu(); }
  [[nodiscard]] double free_memory() const override { return Capacity().free_memory(); }

 private:
  Stopwatch watch_;
};

}  // namespace

Host& real_host() {
  static RealHost host;
  return host;
}

Machine this_machine() {
  utsname system{};
  uname(&system);
  return {.hostname = system.nodename,
          .cpu = cpu_fields({"model name", "CPU implementer", "CPU part", "cpu"}),
          .os = fmt::format("{} {}", system.sysname, system.release),
          .architecture = system.machine,
          .cores = allowed_cores().size(),
          .memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

std::string cpu_identity() {
  return cpu_fields({"model name", "cpu family", "model", "flags", "CPU implementer", "CPU part",
                     "Features", "cpu", "isa"});
}

}  // namespace perfgate::os
