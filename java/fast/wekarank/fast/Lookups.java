package wekarank.fast;

/**
 * The counts that Weka's kernel would have of one pair's products, which a model prints.
 *
 * <p>Where its cache is on, this follows the cache's keys, and needs none of its values. The counts
 * overflow as Weka's do.
 */
final class Lookups {
  /** Weka fails, or runs out of memory, somewhere past this. */
  static final int LARGEST_CACHE = 1 << 24;

  private static final int WHOLE = 0;
  private static final int SLOTS = 4;

  private final int size;
  private final long rows;
  /** The keys plus 1, in buckets. Null unless the cache has a size. */
  private final long[] keys;

  private long asked;
  private long found;

  Lookups(int cacheSize, int rows) {
    size = cacheSize;
    this.rows = rows;
    keys = size > 0 ? new long[SLOTS * (int) Math.min(size, this.rows * rows)] : null;
  }

  int evaluations() {
    return (int) (size == WHOLE && asked > 0 ? rows * (rows + 1) / 2 : asked - found);
  }

  int hits() {
    return (int) (size == WHOLE ? asked : found);
  }

  /** For a step that is weighed. */
  void between(int a, int b) {
    asked += 3;
    if (keys != null) {
      ask(a, a);
      ask(a, b);
      ask(b, b);
    }
  }

  /** For one that is taken: both rows with the {@code others} among the free rows, newest first. */
  void withFree(int a, int b, int[] free, int count, int others) {
    asked += 2 * others;
    for (int place = count - 1; keys != null && place >= 0; place--) {
      if (free[place] != a && free[place] != b) {
        ask(a, free[place]);
        ask(b, free[place]);
      }
    }
  }

  /** A key that is found changes places with its bucket's first. A new one pushes the last out. */
  private void ask(int a, int b) {
    long key = Math.min(a, b) * rows + Math.max(a, b);
    int first = SLOTS * (int) (key < size ? key : key % size);
    int slot = first;
    while (slot < first + SLOTS && keys[slot] != key + 1) {
      slot++;
    }
    if (slot < first + SLOTS) {
      found++;
      keys[slot] = keys[first];
    } else {
      System.arraycopy(keys, first, keys, first + 1, SLOTS - 1);
    }
    keys[first] = key + 1;
  }
}
