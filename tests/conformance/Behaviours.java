package conformance;

import java.nio.file.Files;
import java.nio.file.Paths;
import org.openjdk.jmh.annotations.*;

/** Each value is a row of behaviours.tsv. tests/e2e/conformance_test.cpp describes them. */
@State(Scope.Thread)
public class Behaviours {
  @Param({"NAMES"}) public String name;
  private String action;
  private double cost;
  private double first;
  private long period;
  private long calls;

  // JMH has only the real clock.
  private static void spend(double seconds) {
    for (long start = System.nanoTime(); System.nanoTime() - start < seconds * 1e9;) continue;
  }

  @Setup
  public void setUp() throws Exception {
    for (String line : Files.readAllLines(Paths.get("behaviours.tsv"))) {
      String[] row = line.split("\t");
      if (!row[0].equals(name))
        continue;
      action = row[1];
      cost = Double.parseDouble(row[2]);
      first = Double.parseDouble(row[3]);
      period = Long.parseLong(row[4]);
    }
    if (action.equals("set-up"))
      spend(first);
    if (action.equals("chatter"))
      System.out.println("Result \"other\": 12 ns/op");
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  public void run() throws Exception {
    ++calls;
    if (action.equals("clash"))
      throw new IllegalStateException("a wrong answer");
    if (action.equals("sleep")) {
      Thread.sleep((long) (cost * 1000));
    } else if (action.equals("thread")) {
      Thread thread = new Thread(() -> spend(cost));
      thread.start();
      thread.join();
    } else {
      spend(cost + (calls == 1 && action.isEmpty() ? first : 0)
          + (period > 0 && calls % period == 0 ? 7 * cost * period : 0));
    }
  }
}
