package wekarank.fast;

import java.util.Arrays;

/**
 * A vector as its entries in the order of their places, less any or all of its zeros.
 *
 * <p>Every sum runs in that order, as Weka's does. Leaving out a zero changes none.
 */
final class Sparse {
  static final Sparse ZERO = new Sparse(new int[0], new double[0]);

  final int[] at;
  final double[] values;

  Sparse(int[] at, double[] values) {
    this.at = at;
    this.values = values;
  }

  /** From the first entries of arrays that may be longer. */
  static Sparse of(int[] at, double[] values, int count) {
    return count == at.length
        ? new Sparse(at, values)
        : new Sparse(Arrays.copyOf(at, count), Arrays.copyOf(values, count));
  }

  /** The columns of a matrix with these rows. */
  static Sparse[] transposed(Sparse[] rows, int width) {
    int[] counts = new int[width];
    for (Sparse row : rows) {
      for (int column : row.at) {
        counts[column]++;
      }
    }
    // Full columns share their places, which saves a third of their size.
    int[] all = new int[rows.length];
    Sparse[] columns = new Sparse[width];
    for (int column = 0; column < width; column++) {
      int count = counts[column];
      int[] at = count == all.length ? all : new int[count];
      columns[column] = count == 0 ? ZERO : new Sparse(at, new double[count]);
    }
    for (int row = rows.length - 1; row >= 0; row--) {
      rows[row].enter(row, columns, counts);
    }
    return columns;
  }

  private void enter(int row, Sparse[] columns, int[] ends) {
    for (int i = 0; i < at.length; i++) {
      int place = --ends[at[i]];
      columns[at[i]].at[place] = row;
      columns[at[i]].values[place] = values[i];
    }
  }

  double dot(double[] vector) {
    double sum = 0;
    if (values.length == vector.length) {
      for (int i = 0; i < vector.length; i++) {
        sum += vector[i] * values[i];
      }
      return sum;
    }
    for (int i = 0; i < at.length; i++) {
      sum += vector[at[i]] * values[i];
    }
    return sum;
  }

  /** Its dot product with each of the {@code count} rows of a matrix with these columns. */
  double[] dots(Sparse[] columns, int count) {
    double[] sums = new double[count];
    for (int i = 0; i < at.length; i++) {
      columns[at[i]].addTo(sums, values[i]);
    }
    return sums;
  }

  void addTo(double[] vector, double factor) {
    if (values.length == vector.length) {
      for (int i = 0; i < vector.length; i++) {
        vector[i] += factor * values[i];
      }
      return;
    }
    for (int i = 0; i < at.length; i++) {
      vector[at[i]] += factor * values[i];
    }
  }

  void clearIn(double[] vector) {
    for (int place : at) {
      vector[place] = 0;
    }
  }
}
