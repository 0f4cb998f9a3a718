package wekarank.fast;

import weka.core.ContingencyTables;

/**
 * Walks the cuts of sorted rows whose weights may be fractions.
 *
 * <p>The cells get the same bits as Weka's. Only the cells that changed since the last cut need a
 * new logarithm.
 */
final class FractionSweep {
  /** The classes' weights below the present cut, and above it. */
  final double[][] cells;
  /** How many rows have a value. They come first. */
  final int known;
  /** After {@link #score}: the weights below the cut and above it. */
  final double[] sizes = new double[2];
  /** The ranks of the values on either side of the present cut. */
  int rankBelow;
  int rankAbove;

  private final WeightedRows node;
  private final int[] codes;
  private final int[] y;
  private final int[] present;
  private final double leastCell;
  /** Each cell's n ln n, or NaN if it has to be worked out again. */
  private final double[][] terms;
  private int moved;

  /** A cell that weighs less than {@code leastCell} counts as empty. */
  FractionSweep(Table table, WeightedRows node, Column column, int[] present, double leastCell) {
    this.node = node;
    this.present = present;
    this.leastCell = leastCell;
    codes = column.codes;
    y = table.y;
    cells = new double[][] {new double[table.classes], new double[table.classes]};
    terms = new double[][] {new double[table.classes], new double[table.classes]};
    int count = 0;
    for (; count < node.size && codes[node.rows[count]] != Column.MISSING; count++) {
      cells[1][y[node.rows[count]]] += node.weights[count];
      terms[1][y[node.rows[count]]] = Double.NaN;
    }
    known = count;
  }

  /** Moves on to the next cut between two distinct values, if there is one. */
  boolean advance() {
    while (moved + 1 < known) {
      int row = node.rows[moved];
      int c = y[row];
      cells[0][c] += node.weights[moved];
      cells[1][c] -= node.weights[moved];
      terms[0][c] = Double.NaN;
      terms[1][c] = Double.NaN;
      rankBelow = codes[row];
      rankAbove = codes[node.rows[++moved]];
      if (rankBelow != rankAbove) {
        return true;
      }
    }
    return false;
  }

  /** The present cut's score (see {@link Entropy}), summed in the order of Weka's tables. */
  double score() {
    double score = 0;
    for (int side = 0; side < 2; side++) {
      double[] weights = cells[side];
      double[] kept = terms[side];
      double size = 0;
      for (int c : present) {
        if (Double.isNaN(kept[c])) {
          kept[c] = weights[c] < leastCell ? 0 : ContingencyTables.lnFunc(weights[c]);
        }
        score += kept[c];
        size += weights[c];
      }
      score -= ContingencyTables.lnFunc(size);
      sizes[side] = size;
    }
    return score;
  }
}
