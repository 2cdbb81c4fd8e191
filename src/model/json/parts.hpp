#pragma once

#include <string>

#include "model/report.hpp"
#include "util/json/write.hpp"

// What every JSON output shares.
namespace perfgate {

// Without its name.
JsonValue machine_json(const Machine& machine);

}  // namespace perfgate
