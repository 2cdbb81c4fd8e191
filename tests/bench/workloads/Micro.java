package micro;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Ten small benchmarks, like those of micro_work.hpp. */
@State(Scope.Thread)
public class Micro {
  @Param({"format/200", "format/700", "hash/200", "hash/700", "map/200", "map/700", "sort/200",
      "sort/700", "sum/200", "sum/700"})
  public String name;

  private ToIntFunction<int[]> work;
  private int[] keys;
  private int[] more;

  @Setup
  public void setUp() throws IOException {
    String[] parts = name.split("/");
    String[] planted = Files.readAllLines(Paths.get("planted")).get(0).split(" ");
    int percent = planted[0].equals(name) ? Integer.parseInt(planted[1]) : 0;
    work = workOf(parts[0]);
    keys = new Random(1).ints(Integer.parseInt(parts[1])).toArray();
    more = Arrays.copyOf(keys, keys.length * percent / 10);
  }

  @Benchmark
  public int run() {
    int total = 0;
    for (int i = 0; i <= 10; i++) total += work.applyAsInt(i < 10 ? keys : more);
    return total;
  }

  private static ToIntFunction<int[]> workOf(String kind) {
    switch (kind) {
      case "format": return keys -> Arrays.toString(keys).length();
      case "hash": return Arrays::hashCode;
      case "map": return Micro::countDistinct;
      case "sort": return keys -> Arrays.stream(keys).sorted().toArray().length;
      default: return keys -> Arrays.stream(keys).sum();
    }
  }

  private static int countDistinct(int[] keys) {
    Set<Integer> seen = new HashSet<>();
    for (int key : keys) seen.add(key);
    return seen.size();
  }
}
