#include "os/machine.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <set>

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

// The cores that this process may run on.
std::vector<int> allowed_cores() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

// Bytes that could be used without swapping, within the limit of a container.
double available_memory() {
  double bytes = std::numeric_limits<double>::infinity();
  std::ifstream info("/proc/meminfo");
  double amount = 0;
  for (std::string word; info >> word;) {
    if (word == "MemAvailable:" && info >> amount) bytes = amount * 1024;
  }
  std::vector<std::string> limits{"/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    for (std::string group = line.substr(3) + "/"; !group.empty();) {
      group.erase(group.rfind('/'));
      limits.push_back("/sys/fs/cgroup" + group + "/memory.max");
    }
  }
  for (const std::string& limit : limits) {
    if (std::ifstream(limit) >> amount) bytes = std::min(bytes, amount);
  }
  return bytes;
}

class RealHost final : public Host {
 public:
  std::vector<Finished> run_together(std::span<const Launch> launches) override {
    return os::run_together(launches);
  }
  [[nodiscard]] double now() const override { return watch_.seconds(); }
  [[nodiscard]] std::vector<int> cores() const override { return allowed_cores(); }
  // The kernel has put perfgate itself where there is room.
  [[nodiscard]] int quiet_core() const override { return sched_getcpu(); }
  [[nodiscard]] double free_memory() const override { return available_memory(); }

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
