#include "policy/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::policy {

bool Selection::picks(const Subject& subject) const {
  const auto names_it = [&](const std::string& glob) { return subject.is_named_by(glob); };
  return (globs.empty() || std::ranges::any_of(globs, names_it)) && !excludes(subject);
}

bool Selection::excludes(const Subject& subject) const {
  return done.contains(subject.benchmark) ||
         std::ranges::any_of(excluded,
                             [&](const std::string& glob) { return subject.is_named_by(glob); });
}

bool Selection::may_pick_under(const std::string& group) const {
  const auto may_pick = [&](const std::string& glob) { return may_name_a_member(glob, group); };
  return (globs.empty() || std::ranges::any_of(globs, may_pick)) && !excludes_all_under(group);
}

bool Selection::excludes_all_under(const std::string& group) const {
  return std::ranges::any_of(excluded, [&](const std::string& glob) {
    return name_matches(glob, group) || (glob.ends_with('*') && name_matches(glob, group + "/"));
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
    throw Error(fmt::format("--filter {} matches no benchmark{}", quote(glob),
                            excluded.empty() ? "" : " that is not excluded"),
                names.empty() ? "check the name" : suggest(glob, {names.begin(), names.end()}));
  }
  if (!excluded.empty() &&
      std::ranges::none_of(subjects, [&](const Subject& subject) { return picks(subject); }) &&
      std::ranges::none_of(open_groups,
                           [&](const std::string& group) { return may_pick_under(group); }))
    throw Error("every benchmark is excluded", "narrow --exclude, or 'exclude' in the config");
}

}  // namespace perfgate::policy
