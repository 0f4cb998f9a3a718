package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.RandomTree;
import weka.core.ContingencyTables;
import weka.core.Utils;

/** Grows trees from rows with missing values, which go down every branch in fractions. */
final class FractionGrower extends Grower {
  private final Column[] columns;

  private WeightedRows node;
  private int[] present;

  /** The best split so far: its weights by branch and class, by branch alone, and its cut. */
  private double[][] bestCells;
  private double[] bestSizes;
  private double bestCut;

  FractionGrower(Table table, RandomTree options, Column[] columns) throws NotCovered {
    super(table, options);
    this.columns = columns;
    if (!(options.getMinNum() >= 1)) {
      // In a node that weighs next to nothing, Weka can find a gain without a cut.
      throw new NotCovered();
    }
  }

  @Override
  void root(Bag bag) throws Exception {
    WeightedRows rows = new WeightedRows(bag.size);
    double[] classWeights = new double[table.classes];
    for (int i = 0; i < bag.size; i++) {
      rows.add(bag.rows[i], bag.draws[i]);
      classWeights[table.y[bag.rows[i]]] += bag.draws[i];
    }
    subtree(ForestDraft.ROOT, rows, classWeights, 0);
  }

  /** The class weights come from the parent's table: summing the rows would round otherwise. */
  private void subtree(int branch, WeightedRows rows, double[] classWeights, int depth)
      throws Exception {
    double total = Utils.sum(classWeights);
    if (total == 0) {
      throw new NotCovered();
    }
    int attribute = NONE;
    if (maySplit(total, depth) && !Utils.eq(classWeights[Utils.maxIndex(classWeights)], total)) {
      node = rows;
      present = rows.presentClasses(table);
      attribute = chooseAttribute();
    }
    if (attribute == NONE) {
      draft.leaf(branch, tally(classWeights));
      return;
    }
    double[][] cells = bestCells;
    double[] sizes = bestSizes;
    WeightedRows[] parts = partition(columns[attribute], shares(sizes));
    boolean hasEmptyBranch = false;
    for (WeightedRows part : parts) {
      hasEmptyBranch |= part.size == 0;
    }
    int split =
        Double.isNaN(bestCut)
            ? draft.splitByLabel(branch, attribute, hasEmptyBranch ? tally(classWeights) : 0)
            : draft.splitAtCut(branch, attribute, bestCut);
    for (int i = 0; i < parts.length; i++) {
      draft.weigh(ForestTree.branch(split, i), sizes[i]);
      if (parts[i].size > 0) {
        subtree(ForestTree.branch(split, i), parts[i], cells[i], depth + 1);
      }
      parts[i] = null;
    }
  }

  private int tally(double[] classWeights) {
    int tally = draft.tally();
    for (int c = 0; c < classWeights.length; c++) {
      if (classWeights[c] != 0) {
        draft.count(tally, c, classWeights[c]);
      }
    }
    return tally;
  }

  private WeightedRows[] partition(Column column, double[] shares) {
    int[] branchOf = new int[node.size];
    int[] counts = new int[shares.length];
    int missing = 0;
    for (int i = 0; i < node.size; i++) {
      int code = column.codes[node.rows[i]];
      if (code == Column.MISSING) {
        branchOf[i] = code;
        missing++;
      } else {
        branchOf[i] = column.distinct == null ? code : column.distinct[code] < bestCut ? 0 : 1;
        counts[branchOf[i]]++;
      }
    }
    WeightedRows[] parts = new WeightedRows[counts.length];
    for (int branch = 0; branch < parts.length; branch++) {
      parts[branch] = new WeightedRows(counts[branch] + (shares[branch] > 0 ? missing : 0));
    }
    for (int i = 0; i < node.size; i++) {
      if (branchOf[i] != Column.MISSING) {
        parts[branchOf[i]].add(node.rows[i], node.weights[i]);
        continue;
      }
      for (int branch = 0; branch < parts.length; branch++) {
        if (shares[branch] > 0) {
          parts[branch].add(node.rows[i], shares[branch] * node.weights[i]);
        }
      }
    }
    return parts;
  }

  @Override
  void consider(int attribute) {
    Column column = columns[attribute];
    if (column.distinct == null) {
      offer(attribute, node.tabulate(table, column, table.labels[attribute]), Double.NaN);
      return;
    }
    node = node.taken(node.order(column));
    FractionSweep sweep = new FractionSweep(table, node, column, present, 0);
    double entropy = ContingencyTables.entropyOverColumns(sweep.cells);
    double[][] cells = {new double[table.classes], new double[table.classes]};
    double highest = Double.NEGATIVE_INFINITY;
    double cut = Double.NaN;
    while (sweep.advance()) {
      double score = sweep.score();
      double total = sweep.sizes[0] + sweep.sizes[1];
      double gain = entropy + (Utils.eq(total, 0) ? 0 : score / (total * ContingencyTables.log2));
      if (gain > highest) {
        highest = gain;
        cut = between(column.distinct[sweep.rankBelow], column.distinct[sweep.rankAbove]);
        System.arraycopy(sweep.cells[0], 0, cells[0], 0, table.classes);
        System.arraycopy(sweep.cells[1], 0, cells[1], 0, table.classes);
      }
    }
    if (!Double.isNaN(cut)) {
      offer(attribute, cells, cut);
    }
  }

  /** A cut is chosen on the known values, but competes with the missing ones shared out. */
  private void offer(int attribute, double[][] cells, double cut) {
    double[] sizes = sizes(cells);
    double[] shares = shares(sizes);
    int[] codes = columns[attribute].codes;
    for (int i = 0; i < node.size; i++) {
      if (codes[node.rows[i]] == Column.MISSING) {
        for (int branch = 0; branch < cells.length; branch++) {
          cells[branch][table.y[node.rows[i]]] += shares[branch] * node.weights[i];
        }
      }
    }
    double before = ContingencyTables.entropyOverColumns(cells);
    if (takesLead(attribute, before - ContingencyTables.entropyConditionedOnRows(cells))) {
      bestCells = cells;
      bestSizes = sizes;
      bestCut = cut;
    }
  }

  /** Branches that weigh next to nothing together count as equal. */
  private static double[] sizes(double[][] cells) {
    double[] sizes = new double[cells.length];
    for (int branch = 0; branch < sizes.length; branch++) {
      sizes[branch] = Utils.sum(cells[branch]);
    }
    if (Utils.eq(Utils.sum(sizes), 0)) {
      Arrays.fill(sizes, 1);
    }
    return sizes;
  }

  private static double[] shares(double[] sizes) {
    double[] shares = sizes.clone();
    Utils.normalize(shares);
    return shares;
  }
}
