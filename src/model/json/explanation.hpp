#pragma once

#include <json/value.h>

#include "model/explanation.hpp"
#include "util/json/read.hpp"

// Private to this folder.
namespace perfgate {

Json::Value write_explanation(const Explanation& explanation);
Explanation read_explanation(const JsonField& json);

}  // namespace perfgate
