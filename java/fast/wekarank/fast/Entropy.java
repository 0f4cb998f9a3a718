package wekarank.fast;

import weka.core.ContingencyTables;

/**
 * n ln n for whole numbers, of which every entropy is made.
 *
 * <p>A split's <em>score</em> is the sum of these terms over its cells, less that over its
 * branches. The higher the score, the greater the gain. Scores are kept in fixed point, so that a
 * running sum does not drift.
 */
final class Entropy {
  /** As Weka has them. */
  final double[] terms;
  /** The same in fixed point. */
  final long[] fixed;
  /** What 1 is in fixed point. */
  final double unit;

  Entropy(int largestCount) {
    terms = new double[largestCount + 1];
    fixed = new long[largestCount + 1];
    unit = Math.scalb(1.0, 58 - Math.getExponent(ContingencyTables.lnFunc(largestCount + 2)));
    for (int count = 0; count <= largestCount; count++) {
      terms[count] = ContingencyTables.lnFunc(count);
      fixed[count] = Math.round(terms[count] * unit);
    }
  }

  /**
   * More than rounding, here and in Weka together, can move the difference of two scores.
   *
   * <p>Each cell's term is rounded once here. In Weka it is added to a sum no larger than the
   * total's term, and the result is divided and subtracted from the node's own entropy.
   */
  long slack(int total, int cells) {
    return (cells + 8L) * (4 + (fixed[total] >> 48));
  }
}
