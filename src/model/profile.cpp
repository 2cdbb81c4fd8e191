#include "model/profile.hpp"

#include <algorithm>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate {

const Region& Profile::main_region(std::size_t counter) const {
  const auto cost = [&](const Region& region) { return region.costs[counter].inclusive; };
  return *std::ranges::max_element(regions, {}, cost);
}

void Profile::scale(double factor) {
  for (Counter& counter : counters) counter.total *= factor;
  for (StackFrame& frame : stacks) frame.inclusive *= factor;
  for (Region& region : regions) {
    for (Cost& cost : region.costs) cost = {cost.exclusive * factor, cost.inclusive * factor};
    region.calls *= factor;
    for (auto& [line, cost] : region.lines) cost *= factor;
    region.on_busiest_rank *= factor;
    region.on_mean_rank *= factor;
  }
}

std::string bare_name(std::string_view function) {
  // These brackets are a part of the name: an operator's, a Go receiver's, and a script's file.
  static const ByteRegex kept(R"(operator(\(\)|[<>]+=?>?|->\*?)|\.\(\*?\w+\)| \([^ ()]+\)$)");
  const std::string whole = replace_all(std::string(function), "(anonymous namespace)::", "");
  std::string bare;
  std::size_t depth = 0;
  for (re2::StringPiece rest(whole); !rest.empty();) {
    const char* const start = rest.data();
    if (RE2::Consume(&rest, kept)) {
      if (depth == 0) bare.append(start, rest.data());
      continue;
    }
    rest.remove_prefix(1);
    if (*start == '<' || *start == '(') {
      ++depth;
    } else if (depth > 0) {
      depth -= *start == '>' || *start == ')' ? 1 : 0;
    } else {
      bare += *start;
    }
  }
  static const ByteRegex qualifiers(R"((?: const| &&?)+$)");
  RE2::Replace(&bare, qualifiers, "");
  // Only the name of a template's instance starts with a return type.
  if (contains(whole, ">(") && !contains(bare, "operator ")) bare.erase(0, bare.rfind(' ') + 1);
  return bare.empty() || depth > 0 ? whole : bare;
}

std::string own_name(std::string_view function) {
  std::string name = bare_name(function);
  name = name.substr(0, name.find(" ("));
  return name.substr(name.find_last_of(":.") + 1);
}

}  // namespace perfgate
