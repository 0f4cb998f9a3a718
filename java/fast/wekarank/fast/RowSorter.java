package wekarank.fast;

/**
 * Sorts rows by one column after another, and leaves tied rows just where Weka's sort would.
 *
 * <p>That is a quicksort on the median of three, whose scans stop at ties. Which rows it exchanges
 * is plain before it moves any, so they are listed here without a branch to mispredict. What it
 * does to a run of ties depends only on the run's length, and needs no comparing at all.
 */
final class RowSorter {
  private static final int SHORT_RUN = 64;
  /** By the length of a short run of ties: for each place, where its row comes from. */
  private static final int[][] SHUFFLES = new int[SHORT_RUN][];

  static {
    for (int length = 0; length < SHORT_RUN; length++) {
      int[] places = new int[length];
      for (int i = 0; i < length; i++) {
        places[i] = i;
      }
      RowSorter sorter = new RowSorter(places);
      if (length > 3) {
        sorter.shuffle(0, length - 1);
      }
      SHUFFLES[length] = sorter.rows();
    }
  }

  /** A key in the upper half, and a row in the lower. */
  private final long[] items;

  private final int[] highs;
  private final int[] lows;
  private final long[] run = new long[SHORT_RUN];

  RowSorter(int[] rows) {
    items = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      items[i] = rows[i];
    }
    highs = new int[rows.length];
    lows = new int[rows.length];
  }

  int[] rows() {
    int[] rows = new int[items.length];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = (int) items[i];
    }
    return rows;
  }

  /** By a {@link Column}'s codes. Missing values go last. */
  void sortBy(int[] codes) {
    for (int i = 0; i < items.length; i++) {
      int row = (int) items[i];
      items[i] = (long) (codes[row] & Integer.MAX_VALUE) << 32 | row;
    }
    sort(0, items.length - 1, 0, Integer.MAX_VALUE);
  }

  /** No key from {@code first} to {@code last} is below {@code least} or above {@code most}. */
  private void sort(int first, int last, int least, int most) {
    if (least == most) {
      shuffle(first, last);
      return;
    }
    int middle = (first + last) >>> 1;
    order(first, middle);
    order(first, last);
    order(middle, last);
    if (last - first < 3) {
      return;
    }
    int pivot = key(middle);
    swap(middle, last - 1);
    int highCount = 0;
    int lowCount = 1;
    lows[0] = first;
    for (int i = first + 1; i < last - 1; i++) {
      int excess = key(i) - pivot;
      highs[highCount] = i;
      lows[lowCount] = i;
      highCount += ~excess >>> 31;
      lowCount += (excess - 1) >>> 31;
    }
    highs[highCount] = last - 1;
    int inner = last - first - 2;
    least = highCount == inner ? key(first) : least;
    most = lowCount > inner ? key(last) : most;
    int split = exchange(lowCount - 1, last - 1);
    swap(split, last - 1);
    if (split - first > 1) {
      sort(first, split - 1, least, pivot);
    }
    if (last - split > 1) {
      sort(split + 1, last, pivot, most);
    }
  }

  /** The first high rows change places with the last low ones. Gives the place where they meet. */
  private int exchange(int low, int end) {
    int high = 0;
    while (highs[high] < lows[low]) {
      end = lows[low--];
      swap(highs[high++], end);
    }
    return Math.min(highs[high], end);
  }

  /** For a run of ties. */
  private void shuffle(int first, int last) {
    int length = last - first + 1;
    int[] sources = length < SHORT_RUN ? SHUFFLES[length] : null;
    if (sources != null) {
      System.arraycopy(items, first, run, 0, length);
      for (int i = 0; i < sources.length; i++) {
        items[first + i] = run[sources[i]];
      }
      return;
    }
    swap((first + last) >>> 1, last - 1);
    int pairs = (length - 3) / 2;
    for (int i = 0; i < pairs; i++) {
      swap(first + 1 + i, last - 2 - i);
    }
    int split = first + 1 + pairs;
    swap(split, last - 1);
    shuffle(first, split - 1);
    shuffle(split + 1, last);
  }

  private int key(int place) {
    return (int) (items[place] >> 32);
  }

  private void order(int left, int right) {
    long change = (items[left] ^ items[right]) & (key(right) - key(left)) >> 31;
    items[left] ^= change;
    items[right] ^= change;
  }

  private void swap(int left, int right) {
    long item = items[left];
    items[left] = items[right];
    items[right] = item;
  }
}
