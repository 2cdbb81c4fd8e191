#include "report/terminal.hpp"

#include <fmt/format.h>

#include <limits>

#include "report/text/causes.hpp"
#include "report/text/columns.hpp"
#include "report/text/footnotes.hpp"
#include "report/text/next_steps.hpp"
#include "report/text/noise.hpp"
#include "report/text/scaling.hpp"
#include "report/text/wording.hpp"
#include "stats/intervals.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

constexpr std::string_view unstyled;
constexpr std::string_view bold = "1";
constexpr std::string_view dim = "2";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "32";
constexpr std::string_view yellow = "33";

std::string_view style_of(const Result& result) {
  if (result.outcome != Outcome::pass) return red;
  if (result.action == Action::ignore) return dim;
  if (result.verdict == Verdict::ok) return unstyled;
  return result.verdict == Verdict::improved ? green : yellow;
}

class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}

  void line(std::string_view text, std::string_view style = unstyled) {
    text_ += colour_ && !style.empty() ? fmt::format("\x1b[{}m{}\x1b[0m\n", style, text)
                                       : fmt::format("{}\n", text);
  }
  void lines(const std::string& text) { text_ += text; }
  void gap() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }
  std::string take() { return std::move(text_); }

 private:
  bool colour_;
  std::string text_;
};

// For --verbose: each side's counted runs. Empty if there are none.
std::string statistics_table(const Report& report) {
  std::vector<Cells> rows{{"benchmark", "metric", "side", "n", "min", "max", "median", "mean",
                           "stddev", "stderr", "95% interval of the mean"}};
  for (const Result* const result : worst_first(report)) {
    for (const Side side : both_sides) {
      const Summary& summary = result->sides[side];
      if (summary.samples.empty()) continue;
      const auto figure = [&](double value) { return value_text(*result, value, summary.median); };
      const auto spread = [&](std::optional<double> value) {
        return value ? value_text(*result, *value, *value) : "-";
      };
      std::string interval = "-";
      if (summary.samples.size() > 1) {
        const auto [low, high] = stats::mean_interval_t(summary.samples, 0.05);
        interval = fmt::format("[{}, {}]", figure(low), figure(high));
      }
      rows.push_back({printable_line(result->benchmark), printable_line(result->metric),
                      name_of(side), std::to_string(summary.samples.size()), figure(summary.min),
                      figure(summary.max), figure(summary.median), figure(summary.mean),
                      spread(summary.stddev), spread(summary.standard_error), interval});
    }
  }
  return rows.size() > 1 ? join(align_columns(rows, "<<<>>>>>>>>"), "\n") + "\n" : "";
}

void add_table(const Report& report, bool verbose, Page& page) {
  constexpr std::size_t most_in_full = 20;
  auto results = worst_first(report);
  const bool folds = !verbose && results.size() > most_in_full && report.summary.empty();
  const std::size_t folded =
      std::erase_if(results, [&](const Result* result) { return folds && !needs_a_look(*result); });
  Footnotes footnotes(report, verbose);
  std::vector<Cells> rows{
      {"benchmark", "metric", "base", "head", "change", "interval", "limit", "runs", "verdict"}};
  for (const Result* result : results) {
    rows.push_back({printable_line(result->benchmark), printable_line(result->metric),
                    side_value(*result, Side::base), side_value(*result, Side::head),
                    change_text(*result), interval_text(*result),
                    format_percentage(result->threshold), runs_text(*result),
                    verdict_text(*result) + footnotes.marks_for(*result)});
  }
  const auto lines = align_columns(rows, "<<>>>>>><");
  if (!results.empty()) page.line(lines.front(), bold);
  for (std::size_t i = 0; i < results.size(); ++i) page.line(lines[i + 1], style_of(*results[i]));
  if (folded > 0) {
    page.line(fmt::format("{} {} unchanged or not gated; --verbose shows {}.",
                          count_of(folded, results.empty() ? "result" : "other result"),
                          folded == 1 ? "is" : "are", folded == 1 ? "it" : "them"),
              dim);
  }
  page.gap();
  for (const auto& note : footnotes.take_lines()) page.line(note);
}

