#include "util/glob.hpp"

#include <fnmatch.h>

#include <vector>

#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate {

bool name_matches(const std::string& glob, const std::string& name) {
  return glob == "*" || glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0 ||
         differ_only_by_masks(glob, name);
}

bool may_name_a_member(const std::string& glob, const std::string& group) {
  if (glob == group || group.starts_with(glob + "/")) return true;
  const std::string prefix = group + "/";
  const auto wildcard = glob.find_first_of("*?[\\");
  const std::string literal = glob.substr(0, wildcard);
  return glob.starts_with(prefix) || (wildcard != std::string::npos && prefix.starts_with(literal));
}

bool path_matches(const std::string& glob, const std::string& path) {
  const auto names = split(path, '/');
  // reached[i]: the parts of the glob so far can use up exactly the first i names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const auto& part : split(glob, '/')) {
    if (part.empty()) continue;
    std::vector<bool> next(reached.size());
    for (std::size_t i = 0; i < reached.size(); ++i) {
      if (part == "**") {
        next[i] = reached[i] || (i > 0 && next[i - 1]);
      } else {
        next[i] = i > 0 && reached[i - 1] && name_matches(part, names[i - 1]);
      }
    }
    reached = next;
  }
  return reached != std::vector<bool>(reached.size());
}

std::string glob_for(const std::string& name) {
  std::string glob = name;
  for (const char* const special : {"\\", "*", "?", "["})
    glob = replace_all(glob, special, std::string("\\") + special);
  return glob;
}

std::string glob_under(const std::filesystem::path& folder, const std::string& glob) {
  const std::string whole = (std::filesystem::path(glob_for(folder)) / glob).lexically_normal();
  return whole == "." ? "**" : whole;
}

}  // namespace perfgate
