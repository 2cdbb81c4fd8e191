#include "config/policy/load_policy.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"
#include "workload/command.hpp"

namespace perfgate::testing {
namespace {

Subject timed(const std::string& benchmark, const std::string& metric) {
  for (const Subject& subject :
       config::Benchmark{benchmark, workload::plain_command({}, "")}.subjects()) {
    if (subject.metric.name == metric) return subject;
  }
  return {};
}

}  // namespace

TEST_CASE("a mistake in a config is given its line and a fix") {
  const std::string benchmark = "[[benchmark]]\nname = 'a'\ncommand = 'x'\n";
  const std::string client = "[[benchmark]]\nname = 'a'\ncommand = 'c {port}'\n";
  const auto [text, place, advice] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"[policy]\ntreshold = '5%'", ":2: unknown key 'treshold'", "did you mean 'threshold'?"},
      {"[polcy]", ":1: unknown key", "did you mean 'policy'?"},
      {"[policy]\n\nthreshold = 5", ":3:", "bare number"},
      {"[policy]\nthreshold = 5%", ":2:", "quotes"},
      {"[policy]\nmethod = 'pared'", ":2:", "did you mean 'paired'?"},
      {"[policy]\nconfidence = 99", ":2:", "0.99"},
      {"[policy]\nconfidence = '0.95'", ":2:", "0.99"},
      {"[policy]\nruns = 0", ":2:", "whole number from 1"},
      {"[policy]\ndrop_first = -1", ":2:", "whole number from 0"},
      {"[policy]\nmin_runs = 9\nmax_runs = 3", ":2:", "more than 'max_runs'"},
      {"[policy]\nmax = nan", ":2:", "amount"},
      {"[build]\ntimeout = 60", ":2:", "60s"},
      {"[benchmark]\nname = 'a'", ":1:", "[[benchmark]]"},
      {"[[benchmark]]\nname = 'a'", ":1:", "add command"},
      {"[[benchmark]]\nname = 'a'\ncommand = []", ":3:", "list of strings"},
      {benchmark + benchmark, ":4:", "also named 'a'"},
      {benchmark + "size = 'f'", ":3:", "runs nothing"},
      {benchmark + "format = 'cvs'", ":4:", "did you mean 'csv'?"},
      {benchmark + "env = { A = [] }", ":4:", "NAME"},
      {benchmark + "[[benchmark.metric]]\nname = 'm'\npattern = '('", ":6:", "RE2"},
      {benchmark + "[[benchmark.metric]]\nname = 'm'\npattern = 'x'", ":6:", "exactly one"},
      {benchmark + "exclude = ['x']", ":4:", "needs 'for_each', 'functions' or 'harness'"},
      {benchmark + "packages = './...'", ":4:", "needs 'harness'"},
      {benchmark + "harness = 'go'\npackages = './...'", ":5:", "remove 'command'"},
      {benchmark + "service.command = 's {port}'", ":3:", "not told the service's {port}"},
      {client + "service.command = 's 8080'", ":4:", "not told the service's {port}"},
      {client + "service = { command = 's {port}', ready = 'c {prot}' }", ":4:", "{prot}"},
      {client + "service.command = 's {port}'\nmatrix.port = [1]", ":4:", "rename that axis"},
      {client + "service.command = 's localhost:80'\nenv.P = '{port}'", ":4:", "not told"},
      {client, ":3:", "unknown placeholder {port}"},
      {std::string("\xff\xfe[\0", 4), ":1:", "UTF-8"},
      {"a = " + std::string(1000, '['), ":1:", "nested"},
      {std::string(100000, 'a'), ":1:", "limit of 16384"},
  }));
  const std::string& config = text;
  CHECK_THAT(error_of([&] { plan_of(config, "p.toml"); }), has("p.toml" + place) && has(advice));
}

TEST_CASE("a config with CRLF and a byte-order mark reads like a clean one") {
  const auto plan = plan_of(
      "\xef\xbb\xbf[build]\r\ncommand = \"\"\"\r\na\r\nb\"\"\"\r\ntimeout = '2m'\r\n", "p.toml");
  CHECK(plan.build.command.text() == "a\nb");
  CHECK(plan.build.timeout == 120);
}

TEST_CASE("the default policy has the documented values") {
  const policy::Policy policy = policy_with("");
  const policy::Rule wall = policy.rule_for(timed("a", "wall_time"));
  CHECK(wall.method == policy::Method::paired);
  CHECK(wall.threshold == 0.05);
  CHECK(wall.confidence == 0.99);
  CHECK(wall.drop_first == 1);
  CHECK_FALSE(wall.gross);
  CHECK(wall.overtime == 10);
  CHECK(wall.action == Action::fail);
  CHECK(policy.rule_for(timed("a", "cpu_time")).action == Action::warn);
  CHECK(policy.rule_for(timed("a", "peak_rss")).min_change == 1048576);

  const policy::Rule file = policy.rule_for({"a", "", make_metric("cpu_time", "s"), Origin::files});
  CHECK(file.method == policy::Method::unpaired);
  CHECK(file.drop_first == 0);
  CHECK(file.action == Action::fail);
}

