#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// `app FILE` prints the file's number times a factor.
void commit_factors(const Sandbox& box, double base, double head) {
  const auto app = [](double factor) {
    return fmt::format(
        "#!/bin/sh\nawk '/fail/ {{ exit 3 }} {{ print \"score\", $1 * {} }}' <\"$1\"\n", factor);
  };
  box.commit_change("app", app(base), app(head));
}

std::string corpus_of(const std::string& glob, const std::string& more = "") {
  return "[[benchmark]]\nname = 'c'\ncommand = './app {file}'\nfor_each = '" + glob + "'\n" + more +
         "\n[[benchmark.metric]]\nname = 'score'\nunit = 's'\npattern = 'score (\\S+)'\n";
}

}  // namespace

TEST_CASE("a small loss on every file fails the geometric mean though no file proves it") {
  const Sandbox box;
  box.write("perfgate.toml", corpus_of("corpus/*"));
  for (int file = 1; file <= 8; ++file)
    box.write(fmt::format("corpus/{}", file), std::to_string(file));
  // Each launch has its own seeded noise of up to 2%.
  const auto app = [](double factor) {
    return fmt::format(R"sh(#!/bin/sh
      runs=$TMPDIR/$(cat $1); echo >>$runs
      awk -v run=$(wc -l <$runs) '{{ x = (run * 7919 + $1 * 104729 + {0} * 1e5) % 1009
        print "score", $1 * {0} * (0.98 + x * x % 1009 / 25000) }}' $1)sh",
                       factor);
  };
  box.commit_change("app", app(1), app(1.02));
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  for (int file = 1; file <= 8; ++file)
    CHECK(ran.verdict(fmt::format("c/corpus/{}", file), "score") == "ok");
  const Json::Value mean = ran.result("c/geomean", "score");
  CHECK(mean["verdict"] == "regressed");
  CHECK(mean["interval"][0].asDouble() > 0.005);
  CHECK_THAT(mean["base"]["median"].asDouble(), near(3.764, 0.01));  // The eighth root of 8!.

  const Ran alone = box.gate("compare HEAD~1 HEAD --filter c/geomean");
  CHECK(alone.report["results"].size() == 1);
  CHECK(alone.status == 1);
  CHECK(box.gate("compare HEAD~1 HEAD --filter c/corpus/1").report["results"].size() == 1);
  box.write("perfgate.toml",
            corpus_of("corpus/*") + "[[policy.rule]]\nmatch = 'c/geomean'\nthreshold = '4%'\n");
  CHECK(box.gate().status == 0);
}

TEST_CASE("any file name stays one argument and one failing file is one error") {
  const Sandbox box;
  const std::vector<std::string> names{"a b",  "it's",     "$(touch pwned)", "-n", "{output}{stem}",
                                       "q\"*", "new\nline"};
  for (const std::string& name : names) box.write(name + ".in", "1");
  box.write("bad.in", "fail");
  box.write("skip.in", "fail");
  box.write("skip-here.in", "fail");
  box.write(".hidden.in", "fail");
  box.write("perfgate.toml",
            corpus_of("*.in",
                      R"(exclude = { all = "skip.in", linux = ["*-here.in"], windows = ["a b.in"] }
      setup = "echo >>$OUT/setups"
      prepare = 'test -f "./{stem}.in"')") +
                "[policy]\nruns = 3\n");
  commit_factors(box, 1, 1.0001);
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.report["results"].size() == names.size() + 2);
  CHECK(ran.result("c/bad.in", "score")["error"]["kind"] == "run_failed");
  CHECK(ran.verdict("c/{output}{stem}.in", "score") == "ok");
  CHECK(ran.verdict("c/new\\x0aline.in", "score") == "ok");
  CHECK_THAT(ran.out, has("leaves out 1 file") && has("'c/bad.in' could not be measured"));
  CHECK(box.lines_in(box.outside() / "setups") == 2);
  CHECK(box.sh("find $HOME -name pwned").empty());
}

TEST_CASE("both sides get head's inputs and their own code") {
  const Sandbox box;
  box.write(
      "sub/perfgate.toml",
      "[[benchmark]]\nname = 'c'\nfor_each = 'corpus/*.sh'\ncommand = 'sh {file}'\ncwd = 'lib'\n"
      "[[benchmark.metric]]\nname = 'score'\nunit = 's'\npattern = 'score (.+)'\n");
  const std::string script = "cd $(dirname $0); echo score $(($(cat size) * $(cat ../lib/factor)))";
  for (const char* const name : {"kept", "gone"})
    box.write(fmt::format("sub/corpus/{}.sh", name), script);
  box.write("sub/corpus/size", "10");
  box.write("sub/lib/factor", "1");
  box.commit();
  box.sh("cd sub; git mv corpus/gone.sh corpus/new.sh; echo 100 >corpus/size; echo 2 >lib/factor");
  box.commit();
  const auto medians = [&](const std::string& name) {
    const Json::Value result =
        box.gate("compare HEAD~1 HEAD --config sub/perfgate.toml").result(name, "score");
    return fmt::format("{} {} {}", result["base"]["median"].asDouble(),
                       result["head"]["median"].asDouble(), result["verdict"].asString());
  };
  CHECK(medians("c/corpus/kept.sh") == "100 200 regressed");
  CHECK(medians("c/corpus/new.sh") == "100 200 regressed");
  CHECK(medians("c/corpus/gone.sh") == "0 0 removed");
  box.sh("sed -i 's/^cwd/inputs_from = \"base\"\\n&/' sub/perfgate.toml");
  CHECK(medians("c/corpus/gone.sh") == "10 20 regressed");
}

