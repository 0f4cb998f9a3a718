package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.RandomTree;
import weka.core.ContingencyTables;

/**
 * Grows trees from rows that lack no value, so that every weight stays a whole number.
 *
 * <p>A gain comes from the same additions in the same order as in Weka, whose last bit decides
 * between splits that are equally good.
 */
abstract class WholeGrower extends Grower {
  /** An <em>entry</em> is a row, its class and its weight in one number, from the highest bits. */
  private static final int ROW_BITS = 25;

  private static final int CLASS_BITS = Long.SIZE - 2 * ROW_BITS;

  final int classes;
  final double[] terms;
  /** The tree's rows. Each node has a stretch of them. */
  final long[] entries;
  private final long[] spare;
  /** By row of the table. */
  final int[] weights;
  /** Nominal attributes that an ancestor split on. They still take draws, but cannot gain. */
  final boolean[] isUsedUp;
  /** Scratch weights by value and class, and by class below a cut. All are zero between uses. */
  final int[] cells;
  final int[] below;

  /** The node's stretch, its weight by class, the classes that have any, and their total. */
  int from;
  int to;
  final int[] counts;
  final int[] present;
  int presentCount;
  int total;
  private double nodeEntropy;

  /** The ranks of the values on either side of the best cut. */
  private int rankBelow;
  private int rankAbove;

  WholeGrower(Table table, RandomTree options, int mostRows) throws NotCovered {
    super(table, options);
    classes = table.classes;
    if (Math.max(table.size, mostRows) >= 1 << ROW_BITS || classes > 1 << CLASS_BITS) {
      throw new NotCovered();
    }
    terms = table.entropy(mostRows).terms;
    entries = new long[mostRows + 1];
    spare = new long[mostRows];
    weights = new int[table.size];
    isUsedUp = new boolean[table.labels.length];
    cells = new int[Math.max(Column.FEW, table.mostBranches()) * classes];
    below = new int[classes];
    counts = new int[classes];
    present = new int[classes];
  }

  static int rowOf(long entry) {
    return (int) (entry >>> (CLASS_BITS + ROW_BITS));
  }

  static int classOf(long entry) {
    return (int) (entry >>> ROW_BITS) & ((1 << CLASS_BITS) - 1);
  }

  static int weightOf(long entry) {
    return (int) entry & ((1 << ROW_BITS) - 1);
  }

  /** Comes before a node's attributes are considered. */
  abstract void startSearch();

  /** Codes that are good for the node's rows at least. */
  abstract Column columnOf(int attribute);

  abstract double valueOf(int attribute, int rank);

  @Override
  final void root(Bag bag) throws InterruptedException {
    Arrays.fill(weights, 0);
    for (int i = 0; i < bag.size; i++) {
      weights[bag.rows[i]] += bag.draws[i];
    }
    // In the table's order, columns are read from start to end, which suits the processor's caches.
    int count = 0;
    for (int row = 0; row < table.size; row++) {
      entries[count] = ((long) row << CLASS_BITS | table.y[row]) << ROW_BITS | weights[row];
      count += Sweep.isPositive(weights[row]);
    }
    subtree(ForestDraft.ROOT, 0, count, 0);
  }

  private void subtree(int branch, int start, int end, int depth) throws InterruptedException {
    if (endsPure(branch, start, end)) {
      return;
    }
    enter(start, end);
    draft.weigh(branch, total);
    startSearch();
    int attribute = maySplit(total, depth) ? chooseAttribute() : NONE;
    if (attribute == NONE) {
      draft.leaf(branch, tally());
    } else if (table.labels[attribute] > 0) {
      splitByLabel(branch, attribute, depth);
    } else {
      double cut = between(valueOf(attribute, rankBelow), valueOf(attribute, rankAbove));
      int split = draft.splitAtCut(branch, attribute, cut);
      int middle = partitionAtCut(columnOf(attribute));
      subtree(ForestTree.branch(split, 0), start, middle, depth + 1);
      subtree(ForestTree.branch(split, 1), middle, end, depth + 1);
    }
  }

