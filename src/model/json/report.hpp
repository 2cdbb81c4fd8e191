#pragma once

#include <string>
#include <string_view>

#include "model/report.hpp"

// A comparison and its JSON report. docs/reports.md describes the fields.
namespace perfgate {

// Fields may be added under one number. Any other change needs the next, and a reader for both.
inline constexpr int schema_version = 1;

std::string to_json(const Report& report);

// Throws Error, naming `file` and the line, unless `text` is a report of a known schema.
Report from_json(std::string_view text, const std::string& file);

}  // namespace perfgate
