package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** J48's choice among rows that weigh 1 and lack no value, so that their order does not matter. */
@SuppressWarnings("serial")
final class WholeSelection extends Selection {
  private Sweep sweep;
  private int[] rows;
  /** Scratch counts by label and class. All are zero between uses. */
  private int[] cells;

  WholeSelection(J48 options, Table table, Instances training) throws InterruptedException {
    super(options, table, training);
    sweep = new Sweep(table, training.size());
    Arrays.fill(sweep.weights, 1);
    rows = new int[training.size()];
    cells = new int[table.mostBranches() * table.classes];
  }

  @Override
  void enter(Instances node) {
    for (int i = 0; i < node.size(); i++) {
      rows[i] = NumberedRow.numberAt(node, i);
    }
    // Columns are then read from start to end, which suits the processor's caches.
    Arrays.sort(rows, 0, node.size());
    sweep.enter(rows, 0, node.size());
    int mostCells = Math.min(table.mostBranches(), sweep.total) * (sweep.presentCount + 1);
    slack = sweep.entropy.slack(sweep.total, mostCells) / sweep.entropy.unit;
    weightSlack = Math.ulp(weight);
  }

  @Override
  void tryLabels(int attribute) {
    sweep.tabulate(columns[attribute], cells);
    long[] fixed = sweep.entropy.fixed;
    long rise = -sweep.baseScore();
    double[] branches = new double[table.labels[attribute]];
    for (int label = 0; label < branches.length; label++) {
      int size = 0;
      for (int i = 0; i < sweep.presentCount; i++) {
        int cell = label * table.classes + sweep.present[i];
        rise += fixed[cells[cell]];
        size += cells[cell];
        cells[cell] = 0;
      }
      rise -= fixed[size];
      branches[label] = size;
    }
    rateLabels(attribute, rise / sweep.entropy.unit, branches);
  }

  @Override
  void tryCuts(int attribute) {
    double least = leastBranch(weight);
    int fewest = (int) least + (reaches((int) least, least) ? 0 : 1);
    if (!reaches(weight, 2 * least)) {
      return;
    }
    int count = sweep.cuts(columns[attribute]);
    double[] values = columns[attribute].distinct;
    double unit = sweep.entropy.unit;
    long margin = (long) (margin() * unit);
    long rounding = (long) (slack * unit);
    long bestScore = sweep.baseScore();
    int bestBelow = 0;
    int allowed = 0;
    for (int cut = 0; cut < count; cut++) {
      int below = sweep.rowsBelow[cut];
      boolean isGap = values[sweep.ranks[cut]] + LEAST_GAP < values[sweep.ranks[cut + 1]];
      if (below < fewest || sweep.total - below < fewest || !isGap) {
        continue;
      }
      allowed++;
      long lead = sweep.scores[cut] - bestScore - margin;
      if (lead >= -rounding && exceeds(lead, 0, rounding)) {
        bestScore = sweep.scores[cut];
        bestBelow = below;
      }
    }
    if (bestBelow > 0) {
      double rise = (bestScore - sweep.baseScore()) / unit;
      rateCut(attribute, rise, allowed, bestBelow, weight - bestBelow);
    }
  }

  @Override
  void arrangeBefore(int attribute, Instances node) {}

  @Override
  public void cleanup() {
    super.cleanup();
    sweep = null;
    rows = null;
    cells = null;
  }
}
