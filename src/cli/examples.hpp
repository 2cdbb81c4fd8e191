#pragma once

#include <string>

namespace perfgate::cli {

// The end of --help: one command's examples, or with none named, those of all.
std::string examples_for(const std::string& verb);

}  // namespace perfgate::cli
