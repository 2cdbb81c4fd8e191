#include "os/capacity.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

void put_under(const TemporaryFolder& root, const std::string& file, const std::string& text) {
  fs::create_directories((root.path() / file).parent_path());
  publish_file(root.path() / file, text + "\n");
}

}  // namespace

TEST_CASE("the tightest limit of any enclosing control group holds") {
  const TemporaryFolder root;
  const os::Capacity capacity(root.path());
  put_under(root, "proc/self/cgroup", "0::/jobs/7");
  put_under(root, "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB");
  put_under(root, "sys/fs/cgroup/jobs/7/cpu.max", "max 100000");
  put_under(root, "sys/fs/cgroup/jobs/7/memory.max", "max");
  CHECK(std::isinf(capacity.core_quota()));
  CHECK(capacity.free_memory() == 8000 * 1024);

  put_under(root, "sys/fs/cgroup/cpu.max", "400000 100000");
  put_under(root, "sys/fs/cgroup/jobs/cpu.max", "75000 50000");
  put_under(root, "sys/fs/cgroup/jobs/memory.max", "4096");
  CHECK(capacity.core_quota() == 1.5);
  CHECK(capacity.free_memory() == 4096);
}

TEST_CASE("a control group of version 1 limits the cores too") {
  const TemporaryFolder root;
  put_under(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  put_under(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  CHECK(std::isinf(os::Capacity(root.path()).core_quota()));
  put_under(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000");
  CHECK(os::Capacity(root.path()).core_quota() == 2);
}

TEST_CASE("two threads of one core count as one") {
  const TemporaryFolder root;
  for (const int thread : {0, 1, 2, 3}) {
    put_under(root,
              fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", thread),
              thread % 2 == 0 ? "0,2" : "1,3");
  }
  CHECK(os::Capacity(root.path()).separate({1, 2, 3, 8, 9}) == std::vector{1, 2, 8, 9});
}

}  // namespace perfgate::testing
