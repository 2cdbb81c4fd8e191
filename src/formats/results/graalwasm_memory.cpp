#include <algorithm>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {

bool is_graalwasm_memory(std::string_view text) {
  static const Expression line(R"(: (warmup[ _])?iteration\[\d+\]: )");
  return line.is_in(text);
}

// Warm-up lines and the aggregates are left out.
void read_graalwasm_memory(Collector& out) {
  static const Expression measured(R"(\s*(.+): iteration\[(.*))");
  static const Expression figure(R"(\d+\]: *(-?\d+(?:[.,]\d+)?) MB\s*)");
  const Metric memory = make_metric("memory", "B");
  out.each_line([&](std::string_view line) {
    std::string name;
    std::string rest;
    std::string megabytes;
    if (!measured.matches(line, &name, &rest)) return;
    if (!figure.matches(rest, &megabytes))
      out.fail("the line should end in a size, such as 16.902 MB");
    // The runner prints in the JVM's locale, and never groups digits.
    std::replace(megabytes.begin(), megabytes.end(), ',', '.');
    out.add(out.identify(name), memory, out.number(megabytes) * 1e6);
  });
}

}  // namespace perfgate::formats
