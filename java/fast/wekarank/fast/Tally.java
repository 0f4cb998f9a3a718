package wekarank.fast;

/**
 * Scores the splits of a node whose rows weigh 1 from their counts by class and value.
 *
 * <p>Where values repeat, as readings and counts do, that is quicker than to order the rows.
 */
final class Tally {
  /** A {@link Sweep} costs about what this many cells do: for each row, and to set out. */
  private static final int CELLS_PER_ROW = 4;
  private static final int CELLS_PER_SWEEP = 128;
  /** More values than this would take the cells out of the processor's caches. */
  private static final int MOST_VALUES = 1024;

  /** After {@link #cuts}, as in a {@link Sweep}. */
  final int[] rowsBelow;
  final long[] scores;
  final int[] ranks;

  private final long[] fixed;
  private final int[] y;
  /** The node's rows, and for each the place of its class among those that are present. */
  private final int[] rows;
  private final int[] slots;
  private int size;
  /** By class, and then by that place. */
  private final int[] slotOfClass;
  private final int[] counts;
  private int present;
  private long classTerms;

  /** By place and code, and by code. All are zero between uses. */
  private int[] cells = new int[0];
  private final int[] sizes;
  private final long[] changes;

  Tally(Table table, Column[] columns, int mostRows) {
    fixed = table.entropy(table.size).fixed;
    y = table.y;
    rows = new int[mostRows];
    slots = new int[mostRows];
    slotOfClass = new int[table.classes];
    counts = new int[table.classes];
    int most = 0;
    for (int attribute : table.features) {
      double[] values = columns[attribute].distinct;
      most = Math.max(most, values == null ? 0 : Math.min(values.length, MOST_VALUES));
    }
    rowsBelow = new int[most];
    scores = new long[most];
    ranks = new int[most];
    sizes = new int[most];
    changes = new long[most];
  }

  void enter(Twig node, int[] source, int from) {
    size = node.size;
    present = 0;
    classTerms = 0;
    for (int c = 0; c < counts.length; c++) {
      slotOfClass[c] = present;
      counts[present] = node.counts[c];
      classTerms += fixed[node.counts[c]];
      present += node.counts[c] > 0 ? 1 : 0;
    }
    for (int i = 0; i < size; i++) {
      rows[i] = source[from + i];
      slots[i] = slotOfClass[y[rows[i]]];
    }
  }

  boolean suits(Column column) {
    int values = column.distinct.length;
    return values <= MOST_VALUES
        && (long) values * present <= (long) CELLS_PER_ROW * size + CELLS_PER_SWEEP;
  }

  private void count(Column column, int width) {
    if (cells.length < width * present) {
      cells = new int[width * present];
    }
    int[] cells = this.cells;
    for (int i = 0; i < size; i++) {
      cells[slots[i] * width + column.code(rows[i])]++;
    }
  }

  /** The score of a branch for each label, whose sizes it adds to {@code branches}. */
  long labels(Column column, double[] branches) {
    count(column, branches.length);
    long score = 0;
    for (int label = 0; label < branches.length; label++) {
      int sum = 0;
      for (int cell = label; cell < present * branches.length; cell += branches.length) {
        score += fixed[cells[cell]];
        sum += cells[cell];
        cells[cell] = 0;
      }
      score -= fixed[sum];
      branches[label] = sum;
    }
    return score;
  }

  /** Scores every cut between two distinct values, in order, and returns how many there are. */
  int cuts(Column column) {
    int width = column.distinct.length;
    count(column, width);
    for (int slot = 0; slot < present; slot++) {
      addClass(slot * width, counts[slot]);
    }
    int values = 0;
    long terms = classTerms;
    for (int rank = 0, below = 0; below < size; rank++) {
      int found = sizes[rank];
      below += found;
      terms += changes[rank];
      sizes[rank] = 0;
      changes[rank] = 0;
      ranks[values] = rank;
      rowsBelow[values] = below;
      scores[values] = terms - fixed[below] - fixed[size - below];
      values += Sweep.isPositive(found);
    }
    return values - 1;
  }

  /** Adds by how much its two cells' terms change as the cut passes each value. */
  private void addClass(int start, int count) {
    int rank = 0;
    while (cells[start + rank] == 0) {
      rank++;
    }
    long before = fixed[count];
    for (int below = 0; below < count; rank++) {
      int found = cells[start + rank];
      cells[start + rank] = 0;
      below += found;
      long terms = fixed[below] + fixed[count - below];
      sizes[rank] += found;
      changes[rank] += terms - before;
      before = terms;
    }
  }
}
