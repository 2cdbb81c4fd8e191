#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"

// Phrases that every output shares. All are printable, and on one line.
namespace perfgate::report {

// "1a2b3c4 (HEAD~1) Add a cache".
std::string describe(const Source& source);

// The figure that stands for a side. The machine drifts between runs and pairs cancel that, so
// head's is base's with the change applied.
double shown_value(const Result& result, Side side);
std::string value_text(const Result& result, double value, double scale_for);
// In the same multiple of the unit as the other side's. A '~' marks a figure that is more than 5%
// from the side's own.
std::string side_value(const Result& result, Side side);
std::string change_text(const Result& result);
std::string interval_text(const Result& result);
std::string runs_text(const Result& result);
std::string verdict_text(const Result& result);
bool needs_a_look(const Result& result);

// "wall_time +12.1% [+10.3%, +13.8%], from 12.40 ms to 13.90 ms; threshold 5%".
std::string finding(const Result& result);

std::vector<const Result*> worst_first(const Report& report);

// The one sentence that ends a run.
std::string conclusion(const Report& report);

}  // namespace perfgate::report
