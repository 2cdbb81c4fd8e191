#include <fmt/format.h>

#include <set>

#include "report/formats.hpp"
#include "report/html/parts.hpp"
#include "report/text/causes.hpp"
#include "report/text/errors.hpp"
#include "report/text/footnotes.hpp"
#include "report/text/next_steps.hpp"
#include "report/text/scaling.hpp"
#include "report/text/wording.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

using Results = std::vector<const Result*>;

std::string_view tone_of(const Result& result) {
  if (result.outcome != Outcome::pass) return "bad";
  if (result.action == Action::ignore) return "quiet";
  if (result.verdict == Verdict::ok) return "";
  return result.verdict == Verdict::improved ? "good" : "unsure";
}

// What the page's filters look at.
std::string filter_keys(const Result& result) {
  return fmt::format(R"(data-name="{}" data-metric="{}" data-verdict="{}")",
                     html_text(result.benchmark), html_text(result.metric),
                     name_of(result.verdict));
}

std::string result_row(const Result& result, std::size_t number) {
  const auto value = [&](Side side) {
    const Summary& summary = result.sides[side];
    return number_cell(
        summary.samples.empty() ? std::nullopt : std::optional(shown_value(result, side)),
        side_value(result, side));
  };
  const auto& [change, interval] = std::tie(result.change, result.interval);
  return fmt::format(
      R"(<tr {}><td class="text name"><a href="#r{}">{}</a></td><td class="text">{}</td>{}{}{}<td class="{}" data-sort="{}">{}</td>{}{}{}<td class="text {}" data-sort="{}">{}</td></tr>
)",
      filter_keys(result), number, html_text(result.benchmark), html_text(result.metric),
      value(Side::base), value(Side::head), number_cell(change, change_text(result)),
      tone_of(result),
      change && result.better
          ? fmt::format("{:.9g}", result.as_loss(*change) / std::max(result.threshold, 1e-9))
          : "",
      interval_chart(result),
      number_cell(interval ? std::optional(interval->high - interval->low) : std::nullopt,
                  interval_text(result)),
      number_cell(result.threshold, format_percentage(result.threshold)),
      number_cell(result.sides.head.samples.size() + result.sides.head.sharp.size(),
                  runs_text(result)),
      tone_of(result), number,
      result.outcome == Outcome::pass ? verdict_text(result)
                                      : "<b>" + verdict_text(result) + "</b>");
}

std::string results_section(const Results& results) {
  std::set<Verdict> verdicts;
  std::string rows;
  for (std::size_t i = 0; i < results.size(); ++i) {
    verdicts.insert(results[i]->verdict);
    rows += result_row(*results[i], i);
  }
  std::string html =
      R"(<h2>Changes</h2><p id="filters" hidden><input type="search" placeholder="Name or glob" aria-label="Filter by name or glob"><select aria-label="Filter by verdict"><option value="">every verdict</option>)";
  for (const Verdict verdict : verdicts) html += "<option>" + name_of(verdict) + "</option>";
  return html + "</select><output></output></p>\n" +
         table_of("results",
                  {"<benchmark", "<metric", "base", "head", "change", "<against the threshold",
                   "interval", "limit", "runs", "<verdict"},
                  rows,
                  "The dot is the change and the bar its interval. The solid line is no change; "
                  "the dashed one is the threshold, and the shade beyond it is a regression. The "
                  "scale is logarithmic far from 0.");
}

std::string explanation_section(const Explanation& explanation) {
  std::string rows;
  for (const auto* const list : {&explanation.slower, &explanation.faster}) {
    for (const RegionChange& region : *list) {
      const Cells cells = region_cells(explanation, region);
      std::string details;
      for (const std::string& detail : details_of(region))
        details += "<br><small>" + html_text(detail) + "</small>";
      rows += fmt::format(
          R"(<tr><td class="text name">{}{}</td>{}{}{}{}<td class="text {}</td></tr>
)",
          html_text(cells[4]), details, number_cell(region.cost.base, cells[0]),
          number_cell(region.cost.head, cells[1]), number_cell(region.delta(), cells[2]),
          number_cell(change_between(region.cost), cells[3]),
          region.delta() > 0 ? R"(bad">&#9650; slower)" : R"(good">&#9660; faster)");
    }
  }
  std::string html = "<p><b>" + html_text(explanation.suggestion) + "</b></p>\n";
  if (!rows.empty()) {
    html += table_of("regions", {"<region", "base", "head", "delta", "change", "<moved"}, rows,
                     "By exclusive cost, from " + html_text(explanation.source) + ".");
  }
  if (const std::string path = call_path_text(explanation); !path.empty())
    html += paragraph(path, "path");
  for (const std::string& remark : remarks_on(explanation)) html += paragraph(remark, "quiet");
  return html + flame_graph(explanation) + "\n";
}

