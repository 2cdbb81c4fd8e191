#include <fmt/format.h>

#include <algorithm>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"
#include "util/text.hpp"

// nanobench's Markdown table, and its JSON template. Times are those of one unit of a batch.
namespace perfgate::formats {
namespace {

const Expression& nanobench_heading() {
  static const Expression heading(R"(^\|(.*\|)? +[^|\n]+/[^|\n]+ \| +[^|\n]+/s \| +err% \|)");
  return heading;
}

std::string nanobench_context(const std::string& title, std::vector<std::string> parameters) {
  if (title != "benchmark") parameters.insert(parameters.begin(), title);
  return join(parameters, ", ");
}

class NanobenchTable {
 public:
  explicit NanobenchTable(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    if (!line.starts_with('|')) return;
    if (nanobench_heading().is_in(line)) {
      // No figure's column has its title against the bar.
      static const Expression title(R"(\| [^ ])");
      const std::size_t error = line.find("err% |");
      const std::size_t end = std::min(title.find(line, error), line.rfind('|'));
      columns_ = split_and_trim(line.substr(1, end - 1), '|');
      title_ = trim(line.substr(end + 1));
    } else if (contains(line, "coefficient |")) {
      columns_.clear();
    } else if (!columns_.empty() && line.find('`') != std::string_view::npos) {
      read_row(line);
    }
  }

 private:
  void read_row(std::string_view line) {
    static const Expression row(R"(\|([^`]*)\| (:\w+: )?`((?:[^`]|``)*)`(.*))");
    std::string figures;
    std::string mark;
    std::string name;
    std::string remark;
    const bool is_whole = row.matches(line, &figures, &mark, &name, &remark);
    const std::vector<std::string> cells = split_and_trim(figures, '|');
    const auto error =
        static_cast<std::size_t>(std::ranges::find(columns_, "err%") - columns_.begin());
    if (!is_whole || cells.size() != columns_.size() || error < 2 || error == cells.size())
      out_.fail("the row does not have the columns of its table");

    std::vector<std::string> parameters;
    for (std::size_t i = 0; i + 2 < error; ++i) {
      if (columns_[i] != "relative") parameters.push_back(columns_[i] + "=" + cells[i]);
    }
    const Identity identity =
        out_.identify_new(replace_all(name, "``", "`"), nanobench_context(title_, parameters));
    if (mark == ":boom: ")
      return out_.add_absence(Absence::Kind::failed, identity, time_metric(), remark);

    // Both have two decimals, so the larger is the more exact.
    const double time = out_.number(replace_all(cells[error - 2], ",", ""));
    const double rate = out_.number(replace_all(cells[error - 1], ",", ""));
    const std::string& heading = columns_[error - 2];
    const Quantity unit = parse_unit(heading.substr(0, heading.find('/')));
    const bool by_time = unit.unit == "s" && time >= rate;
    out_.add(identity, time_metric(), by_time ? time * unit.value : 1 / rate);
  }

  Collector& out_;
  std::vector<std::string> columns_;  // But for the last, which has the name.
  std::string title_;
};

}  // namespace

bool is_nanobench_table(std::string_view text) {
  return nanobench_heading().is_in(text);
}

void read_nanobench_table(Collector& out) {
  NanobenchTable table(out);
  out.each_line([&](std::string_view line) { table.read(line); });
}

bool is_nanobench_json(const JsonField& root) {
  return root.has("results") && first_item_has(root["results"], "median(elapsed)");
}

void read_nanobench_json(const JsonField& root, Collector& out) {
  out.each_entry(root["results"].items(), [&](const JsonField& result) {
    std::vector<std::string> parameters;
    if (const double size = result["complexityN"].optional_number().value_or(0); size > 0)
      parameters.push_back(fmt::format("complexityN={}", size));
    const Identity identity = out.identify_new(
        result["name"].text(), nanobench_context(result["title"].text(), parameters));
    const double batch = result["batch"].optional_number().value_or(1);
    auto epochs =
        result["measurements"].each([](const JsonField& it) { return it["elapsed"].number(); });
    if (epochs.empty()) epochs.push_back(result["median(elapsed)"].number());
    if (epochs == std::vector{0.0})
      return out.add_absence(Absence::Kind::failed, identity, time_metric(), "it has no time");
    for (const double seconds : epochs) out.add(identity, time_metric(), seconds / batch);
  });
}

}  // namespace perfgate::formats
