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
  private static final int TAG_BITS = 16;
  private static final int LARGEST_TAG = (1 << TAG_BITS) - 1;

  private final int size;
  private final long rows;
  /** Four keys each, told apart by their tags. Null unless the cache has a size. */
  private final long[] buckets;

  private long asked;
  private long found;

  Lookups(int cacheSize, int rows) throws NotCovered {
    size = cacheSize;
    this.rows = rows;
    long keys = this.rows * rows;
    if (size > 0 && keys / size >= LARGEST_TAG) {
      throw new NotCovered();
    }
    buckets = size > 0 ? new long[(int) Math.min(size, keys)] : null;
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
    if (buckets != null) {
      ask(a, a);
      ask(a, b);
      ask(b, b);
    }
  }

  /** For one that is taken: both rows with the {@code others} among the free rows, newest first. */
  void withFree(int a, int b, int[] free, int count, int others) {
    asked += 2 * others;
    for (int place = count - 1; buckets != null && place >= 0; place--) {
      if (free[place] != a && free[place] != b) {
        ask(a, free[place]);
        ask(b, free[place]);
      }
    }
  }

  /** A key that is found changes places with its bucket's first. A new one pushes the last out. */
  private void ask(int a, int b) {
    long key = a < b ? a * rows + b : b * rows + a;
    long lap = key < size ? 0 : key / size;
    int at = (int) (key - lap * size);
    long tag = lap + 1;
    long bucket = buckets[at];
    for (int shift = 0; shift < Long.SIZE; shift += TAG_BITS) {
      if ((bucket >>> shift & LARGEST_TAG) == tag) {
        long change = bucket & LARGEST_TAG ^ tag;
        buckets[at] = bucket ^ change ^ change << shift;
        found++;
        return;
      }
    }
    buckets[at] = bucket << TAG_BITS | tag;
  }
}
