#pragma once

#include "formats/formats.hpp"

namespace perfgate::formats {

// As `read`, of a plain text that is no profile.
Results read_results(std::string_view format, const Document& document, std::string text);

// `other` is the format that it has instead, if that is known.
NoResults not_that_format(std::string_view format, const Document& document,
                          const std::string& other = "");

}  // namespace perfgate::formats
