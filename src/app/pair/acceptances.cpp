#include "app/pair/acceptances.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/ci/environment.hpp"
#include "git/trailers.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

constexpr std::string_view trailer = "Perfgate-Accept";

// Where history is missing, only commits that base surely lacks: an old trailer must not count.
std::vector<std::string> commits_of_the_change(const git::Repository& repository,
                                               const Sides<std::string>& ends,
                                               std::vector<std::string>& notices) {
  const git::Commit base{ends.base};
  const git::Commit head{ends.head};
  try {
    return repository.commits_between(base, head);
  } catch (const Error& error) {
    notices.push_back(fmt::format("Not every commit could be searched for {} trailers: {}.",
                                  trailer, error.problem().cause));
  }
  auto commits = repository.parent_ids(head);
  if (std::erase(commits, base.id) == 0) commits.clear();
  commits.push_back(head.id);
  return commits;
}

}  // namespace

std::vector<policy::Acceptance> accepted_by_flags(const std::vector<std::string>& globs) {
  return transformed(globs, [](const std::string& glob) {
    return policy::Acceptance{glob, "--accept " + quote(glob)};
  });
}

std::vector<policy::Acceptance> accepted_by(const AcceptingRequest& request) {
  std::vector<policy::Acceptance> accepted = accepted_by_flags(request.globs);
  if (request.label.empty()) return accepted;
  const std::string start = lower_case(request.label) + ":";
  for (const std::string& label : labels_of_the_change()) {
    const std::string lower = lower_case(label);
    if (!(lower + ":").starts_with(start)) continue;
    const std::string glob(
        lower.size() < start.size() ? "*" : trim(std::string_view(label).substr(start.size())));
    accepted.push_back({glob, "the label " + quote(label)});
  }
  return accepted;
}

Trailers read_trailers(const git::Repository& repository, const Sides<std::string>& commits,
                       const std::vector<Series>* suite) {
  std::vector<policy::Acceptance> accepted;
  std::vector<std::string> notices;
  for (const std::string& id : commits_of_the_change(repository, commits, notices)) {
    const std::string message = repository.message(id);
    const auto globs = git::trailer_values(message, trailer);
    if (globs.empty() && contains(message, fmt::format("\n{}:", trailer))) {
      notices.push_back(fmt::format(
          "Commit {:.10} has a {} line that is no trailer, and does not count. Put it in the "
          "message's last paragraph, with nothing but other trailers.",
          id, trailer));
    }
    for (const std::string& glob : globs) {
      const std::string source =
          fmt::format("{} in commit {:.10}", quote(fmt::format("{}: {}", trailer, glob)), id);
      accepted.push_back({glob, source, true});
      if (suite != nullptr && std::ranges::none_of(*suite, [&](const Series& series) {
            return series.subject.is_named_by(glob);
          })) {
        notices.push_back(source + " matches no benchmark.");
      }
    }
  }
  return {accepted, notices};
}

}  // namespace perfgate::app
