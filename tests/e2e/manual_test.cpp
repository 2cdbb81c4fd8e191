// The manual's commands work as printed, and its links lead somewhere.

#include <regex>

#include "model/remarks.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

std::string manual_page(const fs::path& name) {
  return read_file(PERFGATE_SOURCE_DIR / name);
}

std::vector<std::string> code_blocks(const std::string& page, const std::string& language) {
  std::vector<std::string> blocks;
  const std::string opening = "```" + language + "\n";
  for (auto start = page.find(opening); start != std::string::npos;
       start = page.find(opening, start)) {
    start += opening.size();
    blocks.push_back(page.substr(start, page.find("```", start) - start));
  }
  return blocks;
}

// The anchors that GitHub gives to a page's headings.
std::vector<std::string> anchors_of(const std::string& page) {
  std::vector<std::string> anchors;
  for (const std::string& line : split(page, '\n')) {
    std::smatch heading;
    if (!std::regex_match(line, heading, std::regex("#+ (.*)"))) continue;
    const std::string words = std::regex_replace(heading.str(1), std::regex(R"([^\w -])"), "");
    anchors.push_back(replace_all(lower_case(words), " ", "-"));
  }
  return anchors;
}

void set_up_a_user(const Sandbox& box) {
  box.sh("ln -s $PERFGATE $OUT/bin/perfgate");
  box.sh("git config --global user.name Test; git config --global user.email test@example.invalid");
}

}  // namespace

TEST_CASE("CI runs the README's first commands exactly as they stand") {
  const auto commands = split(trim(code_blocks(manual_page("README.md"), "sh").at(0)), '\n');
  CHECK(commands.size() == 2);
  for (const std::string& line : commands) {
    const std::string command(trim(line.substr(0, line.find('#'))));
    CHECK_THAT(manual_page(".ci/run"), has("\n" + command + "\n"));
  }
}

TEST_CASE("the tutorial's commands end as it says") {
  const Sandbox box;
  set_up_a_user(box);
  const std::string tutorial = manual_page("docs/tutorial.md");
  const std::string script = replace_all(join(code_blocks(tutorial, "sh"), ""), "   # exits with 1",
                                         " && exit 9 || [ $? = 1 ]");
  const Ran ran = box.try_sh("set -e; cd $OUT\n" + script);
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("FAIL: 'primes' regressed") && has("accepted"));
  CHECK(fs::exists(box.outside() / "perf.html"));
  for (const std::string& line : split(code_blocks(tutorial, "toml").at(0), '\n')) {
    CHECK_THAT(box.read(box.outside() / "primes/perfgate.toml"), has(line));
  }
}

TEST_CASE("each recipe's config is that of the example that it names") {
  const auto configs = code_blocks(manual_page("docs/recipes.md"), "toml");
  std::vector<std::string> examples;
  for (const char* name : {"quickstart", "python", "go", "rust", "node", "java", "service"}) {
    examples.push_back(manual_page(fs::path("examples") / name / "project/perfgate.toml"));
  }
  CHECK(configs == examples);
}

TEST_CASE("the recipes for a container and for another machine give the verdict") {
  const Sandbox box;
  set_up_a_user(box);
  box.write(box.outside() / "bin/docker",
            "#!/bin/sh\nwhile [ $1 != perfgate ]; do shift; done\n\"$@\"\n");
  box.write(
      box.outside() / "bin/ssh",
      "#!/bin/sh\nwhile [ \"$1\" != bench-host ]; do shift; done\nshift; cd $OUT; sh -c \"$*\"\n");
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.commit_change("n", "1\n", "2\n");
  const auto recipes = code_blocks(manual_page("docs/recipes.md"), "sh");
  REQUIRE(recipes.size() == 2);
  for (const std::string& recipe : recipes) {
    const Ran ran = box.try_sh("set -e\n" + replace_all(recipe, "/tmp/perfgate", "$OUT/cache"));
    INFO(recipe << ran.text());
    CHECK(ran.status == 1);
    CHECK_THAT(ran.out, has("FAIL: 'a' regressed"));
  }
}

TEST_CASE("the manual has a heading for each failure that a message points to") {
  const auto anchors = anchors_of(manual_page("docs/check-failed.md"));
  std::vector<std::string> topics{"regressed", "inconclusive", "error", "removed"};
  for (const auto kind : spellings(WarningKind{})) topics.emplace_back(kind);
  for (const std::string& topic : topics)
    CHECK_THAT(anchors, Catch::Matchers::VectorContains(topic));
}

TEST_CASE("every link within the manual leads to a file and a heading") {
  std::vector<fs::path> pages{PERFGATE_SOURCE_DIR "/README.md",
                              PERFGATE_SOURCE_DIR "/CHANGELOG.md"};
  for (const auto& entry : fs::directory_iterator(PERFGATE_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  const std::regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  for (const fs::path& page : pages) {
    const std::string text = read_file(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      INFO(page << found->str());
      const fs::path target = found->str(1).empty() ? page : page.parent_path() / found->str(1);
      CHECK(fs::exists(target));
      if (found->str(2).empty() || !fs::exists(target)) continue;
      CHECK(std::ranges::count(anchors_of(read_file(target)), found->str(2)) > 0);
    }
  }
}

}  // namespace perfgate::testing
