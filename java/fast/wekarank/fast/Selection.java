package wekarank.fast;

import java.util.Arrays;
import java.util.BitSet;
import weka.classifiers.trees.J48;
import weka.core.ContingencyTables;
import weka.core.Utils;

/**
 * Finds the attribute that C4.5 would split on.
 *
 * <p>Each of C4.5's decisions has a margin, so gains that are right but for rounding are enough.
 * A node where some comparison falls within rounding of its margin goes to Weka whole.
 */
abstract class Selection {
  /** Values that are no farther apart than this are not cut apart. */
  static final double LEAST_GAP = 1e-5;

  private static final double BELOW_AVERAGE = 1e-3;
  private static final double MOST_LEAST_BRANCH = 25;
  /** An attribute with this many labels for each training row stays out of the average gain. */
  private static final double MANY_LABELS = 0.3;

  final J48 options;
  final Table table;
  /** The tree's rows, with those that have no class. */
  final int[] training;
  /** The present node's weight. */
  double weight;
  /** The most by which rounding can move a score there, and a sum of weights. */
  double slack;
  double weightSlack;
  boolean isDoubtful;

  /** The attributes that can split the present node, in order, and their figures. */
  private final int[] rated;
  private final double[] gains;
  private final double[] splitEntropies;
  private int ratedCount;
  /** By attribute. */
  private final boolean[] isInAverage;
  /** By attribute, once it has been split on: {@link #trainingValues}, and the first zero. */
  private final double[][] values;
  private final Double[] zeros;

  Selection(J48 options, Table table, int[] training) {
    this.options = options;
    this.table = table;
    this.training = training;
    int attributes = table.labels.length;
    rated = new int[attributes];
    gains = new double[attributes];
    splitEntropies = new double[attributes];
    values = new double[attributes][];
    zeros = new Double[attributes];
    isInAverage = new boolean[attributes];
    boolean hasAny = false;
    for (int attribute : table.features) {
      int labels = table.labels[attribute];
      isInAverage[attribute] = labels == 0 || Utils.sm(labels, MANY_LABELS * training.length);
      hasAny |= isInAverage[attribute];
    }
    if (!hasAny) {
      Arrays.fill(isInAverage, true);
    }
  }

  /** Turns to a node. The caller sets the two slacks. */
  final void begin(double nodeWeight) {
    weight = nodeWeight;
    isDoubtful = false;
    ratedCount = 0;
  }

  /** Whether the value is above the limit. If rounding could decide that, the node is doubtful. */
  final boolean exceeds(double value, double limit, double rounding) {
    isDoubtful |= Math.abs(value - limit) <= rounding;
    return value > limit;
  }

  /** Weka's "at least", which has a tolerance. */
  final boolean reaches(double branchWeight, double least) {
    return exceeds(branchWeight, least - Utils.SMALL, weightSlack);
  }

  /** The least weight on either side of a cut. */
  final double leastBranch(double knownWeight) {
    double tenth = 0.1 * knownWeight / table.classes;
    if (!exceeds(tenth - options.getMinNumObj(), Utils.SMALL, weightSlack)) {
      return options.getMinNumObj();
    }
    boolean isCapped = exceeds(tenth - MOST_LEAST_BRANCH, Utils.SMALL, weightSlack);
    return isCapped ? MOST_LEAST_BRANCH : tenth;
  }

  /** By how much a cut's score must beat that of the last cut accepted. */
  final double margin() {
    return Utils.SMALL * weight * ContingencyTables.log2;
  }

  /** n ln n, which J48 takes as 0 for a tiny weight. */
  final double term(double n) {
    return exceeds(n, Utils.SMALL, weightSlack) ? ContingencyTables.lnFunc(n) : 0;
  }

  /** {@code rise} is the split's score less the node's own (see {@link Entropy}). */
  final void rateLabels(int attribute, double rise, double[] branches) {
    int large = 0;
    for (double branch : branches) {
      large += reaches(branch, options.getMinNumObj()) ? 1 : 0;
    }
    if (large > 1) {
      double bits = rise / ContingencyTables.log2;
      boolean counts = exceeds(bits * Utils.sum(branches) / weight, Utils.SMALL, 2 * slack);
      rate(attribute, counts ? bits / weight : 0, branches);
    }
  }

  /** The same for the best of so many cuts, which must repay the cost of choosing among them. */
  final void rateCut(int attribute, double rise, int cuts, double below, double above) {
    double cost = options.getUseMDLcorrection() ? Math.log(cuts) : 0;
    double gain = (rise - cost) / (weight * ContingencyTables.log2);
    if (exceeds(gain, Utils.SMALL, 2 * slack / weight)) {
      rate(attribute, gain, new double[] {below, above});
    }
  }

  private void rate(int attribute, double gain, double[] branches) {
    double sum = term(weight) - term(weight - Utils.sum(branches));
    for (double branch : branches) {
      sum -= term(branch);
    }
    rated[ratedCount] = attribute;
    gains[ratedCount] = gain;
    splitEntropies[ratedCount++] = sum / (weight * ContingencyTables.log2);
  }

  /** The best gain ratio among the gains that are about average or better, or -1. */
  final int bestAttribute() {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < ratedCount; i++) {
      if (isInAverage[rated[i]]) {
        sum += gains[i];
        count++;
      }
    }
    double gainSlack = 4 * slack / weight + count * Math.ulp(sum);
    int best = -1;
    double bestRatio = 0;
    double bestSlack = 0;
    for (int i = 0; i < ratedCount; i++) {
      // An average of nothing is NaN, with which no comparison holds.
      if (exceeds(gains[i], sum / count - BELOW_AVERAGE, gainSlack)) {
        double ratio = gains[i] / splitEntropies[i];
        double ratioSlack = 2 * gainSlack / splitEntropies[i];
        if (exceeds(ratio - bestRatio, Utils.SMALL, ratioSlack + bestSlack)) {
          best = rated[i];
          bestRatio = ratio;
          bestSlack = ratioSlack;
        }
      }
    }
    return best;
  }

  /**
   * Where J48 puts a cut: at the nearest training value that is not above it, unless told not to.
   *
   * <p>Weka's own way to find that reads every training row, at every node.
   */
  final double splitPoint(int attribute, double cut) throws InterruptedException {
    if (options.getDoNotMakeSplitPointActualValue()) {
      return cut;
    }
    if (values[attribute] == null) {
      values[attribute] = trainingValues(attribute);
    }
    int found = Arrays.binarySearch(values[attribute], cut + 0.0);
    double point = values[attribute][found < 0 ? ~found - 1 : found];
    // Of 0.0 and -0.0, Weka keeps the one that comes first.
    for (int i = 0; point == 0 && zeros[attribute] == null; i++) {
      double value = table.instances.get(training[i]).value(attribute);
      zeros[attribute] = value == 0 ? (Double) value : null;
    }
    return point == 0 ? zeros[attribute] : point;
  }

  /** In order, and with 0.0 for -0.0. */
  double[] trainingValues(int attribute) throws InterruptedException {
    Column column = table.columns()[attribute];
    BitSet ranks = new BitSet();
    for (int row : training) {
      if (column.codes[row] != Column.MISSING) {
        ranks.set(column.codes[row]);
      }
    }
    double[] found = new double[ranks.cardinality()];
    for (int i = 0, rank = -1; i < found.length; i++) {
      rank = ranks.nextSetBit(rank + 1);
      found[i] = column.distinct[rank];
    }
    return found;
  }
}
