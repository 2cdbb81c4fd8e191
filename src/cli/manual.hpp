#pragma once

#include <CLI/CLI.hpp>

// Each is made from the parser's own commands and options.
namespace perfgate::cli {

std::string man_page(const CLI::App& app);
std::string bash_completions(const CLI::App& app);
std::string zsh_completions(const CLI::App& app);
std::string fish_completions(const CLI::App& app);

}  // namespace perfgate::cli
