#include "git/libgit2.hpp"

#include <git2.h>
#if __has_include(<git2/sys/errors.h>)
#include <git2/sys/errors.h>
#endif

#include "support/catch.hpp"

namespace perfgate::testing {

TEST_CASE("only a failure of the repository advises git fsck") {
  git_libgit2_init();
  git_error_set_oom();
  CHECK_THAT(git::fix_for_last_error(), has("memory") && !has("fsck"));
  git_error_set_str(GIT_ERROR_OS, "No space left on device");
  CHECK_THAT(git::fix_for_last_error(), has("disk space") && !has("fsck"));
  git_error_set_str(GIT_ERROR_ODB, "object not found");
  CHECK_THAT(git::fix_for_last_error(), has("git fsck"));
  git_libgit2_shutdown();
}

}  // namespace perfgate::testing
