#include "history/commit_order.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace perfgate::history {

std::vector<CommitFacts> in_commit_order(const std::map<std::string, CommitFacts>& commits) {
  std::vector<const CommitFacts*> sorted;
  std::vector<const CommitFacts*> with_depth;
  for (const auto& [id, commit] : commits) {
    sorted.push_back(&commit);
    if (commit.depth > 0) with_depth.push_back(&commit);
  }
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](auto* a, auto* b) { return a->date < b->date; });
  std::stable_sort(with_depth.begin(), with_depth.end(), [](auto* a, auto* b) {
    return std::tie(a->depth, a->date) < std::tie(b->depth, b->date);
  });
  // Commits of known depth share out their places by that.
  auto next = with_depth.begin();
  for (const CommitFacts*& commit : sorted) {
    if (commit->depth > 0) commit = *next++;
  }

  // And no commit comes before its parent.
  std::vector<CommitFacts> ordered;
  std::set<const CommitFacts*> placed;
  for (const CommitFacts* commit : sorted) {
    const auto start = static_cast<std::ptrdiff_t>(ordered.size());
    while (commit != nullptr && placed.insert(commit).second) {
      ordered.push_back(*commit);
      const auto parent = commits.find(commit->parent);
      commit = parent == commits.end() ? nullptr : &parent->second;
    }
    std::reverse(ordered.begin() + start, ordered.end());
  }
  return ordered;
}

}  // namespace perfgate::history
