#include <re2/re2.h>

#include <pugixml.hpp>

#include "support/catch.hpp"
#include "support/forge.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

void give_job_files(Sandbox& box) {
  box.environment.insert({{"GITHUB_ACTIONS", "true"},
                          {"GITHUB_OUTPUT", box.outside() / "output"},
                          {"GITHUB_STEP_SUMMARY", box.outside() / "summary"}});
}

// The lines that a runner would obey.
std::vector<std::string> workflow_commands_in(const std::string& log) {
  std::vector<std::string> lines = split(log, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return !RE2::PartialMatch(line, R"(^[\s\pZ]*::|##\[)");
  });
  return lines;
}

// Base's and head's csv files, in which every one of `names` doubles.
void write_doubling(const Sandbox& box, const std::vector<std::string>& names) {
  for (const int value : {1, 2}) {
    std::string text = "benchmark,metric,value,unit\n";
    for (const auto& name : names)
      text += '"' + name + "\",file_size," + std::to_string(value) + ",MB\n";
    box.write(std::to_string(value) + ".csv", text);
  }
}

}  // namespace

TEST_CASE("a GitHub job gets a summary and annotations and outputs with no token") {
  Forge forge;
  give_job_files(forge);
  forge.write(forge.outside() / "summary", "Earlier text\n");
  const Ran ran = forge.gate("compare main...topic --markdown report.md");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, has("\n::error title=a%3A regressed::a: score +100.0%25"));
  CHECK(forge.read(forge.outside() / "summary") == "Earlier text\n\n" + forge.read("report.md"));
  CHECK_THAT(forge.read("report.md"), has("| a | score |") && has("**REGRESSED**"));
  CHECK_THAT(forge.read(forge.outside() / "output"),
             has("verdict=fail\nregressions=1\n") &&
                 has("markdown=" + (forge.repository() / "report.md").string()));

  forge.environment["GITHUB_STEP_SUMMARY"] = "/nonexistent/summary";
  CHECK(forge.gate("compare main...topic --threshold 500%").status == 0);
}

TEST_CASE("names and subjects and children's output are never workflow commands") {
  Sandbox box;
  give_job_files(box);
  box.write("perfgate.toml",
            scored_benchmark("\u00a0::add-mask::x", "cat n") +
                scored_benchmark("b ##[error]y,z%0A",
                                 "echo ::stop-commands::x; echo '##[group]x'; false"));
  box.write("n", "10\n");
  box.commit();
  box.write("n", "20\n");
  box.commit("##[error]subject");
  const std::string output = GENERATE("", "--junit -", "--markdown -", "--json -");
  const Ran ran = box.perfgate("compare HEAD~1 HEAD " + output);
  CHECK(ran.status == 1);
  CHECK(workflow_commands_in(ran.out).empty());
  const auto commands = workflow_commands_in(ran.err);
  REQUIRE(commands.size() == 2);
  for (const auto& line : commands) CHECK(RE2::FullMatch(line, "::error title=[^:,]*::.*"));
  CHECK_THAT(commands[1], has("y%2Cz%250A"));
  if (output == "--json -") {
    box.write("printed.json", ran.out);
    CHECK(box.sh("jq -r .head.subject printed.json") == "##[error]subject");
  }
}

TEST_CASE("names render as themselves in Markdown") {
  const Sandbox box;
  if (box.try_sh("cmark-gfm --version").status != 0) return skip("it needs cmark-gfm");
  const std::vector<std::string> names{"a|b\\|c",
                                       "<script>x</script>",
                                       "**b** _i_ __init__ ~s~ `c` BM_sort",
                                       "[l](http://x.invalid) ![i](y)",
                                       "@team #12 :smile: www.x.invalid a@b.invalid",
                                       "&amp; $x$ <!-- </details>"};
  write_doubling(box, names);
  CHECK(box.perfgate("judge 1.csv 2.csv --markdown report.md").status == 1);
  const std::string html =
      box.sh("cmark-gfm --unsafe -e table -e autolink -e strikethrough report.md");
  pugi::xml_document page;
  REQUIRE(page.load_string(html.c_str(), pugi::parse_default | pugi::parse_ws_pcdata));
  std::vector<std::string> shown;
  for (const auto& cell : page.select_nodes("//tbody/tr/td[1]")) {
    shown.push_back(pugi::xpath_query("string(.)").evaluate_string(cell));
  }
  CHECK(shown == names);
  CHECK(page.select_nodes("//a|//img|//script|//em|//del|//code").empty());
  CHECK_THAT(html, !has("@team") && !has("#12") && !has(":smile:"));
}

TEST_CASE("what is cut to a limit keeps the failures") {
  Sandbox box;
  give_job_files(box);
  std::vector<std::string> names;
  names.reserve(12000);
  for (int i = 0; i < 12000; ++i) names.push_back(std::string(40, 'x') + std::to_string(i));
  write_doubling(box, names);
  box.write(
      "perfgate.toml",
      "[policy]\naction = 'warn'\n[[policy.rule]]\nmatch = '*x119[0-9][0-9]'\naction = 'fail'\n");
  const Ran ran = box.perfgate("judge 1.csv 2.csv --markdown report.md --markdown-limit 65000B");
  CHECK(box.read("report.md").size() <= 65000);
  CHECK(box.sh("grep -c REGRESSED report.md") == "100");
  CHECK_THAT(box.read("report.md"), has("of 12000 results shown"));
  CHECK(fs::file_size(box.outside() / "summary") <= mebibyte);
  CHECK_THAT(box.read(box.outside() / "summary"), has("Cut to fit"));
  CHECK(workflow_commands_in(ran.err).size() == 20);
  CHECK_THAT(ran.err, has("::91 more"));
}

TEST_CASE("tokens reach neither builds nor benchmarks unless they are passed") {
  Sandbox box;
  give_job_files(box);
  for (const char* name : {"GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "INPUT_TOKEN",
                           "CI_JOB_TOKEN", "NPM_TOKEN"}) {
    box.environment[name] = std::string("secret-of-") + name;
  }
  box.environment["MIRROR"] = "https://x:secret-of-GH_TOKEN@host.invalid";
  box.environment["MAX_TOKENS"] = "7";
  box.write("perfgate.toml", "[build]\ncommand = 'env >>$OUT/seen; cat .git/config >>$OUT/seen'\n" +
                                 scored_benchmark("a", "env >>$OUT/seen; cat n"));
  box.sh("git config http.extraheader secret-of-checkout");
  box.commit_change("n", "10\n", "20\n");
  CHECK_THAT(box.gate().err, has("NPM_TOKEN") && !has("secret-of"));
  CHECK_THAT(box.read(box.outside() / "seen"),
             !has("secret-of") && !has("GITHUB_OUTPUT") && has("MAX_TOKENS=7"));

  CHECK(box.gate("compare HEAD~1 HEAD --pass-env NPM_TOKEN").status == 1);
  CHECK(box.sh("grep secret-of $OUT/seen | sort -u") == "NPM_TOKEN=secret-of-NPM_TOKEN");
}

}  // namespace perfgate::testing
