#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct VersusRequest {
  Sides<std::string> commands;
  std::string prepare;
  MeasuringRequest measuring;  // Nothing in it about builds applies.
  bool explain = false;
};

// Gates one command against another, in the present folder.
Answer run(const VersusRequest& request, Session& session);

}  // namespace perfgate::app
