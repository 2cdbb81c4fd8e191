#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct RecordRequest {
  std::string revision;  // Or A..B.
  MeasuringRequest measuring;
  StoringRequest storing;
  bool paired = false;  // Each commit is compared with the one before it.
};

// Measures one commit, or each commit of A..B that the history lacks, and stores each as it ends.
// Then it tests the steps in that range by paired runs. The report has the last one's results, and
// the verdict on all.
Answer run(const RecordRequest& request, Session& session);

}  // namespace perfgate::app
