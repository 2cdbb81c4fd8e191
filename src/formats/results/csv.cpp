#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

using Row = std::vector<std::string>;

constexpr const char* expected_shape =
    "write a header 'benchmark,metric,value,unit', then a row for each sample";

// libcsv, fed a line at a time so that each row has a line number.
class RowParser {
 public:
  explicit RowParser(char separator) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, 1 << 16);
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  // False if the quotes are wrong.
  bool feed(std::string_view line) {
    return csv_parse(&parser_, line.data(), line.size(), on_field, on_row, this) == line.size();
  }
  bool finish() { return csv_fini(&parser_, on_field, on_row, this) == 0; }

  std::vector<Row> take_rows() { return std::exchange(rows_, {}); }

 private:
  static void on_field(void* text, std::size_t size, void* self) {
    static_cast<RowParser*>(self)->row_.emplace_back(trim({static_cast<const char*>(text), size}));
  }
  static void on_row(int /*terminator*/, void* self) {
    auto& parser = *static_cast<RowParser*>(self);
    parser.rows_.push_back(std::exchange(parser.row_, {}));
  }

  csv_parser parser_{};
  Row row_;
  std::vector<Row> rows_;
};

struct Header {
  char separator = ',';
  Row names;  // In lower case.

  [[nodiscard]] std::size_t column(std::string_view name) const {
    return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  }
  [[nodiscard]] bool has(std::string_view name) const { return column(name) < names.size(); }
};

std::optional<Header> as_header(std::string_view line) {
  const std::string lower = lower_case(line);
  if (lower.find("benchmark") == std::string::npos) return std::nullopt;
  for (const char separator : {',', ';', '\t'}) {
    RowParser parser(separator);
    if (!parser.feed(lower) || !parser.finish()) continue;
    const Header header{separator, parser.take_rows().at(0)};
    if (header.has("benchmark") && (header.has("metric") || header.has("value"))) return header;
  }
  return std::nullopt;
}

