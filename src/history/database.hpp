#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <cstdint>
#include <optional>
#include <string>

#include "util/error.hpp"
#include "util/files.hpp"

// SQLiteCpp, with failures as Errors that name the file. Private to this folder.
namespace perfgate::history {

class Database {
 public:
  Database(const fs::path& file, bool may_create);

  [[nodiscard]] const fs::path& file() const { return file_; }
  void execute(const std::string& sql) const {
    checked([&] { handle_.exec(sql); });
  }
  [[nodiscard]] Error damaged(const std::string& how) const;

 private:
  friend class Statement;
  friend class Transaction;
  [[nodiscard]] Error failure(int status, const std::string& reason) const;
  template <class Call>
  std::invoke_result_t<Call> checked(const Call& call) const try {
    return call();
  } catch (const SQLite::Exception& cause) {
    throw failure(cause.getErrorCode(), cause.what());
  }

  fs::path file_;
  mutable SQLite::Database handle_;
};

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  // Starts afresh with these parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    handle_.tryReset();
    int place = 0;
    database_.checked([&] { (bind(++place, values), ...); });
    return *this;
  }
  // False when there are no more rows.
  bool next() {
    return database_.checked([&] { return handle_.executeStep(); });
  }
  // The first column of the first row, or 0.
  std::int64_t first();

  [[nodiscard]] std::string text(int column) const { return handle_.getColumn(column).getString(); }
  [[nodiscard]] std::int64_t integer(int column) const { return handle_.getColumn(column); }
  [[nodiscard]] std::optional<double> number(int column) const;
  // Of all the columns of the present row, and the same on every machine.
  [[nodiscard]] std::uint64_t row_hash() const;

 private:
  void bind(int place, const auto& value) { handle_.bind(place, value); }
  void bind(int place, const std::optional<double>& number) {
    number ? handle_.bind(place, *number) : handle_.bind(place);
  }

  const Database& database_;
  SQLite::Statement handle_;
};

// Undoes what was written, unless it is committed.
class Transaction {
 public:
  Transaction(const Database& database, bool writes);

  void commit() {
    database_.checked([&] { handle_.commit(); });
  }

 private:
  const Database& database_;
  SQLite::Transaction handle_;
};

}  // namespace perfgate::history
