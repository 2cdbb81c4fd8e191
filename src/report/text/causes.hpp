#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "report/text/columns.hpp"

// An explanation in words, for every output. All text is printable.
namespace perfgate::report {

// How many regions of each list stand beside a verdict.
inline constexpr std::size_t top_causes = 5;

// "TIME in all: 3.699 s on base, 5.730 s on head, +54.9%".
std::string total_line(const Explanation& explanation);
// Base, head, the difference, the change, and the name.
Cells region_cells(const Explanation& explanation, const RegionChange& region);
// Lines for below its row: its place in the source, what it replaces, and its counters.
std::vector<std::string> details_of(const RegionChange& region);
// "Call path: main > parse > next", for the region that grew most. Empty if it has no callers.
std::string call_path_text(const Explanation& explanation);
// The regions that only one side has, then the notes.
std::vector<std::string> remarks_on(const Explanation& explanation);

// All of that as lines, with at most `most` regions in each list. It ends with the suggestion.
std::string to_text(const Explanation& explanation, std::size_t most);

// Worst first, one for each distinct explanation: that with the flame graph.
std::vector<const Result*> explained_results(const Report& report);

}  // namespace perfgate::report
