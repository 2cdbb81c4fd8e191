#pragma once

#include <re2/re2.h>
#include <sys/types.h>

#include <cstdint>

#include "util/files.hpp"

namespace perfgate::os {

// The gate's end of a seccomp listener that stops a program's writes to one descriptor. A write
// that holds the mark is kept waiting, and all others go on at once.
class MarkWatch {
 public:
  MarkWatch(Descriptor listener, const std::string& mark)
      : listener_(std::move(listener)), mark_(mark, RE2::Latin1) {}

  [[nodiscard]] int descriptor() const { return listener_.get(); }
  // Takes the call that is waiting.
  void serve();
  // The thread that waits at a mark, or 0.
  [[nodiscard]] pid_t held_thread() const { return thread_; }
  void release();

 private:
  Descriptor listener_;
  RE2 mark_;
  pid_t thread_ = 0;
  std::uint64_t call_ = 0;
};

}  // namespace perfgate::os
