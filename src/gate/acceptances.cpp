#include "gate/acceptances.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "git/trailers.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::gate {
namespace {

constexpr std::string_view trailer = "Perfgate-Accept";

// Where history is missing, only commits that base surely lacks: an old trailer must not count.
std::vector<std::string> commits_of_the_change(const git::Repository& repository, Report& report) {
  const git::Commit base{report.sources.base.commit};
  const git::Commit head{report.sources.head.commit};
  try {
    return repository.commits_between(base, head);
  } catch (const Error& error) {
    report.remarks.notices.push_back(
        fmt::format("Not every commit could be searched for {} trailers: {}.", trailer,
                    first_line(error.what())));
  }
  auto commits = repository.parent_ids(head);
  if (std::erase(commits, base.id) == 0) commits.clear();
  commits.push_back(head.id);
  return commits;
}

}  // namespace

std::vector<policy::Acceptance> accepted_by_flags(const std::vector<std::string>& globs) {
  std::vector<policy::Acceptance> accepted;
  accepted.reserve(globs.size());
  for (const std::string& glob : globs) accepted.push_back({glob, "--accept " + quote(glob)});
  return accepted;
}

std::vector<policy::Acceptance> accepted_by_trailers(const git::Repository& repository,
                                                     const std::vector<Series>& suite,
                                                     Report& report) {
  std::vector<policy::Acceptance> accepted;
  for (const std::string& id : commits_of_the_change(repository, report)) {
    const std::string message = repository.message(id);
    const auto globs = git::trailer_values(message, trailer);
    if (globs.empty() && message.find(fmt::format("\n{}:", trailer)) != std::string::npos) {
      report.remarks.notices.push_back(fmt::format(
          "Commit {:.10} has a {} line that is no trailer, and does not count. Put it in the "
          "message's last paragraph, with nothing but other trailers.",
          id, trailer));
    }
    for (const std::string& glob : globs) {
      const std::string source =
          fmt::format("{} in commit {:.10}", quote(fmt::format("{}: {}", trailer, glob)), id);
      accepted.push_back({glob, source});
      if (std::none_of(suite.begin(), suite.end(),
                       [&](const Series& series) { return series.subject.is_named_by(glob); })) {
        report.remarks.notices.push_back(source + " matches no benchmark.");
      }
    }
  }
  return accepted;
}

}  // namespace perfgate::gate
