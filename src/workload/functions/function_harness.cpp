#include "workload/functions/function_harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/table.hpp"
#include "util/embedded.hpp"
#include "util/glob.hpp"
#include "workload/functions/find_functions.hpp"

namespace perfgate::workload {
namespace {

constexpr std::string_view file_mark = "PERFGATE_FILE";
constexpr std::string_view function_mark = "PERFGATE_FUNCTION";

bool is_c(const fs::path& file) {
  return file.extension() == ".c";
}

bool is_cpp(const fs::path& file) {
  static const std::set<fs::path> extensions{".cpp", ".cc", ".cxx", ".c++", ".C"};
  return extensions.contains(file.extension());
}

std::string instantiate(std::string_view text, const std::string& file,
                        const std::vector<std::string>& functions) {
  std::string source;
  for (const std::string& line : split(text, '\n')) {
    if (line.find(function_mark) == std::string::npos) {
      source += replace_all(line, file_mark, file) + '\n';
      continue;
    }
    for (const std::string& function : functions)
      source += replace_all(line, function_mark, function) + '\n';
  }
  return source;
}

}  // namespace

Output harness_output(Measure measure) {
  const auto figure = [](const std::string& name, const std::string& unit) {
    PatternMetric wanted{make_metric(name, unit, Direction::lower),
                         formats::Pattern(fmt::format(R"(^{} (\S+))", name))};
    wanted.metric.exact = true;
    return wanted;
  };
  if (measure == Measure::heap)
    return {
        .patterns = {figure("retained", "B"), figure("allocations", "count"), figure("peak", "B")}};
  return {.patterns = {{make_metric("time", "s"), formats::Pattern(R"(^nanoseconds (\S+))"), 1e-9,
                        true}},
          .idle = formats::Pattern(R"(^idle (\S+))"),
          .cpu = formats::Pattern(R"(^cpu (\S+))")};
}

HarnessMaker::HarnessMaker(const HarnessRecipe& recipe, const fs::path& folder) : recipe_(recipe) {
  if (recipe.harness_template.empty()) return;
  own_template_ = without_byte_order_mark(
      read_file(folder / recipe.harness_template, config::max_config_bytes));
  if (own_template_.find(function_mark) == std::string::npos) {
    throw Error(fmt::format("the template {} has no {}", quote(recipe.harness_template.string()),
                            function_mark),
                "put it in the line that calls a function, which is repeated for each");
  }
}

std::string_view HarnessMaker::template_for(const fs::path& file) const {
  if (!own_template_.empty()) return own_template_;
  if (!is_c(file) && !is_cpp(file)) {
    throw Error(quote(file.string()) + " is neither C nor C++",
                "exclude it, or give the benchmark a 'template' and a 'compiler' for its language");
  }
  return embedded_files().at(is_c(file) ? "templates/harness.c" : "templates/harness.cpp");
}

std::vector<std::string> HarnessMaker::functions_in(const fs::path& file,
                                                    const std::string& source) const {
  const bool is_of_c_family =
      own_template_.empty() ? !template_for(file).empty() : is_c(file) || is_cpp(file);
  auto functions = find_functions(without_byte_order_mark(source), !is_of_c_family);
  std::erase_if(functions, [&](const std::string& function) {
    return std::ranges::any_of(recipe_.excludes, [&](const std::string& glob) {
      return glob.find("bench_") != std::string::npos && name_matches(glob, function);
    });
  });
  return functions;
}

FunctionHarness HarnessMaker::make(const fs::path& file,
                                   const Sides<std::vector<std::string>>& functions,
                                   std::size_t number) const {
  const fs::path folder = fmt::format(".perfgate/{}", number);
  const bool built_in = own_template_.empty();
  const fs::path source =
      folder / ("harness" + (built_in ? file : recipe_.harness_template).extension().string());
  FunctionHarness harness{.file = file, .program = folder / "harness"};
  for (const Side side : both_sides) {
    if (functions[side].empty()) continue;
    harness.sources[side][source] =
        instantiate(template_for(file), "../.." / file, functions[side]);
    if (!built_in) continue;
    harness.sources[side][folder / "harness.h"] = embedded_files().at("templates/harness.h");
    harness.sources[side][folder / "heap.h"] = embedded_files().at("templates/heap.h");
  }

  // The user's flags come after the defaults, to win, and after the source, for libraries.
  std::string compiler = is_c(file) ? "${CC:-cc}" : "${CXX:-c++}";
  if (!recipe_.compiler.empty()) compiler = recipe_.compiler.text();
  std::string defaults = recipe_.flags.empty() ? "-O" : "";
  if (built_in) defaults = "-O2 -I.";
  if (built_in && recipe_.measure == Measure::heap) {
    // Or else the optimiser removes an allocation that nothing uses. Only GCC has the second.
    defaults += fmt::format(
        " -DPERFGATE_HEAP -fno-builtin $({} -fno-allocation-dce -E -x c /dev/null >/dev/null 2>&1 "
        "&& echo -fno-allocation-dce)",
        compiler);
  }
  harness.compile = shell_command(fmt::format("{} {} {} -o {} {}{}", compiler, defaults,
                                              source.string(), harness.program.string(),
                                              trim(recipe_.flags.text()), built_in ? " -lm" : ""));
  return harness;
}

}  // namespace perfgate::workload
