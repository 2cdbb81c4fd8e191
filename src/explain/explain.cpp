#include "explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "explain/steps.hpp"
#include "stats/distributions.hpp"
#include "stats/intervals.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::explain {
namespace {

class Comparer {
 public:
  Comparer(const Profiles& profiles, const Terms& terms)
      : profiles_(profiles), terms_(terms), counters_(match_counters(profiles, out_.notes)) {}

  Explanation compare() {
    const CounterPair ranked = counters_.front();
    out_.source = profiles_.head.format;
    out_.metric = profiles_.head.counters[ranked.head].name;
    out_.unit = profiles_.head.counters[ranked.head].unit;
    for (const Side side : both_sides) {
      out_.total[side] = profiles_[side].counters[ranked[side]].total;
      out_.main_region[side] = profiles_[side].main_region(ranked[side]).name;
    }
    add_regions();
    add_doubts();
    constexpr std::size_t most_followed = 3;
    std::set<std::string_view> grown;
    for (const RegionChange& region :
         std::span(out_.slower).first(std::min(out_.slower.size(), most_followed)))
      grown.insert(region.name);
    out_.flame = merge_stacks(profiles_, out_.total, grown);
    const double moved = std::abs(out_.total.head - out_.total.base);
    const double margin =
        margin_of(out_.total, {profiles_.base.totals_by_run, profiles_.head.totals_by_run});
    // Where the gate has proven a loss, a few noisy profiles do not put it in doubt again.
    const bool is_proven = terms_.paired && out_.total.head > out_.total.base;
    out_.is_within_noise = moved > least_shown() && moved <= margin && !is_proven;
    out_.suggestion = suggest_a_cause(out_, moved > least_shown() && !out_.is_within_noise, terms_);
    if (!has_like_threads())
      out_.suggestion =
          "These are means over unlike sets of threads, which alone can move every figure.";
    for (auto* const list : {&out_.slower, &out_.faster})
      list->resize(std::min(list->size(), terms_.top));
    return std::move(out_);
  }

 private:
  [[nodiscard]] double least_shown() const { return terms_.min_share * out_.total.base; }

  [[nodiscard]] bool has_like_threads() const {
    const auto& [base, head] = profiles_;
    return head.format != "tau" || (base.ranks == head.ranks && base.threads == head.threads);
  }

  // The largest difference between the sides' means that chance would explain, judging by the
  // spread of the runs and the number of samples. 0 where neither says anything.
  [[nodiscard]] double margin_of(const Sides<double>& means,
                                 Sides<std::vector<double>> by_run) const {
    // Runs are kept only of a profile's first counter.
    if (counters_.front().base != 0 || counters_.front().head != 0) return 0;

    // For each region. Few are large enough to be shown at all.
    constexpr double alpha = 0.005;
    constexpr std::size_t fewest_runs = 4;

    // A count of samples is at best Poisson.
    double variance = 0;
    for (const Side side : both_sides) {
      const std::size_t runs = std::max<std::size_t>(profiles_[side].totals_by_run.size(), 1);
      by_run[side].resize(runs);
      variance += means[side] * profiles_[side].sample_cost / static_cast<double>(runs);
    }
    const double from_sampling = stats::normal_critical(alpha) * std::sqrt(variance);
    if (std::min(by_run.base.size(), by_run.head.size()) < fewest_runs) return from_sampling;
    // A few runs of a tenfold cost differ widely among themselves, and yet leave no doubt.
    for (const Side side : both_sides) {
      if (std::ranges::min(by_run[side]) > 2 * std::ranges::max(by_run[other(side)]))
        return from_sampling;
    }

    stats::Estimate estimate;
    if (terms_.paired && by_run.base.size() == by_run.head.size()) {
      std::vector<double> differences = by_run.head;
      for (std::size_t i = 0; i < differences.size(); ++i) differences[i] -= by_run.base[i];
      estimate = stats::trimmed_mean(differences);
    } else {
      estimate = stats::trimmed_difference(by_run.base, by_run.head);
    }
    // What a few odd runs add to the means is noise too.
    const double from_odd_runs =
        std::max(std::abs(means.head - means.base) - std::abs(estimate.centre), 0.0);
    const Interval interval = estimate.interval(alpha);
    return std::max(from_sampling, (interval.high - interval.low) / 2 + from_odd_runs);
  }

  [[nodiscard]] RegionChange change_of(const RegionPair& pair) const {
    RegionChange change{.name = pair.name, .replaces = pair.replaces};
    for (const Side side : both_sides) {
      const auto& region = pair.regions[side];
      if (region) change.cost[side] = region->costs[counters_.front()[side]].exclusive;
    }
    for (const Side side : both_sides) {
      const auto& region = pair.regions[side];
      if (region && region->listed) continue;
      if (const auto bound = profiles_[side].other) {
        change.folded_on = side;
        change.cost[side] = std::min(*bound, change.cost[other(side)]);
      } else if (!region) {
        change.only_on = other(side);
      }
    }
    return change;
  }

