#include <algorithm>
#include <map>
#include <set>

#include "formats/expression.hpp"
#include "formats/log/streams.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

// No list of prefixes could be whole, and a name can look like one. So they are learnt from the
// lines that a harness always starts in the first column.
namespace perfgate::formats {
namespace {

// With fewer, it is a line's own number, or something that a program printed without a newline.
constexpr std::size_t fewest_lines = 3;

const Expression& prefixed_landmark() {
  static const std::string landmarks = join(
      {R"((?:goos|goarch|pkg): \S+ *$)",
       R"(Benchmarking .+: Warming up for )",
       R"(.{23} time:   \[\d)",
       R"(running \d+ tests? *$)",
       R"(test \S.* \.\.\. bench: )",
       R"(     Running .*-[0-9a-f]{16})",
       R"(  Instructions: {4})",
       R"(\S+  +fastest +\xe2\x94\x82)",
       R"(benchmark name +samples )",
       R"(<Catch(?:2TestRun)?[ >])",
       R"(\|-{5,}:\|)",
       R"(Running \d+[smh] test @ )",
       R"(#[,\t ]+TEST[,\t ]+SAMPLES)",
       R"(\w*[A-Za-z]\w*,\d+,[\d.]+ *$)",
       R"(default,[\w-]+,[^,\n]+,\d)",
       R"(\S+: (?:warmup.)?iteration\[\d)",
       R"((?i:"?benchmark"?[,;\t] ?"?metric"?[,;\t]))",
       R"([\[{] *$)",
       R"x(\[\{"(?:name|jmhVersion|benchmark)")x",
       R"(\{"[^"\n]+": ?\{"[^"\n]+": ?\{"value")",
       R"x(\{"(?:context|machine_info|Title|[Bb]enchmarks|results|files|reason|Time|Action|Output|Package|Test|Elapsed|numTotal\w+|baselines)")x"},
      "|");
  static const Expression line(R"(^([^"\n]*?[^\s"][ \t] ??)(?:)" + landmarks + ")");
  return line;
}

// Matches the prefix with any other numbers in it, and its padding.
std::string shape_of(const std::string& prefix) {
  static const ByteRegex number(R"((\\ )*\d+)");
  static const ByteRegex padding(R"((\\ ){2,})");
  static const ByteRegex level("(?i)info|warn(ing)?|error|stdout|stderr");
  const std::size_t end = prefix.find_last_not_of(" \t") + 1;
  std::string shape = RE2::QuoteMeta(prefix.substr(0, end));
  RE2::GlobalReplace(&shape, number, R"( *\\d+)");
  RE2::GlobalReplace(&shape, padding, " +");
  RE2::GlobalReplace(&shape, level, "[A-Za-z]+");
  return shape + "(?:" + prefix.substr(end) + "| *$)";
}

// Words could be the start of a name or a sentence, unless nearly every line has them.
bool is_a_prefix(const std::string& prefix, const std::string& shape, std::string_view text) {
  static const Expression ends_like_one(R"(([:|>\]]|\d(Z|\.\d+|:\d\d))[ \t] ?\z|\A[ \d]+\t\z)");
  constexpr std::size_t lines_to_try = 200;
  if (ends_like_one.is_in(prefix)) return true;
  const Expression prefixed(R"(\A)" + shape);
  std::size_t lines = 0;
  std::size_t with_it = 0;
  for (; !text.empty() && lines < lines_to_try; ++lines) {
    with_it += prefixed.is_in(first_line(text)) ? 1 : 0;
    text.remove_prefix(std::min(first_line(text).size() + 1, text.size()));
  }
  return with_it >= fewest_lines && 10 * with_it >= 9 * lines;
}

std::vector<std::string> prefix_shapes_in(std::string_view text) {
  constexpr std::size_t longest = 200;
  constexpr std::size_t most = 256;
  constexpr std::size_t criterions_column = 24;
  std::set<std::string> tried;
  std::vector<std::string> shapes;
  std::string last;
  const Expression& landmark = prefixed_landmark();
  for (auto at = landmark.find(text); at != std::string_view::npos && tried.size() < most;) {
    const std::string_view line = first_line(text.substr(at));
    std::string prefix;
    // A benchmark's own name may end like a prefix.
    if (landmark.is_in(line, &prefix) && prefix != last && prefix.size() <= longest &&
        line.find("time:   [") != criterions_column) {
      const std::string shape = shape_of(last = prefix);
      if (tried.insert(shape).second && is_a_prefix(prefix, shape, text)) shapes.push_back(shape);
    }
    at = landmark.find(text, at + line.size());
  }
  std::ranges::stable_sort(shapes, std::greater(), &std::string::size);
  return shapes;
}

// What is left of a prefix without its times and levels says which program printed the line.
std::string program_in(std::string prefix) {
  static const ByteRegex passing(
      R"(\d{4}[-/]\d\d[-/]\d\d|\d+(:\d\d)+([.,]\d+)?|\d+\.\d+|\d{9,}|\d+ ?(m?s\b|%)|(?i:info|warn(ing)?|error|debug|stdout|stderr)|\s)");
  RE2::GlobalReplace(&prefix, passing, "");
  return "|" + prefix;
}

}  // namespace

std::vector<LogLine> without_prefixes(std::string_view text) {
  const std::vector<std::string> shapes = prefix_shapes_in(text);
  if (shapes.empty()) return {};
  const Expression prefixed(R"(\A()" + join(shapes, "|") + ")");
  std::vector<LogLine> lines;
  std::map<std::string, std::size_t> sizes;
  each_whole_line(text, [&](std::string_view line) {
    std::string prefix;
    const bool has_one = prefixed.is_in(line, &prefix);
    lines.push_back({has_one ? program_in(prefix) : "", std::string(line.substr(prefix.size()))});
    ++sizes[lines.back().stream];
  });
  for (LogLine& line : lines) {
    if (sizes[line.stream] < fewest_lines) line.stream.clear();
  }
  return lines;
}

}  // namespace perfgate::formats
