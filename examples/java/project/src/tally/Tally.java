package tally;

import java.util.Collection;

final class Tally {
  private Tally() {}

  static boolean hasRepeats(int[] items) {
    Collection<Integer> seen = new java.util.HashSet<>();
    for (int item : items) {
      if (seen.contains(item)) {
        return true;
      }
      seen.add(item);
    }
    return false;
  }

  static long sumOfSquares(int[] items) {
    long sum = 0;
    for (long item : items) {
      sum += item * item;
    }
    return sum;
  }
}
