#pragma once

#include <string>
#include <string_view>

#include "model/report.hpp"

// The pieces of the HTML page. Private to this folder.
namespace perfgate::report {

// Both tell apart for colour-blind readers, and show on white and on black.
inline constexpr std::string_view base_colour = "#2b83c6";
inline constexpr std::string_view head_colour = "#d9640d";

// For an element's content, or an attribute in double quotes.
std::string html_text(std::string_view text);

// The whole document around `body`.
std::string html_page(std::string_view title, std::string_view body);

// A heading that starts with '<' is of a column of text. `rows` and `caption` are HTML.
std::string table_of(std::string_view id, const std::vector<std::string_view>& headings,
                     const std::string& rows, std::string_view caption);
std::string number_cell(std::optional<double> order, std::string_view text);
std::string paragraph(std::string_view text, std::string_view tone = "");

// The change and its interval against the threshold. Every result has the threshold in one place.
std::string interval_chart(const Result& result);

// Each is a <figure>, or empty if the result has nothing for it.
std::string pairs_chart(const Result& result);
std::string runs_chart(const Result& result);

// Both sides' values, and then their efficiency.
std::string scaling_chart(const ScalingCurve& curve);

std::string flame_graph(const Explanation& explanation);

}  // namespace perfgate::report
