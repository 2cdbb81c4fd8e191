#include "app/bisect/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "app/setup/revisions.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

// A commit that may hold this much of the loss is its cause.
constexpr double share_of_a_cause = 0.75;
// A range leaves out at most this much of it at each end.
constexpr double share_outside_a_range = 0.05;
// So small a share is often out of reach, and the range then just stays wider.
constexpr double seconds_for_an_edge = 10;

// Closes in on the place in a line where a test turns true. The test gives nothing for a commit
// that cannot be measured.
class Narrowing {
 public:
  using Test = std::function<std::optional<bool>(std::size_t)>;

  Narrowing(std::size_t first, std::size_t last, Test test)
      : test_(std::move(test)), known_{{first, false}, {last, true}} {}

  // The last that is false, and the first that is true. Any between them cannot be measured.
  std::pair<std::size_t, std::size_t> run() {
    for (;;) {
      auto high = known_.begin();
      auto low = high;
      for (; high->second != true; ++high) {
        if (high->second == false) low = high;
      }
      // The middle of the widest gap, which also steps well clear of broken commits.
      std::size_t widest = 1;
      std::size_t next = 0;
      for (auto left = low; left != high; ++left) {
        const std::size_t gap = std::next(left)->first - left->first;
        if (gap > widest) next = left->first + (widest = gap) / 2;
      }
      if (widest == 1) return {low->first, high->first};
      known_[next] = test_(next);
    }
  }

  // Tests it again. True if the answer is another.
  bool changes_its_mind(std::size_t place) {
    if (place == known_.begin()->first || place == std::prev(known_.end())->first) return false;
    const std::optional<bool> answer = test_(place);
    return answer && std::exchange(known_[place], answer) != answer;
  }

 private:
  Test test_;
  std::map<std::size_t, std::optional<bool>> known_;
};

class Search {
 public:
  // Each step is measured against `reference`.
  Search(Prober& prober, const git::Commit& reference, const std::vector<git::Commit>& line,
         double loss)
      : prober_(prober), reference_(reference), line_(line), loss_(loss) {}

  Location run() {
    Narrowing halves(0, line_.size() - 1, [&](std::size_t place) -> std::optional<bool> {
      const Probe probe = prober_.measure(reference_, line_[place], loss_ / 2);
      return probe.has_figure ? std::optional(probe.loss() > loss_ / 2) : std::nullopt;
    });
    // One step that noise turned sends the search to a commit that is then not confirmed.
    for (int retries = 2;; --retries) {
      const auto [low, high] = halves.run();
      Location found = examine(low, high);
      if (found.culprit != Culprit::spread) return found;
      if (retries == 0 || !(halves.changes_its_mind(low) || halves.changes_its_mind(high)))
        return widen(low, high);
    }
  }

 private:
  Location examine(std::size_t low, std::size_t high) {
    Location found{Culprit::unconfirmed,
                   {&line_[low], &line_[high] + 1},
                   prober_.measure(line_[low], line_[high], loss_ / 2)};
    if (!found.evidence.has_figure) return found;
    const Result& result = found.evidence.result();
    if (worst_loss_in(result) < share_of_a_cause * loss_) {
      found.culprit = Culprit::spread;
    } else if (result.verdict == Verdict::regressed) {
      found.culprit = high == low + 1 ? Culprit::commit : Culprit::unmeasurable;
    }
    return found;
  }

  // Leaves out only what is shown to be flat.
  Location widen(std::size_t low, std::size_t high) {
    const auto is_flat = [&](const git::Commit& from, std::size_t to) -> std::optional<bool> {
      const Probe probe =
          prober_.measure(from, line_[to], share_outside_a_range * loss_, seconds_for_an_edge);
      if (!probe.has_figure) return std::nullopt;
      return worst_loss_in(probe.result()) <= share_outside_a_range * loss_;
    };
    const std::size_t last = line_.size() - 1;
    Narrowing from_the_start(0, high, [&](std::size_t place) {
      const auto flat = is_flat(reference_, place);
      return flat ? std::optional(!*flat) : flat;
    });
    Narrowing to_the_end(low, last, [&](std::size_t place) { return is_flat(line_[place], last); });
    const std::size_t first_inside = from_the_start.run().first;
    const std::size_t last_inside = to_the_end.run().second;
    Location found = examine(first_inside, last_inside);
    if (last_inside > first_inside + 1) found.culprit = Culprit::spread;
    if (last_inside == first_inside + 1 && found.culprit == Culprit::spread)
      found.culprit = Culprit::unconfirmed;
    return found;
  }

