#include "history/trends.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "history/commit_order.hpp"
#include "stats/change_points.hpp"
#include "util/glob.hpp"

namespace perfgate::history {
namespace {

// Commits are known by their place in this.
using Commits = std::vector<CommitFacts>;

// One paired comparison.
struct Link {
  std::size_t base = 0;
  double change = 0;
  double proven = 0;  // How far its interval stays from 0.
  double threshold = 0;
};

template <class T>
using ByCommit = std::map<std::size_t, std::vector<T>>;

template <class T>
void keep_last(ByCommit<T>& all, std::size_t last) {
  while (all.size() > last) all.erase(all.begin());
}

void fill_from_values(Trend& trend, const ByCommit<double>& by_commit, const Commits& commits) {
  std::vector<double> values;
  for (const auto& [commit, runs] : by_commit)
    trend.points.push_back({commits[commit], values.emplace_back(stats::median(runs))});
  std::vector<std::size_t> bounds = stats::find_steps(values);
  bounds.insert(bounds.begin(), 0);
  bounds.push_back(values.size());
  const auto level = [&](std::size_t i) {
    return stats::median(stats::Values(values).subspan(bounds[i], bounds[i + 1] - bounds[i]));
  };
  for (std::size_t i = 1; i + 1 < bounds.size(); ++i)
    trend.change_points.push_back({bounds[i], level(i - 1), level(i)});
}

// Far beyond the usual size of a link, if there are enough to tell.
double outstanding_change(const ByCommit<Link>& links) {
  std::vector<double> sizes;
  for (const auto& [commit, runs] : links) sizes.push_back(std::abs(runs.back().change));
  return sizes.size() < 10 ? HUGE_VAL : std::max(8 * stats::median(sizes), 0.002);
}

// The errors of a chain add up, and make it wander. So a step is a link that is sure in itself.
void fill_from_links(Trend& trend, const ByCommit<Link>& links, const Commits& commits) {
  const double outstanding = outstanding_change(links);
  std::map<std::size_t, double> levels{{links.begin()->second.front().base, 1.0}};
  trend.points.push_back({commits[levels.begin()->first], 1.0});
  for (const auto& [commit, runs] : links) {
    const double before = trend.points.back().value;
    std::vector<double> reached;
    bool is_joined = false;
    bool is_step = true;
    for (const Link& link : runs) {
      auto from = levels.upper_bound(link.base);
      if (from != levels.begin()) --from;
      is_joined = is_joined || from->first == link.base;
      // Its base may lie before or after a step that the chain has made since.
      const bool is_ambiguous =
          from->first != link.base && std::abs(before / from->second - 1) > link.threshold / 2;
      reached.push_back(is_ambiguous ? before : from->second * (1 + link.change));
      is_step = is_step && (link.proven > link.threshold / 2 ||
                            (link.proven > 0 && std::abs(link.change) > outstanding));
    }
    const double level = levels[commit] = stats::median(reached);
    trend.gaps += is_joined ? 0 : 1;
    // A link from further back may only repeat a step that the chain has made.
    if (is_step && std::abs(level / before - 1) > std::abs(runs.back().change) / 2)
      trend.change_points.push_back({trend.points.size(), before, level});
    trend.points.push_back({commits[commit], level});
  }
}

class TrendReader {
 public:
  TrendReader(const Database& database, std::size_t last)
      : last_(last),
        commits_(in_commit_order(read_commits(database))),
        machines_(read_machines(database)),
        results_(
            database,
            "SELECT head, base, results.machine, median, change, low, high, threshold FROM results "
            "JOIN runs ON runs.id = run WHERE series = ? AND type = 'rolling' ORDER BY run") {
    for (std::size_t place = 0; place < commits_.size(); ++place)
      places_[commits_[place].id] = place;
  }

  void add_trends(std::int64_t series, const Trend& heading, std::vector<Trend>& trends) {
    std::map<std::int64_t, ByCommit<double>> by_machine;
    ByCommit<Link> links;
    for (results_.with(series); results_.next();) {
      const std::size_t head = places_[results_.text(0)];
      const auto figure = [&](int column) { return results_.number(column).value_or(0); };
      by_machine[results_.integer(2)][head].push_back(figure(3));
      if (!results_.number(4) || figure(4) <= -1) continue;
      if (const std::size_t base = places_[results_.text(1)]; base < head)
        links[head].push_back({base, figure(4), std::max({figure(5), -figure(6), 0.0}), figure(7)});
    }
    for (auto& [machine, values] : by_machine) {
      Trend& trend = trends.emplace_back(heading);
      std::tie(trend.machine, trend.pool) = machines_[machine];
      keep_last(values, last_);
      fill_from_values(trend, values, commits_);
    }
    keep_last(links, last_);
    if (!links.empty()) fill_from_links(trends.emplace_back(heading), links, commits_);
  }

 private:
  std::size_t last_;
  Commits commits_;
  std::unordered_map<std::string, std::size_t> places_;
  std::map<std::int64_t, std::pair<Machine, std::string>> machines_;
  Statement results_;
};

}  // namespace

bool is_named(const std::string& benchmark, const std::vector<std::string>& globs) {
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
           return name_matches(glob, benchmark) || benchmark.starts_with(glob + "/");
         });
}

std::vector<Trend> read_trends(const Store& store, const std::vector<std::string>& globs,
                               std::size_t last) {
  std::vector<Trend> trends;
  if (store.is_empty()) return trends;
  const Transaction reading(store.database(), false);
  TrendReader reader(store.database(), last);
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
