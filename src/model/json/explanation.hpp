#pragma once

#include "model/explanation.hpp"
#include "util/json/read.hpp"
#include "util/json/write.hpp"

// Private to this folder.
namespace perfgate {

JsonValue write_explanation(const Explanation& explanation);
Explanation read_explanation(const JsonField& json);

}  // namespace perfgate
