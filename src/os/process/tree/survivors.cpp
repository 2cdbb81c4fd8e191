#include "os/process/tree/survivors.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <vector>

#include "os/process/tree/process_tree.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::os {
namespace {

// When each one started, as another process may have its id by the time that it is named.
std::map<pid_t, std::string>& survivors() {
  static std::map<pid_t, std::string> all;
  return all;
}

}  // namespace

void note_survivor(pid_t pid) {
  survivors()[pid] = start_time_of(pid);
  for (const pid_t below : descendants_of(pid)) survivors()[below] = start_time_of(below);
}

std::string describe_survivors() {
  std::set<pid_t> running;
  for (const auto& [pid, start] : survivors()) {
    if (start.empty() || start != start_time_of(pid)) continue;
    running.insert(pid);
    for (const pid_t below : descendants_of(pid)) running.insert(below);
  }
  if (running.empty()) return "";
  std::vector<std::string> names;
  std::vector<std::string> ids;
  for (const pid_t pid : running) {
    names.push_back(fmt::format("process {} ({})", pid, quote(masked_output(command_of(pid)))));
    ids.push_back(std::to_string(pid));
  }
  return fmt::format("perfgate could not kill {}. To end what is left, run: sudo kill -9 {}",
                     join(names, ", "), join(ids, " "));
}

}  // namespace perfgate::os
