#pragma once

#include "app/session.hpp"

namespace perfgate::app {

struct SavedReportRequest {
  std::string file;
};

// `perfgate report`.
Answer run(const SavedReportRequest& request, Session& session);

}  // namespace perfgate::app
