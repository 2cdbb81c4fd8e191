#include "history/sums.hpp"

#include <fmt/format.h>

#include <array>

namespace perfgate::history {
namespace {

constexpr std::array tables_of_facts{"commits", "machines", "runs", "labels", "repositories"};

std::uint64_t sum_of(Statement& rows) {
  std::uint64_t sum = 0;
  while (rows.next()) sum += rows.row_hash();
  return sum;
}

std::uint64_t sum_of_table(const Database& database, const std::string& table) {
  Statement rows(database, ("SELECT * FROM " + table).c_str());
  return sum_of(rows);
}

std::uint64_t stored_sum(const Database& database, const std::string& name) {
  return static_cast<std::uint64_t>(
      Statement(database, "SELECT sum FROM sums WHERE name = ?").with(name).first());
}

void store_sum(const Database& database, const std::string& name, std::uint64_t sum) {
  Statement(database, "INSERT OR REPLACE INTO sums VALUES (?, ?)")
      .with(name, static_cast<std::int64_t>(sum))
      .next();
}

std::string name_for_results(std::int64_t series) {
  return fmt::format("results {}", series);
}

Error broken_index(const Database& database) {
  const Problem problem =
      database.damaged("the figures that trends read are not as they were stored").problem();
  return {problem.cause,
          "restore them from its reports, with 'perfgate history merge FILE --history NEW_FILE'"};
}

}  // namespace

void check_facts(const Database& database) {
  for (const char* const table : tables_of_facts) {
    if (sum_of_table(database, table) != stored_sum(database, table))
      throw database.damaged(fmt::format("its {} are not as they were stored", table));
  }
}

void check_series(const Database& database) {
  if (sum_of_table(database, "series") != stored_sum(database, "series"))
    throw broken_index(database);
}

void renew_sums(const Database& database) {
  for (const char* const table : tables_of_facts)
    store_sum(database, table, sum_of_table(database, table));
  store_sum(database, "series", sum_of_table(database, "series"));
}

void add_results_to_sums(const Database& database, std::int64_t run,
                         const std::vector<std::int64_t>& series) {
  Statement row(database, "SELECT * FROM results WHERE series = ? AND run = ?");
  for (const std::int64_t id : series) {
    const std::string name = name_for_results(id);
    store_sum(database, name, stored_sum(database, name) + sum_of(row.with(id, run)));
  }
}

void check_results(const Database& database, std::int64_t series) {
  Statement rows(database, "SELECT * FROM results WHERE series = ?");
  if (sum_of(rows.with(series)) != stored_sum(database, name_for_results(series)))
    throw broken_index(database);
}

}  // namespace perfgate::history
