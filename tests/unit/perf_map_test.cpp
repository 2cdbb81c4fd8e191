#include "workload/tools/perf_map.hpp"

#include "support/catch.hpp"

namespace perfgate::testing {

TEST_CASE("compiled code keeps only the last name that its memory was given") {
  const TemporaryFolder folder;
  const fs::path map = folder.path() / "perf-1.map";
  workload::drop_replaced_names(map);
  CHECK_FALSE(fs::exists(map));
  publish_file(map, "f0 10 before\n100 10 old a\n110 20 old b\n130 8 after\n0x108 0x10 new\n");
  workload::drop_replaced_names(map);
  CHECK(read_file(map) == "f0 10 before\n0x108 0x10 new\n130 8 after\n");
}

}  // namespace perfgate::testing
