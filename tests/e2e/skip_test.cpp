#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {

TEST_CASE("specimen that passes", "[.]") {
  SUCCEED();
}

TEST_CASE("specimen that skips", "[.]") {
  skip("on purpose");
}

TEST_CASE("specimen that fails and skips", "[.]") {
  FAIL_CHECK("on purpose");
  skip("on purpose");
}

TEST_CASE("specimen that skips one round and fails the next", "[.]") {
  if (GENERATE(true, false)) return skip("on purpose");
  FAIL("on purpose");
}

TEST_CASE("specimen whose count of failures is the status of a skip", "[.]") {
  for (int count = 0; count < PERFGATE_SKIP_STATUS; ++count) FAIL_CHECK("on purpose");
}

TEST_CASE("a skip cannot hide a failure") {
  const Sandbox box;
  const auto status_of = [&](const std::string& specimen) {
    const fs::path program = fs::read_symlink("/proc/self/exe");
    return box.try_sh(shell_quote(program.string()) + " 'specimen " + specimen + "'").status;
  };
  CHECK(status_of("that passes") == 0);
  CHECK(status_of("that skips") == PERFGATE_SKIP_STATUS);
  for (const char* const specimen :
       {"that fails and skips", "that skips one round and fails the next",
        "whose count of failures is the status of a skip"}) {
    INFO(specimen);
    const int status = status_of(specimen);
    CHECK(status > 0);
    CHECK(status != PERFGATE_SKIP_STATUS);
  }
}

}  // namespace perfgate::testing
