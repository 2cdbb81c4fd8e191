#pragma once

#include <string>

#include "core/history.hpp"

namespace perfgate::archive {

// docs/history.md describes the fields.
std::string to_json(const History& history);

}  // namespace perfgate::archive