  Prober& prober_;
  const git::Commit& reference_;
  const std::vector<git::Commit>& line_;
  double loss_;
};

// What a merged branch is to be measured against, if it has the loss. The merge's other parent is
// best, as the branch may also have changes that the main line had already, such as a backport.
std::optional<git::Commit> reference_for(Prober& prober, const git::Commit& parent,
                                         const std::vector<git::Commit>& branch, double loss,
                                         std::vector<std::string>& notices) {
  const auto has_loss = [&](const git::Commit& base, const git::Commit& head) {
    const Probe probe = prober.measure(base, head, loss / 2);
    if (!probe.has_figure)
      add_once(
          notices,
          "The branch that this commit merges could not be measured, so the cause may lie in it.");
    return probe.has_figure && probe.loss() > loss / 2;
  };
  const git::Commit& fork = branch.front();
  if (fork.id != parent.id && has_loss(parent, branch.back()) && !has_loss(parent, fork))
    return parent;
  return has_loss(fork, branch.back()) ? std::optional(fork) : std::nullopt;
}

}  // namespace

Location locate_loss(const git::Repository& repository, Prober& prober,
                     const git::Commit& reference, const std::vector<git::Commit>& line,
                     double loss) {
  Location found = Search(prober, reference, line, loss).run();
  if (found.culprit != Culprit::commit) return found;
  const git::Commit parent = found.range.front();
  auto& notices = found.evidence.report.remarks.notices;
  // If no merged branch has the loss by itself, it is the merge's own.
  for (const std::string& id : repository.parent_ids(found.range.back())) {
    if (id == parent.id) continue;
    const git::Commit tip = repository.resolve(id);
    const auto fork = repository.merge_base(parent, tip);
    if (!fork || fork->id == id) continue;
    const std::vector<git::Commit> branch = line_of_commits(repository, *fork, tip);
    const auto against = reference_for(prober, parent, branch, loss, notices);
    if (!against) continue;
    Location inner = locate_loss(repository, prober, *against, branch, loss);
    if (!inner.evidence.has_figure) continue;
    if (worst_loss_in(inner.evidence.result()) < share_of_a_cause * loss) {
      found.culprit = Culprit::spread;
      found.range.insert(found.range.end() - 1, inner.range.begin() + 1, inner.range.end());
    } else if (inner.evidence.loss() <= 2 * found.evidence.loss()) {
      return inner;
    } else {
      notices.push_back(fmt::format(
          "In the merged branch, {:.10} loses far more than the merge does, so it was not "
          "taken for the cause.",
          inner.range.back().id));
    }
  }
  return found;
}

// Splits the stretch that loses the most, until what is left of each is one commit or too little.
std::vector<BisectStep> largest_steps(const git::Repository& repository, Prober& prober,
                                      const std::vector<git::Commit>& range, double least) {
  constexpr std::size_t most_named = 5;
  constexpr std::size_t most_splits = 20;
  std::multimap<double, std::pair<std::size_t, std::size_t>> stretches{{0, {0, range.size() - 1}}};
  std::multimap<double, BisectStep, std::greater<>> found;
  const auto measure = [&](std::size_t low, std::size_t high) {
    // The range may pass from a main line into a branch, where neighbours are not parent and child.
    const auto parents = repository.parent_ids(range[high]);
    const bool is_single = high == low + 1;
    if (is_single && !contains(parents, range[low].id)) return;
    const Probe probe = prober.measure(range[low], range[high], least, seconds_for_an_edge);
    if (probe.has_figure && probe.loss() < least) return;
    if (!is_single) {
      stretches.insert({probe.has_figure ? probe.loss() : least, {low, high}});
    } else if (probe.has_figure && probe.result().verdict == Verdict::regressed) {
      found.emplace(probe.loss(), prober.steps.back());
    }
  };
  for (std::size_t splits = 0; splits < most_splits && !stretches.empty() && range.size() > 2;
       ++splits) {
    const auto [low, high] = stretches.extract(std::prev(stretches.end())).mapped();
    measure(low, (low + high) / 2);
    measure((low + high) / 2, high);
  }
  std::vector<BisectStep> largest = values_in_order(std::move(found));
  largest.resize(std::min(largest.size(), most_named));
  return largest;
}

}  // namespace perfgate::app
