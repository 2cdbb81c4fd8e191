#pragma once

#include <json/value.h>

#include "core/explanation.hpp"
#include "core/json.hpp"

// Private to this folder.
namespace perfgate::archive {

Json::Value write_explanation(const Explanation& explanation);
Explanation read_explanation(const JsonField& json);

}  // namespace perfgate::archive