  /** Makes the leaf, if the rows have one class. */
  private boolean endsPure(int branch, int start, int end) {
    int first = classOf(entries[start]);
    int weight = 0;
    for (int i = start; i < end; i++) {
      if (classOf(entries[i]) != first) {
        return false;
      }
      weight += weightOf(entries[i]);
    }
    draft.weigh(branch, weight);
    draft.pureLeaf(branch, first);
    return true;
  }

  private void enter(int start, int end) {
    from = start;
    to = end;
    for (int i = 0; i < presentCount; i++) {
      counts[present[i]] = 0;
    }
    for (int i = start; i < end; i++) {
      counts[classOf(entries[i])] += weightOf(entries[i]);
    }
    int found = 0;
    for (int c = 0; c < classes; c++) {
      present[found] = c;
      found += Sweep.isPositive(counts[c]);
    }
    presentCount = found;
    total = 0;
    double sum = 0;
    for (int i = 0; i < found; i++) {
      total += counts[present[i]];
      sum -= terms[counts[present[i]]];
    }
    nodeEntropy = (sum + terms[total]) / (total * ContingencyTables.log2);
  }

  private int tally() {
    int tally = draft.tally();
    for (int i = 0; i < presentCount; i++) {
      draft.count(tally, present[i], counts[present[i]]);
    }
    return tally;
  }

  /** Returns where the rows above the cut start. */
  private int partitionAtCut(Column column) {
    int low = from;
    int high = 0;
    for (int i = from, end = to, rank = rankAbove; i < end; i++) {
      long entry = entries[i];
      int isLow = Sweep.isPositive(rank - column.code(rowOf(entry)));
      entries[low] = entry;
      spare[high] = entry;
      low += isLow;
      high += 1 - isLow;
    }
    System.arraycopy(spare, 0, entries, low, high);
    return low;
  }

  private void splitByLabel(int branch, int attribute, int depth) throws InterruptedException {
    Column column = columnOf(attribute);
    int[] ends = new int[table.labels[attribute]];
    for (int i = from; i < to; i++) {
      spare[i] = entries[i];
      ends[column.code(rowOf(entries[i]))]++;
    }
    boolean hasEmptyBranch = false;
    for (int label = 0, start = from; label < ends.length; label++) {
      int count = ends[label];
      hasEmptyBranch |= count == 0;
      ends[label] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      entries[ends[column.code(rowOf(spare[i]))]++] = spare[i];
    }
    int split = draft.splitByLabel(branch, attribute, hasEmptyBranch ? tally() : 0);
    isUsedUp[attribute] = true;
    for (int i = 0, start = from; i < ends.length; start = ends[i++]) {
      if (start < ends[i]) {
        subtree(ForestTree.branch(split, i), start, ends[i], depth + 1);
      }
    }
    isUsedUp[attribute] = false;
  }

  /** From {@link #cells}, which it clears. */
  final void considerLabels(int attribute) {
    double score = 0;
    for (int label = 0; label < table.labels[attribute]; label++) {
      int size = 0;
      for (int i = 0; i < presentCount; i++) {
        int cell = label * classes + present[i];
        score += terms[cells[cell]];
        size += cells[cell];
        cells[cell] = 0;
      }
      score -= terms[size];
    }
    takesLead(attribute, gain(score));
  }

  final double termsBelow() {
    double sum = 0;
    for (int i = 0; i < presentCount; i++) {
      sum += terms[below[present[i]]];
    }
    return sum;
  }

  /** From the terms of the classes in {@link #below}, and their weight. Absent ones would add 0. */
  final void offerCut(int attribute, double termsBelow, int weight, int low, int high) {
    double score = termsBelow - terms[weight];
    for (int i = 0; i < presentCount; i++) {
      score += terms[counts[present[i]] - below[present[i]]];
    }
    if (takesLead(attribute, gain(score - terms[total - weight]))) {
      rankBelow = low;
      rankAbove = high;
    }
  }

  private double gain(double score) {
    return nodeEntropy + score / (total * ContingencyTables.log2);
  }
}
