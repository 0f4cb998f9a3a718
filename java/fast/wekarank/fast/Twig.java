package wekarank.fast;

/** A node of a {@link WholeTree}, until it becomes one of Weka's. */
final class Twig {
  /** Its rows by class, all of them, and those of its commonest class. */
  int[] counts;
  int size;
  int most;

  /** Null for a leaf. */
  Twig[] sons;
  int attribute;
  /** For a numeric attribute: the cut, and how many it was chosen from. */
  double point;
  int cuts;
  /** The sons' counts when the split was chosen, from which Weka's figures of gain come. */
  int[][] firstCounts;

  /** The training rows that its leaves got wrong before pruning, and the errors expected now. */
  int mistakes;
  double errors;

  /** While it grows from {@link SparseColumns}: its stretch of their order. */
  int firstEntry;
  int endEntry;

  /** Counts these rows in place of any that it had. */
  Twig holding(Table table, int[] rows, int from, int to) {
    counts = new int[table.classes];
    size = to - from;
    most = 0;
    for (int i = from; i < to; i++) {
      counts[table.y[rows[i]]]++;
    }
    for (int count : counts) {
      most = Math.max(most, count);
    }
    return this;
  }

  /** Among equals the last, as in Weka. */
  int largestSon() {
    int largest = 0;
    for (int i = 1; i < sons.length; i++) {
      largest = sons[i].size >= sons[largest].size ? i : largest;
    }
    return largest;
  }

  int[][] countsBySon() {
    int[][] all = new int[sons.length][];
    for (int i = 0; i < all.length; i++) {
      all[i] = sons[i].counts;
    }
    return all;
  }
}
