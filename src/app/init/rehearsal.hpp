#pragma once

#include "app/init/starter.hpp"
#include "app/request.hpp"
#include "app/session.hpp"

namespace perfgate::app {

// Tries a starter's commands on a copy of the working tree, and fills in its benchmarks from what
// the builds made. Whatever fails or does no work is moved to `left_out`.
void rehearse(Starter& starter, const MeasuringRequest& request, Session& session);

}  // namespace perfgate::app
