#pragma once

#include "app/session.hpp"
#include "explain/explain.hpp"

namespace perfgate::app {

struct ExplainRequest {
  Sides<std::string> paths;
  std::string format;
  explain::Terms terms;
};

// Says what moved between two profiles.
Answer run(const ExplainRequest& request, Session& session);

}  // namespace perfgate::app
