// What the harnesses of C and C++ share. Usage: harness FUNCTION ITERATIONS|heap OUTPUT
#ifndef PERFGATE_HARNESS_H
#define PERFGATE_HARNESS_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef PERFGATE_HEAP
#include "heap.h"
#endif

// Calls one function so many times.
typedef void PerfgateLoop(long iterations);

#ifdef PERFGATE_HEAP

static inline void perfgate_measure(PerfgateLoop* loop, PerfgateLoop* idle, long iterations,
                                    FILE* out) {
  (void)idle;
  (void)iterations;
  loop(3);  // Caches and buffers that the first calls set up are no leak.
  const struct PerfgateHeap before = perfgate_heap_from_now();
  loop(1);
  const struct PerfgateHeap after = perfgate_heap_now;
  fprintf(out, "retained %ld\nallocations %ld\npeak %ld\n", after.bytes - before.bytes,
          after.allocations - before.allocations, after.peak - before.bytes);
}

#else

static inline double perfgate_since(const struct timespec* start, clockid_t which) {
  struct timespec end;
  clock_gettime(which, &end);
  return (double)(end.tv_sec - start->tv_sec) * 1e9 + (double)(end.tv_nsec - start->tv_nsec);
}

static inline double perfgate_nanoseconds(PerfgateLoop* loop, long iterations) {
  struct timespec start;
  clock_gettime(CLOCK_MONOTONIC, &start);
  loop(iterations);
  return perfgate_since(&start, CLOCK_MONOTONIC);
}

static inline void perfgate_measure(PerfgateLoop* loop, PerfgateLoop* idle, long iterations,
                                    FILE* out) {
  loop(1 + iterations / 20);
  struct timespec start;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  const double nanoseconds = perfgate_nanoseconds(loop, iterations);
  const double cpu = perfgate_since(&start, CLOCK_THREAD_CPUTIME_ID);
  fprintf(out, "nanoseconds %.0f\ncpu %.0f\nidle %.0f\n", nanoseconds, cpu,
          perfgate_nanoseconds(idle, iterations));
}

#endif

static inline int perfgate_run(PerfgateLoop* loop, PerfgateLoop* idle, char** arguments) {
  FILE* const out = fopen(arguments[3], "w");
  if (!out) return 2;
  perfgate_measure(loop, idle, strtol(arguments[2], NULL, 10), out);
  return fclose(out) == 0 ? 0 : 2;
}

#endif
