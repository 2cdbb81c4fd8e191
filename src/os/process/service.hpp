#pragma once

#include "os/process/run.hpp"

namespace perfgate::os {

// Starts the launch's server, waits until it is ready, warms it up, runs the launch and stops the
// server. However this ends, the server is gone afterwards.
Finished run_with_its_service(const Launch& launch);

}  // namespace perfgate::os
