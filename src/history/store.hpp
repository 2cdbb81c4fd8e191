#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "history/database.hpp"
#include "model/history.hpp"

namespace perfgate::history {

// A history file. It is locked only while a call lasts, so many gates can share it.
class Store {
 public:
  enum class Use { read, write };
  // Throws Error, and leaves the file alone, if it is damaged or newer. To write, it is created, or
  // brought up to the present format.
  Store(const fs::path& file, Use use);

  // In one transaction.
  void add(const RunFacts& facts, const Report& report);
  // Adds the runs that are not here yet, in one transaction. Returns how many those were.
  std::size_t merge(const Store& other);

  // In the order in which they started.
  [[nodiscard]] std::vector<StoredRun> runs() const;
  [[nodiscard]] Report report_of(const StoredRun& run) const;
  // Of this commit, type, recipe and pool, from this machine.
  [[nodiscard]] bool has_run_like(const RunFacts& facts, const Machine& machine) const;

  [[nodiscard]] bool is_empty() const { return is_empty_; }
  [[nodiscard]] const Database& database() const { return database_; }

 private:
  [[nodiscard]] std::string report_text(const StoredRun& run) const;
  void upgrade();
  // In one transaction.
  void write(const std::function<void()>& insertions);
  void insert(const RunFacts& facts, const Report& report, const std::string& json);
  void insert_results(std::int64_t run, const std::string& pool, const Report& report);
  std::int64_t machine_id(const Machine& machine, const std::string& pool);

  Database database_;
  Use use_;
  bool is_empty_ = false;
};

// Whatever their kernels.
bool is_same_hardware(const Machine& one, const Machine& two);

// It has samples of head, and is not a second result against the anchor.
bool belongs_in_a_trend(const Result& result);

// By id.
std::map<std::string, CommitFacts> read_commits(const Database& database);
// Each with its pool.
std::map<std::int64_t, std::pair<Machine, std::string>> read_machines(const Database& database);

}  // namespace perfgate::history
