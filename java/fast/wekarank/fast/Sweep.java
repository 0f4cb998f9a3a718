package wekarank.fast;

import java.util.Arrays;

/**
 * Scores the splits of a node whose rows have whole weights and lack no value.
 *
 * <p>Sums of whole numbers are exact, so the order of tied rows does not matter, and a node's rows
 * can be put in order without comparing their values. An <em>entry</em> is a row's class and its
 * weight in one number.
 */
final class Sweep {
  /** So many empty buckets, or empty words of marks, cost about what one row does. */
  private static final int BUCKETS_PER_ROW = 2;
  private static final int WORDS_PER_ROW = 8;

  final Entropy entropy;
  /** By row of the table. The user of this sweep fills it. */
  final int[] weights;

  /** The node's weight by class, the classes in it that have any, and their total. */
  final int[] counts;
  final int[] present;
  int presentCount;
  int total;

  /** After {@link #cuts}, by cut: the rows below it, their weight, and the cut's score. */
  final int[] rowsBelow;
  final int[] weightBelow;
  final long[] scores;
  /** The ranks of the node's distinct values. Cut i lies between i and i + 1. */
  final int[] ranks;

  private final int[] y;
  /** The node's rows with their entries, and those entries in the order of a column. */
  private final int[] rows;
  private final long[] entries;
  private final long[] ordered;
  private int size;
  private long classTerms;

  /** From a class's start: its two cells' terms together, by its weight below the cut. */
  private final long[] pairTerms;
  private final int[] starts;
  private final int[] positions;
  private boolean hasPairTerms;

  /** Scratch space for sorting. The first two are all zero between uses. */
  private final int[] buckets;
  private final long[] marks;
  private final int[] keys;

  Sweep(Table table, int mostRows) {
    entropy = table.entropy(mostRows);
    y = table.y;
    weights = new int[table.size];
    counts = new int[table.classes];
    present = new int[table.classes];
    rowsBelow = new int[mostRows + 1];
    weightBelow = new int[mostRows];
    scores = new long[mostRows];
    ranks = new int[mostRows + 1];
    rows = new int[mostRows];
    entries = new long[mostRows];
    ordered = new long[mostRows];
    pairTerms = new long[mostRows + table.classes];
    starts = new int[table.classes];
    positions = new int[table.classes];
    buckets = new int[table.size];
    marks = new long[(table.size + 63) / 64];
    keys = new int[mostRows];
  }

  /** Turns to the node of {@code source[from, to)}, which holds no row twice. */
  void enter(int[] source, int from, int to) {
    size = to - from;
    hasPairTerms = false;
    for (int i = 0; i < presentCount; i++) {
      counts[present[i]] = 0;
    }
    for (int i = 0; i < size; i++) {
      int row = source[from + i];
      rows[i] = row;
      entries[i] = entryOf(row);
      counts[y[row]] += weights[row];
    }
    int found = 0;
    total = 0;
    classTerms = 0;
    for (int c = 0; c < counts.length; c++) {
      present[found] = c;
      found += isPositive(counts[c]);
      total += counts[c];
      classTerms += entropy.fixed[counts[c]];
    }
    presentCount = found;
  }

  /** 1 or 0. Counting with this spares a branch that would often be mispredicted. */
  static int isPositive(int number) {
    return -number >>> 31;
  }

  private long entryOf(int row) {
    return (long) y[row] << 32 | weights[row];
  }

  private static int classOf(long entry) {
    return (int) (entry >>> 32);
  }

  /** The score of leaving the node whole. */
  long baseScore() {
    return classTerms - entropy.fixed[total];
  }

  /** After {@link #cuts}: adds the weights of a stretch of the ordered rows to their classes'. */
  void tabulate(int from, int to, int[] cells) {
    for (int i = from; i < to; i++) {
      cells[classOf(ordered[i])] += (int) ordered[i];
    }
  }

  /** Scores every cut between two distinct values, in order, and returns how many there are. */
  int cuts(Column column) {
    boolean areFew = column.distinct.length <= BUCKETS_PER_ROW * size;
    int count = (areFew ? orderByCounting(column) : orderByPlaces(column)) - 1;
    if (count > 0) {
      accumulate(rowsBelow[count - 1]);
    }
    long[] fixed = entropy.fixed;
    for (int cut = 0; cut < count; cut++) {
      // Each running sum is read before it is overwritten, as a cut has more rows than cuts below.
      int weight = weightBelow[rowsBelow[cut] - 1];
      scores[cut] = scores[rowsBelow[cut] - 1] - fixed[weight] - fixed[total - weight];
      weightBelow[cut] = weight;
    }
    return count;
  }

  /** Leaves the cells' terms, and the weight, as they are once each row has moved below. */
  private void accumulate(int count) {
    if (!hasPairTerms) {
      findPairTerms();
    }
    System.arraycopy(starts, 0, positions, 0, starts.length);
    long cellTerms = classTerms;
    int weight = 0;
    for (int i = 0; i < count; i++) {
      int c = classOf(ordered[i]);
      int moved = (int) ordered[i];
      int position = positions[c];
      positions[c] = position + moved;
      cellTerms += pairTerms[position + moved] - pairTerms[position];
      weight += moved;
      scores[i] = cellTerms;
      weightBelow[i] = weight;
    }
  }

  private void findPairTerms() {
    long[] fixed = entropy.fixed;
    for (int i = 0, start = 0; i < presentCount; i++) {
      int count = counts[present[i]];
      starts[present[i]] = start;
      for (int below = 0; below <= count; below++) {
        pairTerms[start++] = fixed[below] + fixed[count - below];
      }
    }
    hasPairTerms = true;
  }

  /** This and the next fill the order, the ranks and the rows below, and count the values. */
  private int orderByCounting(Column column) {
    int[] codes = column.codes;
    for (int i = 0; i < size; i++) {
      keys[i] = codes[rows[i]];
      buckets[keys[i]]++;
    }
    int values = 0;
    int rank = 0;
    for (int start = 0; start < size; rank++) {
      int count = buckets[rank];
      buckets[rank] = start;
      start += count;
      ranks[values] = rank;
      rowsBelow[values] = start;
      values += isPositive(count);
    }
    for (int i = 0; i < size; i++) {
      ordered[buckets[keys[i]]++] = entries[i];
    }
    Arrays.fill(buckets, 0, rank, 0);
    return values;
  }

  private int orderByPlaces(Column column) {
    for (int i = 0; i < size; i++) {
      keys[i] = column.places[rows[i]];
    }
    if (marks.length > (long) WORDS_PER_ROW * size) {
      Arrays.sort(keys, 0, size);
    } else {
      sortByMarks();
    }
    int last = 0;
    int lastRank = column.codes[column.sorted[keys[0]]];
    for (int i = 0; i < size; i++) {
      int row = column.sorted[keys[i]];
      int rank = column.codes[row];
      last += isPositive(rank - lastRank);
      lastRank = rank;
      ordered[i] = entryOf(row);
      ranks[last] = rank;
      rowsBelow[last] = i + 1;
    }
    return last + 1;
  }

  /** No two places are equal, so each can set a bit. */
  private void sortByMarks() {
    for (int i = 0; i < size; i++) {
      marks[keys[i] >>> 6] |= 1L << keys[i];
    }
    for (int word = 0, next = 0; next < size; word++) {
      for (long left = marks[word]; left != 0; left &= left - 1) {
        keys[next++] = (word << 6) + Long.numberOfTrailingZeros(left);
      }
      marks[word] = 0;
    }
  }
}
