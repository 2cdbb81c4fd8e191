#include "history/trends.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "history/commit_order.hpp"
#include "history/steps.hpp"
#include "history/sums.hpp"
#include "util/glob.hpp"
#include "util/units.hpp"

namespace perfgate::history {
namespace {

template <class T>
void keep_last(ByCommit<T>& all, std::size_t last) {
  while (all.size() > last) all.erase(all.begin());
}

// Earlier releases did not call a result exact if it had no base. Times and memory may repeat
// within a run and still vary between runs, as they are coarse.
bool is_exact(const Result& result) {
  const Summary& head = result.sides.head;
  if (head.samples.empty() || head.min != head.max) return false;
  return result.method == "exact" || result.metric == "file_size" ||
         result.metric == "instructions" ||
         (head.samples.size() >= fewest_for_an_interval &&
          dimension_of(result.unit) != Dimension::time &&
          dimension_of(result.unit) != Dimension::rate && !result.metric.ends_with("rss"));
}

class TrendReader {
 public:
  TrendReader(const Store& store, std::size_t last)
      : store_(store),
        last_(last),
        commits_(in_commit_order(read_commits(store.database()))),
        machines_(read_machines(store.database())),
        results_(
            store.database(),
            "SELECT head, base, results.machine, median, change, low, high, threshold, recipe, run "
            "FROM results JOIN runs ON runs.id = run WHERE series = ? AND type = 'rolling' ORDER "
            "BY run") {
    for (std::size_t place = 0; place < commits_.size(); ++place)
      places_[commits_[place].id] = place;
    for (const auto& own : machines_) {
      first_like_[own.first] = std::ranges::find_if(machines_, [&](const auto& each) {
                                 return each.second.second == own.second.second &&
                                        is_same_hardware(each.second.first, own.second.first);
                               })->first;
    }
  }

  void add_trends(std::int64_t series, const Trend& heading, std::vector<Trend>& trends) {
    check_results(store_.database(), series);
    std::map<std::int64_t, ByCommit<Level>> levels;
    std::map<std::int64_t, ByCommit<Link>> own_links;
    ByCommit<Link> chain;
    std::int64_t last_run = 0;
    for (results_.with(series); results_.next();) {
      const std::size_t head = places_[results_.text(0)];
      const std::int64_t machine = results_.integer(2);
      const auto figure = [&](int column) { return results_.number(column).value_or(0); };
      const bool is_a_point = results_.text(8) != confirming_recipe;
      if (is_a_point) {
        levels[first_like_[machine]][head].push_back({figure(3), &machines_[machine].first});
        last_run = results_.integer(9);
      }
      if (!results_.number(4) || figure(4) <= -1) continue;
      const Link link{places_[results_.text(1)], figure(4), {figure(5), figure(6)}, figure(7)};
      if (link.base >= head) continue;
      own_links[first_like_[machine]][head].push_back(link);
      if (is_a_point) chain[head].push_back(link);
    }
    if (levels.empty()) return;
    const bool has_no_noise = exact_in(last_run).contains({heading.benchmark, heading.metric});
    for (auto& [machine, values] : levels) {
      Trend& trend = trends.emplace_back(heading);
      trend.pool = machines_[machine].second;
      keep_last(values, last_);
      fill_from_levels(trend, values, has_no_noise, own_links[machine], commits_);
    }
    keep_last(chain, last_);
    if (!chain.empty())
      fill_from_links(trends.emplace_back(heading), chain, has_no_noise, commits_);
  }

 private:
  using Names = std::set<std::pair<std::string, std::string>>;  // Benchmark and metric.

  const Names& exact_in(std::int64_t run) {
    const auto [known, is_new] = exact_.try_emplace(run);
    if (!is_new) return known->second;
    Statement hash(store_.database(), "SELECT hash FROM runs WHERE id = ?");
    hash.with(run).next();
    for (const Result& result : store_.report_of({run, hash.text(0)}).results) {
      if (is_exact(result)) known->second.emplace(result.benchmark, result.metric);
    }
    return known->second;
  }

  const Store& store_;
  std::size_t last_;
  Commits commits_;
  std::unordered_map<std::string, std::size_t> places_;
  std::map<std::int64_t, std::pair<Machine, std::string>> machines_;
  std::map<std::int64_t, std::int64_t>
      first_like_;                       // Of each machine: the first of its hardware and pool.
  std::map<std::int64_t, Names> exact_;  // By run.
  Statement results_;
};

}  // namespace

bool is_named(const std::string& benchmark, const std::vector<std::string>& globs) {
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return name_matches(glob, benchmark) || benchmark.starts_with(glob + "/");
         });
}

std::vector<Trend> read_trends(const Store& store, const std::vector<std::string>& globs,
                               std::size_t last) {
  std::vector<Trend> trends;
  if (store.is_empty()) return trends;
  const Transaction reading(store.database(), false);
  check_series(store.database());
  TrendReader reader(store, last);
  for (Statement row(store.database(),
                     "SELECT id, benchmark, metric, unit, better, variant FROM series ORDER BY "
                     "benchmark, id");
       row.next();) {
    if (!is_named(row.text(1), globs)) continue;
    reader.add_trends(
        row.integer(0),
        {row.text(1), row.text(2), row.text(3), named<Direction>(row.text(4)), row.text(5)},
        trends);
  }
  return trends;
}

}  // namespace perfgate::history
