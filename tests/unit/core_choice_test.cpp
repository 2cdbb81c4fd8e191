#include "schedule/pairs/core_choice.hpp"

#include "support/catch.hpp"

namespace perfgate::testing {

TEST_CASE("a pair is held to one core only once neither side has shown a second thread") {
  const os::Usage single{.wall_seconds = 1, .cpu_seconds = 1, .blocks = 1};
  const os::Usage waiting{.wall_seconds = 1, .cpu_seconds = 1, .blocks = 2};
  const os::Usage parallel{.wall_seconds = 1, .cpu_seconds = 2, .blocks = 1};

  schedule::CoreChoice choice;
  CHECK_FALSE(choice.holds_to_one());
  choice.learn_from({single, waiting});
  CHECK_FALSE(choice.holds_to_one());
  const bool seen_parallel = GENERATE(false, true);
  if (seen_parallel) choice.learn_from({parallel, single});
  choice.learn_from({single, single});
  CHECK(choice.holds_to_one() != seen_parallel);
}

}  // namespace perfgate::testing
