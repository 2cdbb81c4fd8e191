#include "support/catch.hpp"
#include "support/forge.hpp"
#include "util/text.hpp"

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
  forge.sh(
      "cd $OUT/root/*/share; ls man/man1/perfgate.1 bash-completion/*/perfgate zsh/*/_perfgate "
      "fish/*/perfgate.fish");
}

TEST_CASE("the release archive gates a change in a root that has nothing installed") {
  const Sandbox box;
  if (!pack_release(box)) return;
  if (box.try_sh("unshare -rm true").status != 0) return skip("it needs a mount namespace");
  const Ran ran =
      box.try_sh(shell_quote(PERFGATE_SOURCE_DIR "/ci/try-release") + " $OUT/release/*.tar.gz");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("FAIL: 'app' regressed") && !has("arning"));
}

TEST_CASE("the release archive has the terms of all that is linked, and offers the source") {
  const Sandbox box;
  if (!pack_release(box)) return;
  box.sh("tar -xzf $OUT/release/*.tar.gz --strip-components=1");
  const fs::path notices = "share/doc/perfgate/libraries";
  const std::string linked =
      box.sh("sed -n 's|^LOAD /|/|p' " + shell_quote(PERFGATE_BUILD_DIR "/portable/perfgate.map") +
             R"( | xargs -d '\n' realpath | grep ^/usr/lib/ | xargs dpkg -S | cut -d: -f1 |
               sort -u | xargs dpkg-query -W -f '${source:Package} ${source:Version}\n')");
  CHECK_THAT(linked, has("glibc") && has("libgit2"));
  for (const std::string& package : split(linked, '\n'))
    CHECK_THAT(box.read(notices / "debian-sources"), has(package + "\n"));

  const std::string named =
      box.sh("cd " + notices.string() +
             R"(; grep -rho 'common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' copyright | sort -u)");
  for (const std::string& text : split(named, '\n')) {
    INFO(text);
    CHECK(fs::exists(box.repository() / notices / text));
  }
  CHECK_THAT(box.read(notices / "common-licenses/LGPL-2.1"), has("Version 2.1, February 1999"));
  CHECK_THAT(box.read(notices / "common-licenses/Apache-2.0"), has("Version 2.0, January 2004"));
  CHECK_THAT(box.read(notices / "README.md"),
             has(box.sh("basename $OUT/release/*.tar.gz .tar.gz") + ".sources.tar"));
}

TEST_CASE("the man page has every option of every command") {
  const Sandbox box;
  const Ran page = box.try_sh("$PERFGATE manual man | groff -man -ww -Tascii -P-cbou -rLL=500n");
  CHECK(page.err.empty());
  const std::string options =
      box.sh(R"(for verb in $($PERFGATE --help | sed -n 's/^  \([a-z]*\)   .*/\1/p'); do
      echo perfgate $verb; $PERFGATE $verb --help | grep -oe '--[a-z-]*'; done | grep -v help)");
  CHECK_THAT(options, has("--shard") && has("perfgate bisect"));
  for (const std::string& option : split(options, '\n')) CHECK_THAT(page.out, has(option));
}

TEST_CASE("each shell completes commands, options, their choices and revisions") {
  Sandbox box;
  box.commit_change("n", "1", "2");
  // Each prints what is offered at the end of $LINE.
  const std::string script = GENERATE(
      as<std::string>(),
      R"x($PERFGATE manual bash >c; bash -c 'source c; COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
          _perfgate perfgate "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')x",
      R"x($PERFGATE manual fish >c; fish -c 'source c; complete -C "$LINE"' | cut -f1)x",
      R"x($PERFGATE manual zsh >_perfgate; zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
          zpty -w shell "fpath=($PWD \$fpath); autoload compinit; compinit -uD; alias perfgate=\"echo >offered\"; setopt complete_aliases"
          zpty -w shell "$LINE"$'"'\t'"'; zpty -w shell exit; zpty -r shell >/dev/null'; awk '{ print $NF }' offered)x");
  INFO(script);
  for (const auto& [line, offered] :
       std::map<std::string, std::string>{{"bis", "bisect"},
                                          {"compare --sha", "--shard"},
                                          {"compare --policy nois", "noisy-runner"},
                                          {"history --format benchv", "benchview"},
                                          {"compare mai", "main"}}) {
    box.environment["LINE"] = "perfgate " + line;
    CHECK(box.sh(script) == offered);
  }
}

}  // namespace perfgate::testing
