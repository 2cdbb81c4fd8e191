#pragma once

#include <map>
#include <string>

struct seccomp_notif;

namespace perfgate::os {

class Caller;

// What a launch did with one path. With no flag set, it only asked about the path.
struct Contact {
  bool existed = false;      // At some time when it was named.
  bool is_output = false;    // The first thing done was to create or empty it.
  bool is_extended = false;  // Opened only to be written to, with its content kept.
  bool is_read = false;
  bool is_listed = false;
  bool is_executed = false;
  bool is_loaded = false;  // Mapped as code, as a shared library is.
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
