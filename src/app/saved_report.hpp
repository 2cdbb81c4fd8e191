#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct SavedReportRequest {
  std::vector<std::string> files;
  AcceptingRequest accepting;
};

// `perfgate report`. It merges several, and gives one as it is unless there is something to accept.
Answer run(const SavedReportRequest& request, Session& session);

}  // namespace perfgate::app