std::string scaling_section(const ScalingCurve& curve) {
  const std::vector<Cells> cells = scaling_rows(curve);
  std::string rows;
  for (std::size_t row = 1; row < cells.size(); ++row) {
    rows += "<tr>";
    for (const std::string& cell : cells[row])
      rows += R"(<td align="right">)" + html_text(cell) + "</td>";
    rows += "</tr>\n";
  }
  return fmt::format("<h2>{}</h2>\n{}{}", html_text(scaling_title(curve)), scaling_chart(curve),
                     table_of("scaling", {cells.front().begin(), cells.front().end()}, rows,
                              "Efficiency is against the same side on the fewest nodes."));
}

std::string next_steps_section(const NextSteps& steps) {
  std::string html = steps.command.empty() ? ""
                                           : "<p>To reproduce it: <code>" +
                                                 html_text(steps.command) + "</code></p>\n";
  for (const std::string& line : {steps.acceptance, steps.help})
    html += line.empty() ? "" : paragraph(line);
  return html;
}

std::string runs_section(const Result& result, std::size_t number) {
  constexpr std::size_t most_open = 10;
  std::string content =
      result.fault ? "<pre>" + html_text(result.fault->problem.text()) + "</pre>" : "";
  content += pairs_chart(result) + runs_chart(result);
  for (const std::string& note : result.notes) content += paragraph(note);
  return fmt::format(
      R"(<details id="r{}" {}{}><summary><b>{}</b> {}: <span class="{}">{}</span></summary>{}{}</details>
)",
      number, filter_keys(result), number < most_open && needs_a_look(result) ? " open" : "",
      html_text(result.benchmark), html_text(finding(result)), tone_of(result),
      verdict_text(result), content, next_steps_section(next_steps(result)));
}

std::string sources_of(const Report& report) {
  std::string html;
  for (const Side side : both_sides) {
    if (const std::string source = describe(report.sources[side]); !source.empty())
      html += fmt::format("<p><b>{}</b> {}</p>\n", name_of(side), html_text(source));
  }
  std::vector<std::string> facts{report.choice, report.started, report.machine.cpu};
  if (!report.policy.empty()) facts.push_back("policy " + report.policy);
  std::erase(facts, "");
  return html + paragraph(join(facts, "; "), "quiet");
}

}  // namespace

std::string to_html(const Report& report) {
  if (const auto& explanation = report.explanation) {
    const std::string total = total_line(*explanation);
    return html_page("perfgate: " + total, "<h1>" + html_text(total) + "</h1>\n" +
                                               sources_of(report) +
                                               explanation_section(*explanation));
  }
  const std::string verdict = conclusion(report);
  const std::string_view if_it_passes = report.remarks.warnings.empty() ? "good" : "unsure";
  std::string body = fmt::format("<h1 class=\"{}\">{}</h1>\n{}",
                                 report.verdict == Outcome::pass ? if_it_passes : "bad",
                                 html_text(verdict), sources_of(report));
  for (const Warning& warning : report.remarks.warnings)
    body += paragraph("Warning: " + warning.with_kind(), "unsure");
  const Results results = worst_first(report);
  if (!results.empty()) body += results_section(results);
  for (const std::string& notice : notices_to_act_on(report)) body += paragraph("Note: " + notice);
  body += next_steps_section(next_steps(report));
  if (const std::string errors = error_details(report); !errors.empty())
    body += "<h2>Errors</h2><pre>" + html_text(errors) + "</pre>\n";
  for (const Result* const result : explained_results(report)) {
    const Explanation& explanation = result->explanation.value();
    body += fmt::format("<section {}><h2>Why {} regressed</h2>\n{}{}</section>\n",
                        filter_keys(*result), html_text(quote(result->benchmark)),
                        paragraph(total_line(explanation)), explanation_section(explanation));
  }
  for (const ScalingCurve& curve : report.scaling) body += scaling_section(curve);
  if (!results.empty()) body += "<h2>Runs</h2>\n";
  for (std::size_t i = 0; i < results.size(); ++i) body += runs_section(*results[i], i);
  return html_page("perfgate: " + verdict, body);
}

}  // namespace perfgate::report
