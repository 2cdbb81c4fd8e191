#pragma once

#include "history/database.hpp"

// Private to this folder.
namespace perfgate::history {

// Any change to the tables needs the next number, and a migration from each earlier one.
inline constexpr int format_version = 1;

// Throws Error, and changes nothing, unless the file is a sound history of a known version.
// Returns false if it is still empty.
bool check_format(const Database& database);

// Makes the tables, unless they are there.
void create_tables(const Database& database);

}  // namespace perfgate::history
