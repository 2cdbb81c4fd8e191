#pragma once

#include <string>

#include "model/history.hpp"

namespace perfgate::report {

std::string to_terminal(const History& history);

// One self-contained page.
std::string to_html(const History& history);

// What the terminal and the page share.
std::string history_summary(const History& history);
std::string trend_title(const Trend& trend);
std::string level_text(const Trend& trend, double value);
std::string span_text(const Trend& trend);
// A fraction, or where that would round to nothing, an amount.
std::string size_text(const Trend& trend, const ChangePoint& step);
std::string step_text(const Trend& trend, const ChangePoint& step);
std::string refuted_text(const Trend& trend, const ChangePoint& step);
bool is_worse(const Trend& trend, const ChangePoint& step);
// To draw. It is high enough for a flat trend to look flat.
Interval range_of(const Trend& trend);

}  // namespace perfgate::report
