#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct NoiseRequest {
  std::string revision;  // Or else the working tree.
  MeasuringRequest measuring;
};

// Compares it with a second build of itself, and gives each result its `noise`. Only an error makes
// the run fail.
Answer run(const NoiseRequest& request, Session& session);

}  // namespace perfgate::app
