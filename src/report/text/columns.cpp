#include "report/text/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.hpp"

namespace perfgate::report {
namespace {

// After a wider cell, its row goes on in the next line.
constexpr std::size_t widest_column = 60;

// In terminal cells, or one more than the widest column: found from how much fmt pads it.
std::size_t width_of(const std::string& text) {
  constexpr std::size_t too_wide = widest_column + 1;
  if (is_plain_ascii(text)) return std::min(text.size(), too_wide);
  return too_wide - (fmt::format("{:<{}}", text, too_wide).size() - text.size());
}

}  // namespace

std::vector<std::string> align_columns(const std::vector<Cells>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size(), 1);
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (const std::size_t width = width_of(row[i]); width <= widest_column)
        widths[i] = std::max(widths[i], width);
    }
  }
  std::vector<std::string> lines;
  for (const Cells& row : rows) {
    std::string& line = lines.emplace_back();
    std::size_t end = 0;  // Of the column.
    for (std::size_t i = 0; i < row.size(); ++i) {
      end += widths[i] + 2;
      const std::size_t width = width_of(row[i]);
      if (width > widths[i]) {
        line.append(row[i]).append(i + 1 < row.size() ? "\n" + std::string(end, ' ') : "");
        continue;
      }
      const std::size_t padding = widths[i] - width;
      const std::size_t before = alignment[i] == '>' ? padding : 0;
      line.append(before, ' ').append(row[i]).append(padding - before + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace perfgate::report