class CsvReader {
 public:
  explicit CsvReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    if (!parser_) return find_header(line);
    add_rows(parser_->feed(line) && (out_.is_unterminated() || parser_->feed("\n")));
  }

  void finish() {
    add_rows(parser_ && parser_->finish());
    if (out_.results.readings.empty())
      out_.fail("there are no rows after the header", expected_shape);
  }

 private:
  // Titles and log lines may come before it.
  void find_header(std::string_view line) {
    const auto header = as_header(line);
    if (!header) return;
    header_ = *header;
    parser_ = std::make_unique<RowParser>(header_.separator);
    for (const char* const name : {"benchmark", "metric", "value", "unit"}) {
      const auto count = std::count(header_.names.begin(), header_.names.end(), name);
      if (count == 1) continue;
      const char* const how_many = count == 0 ? "no" : "more than one";
      out_.fail(fmt::format("the header has {} '{}' column", how_many, name), expected_shape);
    }
  }

  void add_rows(bool parsed) {
    if (!parsed) {
      out_.fail("a quote is misplaced or never closed",
                "put the whole field in double quotes, and double any quote inside it");
    }
    for (const Row& row : parser_->take_rows()) add(row);
  }

  [[nodiscard]] const std::string& cell(const Row& row, std::string_view column) const {
    static const std::string none;
    const std::size_t index = header_.column(column);
    return header_.has(column) && index < row.size() ? row[index] : none;
  }

  void check_width(const Row& row) const {
    const std::size_t columns = header_.names.size();
    const std::size_t needed = columns - (header_.names.back() == "better" ? 1 : 0);
    const bool spills =
        row.size() > columns && std::any_of(row.begin() + static_cast<std::ptrdiff_t>(columns),
                                            row.end(), [](const auto& x) { return !x.empty(); });
    if (row.size() >= needed && !spills) return;
    out_.fail(
        fmt::format("the row has {}, and the header {}", count_of(row.size(), "field"), columns),
        spills ? "quote a name that holds the separator, and write numbers as 1234.5"
               : "check that the file is not cut off, and that nothing else prints into it");
  }

  double number(std::string text) {
    const std::string written = text;
    // Spreadsheets that separate with semicolons write decimal commas, and group with points.
    if (header_.separator == ';') {
      const char mark = text.find(',') != std::string::npos ? ',' : '.';
      if (text.find(mark) != std::string::npos) {
        if (decimal_mark_ != 0 && decimal_mark_ != mark) {
          out_.fail(fmt::format("{} is ambiguous, as other values use '{}' for decimals",
                                quote(written), decimal_mark_),
                    "write every number as 1234.5, with no thousands separator");
        }
        decimal_mark_ = mark;
      }
      std::replace(text.begin(), text.end(), ',', '.');
    }
    const auto value = parse_number(text);
    if (!value) {
      out_.fail(fmt::format("the value {} is not a finite number", quote(written)),
                "write it as 1234.5, with no thousands separator and no unit");
    }
    return *value;
  }

  [[nodiscard]] std::optional<Direction> direction(const std::string& text) const {
    if (text.empty()) return std::nullopt;
    const auto better = named<Direction>(lower_case(text));
    if (!better) out_.fail(fmt::format("'better' is {}", quote(text)), "write 'lower' or 'higher'");
    return better;
  }

  void add(const Row& row) {
    if (std::all_of(row.begin(), row.end(), [](const auto& x) { return x.empty(); })) return;
    if (lower_case(cell(row, "value")) == "value") return;   // Files joined with cat.
    if (row.size() == 1 && !out_.is_unterminated()) return;  // A log line.
    check_width(row);
    for (const char* const column : {"benchmark", "metric"}) {
      if (cell(row, column).empty())
        out_.fail(fmt::format("the {} has no name", column), expected_shape);
    }
    const Quantity unit = parse_unit(cell(row, "unit"));
    const double value = number(cell(row, "value")) * unit.value;
    if (std::abs(value) > largest_value) {
      out_.fail(fmt::format("the value is beyond the limit of {}", largest_value),
                "check the value");
    }
    const auto better = direction(cell(row, "better"));

    auto& readings = out_.results.readings;
    const auto [place, is_new] =
        known_.try_emplace({cell(row, "benchmark"), cell(row, "metric")}, Known{readings.size()});
    if (is_new) readings.push_back(new_reading(row, unit.unit));
    Known& known = place->second;
    Reading& reading = readings[known.index];
    if (reading.metric.unit != unit.unit || (better && known.stated && better != known.stated)) {
      out_.fail(fmt::format("{} of {} has another unit or direction than in earlier rows",
                            quote(reading.metric.name), quote(reading.identity.name)),
                "give different quantities different metric names");
    }
    // "m" is a unit too, and is what a cut leaves of "ms".
    const std::string& written = cell(row, "unit");
    if (out_.is_unterminated() && header_.names.back() == "unit" && known.unit != written &&
        known.unit.starts_with(written)) {
      out_.fail(fmt::format("the file ends in the unit {}, and seems cut off", quote(written)),
                "if it is whole, end it with a newline");
    }
    known.unit = written;
    if (better) reading.metric.better = known.stated = better;
    reading.values.push_back(value);
  }

  // Cleaning up a name could make two different benchmarks one, so an unclean one is refused.
  [[nodiscard]] Reading new_reading(const Row& row, const std::string& unit) const {
    for (const char* const column : {"benchmark", "metric"}) {
      const std::string& name = cell(row, column);
      if (printable(name) == name) continue;
      out_.fail(
          fmt::format("the {} {} holds control characters or is not UTF-8", column, quote(name)),
          "save the file as UTF-8");
    }
    return {{cell(row, "benchmark")}, make_metric(cell(row, "metric"), unit)};
  }

  struct Known {
    std::size_t index;
    std::optional<Direction> stated;
    std::string unit;  // As last written.
  };

  Collector& out_;
  std::unique_ptr<RowParser> parser_;  // Null before the header.
  Header header_;
  char decimal_mark_ = 0;
  std::map<std::pair<std::string, std::string>, Known> known_;
};

}  // namespace

bool is_csv(std::string_view text) {
  static const Expression candidate(R"((?i)(^|[,;\t])[ "]*benchmark[ "]*([,;\t]|$))");
  for (auto at = candidate.find(text); at != std::string_view::npos;) {
    const std::size_t start = text.rfind('\n', at) + 1;
    const std::string_view line = first_line(text.substr(start));
    if (as_header(line)) return true;
    at = candidate.find(text, start + line.size());
  }
  return false;
}

// A header `benchmark,metric,value,unit`, optionally `better`, then a row per sample.
void read_csv(Collector& out) {
  CsvReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.finish();
}

}  // namespace perfgate::formats
