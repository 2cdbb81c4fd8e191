#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

namespace {

bool something_was_skipped = false;

}  // namespace

void perfgate::testing::skip(const std::string& reason) {
  something_was_skipped = true;
  WARN("SKIPPED: " + reason);
}

// PERFGATE_SKIP_STATUS means that something was skipped and nothing failed.
int main(int argc, char** argv) {
  const int status = Catch::Session().run(argc, argv);
  if (status == PERFGATE_SKIP_STATUS) return 1;  // Catch2 may return a count of failures.
  return status == 0 && something_was_skipped ? PERFGATE_SKIP_STATUS : status;
}
