#pragma once

#include <string>
#include <string_view>

#include "core/comparison.hpp"

// A comparison and its JSON report. docs/reports.md describes the fields.
namespace perfgate::archive {

// Fields may be added under one number. Any other change needs the next, and a reader for both.
inline constexpr int schema_version = 1;

std::string to_json(const Comparison& comparison);

// Throws Error, naming `file` and the line, unless `text` is a report of a known schema.
Comparison from_json(std::string_view text, const std::string& file);

}  // namespace perfgate::archive
