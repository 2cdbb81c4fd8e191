// The harness for a file of C++. docs/functions.md says how a template is filled in.
#define main perfgate_unused_main
#include "PERFGATE_FILE"
#undef main

#include <cstring>

#include "harness.h"

namespace perfgate_harness {

// The compiler cannot know what a volatile pointer leads to. So it must make every call, and the
// function must work out its result.
template <class Result>
__attribute__((noinline)) void repeat(Result (*function)(), long count) {
  Result (*volatile call)() = function;
  for (long done = 0; done < count; ++done) static_cast<void>(call());
}

inline void idle() {}

}  // namespace perfgate_harness

int main(int count, char** arguments) {
  using perfgate_harness::repeat;
  if (count != 4) return 2;
  const auto is = [&](const char* name) { return std::strcmp(arguments[1], name) == 0; };
  PerfgateLoop* loop = nullptr;
  if (is("PERFGATE_FUNCTION")) loop = [](long n) { repeat(::PERFGATE_FUNCTION, n); };
  if (loop == nullptr) return 2;
  return perfgate_run(
      loop, [](long n) { repeat(perfgate_harness::idle, n); }, arguments);
}
