#include "report/text/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.hpp"

namespace perfgate::report {
namespace {

// One very long name should not push every row off the screen.
constexpr std::size_t widest_column = 60;

// In terminal cells, up to the widest column: found from how much fmt pads it.
std::size_t width_of(const std::string& text) {
  if (is_plain_ascii(text)) return std::min(text.size(), widest_column);
  return widest_column - (fmt::format("{:<{}}", text, widest_column).size() - text.size());
}

}  // namespace

std::vector<std::string> align_columns(const std::vector<Cells>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size(), 1);
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::vector<std::string> lines;
  for (const Cells& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - width_of(row[i]);
      const std::size_t before = alignment[i] == '>' ? padding : 0;
      line.append(before, ' ').append(row[i]).append(padding - before + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace perfgate::report
