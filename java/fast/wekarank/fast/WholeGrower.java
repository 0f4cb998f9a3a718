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
  private final Node[] pureLeaves;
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
    pureLeaves = new Node[table.classes];
    for (int c = 0; c < pureLeaves.length; c++) {
      pureLeaves[c] = new Node();
      pureLeaves[c].onlyClass = c;
    }
  }

  @Override
  Node root(Bag bag) throws InterruptedException {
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
    return subtree(0, count, 0);
  }

  private Node subtree(int from, int to, int depth) throws InterruptedException {
    if (isPure(from, to)) {
      return pureLeaves[table.y[rows[from]]];
    }
    Node node = new Node();
    int[] ends = split(node, from, to, depth);
    if (ends != null) {
      isUsedUp[node.attribute] = Double.isNaN(node.cut);
      for (int i = 0, start = from; i < ends.length; start = ends[i++]) {
        node.branches[i] = start == ends[i] ? null : subtree(start, ends[i], depth + 1);
      }
      isUsedUp[node.attribute] = false;
    }
    return node;
  }

  private boolean isPure(int from, int to) {
    int[] y = table.y;
    int first = y[rows[from]];
    for (int i = from + 1; i < to; i++) {
      if (y[rows[i]] != first) {
        return false;
      }
    }
    return true;
  }

  /** Fills the node in, and returns where each branch's rows end, or null for a leaf. */
  private int[] split(Node node, int from, int to, int depth) throws InterruptedException {
    sweep.enter(rows, from, to);
    node.attribute = NONE;
    if (maySplit(sweep.total, depth)) {
      nodeEntropy = nodeEntropy();
      bestScore = sweep.baseScore();
      node.attribute = chooseAttribute();
    }
    if (node.attribute == NONE) {
      node.probabilities = probabilities();
      return null;
    }
    Column column = columns[node.attribute];
    int[] ends;
    if (column.distinct == null) {
      node.cut = Double.NaN;
      ends = partitionByLabel(node, from, to);
    } else {
      node.cut = between(column.distinct[rankBelow], column.distinct[rankAbove]);
      ends = partitionAtCut(node, from, to);
    }
    node.branches = new Node[ends.length];
    return ends;
  }

  private int[] partitionAtCut(Node node, int from, int to) {
    int[] codes = columns[node.attribute].codes;
    int low = from;
    int high = 0;
    int lowWeight = 0;
    for (int i = from; i < to; i++) {
      int row = rows[i];
      int isLow = Sweep.isPositive(rankAbove - codes[row]);
      rows[low] = row;
      spare[high] = row;
      low += isLow;
      high += 1 - isLow;
      lowWeight += isLow * sweep.weights[row];
    }
    System.arraycopy(spare, 0, rows, low, high);
    double total = sweep.total;
    node.shares = new double[] {lowWeight / total, (total - lowWeight) / total};
    return new int[] {low, to};
  }

  private int[] partitionByLabel(Node node, int from, int to) {
    int[] codes = columns[node.attribute].codes;
    int[] next = new int[table.labels[node.attribute]];
    for (int i = from; i < to; i++) {
      int row = rows[i];
      spare[i] = row;
      next[codes[row]]++;
      sizes[codes[row]] += sweep.weights[row];
    }
    node.shares = new double[next.length];
    for (int label = 0, start = from; label < next.length; label++) {
      int count = next[label];
      if (count == 0 && node.probabilities == null) {
        node.probabilities = probabilities();
      }
      next[label] = start;
      start += count;
      node.shares[label] = sizes[label] / (double) sweep.total;
      sizes[label] = 0;
    }
    for (int i = from; i < to; i++) {
      rows[next[codes[spare[i]]]++] = spare[i];
    }
    return next;
  }

  private double[] probabilities() {
    double[] probabilities = new double[table.classes];
    for (int c = 0; c < probabilities.length; c++) {
      probabilities[c] = sweep.counts[c] / (double) sweep.total;
    }
    return probabilities;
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