  [[nodiscard]] std::vector<CounterChange> counters_of(const RegionPair& pair,
                                                       const RegionChange& change) const {
    if (change.folded_on) return {};
    std::vector<CounterChange> counters;
    const auto add = [&](const std::string& name, const std::string& unit, auto figure) {
      CounterChange counter{name, unit};
      for (const Side side : both_sides) {
        if (const auto& region = pair.regions[side]) counter.values[side] = figure(*region, side);
      }
      if (counter.values.base != 0 || counter.values.head != 0) counters.push_back(counter);
    };
    if (profiles_.head.counts_calls)
      add("calls", "count", [](const Region& region, Side) { return region.calls; });
    std::optional<CounterPair> operations;
    for (const CounterPair& counter : std::span(counters_).subspan(1)) {
      const Counter& named = profiles_.head.counters[counter.head];
      add(named.name, named.unit,
          [&](const Region& region, Side side) { return region.costs[counter[side]].exclusive; });
      if (named.name == "PAPI_FP_OPS" ||
          (!operations && (named.name == "PAPI_DP_OPS" || named.name == "PAPI_SP_OPS")))
        operations = counter;
    }
    if (operations && out_.unit == "s") {
      add("GFLOP/s", "", [&, flops = *operations](const Region& region, Side side) {
        return change.cost[side] > 0 ? region.costs[flops[side]].exclusive / change.cost[side] / 1e9
                                     : 0;
      });
    }
    if (std::max(profiles_.base.ranks, profiles_.head.ranks) > 1) {
      add("imbalance", "", [](const Region& region, Side) {
        return region.on_mean_rank > 0 ? region.on_busiest_rank / region.on_mean_rank : 0;
      });
    }
    return counters;
  }

  void add_regions() {
    std::vector<RegionPair> pairs = match_regions(profiles_);
    // A region that a profile may have folded into 'Other' is not known to be gone.
    if (!profiles_.base.other && !profiles_.head.other) join_replacements(pairs, least_shown());
    auto changes = transformed(
        pairs, [&](const RegionPair& pair) { return std::pair(change_of(pair), &pair); });
    std::ranges::stable_sort(changes, std::greater(),
                             [](const auto& each) { return std::abs(each.first.delta()); });
    // So that the suggestion does not depend on how many are shown.
    const std::size_t most_kept = std::max<std::size_t>(terms_.top, 100);
    const bool sampled = profiles_.head.sample_cost > 0;
    for (auto& [change, pair] : changes) {
      // A sampler misses small functions by chance.
      if (change.only_on && !sampled) out_.only[*change.only_on].push_back(change.name);
      if (!change.replaces.empty() && !sampled) {
        out_.only.base.push_back(change.replaces);
        out_.only.head.push_back(change.name);
      }
      auto& list = change.delta() > 0 ? out_.slower : out_.faster;
      if (std::abs(change.delta()) <= least_shown() || list.size() >= most_kept) continue;
      Sides<std::vector<double>> by_run;
      bool throttled = false;
      for (const Side side : both_sides) {
        const auto& region = pair->regions[side];
        if (region) by_run[side] = region->by_run;
        throttled = throttled || (region && region->throttled);
      }
      change.within_noise = std::abs(change.delta()) <= margin_of(change.cost, std::move(by_run));
      if (change.within_noise && terms_.paired) continue;
      if (throttled) {
        out_.notes.push_back(
            fmt::format("TAU stopped timing {} during a run, so its figures are "
                        "partial; TAU_THROTTLE=0 prevents that.",
                        quote(change.name)));
      }
      change.counters = counters_of(*pair, change);
      list.push_back(change);
    }
  }

  // The main region of a profile with no callers is only its largest, which a change can move.
  [[nodiscard]] bool have_much_in_common() const {
    return std::ranges::any_of(both_sides, [&](Side side) {
      return std::ranges::count(profiles_[other(side)].regions, out_.main_region[side],
                                &Region::name) > 0;
    });
  }

  void add_doubts() {
    const auto& [base, head] = profiles_;
    if (out_.main_region.base != out_.main_region.head && !terms_.paired &&
        !have_much_in_common()) {
      out_.notes.insert(out_.notes.begin(),
                        fmt::format("The main regions differ: {} on base and {} on head. These may "
                                    "not be profiles of the same program.",
                                    quote(out_.main_region.base), quote(out_.main_region.head)));
    }
    if (!has_like_threads()) {
      out_.notes.push_back(fmt::format("Base has {} in {}, and head {} in {}.",
                                       count_of(base.threads, "thread"),
                                       count_of(base.ranks, "rank"), head.threads, head.ranks));
    }
    for (const Side side : both_sides) {
      for (const std::string& note : profiles_[side].notes) add_once(out_.notes, note);
    }
    const std::size_t runs = std::min(base.totals_by_run.size(), head.totals_by_run.size());
    if (runs > 1) {
      out_.notes.push_back(fmt::format("The figures are means of {} runs of base and {} of head.",
                                       base.totals_by_run.size(), head.totals_by_run.size()));
    } else if (out_.unit == "s" || head.format == "folded") {
      out_.notes.emplace_back("A side has only one run, so a change may be the machine's noise.");
    }
  }

  const Profiles& profiles_;
  const Terms& terms_;
  Explanation out_;
  std::vector<CounterPair> counters_;
};

}  // namespace

Explanation compare_profiles(const Profiles& profiles, const Terms& terms) {
  if (profiles.base.format != profiles.head.format) {
    throw Error(fmt::format("base is a {} profile and head a {} one, which cannot be compared",
                            profiles.base.format, profiles.head.format),
                "profile both sides with the same tool");
  }
  return Comparer(profiles, terms).compare();
}

void rescale(Profile& profile, double total) {
  const double factor = total / profile.counters.front().total;
  profile.scale(factor);
  profile.sample_cost *= factor;
  const auto& totals = profile.totals_by_run;
  if (totals.empty()) return;
  for (Region& region : profile.regions) {
    double sum = 0;
    for (std::size_t run = 0; run < totals.size(); ++run)
      sum += region.by_run[run] *= total / totals[run];
    region.costs.front().exclusive = sum / static_cast<double>(totals.size());
  }
  profile.totals_by_run.assign(totals.size(), total);
}

}  // namespace perfgate::explain
