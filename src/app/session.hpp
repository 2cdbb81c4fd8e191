#pragma once

#include <functional>
#include <variant>

#include "git/repository.hpp"
#include "os/host.hpp"
#include "report/formats.hpp"

namespace perfgate::app {

// What every command has, beside its own request.
struct Session {
  os::Host& host;
  Progress& progress;
  Report heading;  // When and where it runs.
  const report::Destinations& destinations;
  std::vector<fs::path> own_files;  // That it writes. They are left out of the working tree.

  // The one that the present folder is in.
  [[nodiscard]] git::Repository repository() const;
};

// A report to publish, or text to print.
using Answer = std::variant<Report, std::string>;

// Has `work` fill in a report. What it throws becomes the report's problem, beside all that was
// known by then.
Report attempt(Report report, const std::function<void(Report&)>& work);

}  // namespace perfgate::app
