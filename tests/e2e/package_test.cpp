#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {

TEST_CASE("the installed program gates a repository by itself") {
  Forge forge;
  forge.use_callers_tools();
  forge.environment["BUILD"] = PERFGATE_BUILD_DIR;
  const std::string way = GENERATE("install", "TGZ", "DEB");
  if (way != "install" &&
      forge.try_sh(
               R"(ldd "$BUILD/perfgate" | grep git2 | grep -Eq '> (/usr)?/lib' && command -v dpkg-shlibdeps)")
              .status != 0) {
    return skip("a package needs Debian's tools and libraries");
  }
  if (way == "install") {
    forge.sh(R"(cmake --install "$BUILD" --prefix $OUT/root/usr)");
  } else {
    forge.sh(R"(cd $OUT; cpack --config "$BUILD/CPackConfig.cmake" -G )" + way);
    forge.sh(way == "DEB" ? "cd $OUT; dpkg-deb -x perfgate_*.deb root"
                          : "cd $OUT; mkdir root; tar -xf perfgate-*.tar.gz -C root");
  }
  if (way == "DEB")
    CHECK_THAT(forge.sh("dpkg-deb -f $OUT/*.deb Depends"), has("libgit2") && has("git,"));
  CHECK(forge.try_sh("$OUT/root/*/bin/perfgate compare main...topic --policy strict").status == 1);
  CHECK_THAT(forge.sh("cat $OUT/root/*/share/doc/perfgate/docs/commands.md"), has("compare"));
}

TEST_CASE("the release archive gates a change in a root that has nothing installed") {
  const Sandbox box;
  if (!pack_release(box)) return;
  if (box.try_sh("unshare -rm true").status != 0) return skip("it needs a mount namespace");
  const Ran ran = box.try_sh(shell_quote(PERFGATE_SOURCE_DIR "/ci/try-release") + " $OUT/release/*.tar.gz");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("FAIL: 'app' regressed") && !has("arning"));
}

}  // namespace perfgate::testing
