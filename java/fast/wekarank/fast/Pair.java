package wekarank.fast;

/** The points of two classes, in the solver's order, and their dot products. For one thread. */
final class Pair {
  /** Products come from whole rows of the kernel once a step needs one part in this many. */
  private static final int ROW_PARTS = 8;
  /** How many products a pair may keep: an eighth of the heap, if every core has a pair. */
  private static final long MOST_KEPT =
      Runtime.getRuntime().maxMemory() / Runtime.getRuntime().availableProcessors() / 8 / 8;

  final Sparse[] points;
  /** Each point's dot product with itself. */
  final double[] squares;
  /** The number of columns, and which is the class's. No point has a value there. */
  final int width;

  final int classColumn;

  /** The table's number for each column, or null if it is the same. */
  private int[] columns;

  private final long[] bits;
  /** Two points with their zeros written out. All zero between uses. */
  private final double[] first;

  private final double[] second;
  /** Null until rows of the kernel pay. */
  private Sparse[] byColumn;

  private double[][] kept;
  private long room = MOST_KEPT;

  Pair(Points all, int[] chosen) {
    points = new Sparse[chosen.length];
    squares = new double[chosen.length];
    bits = all.bits == null ? null : new long[chosen.length];
    long stored = 0;
    for (int i = 0; i < chosen.length; i++) {
      points[i] = all.rows[chosen[i]];
      squares[i] = all.squares[chosen[i]];
      stored += points[i].at.length;
      if (bits != null) {
        bits[i] = all.bits[chosen[i]];
      }
    }
    classColumn = stored < all.width ? narrow(all) : all.classColumn;
    width = columns == null ? all.width : columns.length;
    first = new double[width];
    second = new double[width];
  }

  /** Numbers anew the columns in use, so that no array is as wide as the table. */
  private int narrow(Points all) {
    long[] used = new long[all.width / Long.SIZE + 1];
    used[all.classColumn / Long.SIZE] = 1L << all.classColumn;
    for (Sparse point : points) {
      for (int column : point.at) {
        used[column / Long.SIZE] |= 1L << column;
      }
    }
    int[] before = new int[used.length + 1];
    for (int word = 0; word < used.length; word++) {
      before[word + 1] = before[word] + Long.bitCount(used[word]);
    }
    columns = new int[before[used.length]];
    for (int i = 0; i < points.length; i++) {
      int[] at = points[i].at.clone();
      for (int j = 0; j < at.length; j++) {
        at[j] = renumbered(at[j], used, before);
      }
      points[i] = new Sparse(at, points[i].values);
    }
    return renumbered(all.classColumn, used, before);
  }

  private int renumbered(int column, long[] used, int[] before) {
    int word = column / Long.SIZE;
    int number = before[word] + Long.bitCount(used[word] & ((1L << column) - 1));
    columns[number] = column;
    return number;
  }

  /** A vector of the pair's columns, in the table's. */
  Sparse widened(double[] vector) {
    int[] at = new int[width];
    double[] values = new double[width];
    int count = 0;
    for (int column = 0; column < width; column++) {
      if (vector[column] != 0) {
        at[count] = columns == null ? column : columns[column];
        values[count++] = vector[column];
      }
    }
    return Sparse.of(at, values, count);
  }

  double dot(int a, int b) {
    if (bits != null) {
      return Long.bitCount(bits[a] & bits[b]);
    }
    if (isKept(a)) {
      return kept[a][b];
    }
    if (isFull(a)) {
      return points[b].dot(points[a].values);
    }
    points[a].addTo(first, 1);
    double sum = points[b].dot(first);
    points[a].clearIn(first);
    return sum;
  }

  /** Adds p (a · x) + q (b · x) to the sum of each point x in {@code others[0, count)}. */
  void addProducts(double p, int a, double q, int b, int[] others, int count, double[] sums) {
    if (bits != null) {
      long ofA = bits[a];
      long ofB = bits[b];
      for (int i = 0; i < count; i++) {
        long x = bits[others[i]];
        sums[i] += p * Long.bitCount(ofA & x) + q * Long.bitCount(ofB & x);
      }
    } else if (count > points.length / ROW_PARTS || isKept(a) && isKept(b)) {
      double[] withA = dots(a);
      double[] withB = dots(b);
      for (int i = 0; i < count; i++) {
        sums[i] += p * withA[others[i]] + q * withB[others[i]];
      }
    } else if (isFull(a)) {
      addOfFull(p, points[a].values, q, points[b].values, others, count, sums);
    } else {
      addOfSparse(p, points[a], q, points[b], others, count, sums);
    }
  }

  /** If one point is, all are, since any other lacks the class's column. */
  private boolean isFull(int point) {
    return points[point].values.length == width;
  }

  private void addOfFull(
      double p, double[] a, double q, double[] b, int[] others, int count, double[] sums) {
    for (int i = 0; i < count; i++) {
      double[] x = points[others[i]].values;
      double withA = 0;
      double withB = 0;
      for (int j = 0; j < x.length; j++) {
        withA += a[j] * x[j];
        withB += b[j] * x[j];
      }
      sums[i] += p * withA + q * withB;
    }
  }

  private void addOfSparse(
      double p, Sparse a, double q, Sparse b, int[] others, int count, double[] sums) {
    a.addTo(first, 1);
    b.addTo(second, 1);
    for (int i = 0; i < count; i++) {
      int[] at = points[others[i]].at;
      double[] values = points[others[i]].values;
      double withA = 0;
      double withB = 0;
      for (int j = 0; j < at.length; j++) {
        withA += first[at[j]] * values[j];
        withB += second[at[j]] * values[j];
      }
      sums[i] += p * withA + q * withB;
    }
    a.clearIn(first);
    b.clearIn(second);
  }

  private boolean isKept(int point) {
    return kept != null && kept[point] != null;
  }

  /** With every point. By column, only the values that two points share cost anything. */
  private double[] dots(int point) {
    if (byColumn == null) {
      byColumn = Sparse.transposed(points, width);
      kept = new double[points.length][];
    }
    double[] dots = kept[point];
    if (dots == null) {
      dots = points[point].dots(byColumn, points.length);
      room -= dots.length;
      kept[point] = room < 0 ? null : dots;
    }
    return dots;
  }
}
