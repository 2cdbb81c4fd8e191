#pragma once

#include <string>

#include "model/report.hpp"

namespace perfgate::report {

// One page that loads nothing. Jenkins blocks both its script and its style sheet, so all the
// content is in the markup, and the drawings carry their own colours.
std::string to_html(const Report& report);

}  // namespace perfgate::report
