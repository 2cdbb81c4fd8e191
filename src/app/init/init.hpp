#pragma once

#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

struct InitRequest {
  MeasuringRequest measuring;  // Only the cache and the variables are set.
  bool dry_run = false;
};

// Writes a perfgate.toml for the project in the present folder, after trying its commands on a copy
// of the working tree. Returns what to tell the user. Throws Error if that config gates nothing.
Answer run(const InitRequest& request, Session& session);

}  // namespace perfgate::app
