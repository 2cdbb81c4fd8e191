#include "report/markdown/markdown.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "report/text/causes.hpp"
#include "report/text/errors.hpp"
#include "report/text/footnotes.hpp"
#include "report/text/next_steps.hpp"
#include "report/text/scaling.hpp"
#include "report/text/wording.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

constexpr std::string_view table_heading =
    "| benchmark | metric | base | head | change | interval | limit | verdict |\n"
    "|---|---|--:|--:|--:|--:|--:|---|\n";

// For a table cell or the middle of a line. It renders as itself on GitHub: no markup, link,
// mention or emoji. Very long text is cut short.
std::string markdown_text(std::string_view text) {
  constexpr std::size_t longest = 1000;
  // GitHub finds these in the rendered text, where only an element between the letters hides them.
  static const RE2 found_later(R"((@)()|(#)(\d)|(:)(//|[\w+-]+:)|(www)(\.))");

  std::string line = with_markup_escaped(printable_line(shortened(text, longest)));
  RE2::GlobalReplace(&line, found_later, R"(<span>\1\3\5\7</span>\2\4\6\8)");

  std::string escaped;
  const auto is_letter = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  for (std::size_t i = 0; i < line.size(); ++i) {
    // An underscore inside a word is no markup, and is common in names.
    const bool emphasis = line[i] == '_' && !(i > 0 && is_letter(i - 1) && is_letter(i + 1));
    if (emphasis || contains("\\`*[]|~$", line[i])) {
      escaped += '\\';
    }
    escaped += line[i];
  }
  return escaped;
}

// A fenced block that nothing in `text` can close.
std::string markdown_block(std::string_view text) {
  const std::string content(trim(printable(text)));
  std::string fence = "```";
  while (contains(content, fence)) fence += fence;
  return fence + "text\n" + content + "\n" + fence + "\n";
}

// Takes pieces, most important first, until one does not fit.
class LimitedText {
 public:
  explicit LimitedText(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  bool add(const std::string& piece) {
    constexpr std::size_t for_the_ending = 200;
    full_ = full_ || text_.size() + piece.size() + for_the_ending > max_bytes_;
    if (!full_) text_ += piece;
    return !full_;
  }
  void close_with(std::string_view ending) { text_ += ending; }
  [[nodiscard]] bool is_full() const { return full_; }
  std::string take() { return std::move(text_); }

 private:
  std::size_t max_bytes_;
  bool full_ = false;
  std::string text_;
};

std::string row_for(const Result& result, Footnotes& footnotes) {
  std::string verdict = verdict_text(result);
  if (result.outcome != Outcome::pass) verdict = "**" + verdict + "**";
  verdict += footnotes.marks_for(result);
  // Each note stands in the first row that has it, so no cut parts it from its number.
  for (const auto& note : footnotes.take_lines())
    verdict += "<br><sub>" + markdown_text(note) + "</sub>";
  return fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} |\n", markdown_text(result.benchmark),
                     markdown_text(result.metric), markdown_text(side_value(result, Side::base)),
                     markdown_text(side_value(result, Side::head)), change_text(result),
                     interval_text(result), format_percentage(result.threshold), verdict);
}

// Returns how many rows fitted.
std::size_t add_table(const std::string& opening, const std::vector<const Result*>& results,
                      Footnotes& footnotes, LimitedText& page) {
  std::size_t rows = 0;
  for (const Result* result : results) {
    const std::string start = rows == 0 ? opening + std::string(table_heading) : "";
    if (!page.add(start + row_for(*result, footnotes))) break;
    ++rows;
  }
  return rows;
}

