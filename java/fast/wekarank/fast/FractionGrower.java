package wekarank.fast;

import weka.classifiers.trees.RandomTree;
import weka.core.ContingencyTables;
import weka.core.Utils;

/** Grows trees from rows with missing values, which go down every branch in fractions. */
final class FractionGrower extends Grower {
  private WeightedRows node;
  private int[] present;

  /** The best split so far: its weights by branch and class, its shares, and its cut. */
  private double[][] bestCells;
  private double[] bestShares;
  private double bestCut;

  FractionGrower(Table table, RandomTree options) throws InterruptedException, NotCovered {
    super(table, options);
    if (!(options.getMinNum() >= 1)) {
      // In a node that weighs next to nothing, Weka can find a gain without a cut.
      throw new NotCovered();
    }
  }

  @Override
  Node root(Bag bag) throws Exception {
    WeightedRows rows = new WeightedRows(bag.size);
    double[] classWeights = new double[table.classes];
    for (int i = 0; i < bag.size; i++) {
      rows.add(bag.rows[i], bag.draws[i]);
      classWeights[table.y[bag.rows[i]]] += bag.draws[i];
    }
    return subtree(rows, classWeights, 0);
  }

  /** The class weights come from the parent's table: summing the rows would round otherwise. */
  private Node subtree(WeightedRows rows, double[] classWeights, int depth) throws Exception {
    Node made = new Node();
    double total = Utils.sum(classWeights);
    if (total == 0) {
      throw new NotCovered();
    }
    made.probabilities = classWeights.clone();
    Utils.normalize(made.probabilities, total);
    if (!maySplit(total, depth) || Utils.eq(classWeights[Utils.maxIndex(classWeights)], total)) {
      return made;
    }
    node = rows;
    present = rows.presentClasses(table);
    made.attribute = chooseAttribute();
    if (made.attribute != NONE) {
      made.cut = bestCut;
      made.shares = bestShares;
      branchOut(made, bestCells, depth);
    }
    return made;
  }

  private void branchOut(Node made, double[][] cells, int depth) throws Exception {
    WeightedRows[] parts = partition(made);
    made.branches = new Node[parts.length];
    boolean hasEmptyBranch = false;
    for (int i = 0; i < parts.length; i++) {
      hasEmptyBranch |= parts[i].size == 0;
      made.branches[i] = parts[i].size == 0 ? null : subtree(parts[i], cells[i], depth + 1);
      parts[i] = null;
    }
    if (!hasEmptyBranch) {
      made.probabilities = null;
    }
  }

  private WeightedRows[] partition(Node made) {
    int[] branchOf = new int[node.size];
    int[] counts = new int[made.shares.length];
    int missing = 0;
    Column column = columns[made.attribute];
    for (int i = 0; i < node.size; i++) {
      int code = column.codes[node.rows[i]];
      if (code == Column.MISSING) {
        branchOf[i] = code;
        missing++;
      } else {
        branchOf[i] = column.distinct == null ? code : column.distinct[code] < made.cut ? 0 : 1;
        counts[branchOf[i]]++;
      }
    }
    WeightedRows[] parts = new WeightedRows[counts.length];
    for (int branch = 0; branch < parts.length; branch++) {
      parts[branch] = new WeightedRows(counts[branch] + (made.shares[branch] > 0 ? missing : 0));
    }
    for (int i = 0; i < node.size; i++) {
      if (branchOf[i] != Column.MISSING) {
        parts[branchOf[i]].add(node.rows[i], node.weights[i]);
        continue;
      }
      for (int branch = 0; branch < parts.length; branch++) {
        if (made.shares[branch] > 0) {
          parts[branch].add(node.rows[i], made.shares[branch] * node.weights[i]);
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
    double[] shares = shares(cells);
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
      bestShares = shares;
      bestCut = cut;
    }
  }

  private static double[] shares(double[][] cells) {
    double[] shares = new double[cells.length];
    for (int branch = 0; branch < shares.length; branch++) {
      shares[branch] = Utils.sum(cells[branch]);
    }
    double total = Utils.sum(shares);
    for (int branch = 0; branch < shares.length; branch++) {
      shares[branch] = Utils.eq(total, 0) ? 1.0 / shares.length : shares[branch] / total;
    }
    return shares;
  }
}
