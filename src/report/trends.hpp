#pragma once

#include <string>

#include "model/history.hpp"

namespace perfgate::report {

std::string to_terminal(const History& history);

// One self-contained page.
std::string to_html(const History& history);

}  // namespace perfgate::report
