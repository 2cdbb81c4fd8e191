#include "policy/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::policy {

bool Selection::picks(const Subject& subject) const {
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
           return subject.is_named_by(glob);
         });
}

void Selection::check_every_glob_picks(const std::vector<Subject>& subjects,
                                       const std::vector<std::string>& open_groups) const {
  for (const std::string& glob : globs) {
    if (std::any_of(subjects.begin(), subjects.end(),
                    [&](const Subject& subject) { return subject.is_named_by(glob); }) ||
        std::any_of(open_groups.begin(), open_groups.end(),
                    [&](const std::string& group) { return may_name_a_member(glob, group); })) {
      continue;
    }
    std::set<std::string> names(open_groups.begin(), open_groups.end());
    for (const Subject& subject : subjects) names.insert(subject.benchmark);
    throw Error(fmt::format("--filter {} matches no benchmark", quote(glob)),
                suggest(glob, {names.begin(), names.end()}));
  }
}

}  // namespace perfgate::policy
