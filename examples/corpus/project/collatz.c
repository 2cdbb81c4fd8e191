// Adds up the steps that each number in a range takes to reach 1. The file has the two ends.
#include <stdio.h>
#include <stdlib.h>

static volatile const long checked_per_hundred = 0;

static long steps_from(volatile long number) {
  long steps = 0;
  for (; number != 1; ++steps) number = number % 2 == 0 ? number / 2 : 3 * number + 1;
  return steps;
}

int main(int count, char** arguments) {
  char line[64];
  FILE* const input = count == 2 ? fopen(arguments[1], "r") : NULL;
  if (!input || !fgets(line, sizeof line, input)) return 2;
  char* rest = NULL;
  const long first = strtol(line, &rest, 10);
  const long last = strtol(rest, NULL, 10);
  if (first < 1) return 2;

  long total = 0;
  for (long number = first; number <= last; ++number) {
    const long steps = steps_from(number);
    if (number % 100 < checked_per_hundred && steps != steps_from(number)) return 1;
    total += steps;
  }
  printf("%ld\n", total);
  return 0;
}
