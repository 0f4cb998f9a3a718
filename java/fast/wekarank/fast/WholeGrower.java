package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.RandomTree;
import weka.core.ContingencyTables;

/**
 * Grows trees from rows that lack no value, so that every weight stays a whole number.
 *
 * <p>Fixed-point scores screen the cuts. Those near the best get their gain by the same additions
 * in the same order as in Weka, whose last bit decides between splits that are equally good.
 */
final class WholeGrower extends Grower {
  private final Sweep sweep;
  private final double[] terms;
  /** The tree's rows. Each node has a stretch of them. */
  private final int[] rows;
  private final int[] spare;
  /** Nominal attributes that an ancestor split on. They still take draws, but cannot gain. */
  private final boolean[] isUsedUp;
  /** Scratch counts by label and class, and by label. All are zero between uses. */
  private final int[] cells;
  private final int[] sizes;

  private double nodeEntropy;
  private long bestScore;
  /** The ranks of the values on either side of the best cut. */
  private int rankBelow;
  private int rankAbove;

  WholeGrower(Table table, RandomTree options, int mostRows) throws InterruptedException {
    super(table, options);
    sweep = new Sweep(table, mostRows);
    terms = sweep.entropy.terms;
    rows = new int[mostRows + 1];
    spare = new int[mostRows];
    isUsedUp = new boolean[columns.length];
    sizes = new int[table.mostBranches()];
    cells = new int[sizes.length * table.classes];
  }

  @Override
  void root(Bag bag) throws InterruptedException {
    Arrays.fill(sweep.weights, 0);
    for (int i = 0; i < bag.size; i++) {
      sweep.weights[bag.rows[i]] += bag.draws[i];
    }
    // In the table's order, columns are read from start to end, which suits the processor's caches.
    int count = 0;
    for (int row = 0; row < table.size; row++) {
      rows[count] = row;
      count += Sweep.isPositive(sweep.weights[row]);
    }
    subtree(ForestDraft.ROOT, 0, count, 0);
  }

  private void subtree(int branch, int from, int to, int depth) throws InterruptedException {
    sweep.enter(rows, from, to);
    draft.weigh(branch, sweep.total);
    if (sweep.presentCount == 1) {
      draft.pureLeaf(branch, sweep.present[0]);
      return;
    }
    nodeEntropy = nodeEntropy();
    bestScore = sweep.baseScore();
    int attribute = maySplit(sweep.total, depth) ? chooseAttribute() : NONE;
    if (attribute == NONE) {
      draft.leaf(branch, tally());
      return;
    }
    Column column = columns[attribute];
    int[] ends;
    int split;
    if (column.distinct == null) {
      ends = partitionByLabel(attribute, from, to);
      boolean hasEmpty = ends[0] == from;
      for (int i = 1; i < ends.length; i++) {
        hasEmpty |= ends[i] == ends[i - 1];
      }
      split = draft.splitByLabel(branch, attribute, hasEmpty ? tally() : 0);
    } else {
      ends = partitionAtCut(attribute, from, to);
      split = draft.splitAtCut(branch, attribute, between(column.distinct[rankBelow], column.distinct[rankAbove]));
    }
    isUsedUp[attribute] = column.distinct == null;
    for (int i = 0, start = from; i < ends.length; start = ends[i++]) {
      if (start < ends[i]) {
        subtree(ForestTree.branch(split, i), start, ends[i], depth + 1);
      }
    }
    isUsedUp[attribute] = false;
  }

  private int[] partitionAtCut(int attribute, int from, int to) {
    int[] codes = columns[attribute].codes;
    int low = from;
    int high = 0;
    for (int i = from; i < to; i++) {
      int row = rows[i];
      int isLow = Sweep.isPositive(rankAbove - codes[row]);
      rows[low] = row;
      spare[high] = row;
      low += isLow;
      high += 1 - isLow;
    }
    System.arraycopy(spare, 0, rows, low, high);
    return new int[] {low, to};
  }

  private int[] partitionByLabel(int attribute, int from, int to) {
    int[] codes = columns[attribute].codes;
    int[] next = new int[table.labels[attribute]];
    for (int i = from; i < to; i++) {
      spare[i] = rows[i];
      next[codes[rows[i]]]++;
    }
    for (int label = 0, start = from; label < next.length; label++) {
      int count = next[label];
      next[label] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      rows[next[codes[spare[i]]]++] = spare[i];
    }
    return next;
  }

  private int tally() {
    int tally = draft.tally();
    for (int i = 0; i < sweep.presentCount; i++) {
      draft.count(tally, sweep.present[i], sweep.counts[sweep.present[i]]);
    }
    return tally;
  }

  @Override
  void consider(int attribute) {
    if (table.labels[attribute] == 0) {
      considerCuts(attribute);
    } else if (!isUsedUp[attribute]) {
      considerLabels(attribute);
    }
  }

  private void considerLabels(int attribute) {
    sweep.tabulate(columns[attribute], cells);
    double score = 0;
    for (int label = 0; label < table.labels[attribute]; label++) {
      int size = 0;
      for (int i = 0; i < sweep.presentCount; i++) {
        int cell = label * table.classes + sweep.present[i];
        score += terms[cells[cell]];
        size += cells[cell];
        cells[cell] = 0;
      }
      score -= terms[size];
    }
    takesLead(attribute, gain(score));
  }

  private void considerCuts(int attribute) {
    int count = sweep.cuts(columns[attribute]);
    long highest = Long.MIN_VALUE;
    for (int cut = 0; cut < count; cut++) {
      highest = Math.max(highest, sweep.scores[cut]);
    }
    bestScore = Math.max(bestScore, highest);
    long near = bestScore - sweep.entropy.slack(sweep.total, 2 * sweep.presentCount);
    if (highest >= near) {
      considerCutsFrom(attribute, count, near);
    }
  }

  private void considerCutsFrom(int attribute, int count, long leastScore) {
    int counted = 0;
    for (int cut = 0; cut < count; cut++) {
      if (sweep.scores[cut] >= leastScore) {
        sweep.tabulate(counted, sweep.rowsBelow[cut], cells);
        counted = sweep.rowsBelow[cut];
        if (takesLead(attribute, gainOfCut(sweep.weightBelow[cut]))) {
          rankBelow = sweep.ranks[cut];
          rankAbove = sweep.ranks[cut + 1];
        }
      }
    }
    for (int i = 0; i < sweep.presentCount; i++) {
      cells[sweep.present[i]] = 0;
    }
  }

  /** With the classes' weights below the cut in {@link #cells}. Absent classes would add 0. */
  private double gainOfCut(int weightBelow) {
    double score = 0;
    for (int i = 0; i < sweep.presentCount; i++) {
      score += terms[cells[sweep.present[i]]];
    }
    score -= terms[weightBelow];
    for (int i = 0; i < sweep.presentCount; i++) {
      score += terms[sweep.counts[sweep.present[i]] - cells[sweep.present[i]]];
    }
    return gain(score - terms[sweep.total - weightBelow]);
  }

  private double nodeEntropy() {
    double sum = 0;
    for (int i = 0; i < sweep.presentCount; i++) {
      sum -= terms[sweep.counts[sweep.present[i]]];
    }
    return (sum + terms[sweep.total]) / (sweep.total * ContingencyTables.log2);
  }

  private double gain(double score) {
    return nodeEntropy + score / (sweep.total * ContingencyTables.log2);
  }
}
