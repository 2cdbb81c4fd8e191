#include "history/schema.hpp"

#include <fmt/format.h>

#include "util/text.hpp"

namespace perfgate::history {
namespace {

constexpr std::int64_t application_id = 0x50474154;  // "PGAT".

constexpr const char* tables = R"(
CREATE TABLE commits (id TEXT PRIMARY KEY, subject TEXT, date INTEGER, parent TEXT, depth INTEGER);
CREATE TABLE machines (id INTEGER PRIMARY KEY, cpu TEXT, cores INTEGER, gibibytes INTEGER, os TEXT,
  architecture TEXT, pool TEXT, UNIQUE (cpu, cores, gibibytes, os, architecture, pool));
CREATE TABLE runs (id INTEGER PRIMARY KEY, hash TEXT UNIQUE, type TEXT, head TEXT, base TEXT,
  branch TEXT, started TEXT, machine INTEGER, recipe TEXT);
CREATE TABLE reports (run INTEGER PRIMARY KEY, json TEXT);
CREATE TABLE labels (run INTEGER, key TEXT, value TEXT, PRIMARY KEY (run, key));
CREATE TABLE repositories (run INTEGER, path TEXT, head TEXT, PRIMARY KEY (run, path));
)";

// What trends need of the reports, and the checksums of all that trends read.
constexpr const char* index_tables = R"(
CREATE TABLE {0}.series (id INTEGER PRIMARY KEY, benchmark TEXT, metric TEXT, unit TEXT, variant TEXT,
  better TEXT, UNIQUE (benchmark, metric, unit, variant));
CREATE TABLE {0}.results (series INTEGER, run INTEGER, machine INTEGER, median REAL, change REAL,
  low REAL, high REAL, threshold REAL, PRIMARY KEY (series, run)) WITHOUT ROWID;
CREATE TABLE {0}.sums (name TEXT PRIMARY KEY, sum INTEGER) WITHOUT ROWID;
)";

}  // namespace

int check_format(const Database& database) {
  const Transaction reading(database, false);
  const std::int64_t pages = Statement(database, "PRAGMA page_count").first();
  const auto bytes = static_cast<std::int64_t>(fs::file_size(database.file()));
  if (bytes == 0) return 0;
  if (Statement(database, "PRAGMA application_id").first() != application_id)
    throw database.damaged("it lacks perfgate's mark");
  const int version = version_of(database);
  if (version > format_version) {
    throw Error(
        fmt::format(
            "{} has format version {}, and this perfgate reads up to {}; it was left as it is",
            quote(database.file()), version, format_version),
        "use a newer perfgate");
  }
  if (version < 1) throw database.damaged("it has no format version");
  const std::int64_t page = Statement(database, "PRAGMA page_size").first();
  if (page == 0 || pages == 0 || bytes % page != 0)
    throw database.damaged("it ends in the middle of a page");
  Statement check(database, "PRAGMA integrity_check(1)");
  if (check.next() && check.text(0) != "ok") throw database.damaged(check.text(0));
  return version;
}

int version_of(const Database& database) {
  return static_cast<int>(Statement(database, "PRAGMA user_version").first());
}

void create_tables(const Database& database) {
  database.execute(fmt::format("{} PRAGMA application_id = {}", tables, application_id));
}

void create_index(const Database& database, bool is_to_last) {
  if (is_to_last) {
    database.execute(fmt::format(
        "DROP TABLE IF EXISTS series; DROP TABLE IF EXISTS results; DROP TABLE IF EXISTS sums; "
        "PRAGMA user_version = {}",
        format_version));
  }
  database.execute(fmt::format(index_tables, is_to_last ? "main" : "temp"));
}

}  // namespace perfgate::history
