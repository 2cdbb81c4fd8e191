#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct CompareRequest {
  Sides<std::string> revisions;
  MeasuringRequest measuring;
  StoringRequest storing;
  AcceptingRequest accepting;
  Shard shard;
  std::optional<Side> policy_from;
  std::string anchor;
  std::optional<double> anchor_threshold;
  bool explain = false;
  bool dry_run = false;
};

// Builds, measures and judges, or in a dry run says what it would do.
Answer run(CompareRequest request, Session& session);

}  // namespace perfgate::app
