#include "execute/slurm/job.hpp"
#include "support/catch.hpp"

namespace perfgate::testing {

TEST_CASE("polling of Slurm backs off on a long job") {
  CHECK(execute::polling_interval(0) < 1);
  CHECK(execute::polling_interval(60) < 5);
  CHECK(execute::polling_interval(3600) == 30);
}

TEST_CASE("a job that only waits its turn may still start") {
  const auto hopeless = [](const std::string& reason) {
    return execute::Status{.state = "PENDING", .reason = reason}.can_never_start();
  };
  for (const char* const reason :
       {"Priority", "Resources", "QOSMaxJobsPerUserLimit", "PartitionDown"})
    CHECK_FALSE(hopeless(reason));
  for (const char* const reason :
       {"PartitionConfig", "QOSMaxWallDurationPerJobLimit", "InvalidAccount"})
    CHECK(hopeless(reason));
}

}  // namespace perfgate::testing
