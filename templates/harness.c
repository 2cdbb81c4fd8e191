// The harness for a file of C. docs/functions.md says how a template is filled in.
#if defined(__STRICT_ANSI__) && !defined(_GNU_SOURCE)
#define _POSIX_C_SOURCE 200809L  // For the clock.
#endif

#define main perfgate_unused_main
#include "PERFGATE_FILE"
#undef main

#include <string.h>

#include "harness.h"

// The compiler cannot know what a volatile pointer leads to. So it must make every call, and the
// function must work out its result.
#define PERFGATE_LOOP(function)                       \
  static void perfgate_loop_##function(long count) {  \
    __typeof__(function)* volatile call = function;   \
    for (long done = 0; done < count; ++done) call(); \
  }

static void perfgate_idle(void) {}
PERFGATE_LOOP(perfgate_idle)
PERFGATE_LOOP(PERFGATE_FUNCTION)

int main(int count, char** arguments) {
  PerfgateLoop* loop = NULL;
  if (count != 4) return 2;
  if (strcmp(arguments[1], "PERFGATE_FUNCTION") == 0) loop = perfgate_loop_PERFGATE_FUNCTION;
  return loop ? perfgate_run(loop, perfgate_loop_perfgate_idle, arguments) : 2;
}