TEST_CASE("every built-in policy loads") {
  CHECK(config::built_in_policies().size() == 6);
  for (const std::string& name : config::built_in_policies()) {
    CHECK(config::load_policy({}, {name}).rule_for(timed("a", "wall_time")).threshold > 0);
  }
}

TEST_CASE("the memory policy gates bytes and only warns of times") {
  const policy::Policy policy = policy_with("extends = 'memory'");
  CHECK(policy.rule_for({"a", "", make_metric("heap", "B")}).action == Action::fail);
  CHECK(policy.rule_for({"a", "", make_metric("p99", "s")}).action == Action::warn);
}

TEST_CASE("stronger layers win key by key") {
  const auto project = plan_of(R"(
    [policy]
    extends = "strict"
    threshold = "7%"
    [[policy.rule]]
    match = "micro/*"
    threshold = "3%"
    runs = 4
    [[policy.rule]]
    match = "micro/sort*"
    metric = "wall_time"
    threshold = "1%")",
                               "p.toml")
                           .policy;
  const auto rule = [&](const config::PolicyFlags& flags, const std::string& name) {
    return config::load_policy(project, flags).rule_for(timed(name, "wall_time"));
  };
  CHECK(rule({}, "other").threshold == 0.07);
  CHECK(rule({}, "other").min_runs == 20);
  CHECK(rule({}, "micro/a/b").threshold == 0.03);
  CHECK(rule({}, "micro/sort").threshold == 0.01);
  CHECK(rule({}, "micro/sort").max_runs == 4);
  CHECK(rule({.threshold = 0.5}, "micro/sort").threshold == 0.5);
  CHECK(rule({"noisy-runner"}, "other").min_runs == 10);
  CHECK(rule({"noisy-runner"}, "other").threshold == 0.07);
}

TEST_CASE("only a rule that spells out the name of a mean gives it the whole threshold") {
  const auto threshold = [](const std::string& entry, const std::string& match) {
    return policy_with("[[policy.rule]]\nthreshold = '10%'\nmatch = '" + match + "'")
        .rule_for(Lineage{.entry = entry}.mean_of(timed("a", "wall_time")))
        .threshold;
  };
  for (const char* const match : {"c/geomean", "*/geomean", "*geomean*"})
    CHECK(threshold("c", match) == 0.1);
  for (const char* const match : {"c", "c/*", "c/geo*", "*mean"})
    CHECK(threshold("c", match) == 0.02);
  CHECK(threshold("geomeans", "geomeans/*") == 0.02);
}

TEST_CASE("a policy file may extend another but not itself") {
  const Sandbox box;
  box.write("team/a.toml", "[policy]\nextends = 'b.toml'\nthreshold = '9%'");
  box.write("team/b.toml", "[policy]\nextends = 'ci-overlap'\nruns = 3");
  box.write("loop.toml", "[policy]\nextends = 'loop.toml'");
  const auto load = [&](const char* file) {
    return config::load_policy({}, {box.repository() / file}).rule_for(timed("a", "wall_time"));
  };
  CHECK(load("team/a.toml").threshold == 0.09);
  CHECK(load("team/a.toml").runs == 3);
  CHECK(load("team/a.toml").method == policy::Method::ci_overlap);
  CHECK_THAT(error_of([&] { load("loop.toml"); }), has("loop.toml:2") && has("circle"));
  CHECK_THAT(error_of([] { config::load_policy({}, {"strikt"}); }), has("did you mean 'strict'?"));
}

TEST_CASE("a project's rule or limit that applies to nothing is an error") {
  const auto check = [](const std::string& keys, const std::vector<std::string>& open = {}) {
    return error_of(
        [&] { policy_with(keys).check_every_rule_applies({timed("parse", "wall_time")}, open); });
  };
  CHECK_THAT(check("[[policy.rule]]\nmatch = 'prase'"), has(":2:") && has("did you mean 'parse'?"));
  CHECK_THAT(check("[[policy.rule]]\nmetric = 'walltime'"), has("did you mean 'wall_time'?"));
  CHECK_THAT(check("max = 200"), has(":2:") && has("bare number"));
  CHECK_THAT(check("max = '1MiB'"), has("suits no metric"));
  CHECK(check("[[policy.rule]]\nmatch = 'micro/*'", {"micro"}) == "no error");
  CHECK(check("extends = 'memory'") == "no error");
}

}  // namespace perfgate::testing
