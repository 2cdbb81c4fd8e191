#pragma once

#include <array>
#include <map>
#include <string>

struct seccomp_notif;

namespace perfgate::os {

class Caller;

// What a launch did with one path.
struct Contact {
  enum Act { asked, emptied, extended, read, listed, executed, loaded, act_count };

  // How often it asked about the path, as stat does; created or emptied it; opened it only to
  // write; opened it to read; listed it; executed it; and mapped it as code.
  std::array<std::size_t, act_count> times{};
  bool existed = false;      // At some time when it was named.
  bool was_missing = false;  // When it was first named.
  bool is_output = false;    // It was created or emptied before all else.

  [[nodiscard]] bool was(Act act) const { return times.at(act) > 0; }
};

// Every path that a launch named, as it named it and as that resolved. Paths need not exist.
struct Reach {
  std::map<std::string, Contact> paths;
  // False if it talked to another process, or may have used a file out of the watch's sight.
  bool is_complete = true;
};

// Adds a call that waits for a close watch.
void add_call(const seccomp_notif& request, const Caller& caller, Reach& reach);

}  // namespace perfgate::os
