package wekarank.fast;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * One call that trains a model or predicts with one, and the cores that it borrows.
 *
 * <p>Models mostly train side by side, one to a core. A job takes on helpers only while fewer
 * threads are at work in all jobs than it is allowed, and they leave when that changes. Which
 * thread does a task is therefore chance, and must have no say in a result.
 */
public final class Job {
  /** A job that is younger than this is likely to end before a helper would repay its start. */
  private static final long LEAST_AGE_NANOS = 5_000_000;
  /** Trees are grown by recursion. Only what is used of a stack takes memory. */
  private static final long STACK_BYTES = 64 << 20;

  private static final AtomicInteger AT_WORK = new AtomicInteger();
  private static final ExecutorService HELPERS =
      Executors.newCachedThreadPool(
          work -> {
            Thread helper = new Thread(null, work, "wekarank helper", STACK_BYTES);
            helper.setDaemon(true);
            return helper;
          });

  /** The learner whose part has trained a model in this job, or null. */
  public volatile String part;
  /** How much is done of a model that is made of many, from 0 to 1. */
  public volatile double share;

  private final int threads;
  private final long start = System.nanoTime();
  private final AtomicLong borrowedNanos = new AtomicLong();

  public Job(int threads) {
    this.threads = threads;
  }

  interface Work<Result> {
    Result get() throws Exception;
  }

  interface Task {
    void run(int index) throws Exception;
  }

  /** The CPU time of its helpers, which the caller's own clock lacks. */
  public double borrowedSeconds() {
    return borrowedNanos.get() / 1e9;
  }

  /** Does the job's whole work, with the calling thread counted as at work. */
  <Result> Result run(Work<Result> work) throws Exception {
    AT_WORK.incrementAndGet();
    try {
      return work.get();
    } finally {
      AT_WORK.decrementAndGet();
    }
  }

  /**
   * Runs a task for each index below {@code count}, started in order, and waits for them all.
   *
   * <p>Each thread that takes part gets its own task from {@code tasks}, so a task may have scratch
   * space. A task may call this again. The first failure stops the others, and is thrown.
   */
  void each(int count, Work<Task> tasks) throws Exception {
    Round round = new Round(count, tasks);
    try {
      Task own = tasks.get();
      for (int index; (index = round.next.getAndIncrement()) < count; ) {
        Part.stopIfInterrupted();
        while (round.next.get() + round.present.get() < count && takesCore()) {
          round.hire();
        }
        own.run(index);
      }
    } catch (Throwable failure) {
      round.fail(failure);
    }
    round.finish();
  }

  private boolean takesCore() {
    int atWork = AT_WORK.get();
    return atWork < threads
        && System.nanoTime() - start > LEAST_AGE_NANOS
        && AT_WORK.compareAndSet(atWork, atWork + 1);
  }

  private final class Round {
    final AtomicInteger next = new AtomicInteger();
    /** The helpers that are hired and have not left. */
    final AtomicInteger present = new AtomicInteger();

    private final int count;
    private final Work<Task> tasks;
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    /** The helpers that an interrupt would find at this round's work. */
    private final List<Thread> working = new ArrayList<>();
    private final Semaphore leavers = new Semaphore(0);
    private int hired;

    Round(int count, Work<Task> tasks) {
      this.count = count;
      this.tasks = tasks;
    }

    void hire() {
      present.incrementAndGet();
      try {
        HELPERS.execute(this::help);
        hired++;
      } catch (RuntimeException | Error refusal) {
        AT_WORK.decrementAndGet();
        throw refusal;
      }
    }

    private void help() {
      try {
        long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        synchronized (working) {
          working.add(Thread.currentThread());
        }
        Task own = tasks.get();
        for (int index; AT_WORK.get() <= threads && (index = next.getAndIncrement()) < count; ) {
          own.run(index);
        }
        long after = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        borrowedNanos.addAndGet(after - before);
      } catch (Throwable reason) {
        fail(reason);
      } finally {
        synchronized (working) {
          working.remove(Thread.currentThread());
        }
        present.decrementAndGet();
        AT_WORK.decrementAndGet();
        leavers.release();
      }
    }

    void fail(Throwable reason) {
      next.set(count);
      if (failure.compareAndSet(null, reason)) {
        synchronized (working) {
          for (int i = 0; i < working.size(); i++) {
            working.get(i).interrupt();
          }
        }
      }
    }

    void finish() throws Exception {
      if (hired > 0) {
        // While the caller waits, its helpers may hire another in its place.
        AT_WORK.decrementAndGet();
        try {
          leavers.acquire(hired);
        } catch (InterruptedException stop) {
          fail(stop);
          failure.set(stop);
          leavers.acquireUninterruptibly(hired);
        } finally {
          AT_WORK.incrementAndGet();
        }
      }
      Throwable reason = failure.get();
      if (reason instanceof Error) {
        throw (Error) reason;
      } else if (reason != null) {
        throw (Exception) reason;
      }
    }
  }
}