void add_explanation(const std::string& opening, const Explanation& explanation, std::size_t most,
                     LimitedText& page) {
  page.add(fmt::format("{} {}\n\n{}\n", opening, markdown_text(explanation.suggestion),
                       markdown_text(total_line(explanation))));
  std::string start = "\n| region | base | head | delta | change |\n|---|--:|--:|--:|--:|\n";
  for (const auto* const list : {&explanation.slower, &explanation.faster}) {
    for (std::size_t i = 0; i < std::min(list->size(), most); ++i) {
      Cells cells = transformed(region_cells(explanation, (*list)[i]), markdown_text);
      std::rotate(cells.begin(), cells.end() - 1, cells.end());
      for (const std::string& detail : details_of((*list)[i]))
        cells.front() += "<br><sub>" + markdown_text(detail) + "</sub>";
      page.add(std::exchange(start, "") + "| " + join(cells, " | ") + " |\n");
    }
  }
  if (const std::string path = call_path_text(explanation); !path.empty())
    page.add("\n" + markdown_text(path) + "\n");
  for (const std::string& remark : remarks_on(explanation))
    page.add("\nNote: " + markdown_text(remark) + "\n");
}

void add_scaling(const ScalingCurve& curve, LimitedText& page) {
  std::string text = "\n**" + markdown_text(scaling_title(curve)) + "**\n\n";
  std::string rule = "|--:|--:|--:|--:|--:|\n";
  for (const Cells& cells : scaling_rows(curve))
    text +=
        "| " + join(transformed(cells, markdown_text), " | ") + " |\n" + std::exchange(rule, "");
  page.add(text);
}

void add_remarks(const Report& report, LimitedText& page) {
  for (const auto& warning : report.remarks.warnings) {
    page.add("\n**Warning:** " + markdown_text(warning.with_kind()) + "\n");
  }
  for (const SharedFault& fault : faults_of(report)) page.add("\n" + markdown_block(fault.text()));
  if (const auto& problem = report.problem) {
    page.add("\n" + markdown_block(problem->text()));
  }
  for (const auto& notice : notices_to_act_on(report))
    page.add("\nNote: " + markdown_text(notice) + "\n");
}

std::string next_steps_section(const Report& report) {
  const auto [command, acceptance, help] = next_steps(report);
  std::string text = command.empty() ? "" : "\nTo reproduce it:\n\n" + markdown_block(command);
  for (const std::string& line : {acceptance, help})
    text += line.empty() ? "" : "\n" + markdown_text(line) + "\n";
  return text;
}

}  // namespace

std::string to_markdown(const Report& report, std::size_t max_bytes) {
  // The ending has its room first, unless it would crowd out the results.
  std::string ending = next_steps_section(report);
  if (ending.size() > max_bytes / 4) ending.clear();
  LimitedText page(max_bytes - ending.size());
  if (report.explanation) {
    add_explanation("### perfgate\n\n**What moved:**", *report.explanation, max_bytes, page);
    if (page.is_full()) page.close_with("\nCut to fit.\n");
    return page.take();
  }
  page.add("### perfgate\n\n**" + markdown_text(conclusion(report)) + "**\n\n");
  for (const Side side : both_sides) {
    const std::string source = describe(report.sources[side]).substr(0, 200);
    if (!source.empty()) page.add(fmt::format("- {}: {}\n", name_of(side), markdown_text(source)));
  }
  if (!report.choice.empty()) page.add("- why: " + markdown_text(report.choice) + "\n");

  std::vector<const Result*> notable;
  std::vector<const Result*> others;
  for (const Result* result : worst_first(report)) {
    (needs_a_look(*result) ? notable : others).push_back(result);
  }
  Footnotes footnotes(report);
  const std::size_t notable_rows = add_table("\n", notable, footnotes, page);
  add_remarks(report, page);
  for (const Result* result : explained_results(report)) {
    add_explanation("\n**Why " + markdown_text(quote(result->benchmark)) + " regressed:**",
                    result->explanation.value(), top_causes, page);
  }
  for (const ScalingCurve& curve : report.scaling) add_scaling(curve, page);
  const std::string fold =
      fmt::format("\n<details><summary>{}</summary>\n\n",
                  count_of(others.size(), notable.empty() ? "result" : "other result"));
  const std::size_t other_rows = add_table(fold, others, footnotes, page);
  if (other_rows > 0) page.close_with("\n</details>\n");
  if (page.is_full()) {
    page.close_with(fmt::format("\nCut to fit: {} of {} shown, worst first. The log has all.\n",
                                notable_rows + other_rows,
                                count_of(report.results.size(), "result")));
  }
  page.close_with(ending);
  return page.take();
}

}  // namespace perfgate::report
