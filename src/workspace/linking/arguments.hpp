#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"

// A linker's command line. Its first word is the linker.
namespace perfgate::workspace {

// With the words of each @file in its place.
std::vector<std::string> with_response_files_read(const std::vector<std::string>& arguments,
                                                  const fs::path& directory);

// Removes every "NAME VALUE" and "NAME=VALUE", and returns the last value.
std::optional<std::string> take_option(std::vector<std::string>& arguments,
                                       const std::vector<std::string>& names);

// The files that arguments name, by their place: FILE, --option=FILE, or a -l that a -L finds.
std::map<std::size_t, fs::path> input_files(const std::vector<std::string>& arguments,
                                            const fs::path& directory);

// Has such an argument name another file.
void replace_input(std::string& argument, const fs::path& file);

}  // namespace perfgate::workspace
