#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Runs a GitHub job that writes every report, and keeps what it prints. All of it is in $OUT/kept.
Ran gate_and_keep_everything(const Sandbox& box, const std::string& arguments) {
  Ran ran = box.try_sh(R"(mkdir $OUT/kept; k=$OUT/kept
      GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$k/summary $PERFGATE compare HEAD~1 HEAD -v )" +
                       arguments + R"( --cache-dir $k/cache --history $k/h.db --markdown $k/r.md \
        --junit $k/r.xml --html $k/r.html --json $k/r.json >$k/printed 2>&1
      status=$?; cat $k/printed; cp $k/r.json $HOME/job.json; exit $status)");
  UNSCOPED_INFO(ran.text());
  return ran;
}

std::string files_that_hold(const Sandbox& box, const std::string& text) {
  return box.try_sh("grep -rlF -e " + shell_quote(text) + " $OUT/kept").text();
}

}  // namespace

TEST_CASE("a secret that a child prints is in no report, log or cache") {
  Sandbox box;
  const auto [name, value, arguments] = GENERATE(table<std::string, std::string, std::string>({
      {"NPM_TOKEN", "made-up-Zq7Xk-0123456789", "--pass-env 'NPM_*'"},
      {"LICENCE", "made-up-Zq7Xk-0123456789", "--pass-env LICENCE"},
      {"CORP_LICENCE", "made-up-Zq7Xk-0123456789", "--pass-env 'CORP_*'"},
      {"API_KEY", "<made&up>_*Zq7Xk*_|more\\", ""},
      {"DB_PASSWORD", "Zq7Xk", ""},
      {"DATABASE_URL", "postgres://user:madeupZq7Xk@host.invalid/db", ""},
      {"SIGNING_KEY", "-----BEGIN-----\nfirstZq7Xk0123456789\nsecondZq7Xk012345678\n", ""},
  }));
  box.environment[name] = value;
  // The value comes whole, in two writes, and among the words of a command that fails.
  const std::string leak = "v=$" + name + R"(; echo "was $v."; echo "was $v." >&2
      printf 'was %sZq' "${v%%Zq*}"; sleep 0.05; echo "7${v#*Zq7}."; cat "/$v")";
  const auto [build, command, status] = GENERATE(table<std::string, std::string, int>({
      {"./leak", "cat n", 2},
      {"./leak; true", "cat n", 0},
      {"true", "./leak", 2},
      {"true", "grep -q 2 n && ./leak; echo 1", 2},
  }));
  box.write("leak", "#!/bin/sh\n" + leak);
  box.write("perfgate.toml",
            "[build]\ncommand = '" + build + "'\n" + scored_benchmark("a", command));
  box.commit_change("n", "1\n", "1\n#2\n");

  CHECK(gate_and_keep_everything(box, arguments).status == status);
  CHECK(files_that_hold(box, "Zq7Xk").empty());
  CHECK_FALSE(files_that_hold(box, "***").empty());
}

TEST_CASE("a secret in a benchmark's name, or in a harness's message, is masked") {
  Sandbox box;
  box.environment["API_KEY"] = "made-up-Zq7Xk-0123456789";
  box.write("run", R"(#!/bin/sh
echo "BenchmarkGet/$API_KEY 1 $(cat n) ns/op"; echo "--- FAIL: BenchmarkPut"; echo "    put_test.go:1: $API_KEY")");
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\ncommand = './run'\nformat = 'go'");
  box.commit_change("n", "10", "20");
  const Ran ran = gate_and_keep_everything(box, "");
  CHECK(ran.verdict("a/BenchmarkGet/%API_KEY.539e%", "time") == "regressed");
  CHECK(files_that_hold(box, "Zq7Xk").empty());
}

TEST_CASE("the advice for a masked name accepts that benchmark and no other") {
  Sandbox box;
  box.environment["TABLE_KEY"] = "customer-orders";
  box.write("perfgate.toml",
            scored_benchmark("customer-orders", "cat n") + scored_benchmark("other", "cat n"));
  box.commit_change("n", "1\n", "2\n");
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --filter %TABLE_KEY.1db6%").out,
             has("'Perfgate-Accept: %TABLE_KEY.1db6%'"));
  box.commit("Accept\n\nPerfgate-Accept: %TABLE_KEY.1db6%");
  const Ran ran = box.gate("compare HEAD~2 HEAD");
  CHECK(ran.status == 1);
  CHECK(ran.verdict("%TABLE_KEY.1db6%", "score") == "accepted");
  CHECK(ran.verdict("other", "score") == "regressed");
}

TEST_CASE("a reader's complaint does not quote a secret") {
  Sandbox box;
  box.environment["DB_PASSWORD"] = "hunter2";
  box.write("run", "#!/bin/sh\necho benchmark,metric,value,unit; echo a,t,$DB_PASSWORD,s");
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\ncommand = './run'\nformat = 'csv'");
  box.commit_change("n", "1", "2");
  CHECK_THAT(gate_and_keep_everything(box, "").out, has("'***' should be a number"));
  CHECK(files_that_hold(box, "hunter2").empty());
}

TEST_CASE("masking changes no figure, name or verdict") {
  Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'db'\ncommand = 'cat n'\n[[benchmark.metric]]\nname = 'time'\n"
            "pattern = '(?P<name>\\S+) (?P<value>\\d+)'\nunit = 's'");
  box.commit_change("n", "postgres 1000000000000\n", "postgres 2000000000000\n");
  const Json::Value plain = box.gate("compare HEAD~1 HEAD --seed 1").result("db/postgres", "time");
  box.environment.insert({{"POSTGRES_PASSWORD", "postgres"},
                          {"A_SECRET", "2000000000000"},
                          {"DB_PASS", "fail"},
                          {"API_KEY", "regressed"}});
  const Ran ran = box.gate("compare HEAD~1 HEAD --seed 1");
  CHECK(ran.status == 1);
  CHECK(ran.report["verdict"] == "fail");
  for (const char* const field : {"verdict", "change", "base", "head"})
    CHECK(ran.result("db/postgres", "time")[field] == plain[field]);
}

TEST_CASE("versus and a config's own variables are masked too") {
  Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "echo was $API_KEY; false",
                                              "env = { API_KEY = 'made-up-Zq7Xk' }"));
  box.commit_change("n", "1", "2");
  CHECK_THAT(box.gate().text(), has("was ***") && !has("Zq7Xk"));
  box.environment["DB_PASSWORD"] = "swordfish";
  CHECK_THAT(box.perfgate("versus true 'echo was $DB_PASSWORD; false'").text(),
             has("was ***") && !has("swordfish"));
}

}  // namespace perfgate::testing
