package wekarank.fast;

import java.util.Arrays;
import java.util.BitSet;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45ModelSelection;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.Distribution;
import weka.classifiers.trees.j48.NoSplit;
import weka.core.ContingencyTables;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Finds the attribute that C4.5 would split on, and has Weka build that one split.
 *
 * <p>Each of C4.5's decisions has a margin, so gains that are right but for rounding are enough.
 * A node where some comparison falls within rounding of its margin goes to Weka whole.
 */
@SuppressWarnings("serial")
abstract class Selection extends C45ModelSelection {
  /** Values that are no farther apart than this are not cut apart. */
  static final double LEAST_GAP = 1e-5;

  private static final double BELOW_AVERAGE = 1e-3;
  private static final double MOST_LEAST_BRANCH = 25;
  /** An attribute with this many labels for each training row stays out of the average gain. */
  private static final double MANY_LABELS = 0.3;

  final Table table;
  final Column[] columns;
  /** The present node's weight. */
  double weight;
  /** The most by which rounding can move a score there, and a sum of weights. */
  double slack;
  double weightSlack;

  /** By attribute. A gain is NaN where there is no split. */
  private final double[] gains;
  private final double[] splitEntropies;
  private final boolean[] isInAverage;
  /** By attribute, once it has been split on: the ranks of the training rows' values. */
  private final BitSet[] trainingRanks;
  private boolean isDoubtful;

  Selection(J48 options, Table table, Instances training) throws InterruptedException {
    super(
        options.getMinNumObj(),
        training,
        options.getUseMDLcorrection(),
        options.getDoNotMakeSplitPointActualValue());
    this.table = table;
    columns = table.columns();
    gains = new double[columns.length];
    splitEntropies = new double[columns.length];
    trainingRanks = new BitSet[columns.length];
    isInAverage = new boolean[columns.length];
    boolean hasAny = false;
    for (int attribute : table.features) {
      int labels = table.labels[attribute];
      isInAverage[attribute] = labels == 0 || Utils.sm(labels, MANY_LABELS * training.size());
      hasAny |= isInAverage[attribute];
    }
    if (!hasAny) {
      Arrays.fill(isInAverage, true);
    }
  }

  /** Turns to this node, and sets the two slacks. */
  abstract void enter(Instances node);

  /** These two pass the attribute's split, if any, to {@link #rateLabels} or {@link #rateCut}. */
  abstract void tryLabels(int attribute);

  abstract void tryCuts(int attribute);

  /** Orders the node's rows as Weka would have them on coming to this attribute. */
  abstract void arrangeBefore(int attribute, Instances node);

  @Override
  public final ClassifierSplitModel selectModel(Instances node) throws Exception {
    Distribution classes = new Distribution(node);
    weight = classes.total();
    if (Utils.sm(weight, 2 * m_minNoObj) || Utils.eq(weight, classes.numCorrect())) {
      return new NoSplit(classes);
    }
    isDoubtful = false;
    enter(node);
    for (int attribute : table.features) {
      Part.stopIfInterrupted();
      gains[attribute] = Double.NaN;
      if (table.labels[attribute] > 0) {
        tryLabels(attribute);
      } else {
        tryCuts(attribute);
      }
    }
    int best = bestAttribute();
    if (isDoubtful) {
      return super.selectModel(node);
    }
    ClassifierSplitModel chosen = best < 0 ? new NoSplit(classes) : split(best, node);
    arrangeBefore(columns.length, node);
    return chosen;
  }

  @Override
  public void cleanup() {
    super.cleanup();
    Arrays.fill(trainingRanks, null);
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
    if (!exceeds(tenth - m_minNoObj, Utils.SMALL, weightSlack)) {
      return m_minNoObj;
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
      large += reaches(branch, m_minNoObj) ? 1 : 0;
    }
    if (large > 1) {
      double bits = rise / ContingencyTables.log2;
      boolean counts = exceeds(bits * Utils.sum(branches) / weight, Utils.SMALL, 2 * slack);
      rate(attribute, counts ? bits / weight : 0, branches);
    }
  }

  /** The same for the best of so many cuts, which must repay the cost of choosing among them. */
  final void rateCut(int attribute, double rise, int cuts, double below, double above) {
    double cost = m_useMDLcorrection ? Math.log(cuts) : 0;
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
    gains[attribute] = gain;
    splitEntropies[attribute] = sum / (weight * ContingencyTables.log2);
  }

  /** The best gain ratio among the gains that are about average or better, or -1. */
  private int bestAttribute() {
    double sum = 0;
    int count = 0;
    for (int attribute : table.features) {
      if (isInAverage[attribute] && !Double.isNaN(gains[attribute])) {
        sum += gains[attribute];
        count++;
      }
    }
    double gainSlack = 4 * slack / weight + count * Math.ulp(sum);
    int best = -1;
    double bestRatio = 0;
    double bestSlack = 0;
    for (int attribute : table.features) {
      // No comparison with NaN holds, which leaves out an attribute, or an average, of nothing.
      if (exceeds(gains[attribute], sum / count - BELOW_AVERAGE, gainSlack)) {
        double ratio = gains[attribute] / splitEntropies[attribute];
        double ratioSlack = 2 * gainSlack / splitEntropies[attribute];
        if (exceeds(ratio - bestRatio, Utils.SMALL, ratioSlack + bestSlack)) {
          best = attribute;
          bestRatio = ratio;
          bestSlack = ratioSlack;
        }
      }
    }
    return best;
  }

  private C45Split split(int attribute, Instances node) throws Exception {
    C45Split split = new C45Split(attribute, m_minNoObj, weight, m_useMDLcorrection);
    arrangeBefore(attribute, node);
    split.buildClassifier(node);
    arrangeBefore(columns.length, node);
    split.distribution().addInstWithUnknown(node, attribute);
    if (table.labels[attribute] == 0 && !m_doNotMakeSplitPointActualValue) {
      // Weka's own way to move the cut reads every training row, at every node.
      Fields.set(split, "m_splitPoint", trainingValueAtMost(split.splitPoint(), attribute));
    }
    return split;
  }

  private double trainingValueAtMost(double limit, int attribute) {
    Column column = columns[attribute];
    if (trainingRanks[attribute] == null) {
      trainingRanks[attribute] = new BitSet();
      for (int i = 0; i < m_allData.size(); i++) {
        int rank = column.codes[NumberedRow.numberAt(m_allData, i)];
        if (rank != Column.MISSING) {
          trainingRanks[attribute].set(rank);
        }
      }
    }
    int found = Arrays.binarySearch(column.distinct, limit + 0.0);
    return column.distinct[trainingRanks[attribute].previousSetBit(found < 0 ? ~found - 1 : found)];
  }
}
