package tally;

import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

@State(Scope.Benchmark)
public class TallyBenchmarks {
  private final int[] items = IntStream.range(0, 2000).toArray();

  @Benchmark
  public boolean hasRepeats() {
    return Tally.hasRepeats(items);
  }

  @Benchmark
  public long sumOfSquares() {
    return Tally.sumOfSquares(items);
  }
}
