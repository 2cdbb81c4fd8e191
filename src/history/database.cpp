#include "history/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <bit>

#include "os/signals.hpp"
#include "util/text.hpp"

namespace perfgate::history {
namespace {

int wait_for_lock(void* /*context*/, int tries) {
  constexpr int milliseconds = 20;
  sqlite3_sleep(milliseconds);
  return static_cast<int>(!os::interrupted() && tries < 10 * 60 * 1000 / milliseconds);
}

}  // namespace

// An absolute path is never taken for ":memory:" or a URI.
Database::Database(const fs::path& file, bool may_create)
    : file_(file), handle_(checked([&] {
        return SQLite::Database(fs::absolute(file).string(),
                                SQLITE_OPEN_READWRITE | (may_create ? SQLITE_OPEN_CREATE : 0));
      })) {
  sqlite3_busy_handler(handle_.getHandle(), wait_for_lock, nullptr);
  sqlite3_db_config(handle_.getHandle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

Error Database::damaged(const std::string& how) const {
  return {fmt::format("{} is damaged, or is no perfgate history ({}); it was left as it is",
                      quote(file_), printable_line(how)),
          "restore it from a copy, or give --history a new file"};
}

Error Database::failure(int status, const std::string& reason) const {
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
    return damaged(reason);
  if (status == SQLITE_BUSY) os::throw_if_interrupted();
  return {fmt::format("cannot use the history {}: {}; what it held is kept", quote(file_), reason),
          status == SQLITE_BUSY
              ? "end the program that has held it locked for ten minutes"
              : "check the path, the free space, and that the file and its folder can be written"};
}

Statement::Statement(const Database& database, const char* sql)
    : database_(database),
      handle_(database.checked([&] { return SQLite::Statement(database.handle_, sql); })) {}

std::int64_t Statement::first() {
  const std::int64_t value = next() ? integer(0) : 0;
  database_.checked([&] { handle_.reset(); });
  return value;
}

std::optional<double> Statement::number(int column) const {
  if (handle_.isColumnNull(column)) return std::nullopt;
  return handle_.getColumn(column).getDouble();
}

// FNV-1a, in which any one changed byte changes the hash.
std::uint64_t Statement::row_hash() const {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint64_t byte) { hash = (hash ^ (byte & 0xffU)) * 0x100000001b3; };
  for (int place = 0; place < handle_.getColumnCount(); ++place) {
    const SQLite::Column column = handle_.getColumn(place);
    add(static_cast<std::uint64_t>(column.getType()));
    if (column.isInteger() || column.isFloat()) {
      const auto bits = column.isFloat() ? std::bit_cast<std::uint64_t>(column.getDouble())
                                         : static_cast<std::uint64_t>(column.getInt64());
      for (unsigned shift = 0; shift < 64; shift += 8) add(bits >> shift);
    } else {
      for (const char letter : column.getString()) add(static_cast<unsigned char>(letter));
    }
  }
  return hash;
}

// A writer that began as a reader could not wait for another writer.
Transaction::Transaction(const Database& database, bool writes)
    : database_(database), handle_(database.checked([&] {
        using Begin = SQLite::TransactionBehavior;
        return SQLite::Transaction(database.handle_, writes ? Begin::IMMEDIATE : Begin::DEFERRED);
      })) {}

}  // namespace perfgate::history
