#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct RecordRequest {
  std::string revision;  // Or A..B.
  MeasuringRequest measuring;
  StoringRequest storing;
};

// Measures one commit alone, or each commit of A..B that the history lacks, and stores each as it
// ends. The report has the last one's results, and the verdict on all.
Answer run(const RecordRequest& request, Session& session);

}  // namespace perfgate::app
