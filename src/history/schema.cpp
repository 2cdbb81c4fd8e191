#include <fmt/format.h>

#include "history/database.hpp"
#include "util/text.hpp"

namespace perfgate::history {
namespace {

constexpr std::int64_t application_id = 0x50474154;  // "PGAT".

// Any change to the tables needs the next number, and a migration from each earlier one.
constexpr int format_version = 1;

// `reports` has all that was measured. `series` and `results` repeat what trends need of it.
constexpr const char* tables = R"(
CREATE TABLE commits (id TEXT PRIMARY KEY, subject TEXT, date INTEGER, parent TEXT, depth INTEGER);
CREATE TABLE machines (id INTEGER PRIMARY KEY, cpu TEXT, cores INTEGER, gibibytes INTEGER, os TEXT,
  architecture TEXT, pool TEXT, UNIQUE (cpu, cores, gibibytes, os, architecture, pool));
CREATE TABLE runs (id INTEGER PRIMARY KEY, hash TEXT UNIQUE, type TEXT, head TEXT, base TEXT,
  branch TEXT, started TEXT, machine INTEGER, recipe TEXT);
CREATE TABLE reports (run INTEGER PRIMARY KEY, json TEXT);
CREATE TABLE labels (run INTEGER, key TEXT, value TEXT, PRIMARY KEY (run, key));
CREATE TABLE repositories (run INTEGER, path TEXT, head TEXT, PRIMARY KEY (run, path));
CREATE TABLE series (id INTEGER PRIMARY KEY, benchmark TEXT, metric TEXT, unit TEXT, variant TEXT,
  better TEXT, UNIQUE (benchmark, metric, unit, variant));
CREATE TABLE results (series INTEGER, run INTEGER, machine INTEGER, median REAL, change REAL,
  low REAL, high REAL, threshold REAL, PRIMARY KEY (series, run)) WITHOUT ROWID;
)";

}  // namespace

bool check_format(const Database& database) {
  const Transaction reading(database, false);
  const std::int64_t pages = Statement(database, "PRAGMA page_count").first();
  const auto bytes = static_cast<std::int64_t>(fs::file_size(database.file()));
  if (bytes == 0) return false;
  if (Statement(database, "PRAGMA application_id").first() != application_id)
    throw database.damaged("it lacks perfgate's mark");
  const std::int64_t version = Statement(database, "PRAGMA user_version").first();
  if (version > format_version) {
    throw Error(
        fmt::format(
            "{} has format version {}, and this perfgate reads up to {}; it was left as it is",
            quote(database.file().string()), version, format_version),
        "use a newer perfgate");
  }
  if (version < 1) throw database.damaged("it has no format version");
  const std::int64_t page = Statement(database, "PRAGMA page_size").first();
  if (page == 0 || pages == 0 || bytes % page != 0)
    throw database.damaged("it ends in the middle of a page");
  Statement check(database, "PRAGMA quick_check(1)");
  if (check.next() && check.text(0) != "ok") throw database.damaged(check.text(0));
  return true;
}

void create_tables(const Database& database) {
  Transaction writing(database, true);
  if (Statement(database, "PRAGMA user_version").first() != 0) return;
  database.execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", tables,
                               application_id, format_version));
  writing.commit();
}

}  // namespace perfgate::history
