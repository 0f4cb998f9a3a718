package wekarank.fast;

import java.util.Arrays;

/**
 * SMO's scaled training rows, each as its columns that are not zero.
 *
 * <p>Every sum runs in the order of the columns, as Weka's does. Leaving out a zero changes none.
 */
final class Points {
  final int width;
  /** Each point's dot product with itself. */
  final double[] squares;

  private final int[][] columns;
  private final double[][] values;
  /** A bit a column, if they fit and are all 0 or 1. A dot product is then a count of bits. */
  private final long[] bits;
  /** Two points with their zeros written out. All zero between uses. */
  private final double[] first;
  private final double[] second;

  Points(Scaling scaling, double[][] table, int[] rows) throws InterruptedException {
    width = scaling.width;
    columns = new int[rows.length][];
    values = new double[rows.length][];
    squares = new double[rows.length];
    first = new double[width];
    second = new double[width];
    long[] packed = new long[rows.length];
    boolean areBits = width <= Long.SIZE;
    double[] point = new double[width];
    int[] filled = new int[width];
    for (int i = 0; i < rows.length; i++) {
      Part.stopIfInterrupted();
      scaling.apply(table[rows[i]], point);
      int count = 0;
      for (int column = 0; column < width; column++) {
        if (point[column] != 0) {
          areBits &= point[column] == 1;
          squares[i] += point[column] * point[column];
          packed[i] |= 1L << column;
          point[count] = point[column];
          filled[count++] = column;
        }
      }
      columns[i] = Arrays.copyOf(filled, count);
      values[i] = Arrays.copyOf(point, count);
    }
    bits = areBits ? packed : null;
  }

  double dot(int point, double[] vector) {
    int[] at = columns[point];
    double[] entries = values[point];
    double sum = 0;
    for (int i = 0; i < at.length; i++) {
      sum += vector[at[i]] * entries[i];
    }
    return sum;
  }

  double dot(int a, int b) {
    if (bits != null) {
      return Long.bitCount(bits[a] & bits[b]);
    }
    addTo(first, 1, a);
    double sum = dot(b, first);
    clear(first, a);
    return sum;
  }

  void addTo(double[] vector, double factor, int point) {
    int[] at = columns[point];
    double[] entries = values[point];
    for (int i = 0; i < at.length; i++) {
      vector[at[i]] += factor * entries[i];
    }
  }

  /** Adds p (a · x) + q (b · x) to the sum of each point x in {@code others[0, count)}. */
  void addProducts(double p, int a, double q, int b, int[] others, int count, double[] sums) {
    if (bits != null) {
      for (int i = 0; i < count; i++) {
        long x = bits[others[i]];
        sums[i] += p * Long.bitCount(bits[a] & x) + q * Long.bitCount(bits[b] & x);
      }
      return;
    }
    addTo(first, 1, a);
    addTo(second, 1, b);
    for (int i = 0; i < count; i++) {
      int[] at = columns[others[i]];
      double[] entries = values[others[i]];
      double withA = 0;
      double withB = 0;
      for (int j = 0; j < at.length; j++) {
        withA += first[at[j]] * entries[j];
        withB += second[at[j]] * entries[j];
      }
      sums[i] += p * withA + q * withB;
    }
    clear(first, a);
    clear(second, b);
  }

  private void clear(double[] vector, int point) {
    for (int column : columns[point]) {
      vector[column] = 0;
    }
  }
}
