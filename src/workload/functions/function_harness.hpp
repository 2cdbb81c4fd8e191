#pragma once

#include <map>

#include "workload/program/program.hpp"

// How a file of benchmark functions becomes a program. docs/functions.md has the contract of a
// template.
namespace perfgate::workload {

enum class Measure { time, heap };
constexpr auto spellings(Measure /*tag*/) {
  return spelled("time", "heap");
}

// The keys of a [[benchmark]] that go into its harnesses.
struct HarnessRecipe {
  Command compiler;
  Command flags;
  fs::path harness_template;
  Measure measure = Measure::time;
  std::vector<std::string> excludes;
};

// The program that runs the functions of one file.
struct FunctionHarness {
  fs::path file;
  fs::path program;
  Sides<std::map<fs::path, std::string>> sources;  // To write. None for a side without functions.
  Command compile;
};

// What a harness reports.
Output harness_output(Measure measure);

class HarnessMaker {
 public:
  // Throws Error if the template cannot be read. `folder` is the config's.
  HarnessMaker(const HarnessRecipe& recipe, const fs::path& folder);

  // Throws Error if there is no template for the file's language.
  [[nodiscard]] std::vector<std::string> functions_in(const fs::path& file,
                                                      const std::string& source) const;

  // `number` is the harness's own in the plan.
  [[nodiscard]] FunctionHarness make(const fs::path& file,
                                     const Sides<std::vector<std::string>>& functions,
                                     std::size_t number) const;

 private:
  [[nodiscard]] std::string_view template_for(const fs::path& file) const;

  const HarnessRecipe& recipe_;
  std::string own_template_;
};

}  // namespace perfgate::workload
