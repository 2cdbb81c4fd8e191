#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct BisectRequest {
  std::string good;
  std::string bad;
  MeasuringRequest measuring;
};

// Confirms a regression between the two commits, and finds where it arose.
Answer run(const BisectRequest& request, Session& session);

}  // namespace perfgate::app
