#include "history/commit_order.hpp"

#include <algorithm>
#include <set>

#include "util/lists.hpp"

namespace perfgate::history {

std::vector<CommitFacts> in_commit_order(const std::map<std::string, CommitFacts>& commits) {
  auto sorted = transformed(commits, [](const auto& each) { return &each.second; });
  std::ranges::stable_sort(sorted, {}, &CommitFacts::date);
  auto with_depth = sorted;
  std::erase_if(with_depth, [](const CommitFacts* commit) { return commit->depth <= 0; });
  std::ranges::stable_sort(with_depth, {}, &CommitFacts::depth);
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
