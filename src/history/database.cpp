#include "history/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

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

Database::Database(const fs::path& file, bool may_create)
    : file_(file), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  // An absolute path is never taken for ":memory:" or a URI.
  const int status =
      sqlite3_open_v2(fs::absolute(file).c_str(), &opened,
                      SQLITE_OPEN_READWRITE | (may_create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(opened);
  check(status);
  sqlite3_busy_handler(opened, wait_for_lock, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Error Database::damaged(const std::string& how) const {
  return {fmt::format("{} is damaged, or is no perfgate history ({}); it was left as it is",
                      quote(file_.string()), printable_line(how)),
          "restore it from a copy, or give --history a new file"};
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string reason = sqlite3_errmsg(handle_.get());
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
    throw damaged(reason);
  if (status == SQLITE_BUSY) os::throw_if_interrupted();
  throw Error(
      fmt::format("cannot use the history {}: {}; what it held is kept", quote(file_.string()),
                  reason),
      status == SQLITE_BUSY
          ? "end the program that has held it locked for ten minutes"
          : "check the path, the free space, and that the file and its folder can be written");
}

Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &prepared, nullptr));
  handle_.reset(prepared);
}

void Statement::rewind() {
  sqlite3_reset(handle_.get());
}

bool Statement::next() {
  const int status = sqlite3_step(handle_.get());
  database_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::first() {
  const std::int64_t value = next() ? integer(0) : 0;
  database_.check(sqlite3_reset(handle_.get()));
  return value;
}

void Statement::bind(int place, const std::string& text) {
  database_.check(sqlite3_bind_text64(handle_.get(), place, text.data(), text.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int place, std::int64_t integer) {
  database_.check(sqlite3_bind_int64(handle_.get(), place, integer));
}

void Statement::bind(int place, const std::optional<double>& number) {
  database_.check(number ? sqlite3_bind_double(handle_.get(), place, *number)
                         : sqlite3_bind_null(handle_.get(), place));
}

std::string Statement::text(int column) const {
  const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {bytes, bytes + sqlite3_column_bytes(handle_.get(), column)};
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

std::optional<double> Statement::number(int column) const {
  if (sqlite3_column_type(handle_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(handle_.get(), column);
}

// A writer that began as a reader could not wait for another writer.
Transaction::Transaction(const Database& database, bool writes) : database_(database) {
  database.execute(writes ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace perfgate::history
