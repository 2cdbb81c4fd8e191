#include "workload/tools/perf_map.hpp"

#include <fstream>
#include <map>

#include "util/regex.hpp"

namespace perfgate::workload {

void drop_replaced_names(const fs::path& map) {
  static const ByteRegex entry(R"((?:0x)?([[:xdigit:]]+) (?:0x)?([[:xdigit:]]+) .*)");
  std::map<std::uint64_t, std::pair<std::uint64_t, std::string>> live;  // By end: start and line.
  std::ifstream lines(map);
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!RE2::FullMatch(line, entry, RE2::Hex(&start), RE2::Hex(&size))) continue;
    auto next = live.upper_bound(start);
    while (next != live.end() && next->second.first < start + size) next = live.erase(next);
    live[start + size] = {start, line};
  }
  if (live.empty()) return;
  std::ofstream kept(map);
  for (const auto& [end, code] : live) kept << code.second << '\n';
}

}  // namespace perfgate::workload
