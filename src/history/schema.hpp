#pragma once

#include "history/database.hpp"

// The tables of a history file. Private to this folder.
namespace perfgate::history {

// Any change to the tables needs the next number, and a migration from each earlier one. Version 2
// added the checksums.
inline constexpr int format_version = 2;

// Throws Error, and changes nothing, unless the file is a sound history of a known version.
// Returns that version, or 0 if the file is still empty.
int check_format(const Database& database);

int version_of(const Database& database);

// Those that hold what was stored. The file must be empty.
void create_tables(const Database& database);

// `series`, `results` and `sums`, which can be made again from the others. They start empty. Unless
// they are to last, they only stand in front of the file's own, which stays as it is.
void create_index(const Database& database, bool is_to_last);

}  // namespace perfgate::history
