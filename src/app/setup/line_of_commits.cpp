#include "app/setup/line_of_commits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "util/error.hpp"

namespace perfgate::app {

std::vector<git::Commit> line_of_commits(const git::Repository& repository,
                                         const git::Commit& oldest, const git::Commit& newest) {
  std::multimap<std::string, std::string> children;
  for (const std::string& id : repository.commits_between(oldest, newest)) {
    for (const std::string& parent : repository.parent_ids({id})) children.emplace(parent, id);
  }
  std::set<std::string> descendants{oldest.id};
  for (std::vector pending{oldest.id}; !pending.empty();) {
    const auto [first, last] = children.equal_range(pending.back());
    pending.pop_back();
    for (auto child = first; child != last; ++child) {
      if (descendants.insert(child->second).second) pending.push_back(child->second);
    }
  }
  if (oldest.id == newest.id || !descendants.contains(newest.id)) {
    throw Error(fmt::format("{:.10} is not an ancestor of {:.10}", oldest.id, newest.id),
                "name the older commit first; for two branches, start from their 'git merge-base'");
  }
  std::vector line{newest};
  while (line.back().id != oldest.id) {
    const std::vector<std::string> parents = repository.parent_ids(line.back());
    line.push_back(repository.resolve(
        *std::find_if(parents.begin(), parents.end(),
                      [&](const std::string& id) { return descendants.contains(id); })));
  }
  std::reverse(line.begin(), line.end());
  return line;
}

}  // namespace perfgate::app
