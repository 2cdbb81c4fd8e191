#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"
#include "formats/results/tables/decimal_mark.hpp"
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

  // Titles and log lines may come before a header, and files may have been joined.
  void read(std::string_view line) {
    static const Expression names_a_column("(?i)metric|value");
    if (!is_in_quotes_ && names_a_column.is_in(line)) {
      if (const auto header = as_header(line)) return begin_table(*header, line);
    }
    if (!parser_) return;
    if ((!is_in_quotes_ && leaves_a_quote_open(line)) || !parser_->feed(line) ||
        !(out_.is_unterminated() || parser_->feed("\n"))) {
      parser_ = std::make_unique<RowParser>(header_.separator);
      if (std::exchange(is_in_quotes_, false) || looks_like_a_row(split(line, header_.separator)))
        fail_on_a_quote();
      return;
    }
    const std::vector<Row> rows = parser_->take_rows();
    is_in_quotes_ = rows.empty() && !trim(line).empty();
    for (const Row& row : rows) add(row);
  }

  void finish() {
    if (parser_ && !parser_->finish()) fail_on_a_quote();
    for (const Row& row : parser_ ? parser_->take_rows() : std::vector<Row>()) add(row);
    if (known_.empty() && out_.results.unread.empty())
      out_.fail("there are no rows after the header", expected_shape);
  }

 private:
  void begin_table(const Header& header, std::string_view line) {
    parser_.reset();
    out_.take_line();
    for (const char* const name : {"benchmark", "metric", "value", "unit"}) {
      const auto count = std::ranges::count(header.names, name);
      if (count == 1) continue;
      const char* const how_many = count == 0 ? "no" : "more than one";
      out_.fail(fmt::format("the header has {} '{}' column", how_many, name), expected_shape);
    }
    const bool is_the_first_of_its_kind = header.separator == ';' && !has_learnt_the_mark_;
    header_ = header;
    parser_ = std::make_unique<RowParser>(header_.separator);
    if (is_the_first_of_its_kind)
      learn_the_mark(
          out_.text().substr(static_cast<std::size_t>(line.data() - out_.text().data())));
  }

  void learn_the_mark(std::string_view rows) {
    has_learnt_the_mark_ = true;
    each_whole_line(rows, [&](std::string_view line) {
      RowParser parser(';');
      if (!parser.feed(line) || !parser.finish()) return;
      for (const Row& row : parser.take_rows()) mark_.learn_from(cell(row, "value"));
    });
  }

  // A field may go on in later lines, but not far.
  [[nodiscard]] bool leaves_a_quote_open(std::string_view line) const {
    constexpr std::size_t ahead = 4096;
    static const Expression closing(R"(\A([^"]|"")*" *([,;\t]|$))");
    const auto end = static_cast<std::size_t>(line.end() - out_.text().begin());
    return std::ranges::count(line, '"') % 2 == 1 && !closing.is_in(out_.text().substr(end, ahead));
  }

  [[noreturn]] void fail_on_a_quote() const {
    out_.fail("a quote is misplaced or never closed",
              "put the whole field in double quotes, and double any quote inside it");
  }

  // A log line may hold the separator too.
  [[nodiscard]] bool looks_like_a_row(const Row& row) const {
    static const Expression numeric(R"([ "]*[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?[ "]*)");
    const std::string& name = cell(row, "benchmark");
    const auto known = known_.lower_bound({name, ""});
    if (known != known_.end() && known->first.first == name && row.size() > 1) return true;
    if (row.size() == 1) {
      return out_.is_unterminated() && known != known_.end() &&
             known->first.first.starts_with(name);
    }
    return std::ranges::any_of(row,
                               [](const std::string& field) { return numeric.matches(field); });
  }

  [[nodiscard]] const std::string& cell(const Row& row, std::string_view column) const {
    static const std::string none;
    const std::size_t index = header_.column(column);
    return header_.has(column) && index < row.size() ? row[index] : none;
  }

  // A log line with as many separators as a row.
  [[nodiscard]] bool is_prose(const Row& row) const {
    static const Expression figure(R"((?i)\d|^$|nan|inf|n/a|null)");
    return !figure.is_in(cell(row, "value")) && !looks_like_a_row(row) &&
           dimension_of(parse_unit(cell(row, "unit")).unit) == Dimension::other;
  }

  // False for a log line.
  [[nodiscard]] bool has_every_column(const Row& row) const {
    const std::size_t columns = header_.names.size();
    const std::size_t needed = columns - (header_.names.back() == "better" ? 1 : 0);
    const bool spills =
        row.size() > columns && std::any_of(row.begin() + static_cast<std::ptrdiff_t>(columns),
                                            row.end(), [](const auto& x) { return !x.empty(); });
    if (row.size() >= needed && !spills) return true;
    if (!looks_like_a_row(row)) return false;
    out_.fail(
        fmt::format("the row has {}, and the header {}", count_of(row.size(), "field"), columns),
        spills ? "quote a name that holds the separator, and write numbers as 1234.5"
               : "check that the file is not cut off, and that nothing else prints into it");
  }

  [[nodiscard]] std::optional<Direction> direction(const std::string& text) const {
    if (text.empty()) return std::nullopt;
    const auto better = named<Direction>(lower_case(text));
    if (!better) out_.fail(fmt::format("'better' is {}", quote(text)), "write 'lower' or 'higher'");
    return better;
  }

  void add(const Row& row) {
    if (std::all_of(row.begin(), row.end(), [](const auto& x) { return x.empty(); })) return;
    if (!has_every_column(row) || is_prose(row)) return;
    for (const char* const column : {"benchmark", "metric"}) {
      if (cell(row, column).empty())
        out_.fail(fmt::format("the {} has no name", column), expected_shape);
    }
    const std::string& written_unit = cell(row, "unit");
    if (parse_number(written_unit) && !parse_number(cell(row, "value")))
      out_.fail("the row has a number for its unit, and none for its value", expected_shape);
    const Quantity unit = parse_unit(written_unit);
    const auto better = direction(cell(row, "better"));
    Known& known = known_for(row, unit);
    if (known.metric.declared_unit.empty()) known.metric.declared_unit = written_unit;
    if (better && known.stated && better != known.stated) {
      out_.fail(fmt::format("{} of {} has another direction than in earlier rows",
                            quote(known.metric.name), quote(known.identity.name)),
                "give different quantities different metric names");
    }
    // "m" is a unit too, and is what a cut leaves of "ms".
    if (out_.is_unterminated() && header_.names.back() == "unit" && known.unit != written_unit &&
        known.unit.starts_with(written_unit)) {
      out_.fail(fmt::format("the file ends in the unit {}, and seems cut off", quote(written_unit)),
                "if it is whole, end it with a newline");
    }
    known.unit = written_unit;
    known.metric.unit = unit.unit;
    if (better) known.metric.better = known.stated = better;

    const std::string& written = cell(row, "value");
    const bool has_a_locale = header_.separator == ';';
    const double value =
        has_a_locale ? mark_.read(written, known.metric, out_) : out_.figure(written, known.metric);
    Reading* const reading = out_.add(known.identity, known.metric, value * unit.value);
    if (reading != nullptr) reading->metric.better = known.metric.better;
    if (has_a_locale) mark_.note_in(reading, written);
  }

  struct Known {
    Identity identity;
    Metric metric;
    std::optional<Direction> stated;
    std::string unit;  // As last written.
  };

  Known& known_for(const Row& row, const Quantity& unit) {
    const std::pair key{cell(row, "benchmark"), cell(row, "metric")};
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    if (const std::string name = with_controls_escaped(key.second); clean_text(name) != name)
      out_.fail(fmt::format("the metric {} is not UTF-8", quote(name)), "save the file as UTF-8");
    return known_.emplace(key, Known{out_.identify(key.first), make_metric(key.second, unit)})
        .first->second;
  }

  Collector& out_;
  std::unique_ptr<RowParser> parser_;  // Null before a header.
  Header header_;
  bool is_in_quotes_ = false;
  DecimalMark mark_;
  bool has_learnt_the_mark_ = false;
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