void add_steps(const Bisection& bisection, Page& page) {
  if (bisection.steps.empty()) return;
  std::vector<Cells> rows{{"commit", "against", "change", "interval", "step"}};
  for (const BisectStep& step : bisection.steps) {
    const Result figures{.change = step.change, .interval = step.interval};
    rows.push_back({step.commits.head.substr(0, 10), step.commits.base.substr(0, 10),
                    change_text(figures), interval_text(figures), printable_line(step.remark)});
  }
  const auto lines = align_columns(rows, "<<>><");
  for (const auto& line : lines) page.line(line, &line == &lines.front() ? bold : unstyled);
  page.gap();
}

void add_noise_table(const Report& report, Page& page) {
  Footnotes footnotes(report, true);
  std::vector<Cells> rows{{"benchmark", "metric", "typical", "noise/run", "noise/pair", "runs",
                           "detectable", "layout", "threshold"}};
  for (const Result& result : report.results) {
    const auto figure = [&](double Sensitivity::*field) {
      return result.noise ? fmt::format("{:.2f}%", 100 * ((*result.noise).*field)) : "-";
    };
    rows.push_back(
        {printable_line(result.benchmark), printable_line(result.metric),
         side_value(result, Side::head), figure(&Sensitivity::per_run),
         figure(&Sensitivity::per_pair), runs_text(result), figure(&Sensitivity::detectable),
         result.noise && result.noise->layout ? fmt::format("{:.1f}%", 100 * *result.noise->layout)
                                              : "-",
         result.noise ? format_percentage(result.noise->threshold) : "-",
         footnotes.marks_for(result)});
  }
  const auto lines = align_columns(rows, "<<>>>>>>><");
  for (const auto& line : lines) page.line(line, &line == &lines.front() ? bold : unstyled);
  page.gap();
  for (const auto& note : footnotes.take_lines()) page.line(note);
  page.gap();
  page.line("# Thresholds that this machine can hold, for perfgate.toml:", dim);
  page.lines(rules_to_paste(report));
  page.gap();
}

}  // namespace

std::string to_terminal(const Report& report, bool colour, bool verbose) {
  if (report.explanation)
    return to_text(*report.explanation, std::numeric_limits<std::size_t>::max());
  Page page(colour);
  if (report.bisection) add_steps(*report.bisection, page);
  for (const Side side : both_sides) {
    const std::string source = describe(report.sources[side]);
    if (!source.empty()) page.line(name_of(side) + "  " + source);
  }
  if (!report.choice.empty()) page.line("why   " + printable_line(report.choice));
  page.gap();
  if (verbose) page.lines(statistics_table(report));
  page.gap();
  if (noisiest(report) != nullptr) {
    add_noise_table(report, page);
  } else if (!report.results.empty()) {
    add_table(report, verbose, page);
  }
  for (const auto& notice : verbose ? report.remarks.notices : notices_to_act_on(report))
    page.line("Note: " + printable_line(notice));
  for (const auto& warning : report.remarks.warnings) {
    page.line("WARNING: " + printable_line(warning.with_kind()), yellow);
  }
  for (const ScalingCurve& curve : report.scaling) {
    page.gap();
    page.line(scaling_title(curve), bold);
    for (const std::string& line : align_columns(scaling_rows(curve), ">>>>>")) page.line(line);
  }
  for (const Result* result : explained_results(report)) {
    page.gap();
    page.line(fmt::format("Why {} regressed", quote(result->benchmark)), bold);
    page.lines(to_text(result->explanation.value(), top_causes));
  }
  page.gap();
  page.lines(next_steps(report).text());
  page.gap();
  const bool clean = report.remarks.warnings.empty();
  page.line(conclusion(report), report.verdict != Outcome::pass ? red : (clean ? green : yellow));
  return page.take();
}

}  // namespace perfgate::report
