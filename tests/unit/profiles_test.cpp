#include <fmt/format.h>
#include <re2/re2.h>

#include <random>
#include <sstream>

#include "explain/explain.hpp"
#include "formats/profiles/profiles.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/profiles.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// The totals, then each region's calls, and its exclusive and inclusive cost.
std::string regions_in(const std::string& text) {
  const Profile profile = profile_in(text);
  std::string lines = profile.format;
  for (const auto& counter : profile.counters)
    lines += fmt::format(" {}={:g}", counter.name, counter.total);
  for (const Region& region : profile.regions) {
    lines += fmt::format("\n{} @{} | {:g} {:g} {:g}", region.name, region.place, region.calls,
                         region.costs[0].exclusive, region.costs[0].inclusive);
  }
  return lines;
}

const std::vector<std::string> profile_formats{"tau", "callgrind", "tinyprofiler", "folded"};

}  // namespace

TEST_CASE("each profile format is recognised and read with its traps") {
  CHECK(regions_in(sample_profile("tau")) == R"(tau TIME=1
.TAU application @ | 1 0.1 1
void step(int) @a.c:10 | 10 0.3 0.9
for (loop body) @a.c:12 | 10 0.4 0.4
for (loop body) @a.c:21 | 10 0.2 0.2
bool operator<=>(A, A) @ | 100001 0 0)");
  CHECK(regions_in(sample_profile("callgrind")) == R"(callgrind Ir=1000 Dr=30
main @app | 0 100 1000
ns::work(int) @app | 6 850 900
[libm.so] @ | 0 50 50)");
  CHECK(regions_in(sample_profile("tinyprofiler")) ==
        R"(tinyprofiler time=10 Cpu Nalloc=0 Cpu MaxMem=0
Push<a, b> (x) @ | 10 6 6
Fill() @ | 12 3 3
main() @ | 1 0.9 10
REG::Evolve() @ | 1 0.01 8)");
  CHECK(regions_in(sample_profile("folded")) == R"(folded samples=10.5
app @ | 0 0 10.5
main @ | 0 0 10.5
walk (tree.py) @ | 0 7 7
ns::work(int) @ | 0 0 2.5
write @ | 0 2.5 2.5
[unknown] @ | 0 1 1)");
}

TEST_CASE("a profile as people save it reads like a clean one") {
  for (const std::string& format : profile_formats) {
    const std::string text = sample_profile(format);
    const auto with_ends = [&](const std::string& ending) {
      return join(split(text, '\n'), ending);
    };
    for (const std::string& saved :
         {with_ends("\r\n"), with_ends("\r"), with_ends(" \n"), with_ends("\x1b[0m\n"),
          "\xef\xbb\xbf" + text, "\n" + text, std::string(trim(text))}) {
      INFO(saved);
      CHECK(regions_in(saved) == regions_in(text));
    }
  }
  const std::string log = sample_profile("tinyprofiler");
  CHECK(regions_in("0: " + join(split(log, '\n'), "\n0: ")) == regions_in(log));
  CHECK(regions_in(replaced(log, "... 10", "... 99") + log) == regions_in(log));
}

TEST_CASE("a damaged profile is refused with its line") {
  struct Case {
    std::string format, from, to, message;
  };
  const std::vector<Case> cases{
      {"tau", "7 templ", "8 templ", "f:10: the first line promises 8 timers, and there are 7"},
      {"tau", "7 templ", "6 templ", "f:9: '0 aggregates' should follow"},
      {"tau", "400000 400000", "400000 nan", "f:5: 'nan' should be a number"},
      {"callgrind", "0 0 0 50", "0 0 0 5",
       "f:33: the total of Ir is 1000, but the costs above add up to 955"},
      {"callgrind", "0x40 9 0 250", "0x40 9 0 250 1", "f:24: there are more costs than events"},
      {"callgrind", "\nfn=(4)", "\nfn=(9)", "f:31: the name (9) was never defined"},
      {"callgrind", "+4 * 20 900", "", "f:15: 'calls=' should be followed"},
      {"tinyprofiler", "9e-01   9.00%", "9.00%", "f:11: 'main()"},
      {"tinyprofiler", "... 10", "... ten", "f:4: 'ten' should be a number"},
      {"tinyprofiler", "\nmain()", "\n\nmain()", "f:12: this row has been cut off"},
      {"tinyprofiler", "END REGION", "", "the TinyProfiler report is cut off"},
      {"tinyprofiler", "TinyProfiler total", "Total", "f:1: this is no profile"},
      {"folded", " 2.5", " -2.5", "f:3: 'app-41/42"},
      {"folded", " 3\n", "\n", "f:2: 'app-41/41"},
      {"folded", "# A", std::string("\0", 1), "f:1: this is not UTF-8"}};
  for (const Case& each : cases) {
    CHECK_THAT(
        error_of([&] { profile_in(replaced(sample_profile(each.format), each.from, each.to)); }),
        has(each.message));
  }
  CHECK_THAT(error_of([] { profile_in("a;b 1 2\na;c 3 4\n"); }), has("two counts"));
  CHECK_THAT(error_of([] { profile_in("hello world 3\n"); }), has("no profile"));
  CHECK_THAT(error_of([] {
               profile_in(tau_file("TIME", {{"f", 0}}));
             }),
             has("no timer with any cost"));
  CHECK_THAT(error_of([] { profile_in("a;b 0\n"); }), has("no samples"));
  CHECK_THAT(error_of([] { profile_in(std::string(17 * mebibyte, 'a')); }), has("limit of 16 MiB"));
}