TEST_CASE("a file name stays text in a script for another shell") {
  const Sandbox box;
  for (const char* const name : {"a b", "it's", "$(touch pwned)", "`touch pwned`\\\""})
    box.write(fmt::format("in/{}", name), "score 1");
  box.commit_change("other", "1", "2");
  for (const std::string command :
       {"['sh', '-c', 'cat {file}']", R"(['bash', '-ec', 'cat "{file}"'])",
        R"("sh -c 'cat {file}'")", R"("# it's\ncat {file}")", "'echo `cat {file}`'"}) {
    INFO(command);
    box.write("perfgate.toml",
              replace_all(corpus_of("in/*"), "'./app {file}'", command) + "[policy]\nruns = 3\n");
    CHECK(box.gate("compare HEAD~1 HEAD --measure-all").status == 0);
  }
  CHECK(box.sh("find $HOME -name pwned").empty());
}

TEST_CASE("inputs are shared through links and deletions or else the gate warns") {
  const Sandbox box;
  box.write("data/x", "10");
  box.write("parts/x", "1");
  box.write("parts/extra", "7");
  box.write(".gitignore", "ignored");
  box.write("links/ignored", "1");
  box.write("app", "#!/bin/sh\necho score $(cat $1 ${1%/*}/extra | wc -c)\n");
  box.sh("ln -s ../data/x links/x");
  box.commit();
  box.sh("git rm -q parts/extra; echo 1000 >data/x");
  box.commit();
  for (const char* const glob : {"links/*", "parts/x*"}) {
    box.write("perfgate.toml", corpus_of(glob));
    const Ran ran = box.gate();
    const Json::Value result = ran.result("c/" + std::string(glob, 6) + "x", "score");
    CHECK(result["base"]["median"] == result["head"]["median"]);
    CHECK_THAT(ran.out, has("both get head's"));
    CHECK((ran.out.find("links/ignored") != std::string::npos) == (glob[0] == 'l'));
  }
  box.write("perfgate.toml", replace_all(corpus_of("data/*"), "{file}", "data/{stem}"));
  CHECK_THAT(box.gate().warnings(), has("Each side reads its own 'data/x'"));
}

TEST_CASE("a corpus that would hide a file or use none is refused") {
  const Sandbox box;
  for (const char* const side : {"a", "b"}) box.write(box.outside() / side / "data/x", "3");
  box.write("perfgate.toml",
            replace_all(corpus_of("@"), "'@'", "['../out/a/data/*', '../out/b/data/*']"));
  CHECK_THAT(box.perfgate("list").err, has("would both be named 'c/data/x'"));
  box.write("perfgate.toml", replace_all(corpus_of("../out/a/data/*"), " {file}", ""));
  CHECK_THAT(box.perfgate("list").err, has("nothing uses {file} or {stem}"));
}

TEST_CASE("a corpus may lie outside the repository and a glob must match") {
  const Sandbox box;
  box.write(box.outside() / "data/deep/x", "3");
  commit_factors(box, 1, 2);
  for (const std::string& glob :
       {(box.outside() / "data/**/x").string(), std::string("../out/data/*/x")}) {
    box.write("perfgate.toml", corpus_of(glob));
    CHECK(box.gate().verdict("c/data/deep/x", "score") == "regressed");
    CHECK_THAT(box.perfgate("list").out, has("c/data/deep/x") && has("c/geomean"));
  }
  box.write("perfgate.toml", "[build]\ncommand = 'touch $OUT/built'\n" + corpus_of("none/*.c"));
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("perfgate.toml:6: 'none/*.c' matches no file"));
  CHECK_FALSE(fs::exists(box.outside() / "built"));
}

TEST_CASE("each build variant is compared with itself across a matrix") {
  const Sandbox box;
  box.write("perfgate.toml", R"([build]
      command = "echo {variant} >>$OUT/builds; cp $FROM factor"
      env = { FROM = "{variant}" }
      [[build.variant]]
      name = "plain"
      [[build.variant]]
      name = "lto"
      env = { FROM = "lto" }
      )" +
                                 scored_benchmark("m", "echo $(($(cat factor) * {n} * $N))",
                                                  "matrix = { n = [1, 3] }\nenv = { N = '{n}' }") +
                                 "[[benchmark]]\nname = 'mac'\ncommand = 'false'\nonly_on = "
                                 "'macos'\n[[policy.rule]]\nmatch = 'mac'\n");
  box.write("plain", "100");
  box.commit_change("lto", "10", "20");
  const Ran ran = box.gate();
  CHECK(ran.report["results"].size() == 4);
  CHECK(ran.verdict("m/variant=plain/n=3", "score") == "ok");
  CHECK(ran.result("m/variant=lto/n=3", "score")["head"]["median"].asDouble() == 180);
  CHECK(ran.verdict("m/variant=lto/n=1", "score") == "regressed");
  CHECK_THAT(ran.out, has("Left out here by 'only_on': 'mac'"));
  CHECK(box.gate("compare HEAD~1 HEAD --accept m").status == 0);

  box.sh("rm -r $OUT/builds $HOME/.cache");
  CHECK(box.gate("compare HEAD~1 HEAD --filter 'm/variant=plain/*'").status == 0);
  CHECK(box.sh("cat $OUT/builds") == "plain\nplain");
}

}  // namespace perfgate::testing
