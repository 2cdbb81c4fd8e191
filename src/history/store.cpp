#include "history/store.hpp"

#include <fmt/format.h>

#include "git/snapshot.hpp"
#include "history/schema.hpp"
#include "history/sums.hpp"
#include "model/json/report.hpp"
#include "util/text.hpp"

namespace perfgate::history {
namespace {

constexpr std::uint64_t gibibyte = 1024 * mebibyte;

// What the kernel keeps for itself differs from boot to boot.
std::int64_t gibibytes_of(const Machine& machine) {
  return static_cast<std::int64_t>((machine.memory + gibibyte / 2) / gibibyte);
}

const fs::path& ready(const fs::path& file, Store::Use use) {
  if (use == Store::Use::write) fs::create_directories(fs::absolute(file).parent_path());
  if (use == Store::Use::read && !fs::exists(file)) {
    throw Error("there is no history " + quote(file),
                "check the path; 'perfgate record --history FILE' starts one");
  }
  return file;
}

std::string variant_of(const Result& result) {
  for (const auto& [axis, value] : result.parameters) {
    if (axis == "variant") return value;
  }
  return "";
}

}  // namespace

bool is_same_hardware(const Machine& one, const Machine& two) {
  return one.cpu == two.cpu && one.cores == two.cores && one.architecture == two.architecture &&
         gibibytes_of(one) == gibibytes_of(two);
}

bool belongs_in_a_trend(const Result& result) {
  return !result.against_anchor && !result.sides.head.samples.empty() &&
         !(result.fault && result.fault->side == Side::head);
}

Store::Store(const fs::path& file, Use use)
    : database_(ready(file, use), use == Use::write), use_(use) {
  const int version = check_format(database_);
  is_empty_ = version == 0 && use == Use::read;
  if (is_empty_) return;
  if (version < format_version) upgrade();
  const Transaction reading(database_, false);
  check_facts(database_);
  if (use == Use::read) return;
  check_series(database_);
  // Only the report stored last: hashing them all would slow every write as the file grows.
  Statement newest(database_, "SELECT id, hash FROM runs ORDER BY id DESC LIMIT 1");
  if (newest.next()) static_cast<void>(report_text({newest.integer(0), newest.text(1)}));
}

// Version 1 has no checksums, so its index is not trusted, and is made again from the reports.
void Store::upgrade() {
  Transaction upgrading(database_, use_ == Use::write);
  const int version = version_of(database_);
  if (version == format_version) return;  // Another gate was first.
  if (version == 0) create_tables(database_);
  create_index(database_, use_ == Use::write);
  const auto machines = read_machines(database_);
  for (Statement row(database_, "SELECT id, hash, machine FROM runs ORDER BY id"); row.next();) {
    const auto machine = machines.find(row.integer(2));
    if (machine == machines.end()) throw database_.damaged("a run has no machine");
    insert_results(row.integer(0), machine->second.second,
                   report_of({row.integer(0), row.text(1)}));
  }
  renew_sums(database_);
  upgrading.commit();
}

void Store::write(const std::function<void()>& insertions) {
  Transaction writing(database_, true);
  check_facts(database_);
  check_series(database_);
  insertions();
  renew_sums(database_);
  writing.commit();
}

void Store::add(const RunFacts& facts, const Report& report) {
  const std::string json = to_json(report);
  write([&] { insert(facts, report, json); });
}

// The other file is not read under this one's lock, or two merges could wait for each other.
std::size_t Store::merge(const Store& other) {
  std::vector<std::pair<RunFacts, std::string>> missing;
  Statement known(database_, "SELECT id FROM runs WHERE hash = ?");
  for (const StoredRun& run : other.runs()) {
    if (known.with(run.hash).first() == 0) missing.emplace_back(run.facts, other.report_text(run));
  }
  if (missing.empty()) return 0;
  write([&] {
    for (const auto& [facts, report] : missing)
      insert(facts, from_json(report, other.database_.file()), report);
  });
  return missing.size();
}

std::int64_t Store::machine_id(const Machine& machine, const std::string& pool) {
  const auto first_of = [&](const char* sql) {
    return Statement(database_, sql)
        .with(machine.cpu, static_cast<std::int64_t>(machine.cores), gibibytes_of(machine),
              machine.os, machine.architecture, pool)
        .first();
  };
  const std::int64_t known = first_of(
      "SELECT id FROM machines WHERE (cpu, cores, gibibytes, os, architecture, pool) = (?, ?, ?, "
      "?, ?, ?)");
  if (known != 0) return known;
  if (use_ == Use::read) throw database_.damaged("it lacks the machine of a report");
  return first_of("INSERT INTO machines VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id");
}

void Store::insert(const RunFacts& facts, const Report& report, const std::string& json) {
  const std::string hash = git::hash_text(json);
  if (Statement(database_, "SELECT id FROM runs WHERE hash = ?").with(hash).first() != 0) return;
  const std::int64_t run =
      Statement(database_, "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id")
          .with(hash, name_of(facts.type), facts.commits.head.id, facts.commits.base.id,
                facts.branch, report.started, machine_id(report.machine, facts.pool), facts.recipe)
          .first();
  Statement(database_, "INSERT INTO reports VALUES (?, ?)").with(run, json).next();
  Statement add_commit(database_,
                       "INSERT INTO commits VALUES (?, ?, ?, ?, ?) "
                       "ON CONFLICT (id) DO UPDATE SET depth = max(depth, excluded.depth)");
  for (const Side side : both_sides) {
    const auto& [id, subject, date, parent, depth] = facts.commits[side];
    if (!id.empty()) add_commit.with(id, subject, date, parent, depth).next();
  }
  for (const auto& [key, value] : facts.labels)
    Statement(database_, "INSERT INTO labels VALUES (?, ?, ?)").with(run, key, value).next();
  Statement add_repository(database_, "INSERT INTO repositories VALUES (?, ?, ?)");
  for (const auto& [path, commit] : facts.repositories)
    add_repository.with(run, path, commit).next();
  insert_results(run, facts.pool, report);
}

void Store::insert_results(std::int64_t run, const std::string& pool, const Report& report) {
  Statement series(database_,
                   "INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?) "
                   "ON CONFLICT (benchmark, metric, unit, variant) DO UPDATE SET better = "
                   "excluded.better RETURNING id");
  Statement add(database_,
                "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING 1");
  std::vector<std::int64_t> added;
  const std::int64_t here = machine_id(report.machine, pool);
  for (const Result& result : report.results) {
    if (!belongs_in_a_trend(result)) continue;
    // The names are those of the stored report, in which secrets are masked.
    const std::int64_t id =
        series
            .with(printable(result.benchmark), printable(result.metric), printable(result.unit),
                  variant_of(result), result.better ? name_of(*result.better) : std::string())
            .first();
    const auto& interval = result.interval;
    add.with(id, run, result.job ? machine_id(result.job->machine, pool) : here,
             std::optional(result.sides.head.median), result.change,
             interval ? interval->low : result.change, interval ? interval->high : result.change,
             std::optional(result.threshold));
    if (add.first() != 0) added.push_back(id);
  }
  add_results_to_sums(database_, run, added);
}

std::vector<StoredRun> Store::runs() const {
  if (is_empty_) return {};
  const Transaction reading(database_, false);
  auto commits = read_commits(database_);
  auto machines = read_machines(database_);
  Statement labels(database_, "SELECT key, value FROM labels WHERE run = ?");
  Statement repositories(database_, "SELECT path, head FROM repositories WHERE run = ?");
  std::vector<StoredRun> all;
  for (Statement row(
           database_,
           "SELECT id, hash, started, machine, type, base, head, branch, recipe FROM runs ORDER "
           "BY started, id");
       row.next();) {
    const auto& [machine, pool] = machines[row.integer(3)];
    const auto type = named<RunType>(row.text(4));
    if (!type) throw database_.damaged("a run has the type " + quote(row.text(4)));
    RunFacts facts{
        *type,      {commits[row.text(5)], commits[row.text(6)]}, row.text(7), pool, {}, {},
        row.text(8)};
    for (labels.with(row.integer(0)); labels.next();) facts.labels[labels.text(0)] = labels.text(1);
    for (repositories.with(row.integer(0)); repositories.next();)
      facts.repositories[repositories.text(0)] = repositories.text(1);
    all.push_back({row.integer(0), row.text(1), row.text(2), machine, std::move(facts)});
  }
  return all;
}

std::string Store::report_text(const StoredRun& run) const {
  Statement row(database_, "SELECT json FROM reports WHERE run = ?");
  std::string text = row.with(run.id).next() ? row.text(0) : "";
  if (git::hash_text(text) != run.hash)
    throw database_.damaged(fmt::format("the report of run {} is not as it was stored", run.id));
  return text;
}

Report Store::report_of(const StoredRun& run) const {
  return from_json(report_text(run), database_.file());
}

bool Store::has_run_like(const RunFacts& facts, const Machine& machine) const {
  return Statement(database_,
                   "SELECT 1 FROM runs JOIN machines ON machines.id = machine "
                   "WHERE (head, type, recipe, cpu, cores, gibibytes, architecture, pool) = "
                   "(?, ?, ?, ?, ?, ?, ?, ?)")
             .with(facts.commits.head.id, name_of(facts.type), facts.recipe, machine.cpu,
                   static_cast<std::int64_t>(machine.cores), gibibytes_of(machine),
                   machine.architecture, facts.pool)
             .first() != 0;
}

std::map<std::string, CommitFacts> read_commits(const Database& database) {
  std::map<std::string, CommitFacts> all;
  for (Statement row(database, "SELECT id, subject, date, parent, depth FROM commits"); row.next();)
    all[row.text(0)] = {row.text(0), row.text(1), row.integer(2), row.text(3), row.integer(4)};
  return all;
}

std::map<std::int64_t, std::pair<Machine, std::string>> read_machines(const Database& database) {
  std::map<std::int64_t, std::pair<Machine, std::string>> all;
  for (Statement row(database,
                     "SELECT id, cpu, os, architecture, cores, gibibytes, pool FROM machines");
       row.next();) {
    all[row.integer(0)] = {
        {"", row.text(1), row.text(2), row.text(3), static_cast<std::uint64_t>(row.integer(4)),
         static_cast<std::uint64_t>(row.integer(5)) * gibibyte},
        row.text(6)};
  }
  return all;
}

}  // namespace perfgate::history
