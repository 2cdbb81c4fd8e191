#include "os/capacity.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <set>

namespace perfgate::os {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// A limit that is not set reads "max" or -1.
double limit_in(const fs::path& file) {
  double amount = 0;
  if (std::ifstream(file) >> amount && amount > 0) return amount;
  return unlimited;
}

}  // namespace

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

std::vector<int> Capacity::separate(std::vector<int> threads) const {
  std::set<std::string> seen;
  std::erase_if(threads, [&](int thread) {
    std::ifstream file(
        root_ / fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", thread));
    std::string siblings;
    return file >> siblings && !seen.insert(siblings).second;
  });
  return threads;
}

std::vector<fs::path> Capacity::groups() const {
  std::vector<fs::path> all;
  std::ifstream lines(root_ / "proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("0::")) continue;
    for (std::string group = line.substr(3) + "/"; !group.empty();) {
      group.erase(group.rfind('/'));
      all.push_back(root_ / ("sys/fs/cgroup" + group));
    }
  }
  return all;
}

double Capacity::core_quota() const {
  const fs::path version_1 = root_ / "sys/fs/cgroup/cpu";
  double cores = limit_in(version_1 / "cpu.cfs_quota_us");
  if (cores < unlimited) cores /= limit_in(version_1 / "cpu.cfs_period_us");
  for (const fs::path& group : groups()) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period)
      cores = std::min(cores, quota / period);
  }
  return cores;
}

double Capacity::free_memory() const {
  double bytes = limit_in(root_ / "sys/fs/cgroup/memory/memory.limit_in_bytes");
  for (const fs::path& group : groups()) bytes = std::min(bytes, limit_in(group / "memory.max"));
  std::ifstream info(root_ / "proc/meminfo");
  double kibibytes = 0;
  for (std::string word; info >> word;) {
    if (word == "MemAvailable:" && info >> kibibytes) bytes = std::min(bytes, kibibytes * 1024);
  }
  return bytes;
}

}  // namespace perfgate::os
