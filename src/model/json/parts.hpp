#pragma once

#include <json/json.h>

#include <string>

#include "model/report.hpp"

// What every JSON output shares.
namespace perfgate {

Json::Value machine_json(const Machine& machine);

std::string json_text(const Json::Value& json);

}  // namespace perfgate
