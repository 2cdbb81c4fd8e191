#pragma once

#include <functional>
#include <vector>

#include "gate/request.hpp"
#include "gate/setup.hpp"
#include "model/report.hpp"
#include "workspace/lease.hpp"

namespace perfgate::gate {

// Commands run in the config's folder, or with no config in the user's. A config from outside the
// repository runs at the top.
workspace::Project project_of(const config::Plan& plan, const fs::path& root,
                              const Request& request, Progress& progress);

struct Job {
  const Request& request;
  const workspace::Project& project;
  const Sides<workspace::Contents>& contents;
  const Setup& setup;  // Expanded.
};

// Adds notices and warnings to `report`, and hands the measurements to `conclude`. After an
// interrupt it hands over those that were finished, and then throws.
void build_and_measure(const Job& job, Progress& progress, Report& report,
                       const std::function<void(const std::vector<measure::Measured>&)>& conclude);

}  // namespace perfgate::gate
