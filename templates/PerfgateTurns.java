import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * JMH's usual executor, except that each measured iteration waits until perfgate gives it a turn.
 * JMH starts an iteration's clock only once its task has begun.
 */
public final class PerfgateTurns extends ThreadPoolExecutor implements ThreadFactory {
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(2);

  private final String folder = System.getenv("PERFGATE_TURNS");
  private final String prefix;
  private int warmUpsLeft = Integer.getInteger("perfgate.warmups", 0);
  private int threadsMade;
  private volatile boolean hasHadATurn;

  public PerfgateTurns(int threads, String prefix) {
    super(threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<Runnable>());
    this.prefix = prefix;
    setThreadFactory(this);
  }

  @Override
  public synchronized Thread newThread(Runnable work) {
    Thread thread = new Thread(work, prefix + "-jmh-worker-" + ++threadsMade);
    thread.setDaemon(true);
    return thread;
  }

  /** A benchmark with several threads takes no turns. */
  @Override
  protected void beforeExecute(Thread thread, Runnable iteration) {
    if (folder == null || getCorePoolSize() > 1)
      return;
    if (!hasHadATurn)
      waitForTheCompilers();
    if (warmUpsLeft-- > 0)
      return;
    hasHadATurn = true;
    ask(true);
  }

  @Override
  public void shutdown() {
    if (hasHadATurn && !isShutdown())
      ask(false);
    super.shutdown();
  }

  /** Both sides warm up at once, which would leave their compilers behind. */
  private static void waitForTheCompilers() {
    long start = System.nanoTime();
    while (isCompiling() && System.nanoTime() - start < LONGEST_WAIT) LockSupport.parkNanos(PAUSE);
  }

  private static boolean isCompiling() {
    byte[] start = new byte[64];
    for (String thread : new File("/proc/self/task").list()) {
      try (InputStream stat = new FileInputStream("/proc/self/task/" + thread + "/stat")) {
        String text =
            new String(start, 0, Math.max(stat.read(start), 0), StandardCharsets.ISO_8859_1);
        if (text.contains("Compiler") && text.contains(") R "))
          return true;
      } catch (IOException ended) {
        continue;
      }
    }
    return false;
  }

  private void ask(boolean wantsATurn) {
    try (OutputStream ask = new FileOutputStream(folder + "/ask", true);
         InputStream go = new FileInputStream(folder + "/go")) {
      String line =
          wantsATurn ? "turn " + Files.readSymbolicLink(Paths.get("/proc/thread-self")) : "done";
      ask.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
      go.read();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
