#pragma once

#include <json/json.h>

#include <string>

#include "core/comparison.hpp"

// What every JSON output shares.
namespace perfgate::archive {

Json::Value machine_json(const Machine& machine);

std::string json_text(const Json::Value& json);

}  // namespace perfgate::archive
