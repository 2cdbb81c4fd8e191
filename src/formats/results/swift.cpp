#include <fmt/format.h>

#include <algorithm>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// The columns of Benchmark_O's table, from the fourth on.
struct SwiftColumns {
  std::vector<std::string> names{"MIN", "MAX", "MEAN", "SD", "MEDIAN"};
  double seconds = 1e-6;
  bool deltas = false;  // Each time is its difference from the one before.
  bool from_header = false;

  [[nodiscard]] static bool is_time(const std::string& name) {
    return name != "MAX_RSS" && name != "PAGES" && name != "ICS" && name != "YIELD";
  }

  // The median; among quantiles, the middle one.
  [[nodiscard]] std::size_t typical() const {
    const auto median = std::find(names.begin(), names.end(), "MEDIAN");
    if (median != names.end()) return static_cast<std::size_t>(median - names.begin());
    const auto times = static_cast<std::size_t>(std::count_if(names.begin(), names.end(), is_time));
    return times == 0 ? 0 : (times - 1) / 2;
  }
};

std::vector<std::string> swift_fields(std::string_view line) {
  if (const auto at = line.find_first_of(",\t"); at != std::string_view::npos)
    return split_and_trim(line, line[at]);
  const auto words = words_of(line);
  return {words.begin(), words.end()};
}

bool is_whole_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

class SwiftReader {
 public:
  explicit SwiftReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    static const Expression sample(R"(\s+Sample \d+,([\d.]+)\s*)");
    static const Expression word(R"(\w+)");
    if (std::string time; sample.matches(line, &time)) return samples_.push_back(out_.number(time));
    const auto fields = swift_fields(line);
    if (fields.size() < 2 || fields[0] == "Totals") return;
    if (fields[0] == "#" && fields[1] == "TEST") return read_header(fields);

    const bool separated = line.find_first_of(",\t") != std::string_view::npos;
    const bool counted = fields.size() > 2 && is_whole_number(fields[2]);
    if (is_whole_number(fields[0]) && !parse_number(fields[1]) &&
        (counted || (separated && columns_.from_header))) {
      return read_row(fields);
    }
    if (columns_.from_header || !separated || !word.matches(fields[0]) ||
        !is_whole_number(fields[1]))
      return;
    if (fields.size() == 3 && parse_number(fields[2])) return read_total(fields);
    if (out_.is_unterminated()) out_.fail("the line is cut off");
  }

 private:
  void read_header(const std::vector<std::string>& fields) {
    static const Expression column(R"(([^\w(]*)([^(]*)(?:\((.*)\))?)");
    if (fields.size() < 4) out_.fail("the header has no column of times");
    out_.take_line();
    columns_ = {.names = {}, .from_header = true};
    for (std::size_t i = 3; i < fields.size(); ++i) {
      std::string sign;
      std::string unit;
      column.matches(fields[i], &sign, &columns_.names.emplace_back(), &unit);
      columns_.deltas = columns_.deltas || !sign.empty();
      if (unit == "B") columns_.names.back() = "MAX_RSS";
      if (unit.empty() || !SwiftColumns::is_time(columns_.names.back())) continue;
      const Quantity time = parse_unit(unit);
      if (time.unit != "s")
        out_.fail(quote(unit) + " is no unit of time", "save the file as UTF-8");
      columns_.seconds = time.value;
    }
  }

  void read_row(const std::vector<std::string>& fields) {
    std::vector<double> samples = std::exchange(samples_, {});
    const Identity identity = out_.identify(fields[1]);
    if (fields.size() == 3 && fields[2] == "Unsupported") {
      return out_.add_absence(Absence::Kind::skipped, identity, time_metric(), "unsupported");
    }
    const std::size_t wanted = 3 + columns_.names.size();
    // With no header, only the usual columns are known, and MAX_RSS after them.
    const bool has_memory = !columns_.from_header && fields.size() == wanted + 1;
    if (fields.size() != wanted && !has_memory) {
      out_.fail(fmt::format("the row has {}, and should have {}", count_of(fields.size(), "field"),
                            wanted),
                "check that the file has its header and is not cut off");
    }
    const auto value = [&](std::size_t column) {
      return columns_.deltas && fields[3 + column].empty() ? 0 : out_.number(fields[3 + column]);
    };
    double typical = value(columns_.typical());
    for (std::size_t i = 0; columns_.deltas && i < columns_.typical(); ++i) typical += value(i);
    if (samples.empty()) samples.push_back(typical);
    const bool is_whole = fields[3 + columns_.typical()].find('.') == std::string::npos;
    const Metric metric = is_whole ? in_steps_of(columns_.seconds, time_metric()) : time_metric();
    for (const double time : samples) out_.add(identity, metric, time * columns_.seconds);

    for (std::size_t i = 0; 3 + i < fields.size(); ++i) {
      const std::string name = i < columns_.names.size() ? columns_.names[i] : "MAX_RSS";
      if (SwiftColumns::is_time(name)) continue;
      out_.add(
          identity,
          name == "MAX_RSS" ? make_metric("peak_rss", "B") : make_metric(lower_case(name), "count"),
          value(i));
    }
  }

  // Name,iterations,nanoseconds, where the time is that of all the iterations.
  void read_total(const std::vector<std::string>& fields) {
    const double iterations = out_.number(fields[1]);
    if (iterations == 0) out_.fail(quote(fields[0]) + " ran 0 iterations");
    out_.add(out_.identify(fields[0]), time_metric(), out_.number(fields[2]) / iterations * 1e-9);
  }

  Collector& out_;
  SwiftColumns columns_;
  std::vector<double> samples_;  // --verbose prints them before their row.
};

// Benchmark_O --json prints an object for each test; some tools gather them in a list.
std::vector<JsonField> swift_tests(const JsonField& root) {
  return root.is_list() ? root.items() : std::vector{root};
}

}  // namespace

bool is_swift_json(const JsonField& root) {
  const auto tests = swift_tests(root);
  if (tests.empty() || !tests.front().has("number") || !tests.front().has("name")) return false;
  return tests.front().has("samples") || tests.front().members().size() == 2;
}

void read_swift_json(const JsonField& root, Collector& out) {
  out.each_entry(swift_tests(root), [&](const JsonField& test) {
    const Identity identity = out.identify(test["name"].text());
    const auto samples = test["samples"].numbers();
    if (samples.empty())
      out.add_absence(Absence::Kind::skipped, identity, time_metric(), "it has no samples");
    for (const double microseconds : samples) out.add(identity, time_metric(), microseconds * 1e-6);
    if (test["max_rss"]) out.add(identity, make_metric("peak_rss", "B"), test["max_rss"].number());
    for (const char* const key : {"pages", "ics", "yield"}) {
      if (test[key]) out.add(identity, make_metric(key, "count"), test[key].number());
    }
  });
}

bool is_swift_table(std::string_view text) {
  static const Expression header(R"(^ *#[,\t ]+TEST[,\t ]+SAMPLES)");
  return header.is_in(text);
}

bool is_swift_without_a_header(std::string_view text) {
  static const Expression line(
      R"(^ *(\d+[,\t ]+[^,\s]+([,\t ]+[\d.]+){6,7} *$|\w*[A-Za-z]\w*, *\d+, *[\d.]+ *$))");
  return line.is_in(text);
}

void read_swift(Collector& out) {
  SwiftReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
}

}  // namespace perfgate::formats