TEST_CASE("a profile that is cut off among its costs is refused") {
  for (const auto& [format, last_cost] : std::map<std::string, std::string>{
           {"tau", "TAU_PARAM"}, {"callgrind", "0x40 9 0 2"}, {"tinyprofiler", "\nBEGIN"}}) {
    const std::string text = sample_profile(format);
    const std::size_t end = text.find(last_cost) - (format == "tinyprofiler" ? 70 : 0);
    for (std::size_t size = text.find('\n') + 1; size < end; ++size) {
      INFO(text.substr(0, size));
      // The first line of the log alone would do for a stack and its count.
      if (format == "tinyprofiler" && size < text.find("\nTiny")) continue;
      REQUIRE_THROWS_AS(profile_in(text.substr(0, size)), Error);
    }
  }
}

TEST_CASE("a profile with random damage is read or refused with a line") {
  std::mt19937_64 random(3);
  const std::vector<std::string> pieces{"",  "\n",    " ",    "\"", "(", "-",
                                        "0", "1e999", "\xff", "=",  ";"};
  for (const std::string& format : profile_formats) {
    for (int round = 0; round < 1000; ++round) {
      std::string text = sample_profile(format);
      const std::size_t at = random() % text.size();
      const std::size_t length = random() % 6;
      text.replace(at, length, pieces[random() % pieces.size()]);
      const std::string message = error_of([&] { profile_in(text); });
      INFO(text);
      REQUIRE((message == "no error" || RE2::PartialMatch(message, R"(^f:\d+: )")));
    }
  }
}

TEST_CASE("the stacks that are kept are bounded and the heavy ones stay") {
  std::string text;
  std::mt19937_64 random(4);
  for (int line = 0; line < 100'000; ++line) {
    for (int depth = 0; depth < 6; ++depth) text += fmt::format("f{};", random() % 30);
    text += "leaf 1\nmain;hot 1\n";
  }
  const Profile profile = profile_in(text);
  CHECK(profile.regions.size() == 33);
  CHECK(profile.counters[0].total == 200'000);
  CHECK(profile.stacks.size() < 51'000);
  CHECK(std::count_if(profile.stacks.begin(), profile.stacks.end(),
                      [](const auto& frame) { return frame.inclusive == 100'000; }) == 2);
}

TEST_CASE("real profilers' files give the values that were worked out for them") {
  const auto folder = reference_folder("formats");
  if (!folder) return;
  std::size_t checked = 0;
  for (const std::string& line : split(read_file(*folder / "expected.tsv"), '\n')) {
    const auto row = split(line, '\t');  // File, format, region, figure, value.
    if (row.size() < 5 || std::count(profile_formats.begin(), profile_formats.end(), row[1]) == 0 ||
        row[2].find("=>") != std::string::npos)
      continue;
    INFO(line);
    const Profile profile = formats::read_profile_runs("", *folder / row[0]).at(0);
    CHECK(profile.format == row[1]);
    std::vector<double> figures;
    for (std::size_t i = 0; i < profile.counters.size(); ++i) {
      if (row[2] == "(total)") figures.push_back(profile.counters[i].total);
      for (const Region& region : profile.regions) {
        if (region.name != row[2].substr(0, row[2].find(" [{"))) continue;
        const bool inclusive = row[3].find("incl") != std::string::npos;
        const Cost& cost = region.costs[i];
        figures.push_back(row[3] == "excl_avg" ? region.on_mean_rank
                                               : (inclusive ? cost.inclusive : cost.exclusive));
      }
    }
    CHECK(std::any_of(figures.begin(), figures.end(),
                      [&](double figure) { return near(std::stod(row[4]), 1e-6).match(figure); }));
    ++checked;
  }
  CHECK(checked > 30);
}

TEST_CASE("a stack that perf cut short joins the whole ones in the flame graph") {
  const auto sampled = [](const std::string& stacks) {
    std::istringstream source(stacks);
    Profile profile = formats::read_profile("folded", source, "stacks");
    profile.format = "perf";
    return profile;
  };
  const Explanation explanation = explain::compare_profiles(
      {sampled("main;work 30\nwork 70\n"), sampled("_start;main;work 150\n")}, {});
  std::string boxes;
  for (const auto& [name, depth, cost] : explanation.flame)
    boxes += fmt::format("{} {} {:.0f} {:.0f}, ", depth, name, cost.base, cost.head);
  CHECK(boxes == "0 all 100 150, 1 _start 100 150, 2 main 100 150, 3 work 100 150, ");
}

}  // namespace perfgate::testing
