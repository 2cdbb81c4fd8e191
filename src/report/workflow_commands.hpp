#pragma once

#include <string>

#include "model/report.hpp"

// A GitHub runner obeys a log line that starts with "::" or holds "##[".
namespace perfgate::report {

// Commands that annotate the run: an error for each failure, and warnings. At most ten of a kind,
// which is all that GitHub shows.
std::string to_annotations(const Report& report);

enum class Syntax { plain, json, xml };

// The text with any command in it broken up. JSON and XML keep their meaning.
std::string without_workflow_commands(std::string text, Syntax syntax = Syntax::plain);

}  // namespace perfgate::report
