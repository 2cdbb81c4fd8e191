#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/series.hpp"

namespace perfgate::formats {

// The text to read, and what to call it in a message.
struct Document {
  std::string_view text;
  std::string name;
};

std::vector<std::string> format_names();

// Throws Error, with the nearest name, unless there is such a format.
void check_format_name(const std::string& format);

// One reading for each benchmark and metric, in order of first appearance; never none. With no
// `format`, the document is read as csv. Throws Error with the document's name and the line.
std::vector<Reading> read(const std::string& format, const Document& document);

}  // namespace perfgate::formats
