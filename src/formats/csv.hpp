#pragma once

#include "formats/formats.hpp"

namespace perfgate::formats {

// A header `benchmark,metric,value,unit`, optionally `better`, then a row per sample.
std::vector<Reading> read_csv(const Document& document);

}  // namespace perfgate::formats
