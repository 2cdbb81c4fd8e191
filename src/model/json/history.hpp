#pragma once

#include <string>

#include "model/history.hpp"

namespace perfgate {

// docs/history.md describes the fields.
std::string to_json(const History& history);

}  // namespace perfgate
