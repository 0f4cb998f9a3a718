package wekarank.fast;

import weka.core.Instances;

/** SMO's scaled training rows, which all pairs of classes share. */
final class Points {
  private static final int BYTES_PER_VALUE = Integer.BYTES + Double.BYTES;

  final int width;
  final int classColumn;
  final Sparse[] rows;
  /** Each point's dot product with itself. */
  final double[] squares;
  /** A bit a column, if they fit and are all 0 or 1. A dot product is then a count of bits. */
  final long[] bits;

  Points(Scaling scaling, Instances table, int[] chosen) throws InterruptedException, NotCovered {
    width = scaling.width;
    classColumn = scaling.classColumn;
    rows = new Sparse[chosen.length];
    squares = new double[chosen.length];
    long[] packed = new long[chosen.length];
    boolean areBits = width <= Long.SIZE;
    long room = Runtime.getRuntime().maxMemory() / 4 / BYTES_PER_VALUE;
    long stored = 0;
    for (int i = 0; i < chosen.length; i++) {
      Part.stopIfInterrupted();
      Sparse point = scaling.apply(table.get(chosen[i]));
      rows[i] = point;
      for (int j = 0; j < point.at.length; j++) {
        areBits &= point.values[j] == 1;
        squares[i] += point.values[j] * point.values[j];
        packed[i] |= 1L << point.at[j];
      }
      stored += point.at.length;
      if (stored > room) {
        throw new NotCovered();
      }
    }
    bits = areBits ? packed : null;
    if ((long) rows.length * width * Double.BYTES <= stored * BYTES_PER_VALUE) {
      writeOutZeros();
    }
  }

  /** Where that takes no more memory, it is quicker too. */
  private void writeOutZeros() {
    int[] all = new int[width];
    for (int column = 0; column < width; column++) {
      all[column] = column;
    }
    for (int i = 0; i < rows.length; i++) {
      double[] values = new double[width];
      rows[i].addTo(values, 1);
      rows[i] = new Sparse(all, values);
    }
  }
}
