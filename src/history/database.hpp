#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "util/error.hpp"
#include "util/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

// SQLite, with failures as Errors that name the file. Private to this folder.
namespace perfgate::history {

class Database;

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  // Starts afresh with these parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    rewind();
    int place = 0;
    (bind(++place, values), ...);
    return *this;
  }
  // False when there are no more rows.
  bool next();
  // The first column of the first row, or 0.
  std::int64_t first();

  [[nodiscard]] std::string text(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::optional<double> number(int column) const;

 private:
  void rewind();
  void bind(int place, const std::string& text);
  void bind(int place, std::int64_t integer);
  void bind(int place, const std::optional<double>& number);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

class Database {
 public:
  Database(const fs::path& file, bool may_create);

  [[nodiscard]] const fs::path& file() const { return file_; }
  void execute(const std::string& sql) const;
  [[nodiscard]] Error damaged(const std::string& how) const;

 private:
  friend class Statement;
  friend class Transaction;
  void check(int status) const;

  fs::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// Undoes what was written, unless it is committed.
class Transaction {
 public:
  Transaction(const Database& database, bool writes);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() const { database_.execute("COMMIT"); }

 private:
  const Database& database_;
};

}  // namespace perfgate::history
