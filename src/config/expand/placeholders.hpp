#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "config/table.hpp"

// Names in braces, such as {file}. Braces after $, %, @, ^ or \ are the shell's or a tool's, as
// is awk's {print}. Private to this folder.
namespace perfgate::config {

using Placeholders = std::map<std::string, std::string, std::less<>>;

// Fails at a key of `table` that has a name which is not `known`. Unless the table `expands`, and
// so must write other braces as {{name}}, only those that stand bare in a command count.
void check_placeholders(const Table& table, const std::vector<std::string>& known, bool expands);

// Fails unless the value's key can be the name of a placeholder.
void check_placeholder_name(const Value& value);

// Whether any of the table's keys has it.
bool uses_placeholder(const Table& table, const std::string& name);

// For numbers with spaces between them, which a command takes as several arguments wherever the
// placeholder is one of its own, and not in quotes.
void fill_lists(Benchmark& benchmark, const Placeholders& lists);

// What is put in stays one argument, and is never taken for a placeholder.
void fill_placeholders(Command& command, const Placeholders& values);

void fill_placeholders(Environment& environment, const Placeholders& values);

// In all of the benchmark's commands, paths and variables. A `{file}` there is from `cwd`, and
// `path_values` has those from the config's folder. `is_last` if no more will be filled.
void fill_placeholders(Benchmark& benchmark, const Placeholders& values,
                       const Placeholders& path_values, bool is_last);

}  // namespace perfgate::config
