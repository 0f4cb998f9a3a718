package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.core.Instances;

/**
 * J48's choice among rows that weigh 1 and lack no value, so that their order does not matter.
 *
 * <p>It is one thread's scratch space, for nodes of up to so many rows.
 */
abstract class WholeSelection extends Selection {
  final Entropy entropy;
  /** After {@link #route}, from 0: each row's branch. */
  final int[] branches;

  private final int[] spare;
  private final int mostBranches;
  /** By numeric attribute that was rated: its best cut, and how many were allowed. */
  private final double[] points;
  private final int[] cutCounts;

  /** The present node's rows, and the fewest that a cut may leave on either side. */
  int size;
  int fewest;
  /** Its score, the margin and the slack, in fixed point. */
  long baseScore;
  private long fixedMargin;
  private long fixedSlack;

  WholeSelection(J48 options, Table table, int[] training, int mostRows) {
    super(options, table, training);
    entropy = table.entropy(table.size);
    branches = new int[mostRows];
    spare = new int[mostRows];
    mostBranches = table.mostBranches();
    points = new double[table.labels.length];
    cutCounts = new int[table.labels.length];
  }

  /** For another thread to work on the same tree. */
  abstract WholeSelection another(int mostRows) throws InterruptedException;

  /** Passes each attribute's splits to {@link #rateLabels} or {@link #judgeCuts}, in order. */
  abstract void tryAll(Twig node, int[] rows, int from) throws InterruptedException;

  /** Fills {@link #branches}. */
  abstract void route(Twig node, int[] rows, int from, int to);

  /** These two are told of the root, and of each node whose rows have gone to its sons. */
  void start(Twig root) {}

  void handDown(Twig node, int[] rows, int[] starts) {}

  /** Gives the node its test and room for its sons, if J48 would split it. */
  final boolean split(Twig node, int[] rows, int from) throws Exception {
    enter(node);
    tryAll(node, rows, from);
    int best = bestAttribute();
    if (isDoubtful) {
      Instances own = Rows.subset(table.instances, Arrays.copyOfRange(rows, from, from + size));
      ClassifierSplitModel found =
          StockTree.selection(options, Rows.subset(table.instances, training)).selectModel(own);
      best = found.numSubsets() > 1 ? ((C45Split) found).attIndex() : -1;
      if (best >= 0) {
        points[best] = ((C45Split) found).splitPoint();
        cutCounts[best] = (Integer) Fields.get(found, "m_index");
      }
    }
    if (best >= 0) {
      node.attribute = best;
      node.point = points[best];
      node.cuts = cutCounts[best];
      node.sons = new Twig[Math.max(2, table.labels[best])];
    }
    return best >= 0;
  }

  private void enter(Twig node) {
    size = node.size;
    begin(size);
    int present = 0;
    baseScore = -entropy.fixed[size];
    for (int count : node.counts) {
      present += count > 0 ? 1 : 0;
      baseScore += entropy.fixed[count];
    }
    fixedSlack = entropy.slack(size, Math.min(mostBranches, size) * (present + 1));
    fixedMargin = (long) (margin() * entropy.unit);
    slack = fixedSlack / entropy.unit;
    weightSlack = Math.ulp(weight);
    double least = leastBranch(weight);
    fewest = (int) least + (reaches((int) least, least) ? 0 : 1);
    if (!reaches(weight, 2 * least)) {
      fewest = size;
    }
  }

  /** Cut i has {@code rowsBelow[i]} rows, and lies between the values of ranks i and i + 1. */
  final void judgeCuts(
      int attribute, int count, long[] scores, int[] rowsBelow, int[] ranks, double[] values) {
    long bestScore = baseScore;
    int best = -1;
    int allowed = 0;
    for (int cut = 0; cut < count && size - rowsBelow[cut] >= fewest; cut++) {
      if (rowsBelow[cut] >= fewest && values[ranks[cut]] + LEAST_GAP < values[ranks[cut + 1]]) {
        allowed++;
        long lead = scores[cut] - bestScore - fixedMargin;
        if (lead >= -fixedSlack && exceeds(lead, 0, fixedSlack)) {
          bestScore = scores[cut];
          best = cut;
        }
      }
    }
    if (best >= 0) {
      double low = values[ranks[best]];
      double high = values[ranks[best + 1]];
      points[attribute] = (low + high) / 2 == high ? low : (low + high) / 2;
      cutCounts[attribute] = allowed;
      double rise = (bestScore - baseScore) / entropy.unit;
      rateCut(attribute, rise, allowed, rowsBelow[best], size - rowsBelow[best]);
    }
  }

  /** Orders the rows by branch, and returns where each branch starts and the last one ends. */
  final int[] partition(Twig node, int[] rows, int from, int to) {
    route(node, rows, from, to);
    if (node.sons.length == 2) {
      return new int[] {from, halve(rows, from, to), to};
    }
    int[] starts = new int[node.sons.length + 1];
    for (int i = 0; i < to - from; i++) {
      starts[branches[i] + 1]++;
    }
    starts[0] = from;
    // Each branch's end begins at its start, and moves on as its rows come.
    for (int branch = 1, start = from; branch < starts.length; branch++) {
      int count = starts[branch];
      starts[branch] = start;
      start += count;
    }
    System.arraycopy(rows, from, spare, 0, to - from);
    for (int i = 0; i < to - from; i++) {
      rows[starts[branches[i] + 1]++] = spare[i];
    }
    return starts;
  }

  /** Each row is written to both sides and kept on one, which spares a mispredicted branch. */
  private int halve(int[] rows, int from, int to) {
    int above = 0;
    for (int i = from; i < to; i++) {
      spare[above] = rows[i];
      rows[i - above] = rows[i];
      above += branches[i - from];
    }
    System.arraycopy(spare, 0, rows, to - above, above);
    return to - above;
  }

  /** A value's branch, from the sign of a difference for the same reason. */
  static int side(double value, double point) {
    return (int) (Double.doubleToRawLongBits(point + 0.0 - value) >>> 63);
  }
}
