#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"

// How a file of benchmark functions becomes a program. docs/functions.md has the contract of a
// template. Private to this folder.
namespace perfgate::config {

// What a harness reports.
std::vector<PatternMetric> harness_metrics(Measure measure);

class HarnessMaker {
 public:
  // Throws Error if the template cannot be read. `folder` is the config's.
  HarnessMaker(const FileSet& files, const fs::path& folder);

  // Throws Error if there is no template for the file's language.
  [[nodiscard]] std::vector<std::string> functions_in(const fs::path& file,
                                                      const std::string& source) const;

  // `number` is the harness's own in the plan.
  [[nodiscard]] FunctionHarness make(const fs::path& file,
                                     const Sides<std::vector<std::string>>& functions,
                                     std::size_t number) const;

 private:
  [[nodiscard]] std::string_view template_for(const fs::path& file) const;

  const FileSet& files_;
  std::string own_template_;
};

}  // namespace perfgate::config
