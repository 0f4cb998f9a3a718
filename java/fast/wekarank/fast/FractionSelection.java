package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** J48's choice among rows with weights or missing values, which must be kept in Weka's order. */
@SuppressWarnings("serial")
final class FractionSelection extends Selection {
  /** The node's rows as they came, and in the order that the attributes so far have left. */
  private Instance[] entered;
  private WeightedRows rows;
  private int[] present;
  /** By attribute: the order before it, as places in {@link #entered}. */
  private int[][] orders;
  private int[] order;
  private int[] arranged;

  FractionSelection(J48 options, Table table, Instances training) throws InterruptedException {
    super(options, table, training);
    orders = new int[columns.length][];
  }

  @Override
  void enter(Instances node) {
    entered = node.toArray(new Instance[0]);
    rows = new WeightedRows(entered.length);
    order = new int[entered.length];
    for (int i = 0; i < entered.length; i++) {
      rows.add(NumberedRow.numberAt(node, i), entered[i].weight());
      order[i] = i;
    }
    arranged = order;
    present = rows.presentClasses(table);
    double additions = entered.length + (table.mostBranches() + 1.0) * (present.length + 1);
    weightSlack = 2 * additions * Math.ulp(weight);
    // Two scores hold a few terms for a weight, and n ln n is steepest at its ends.
    slack = 8 * weightSlack * (Math.log(weight) - Math.log(Utils.SMALL));
  }

  @Override
  void tryLabels(int attribute) {
    orders[attribute] = order;
    double[][] cells = rows.tabulate(table, columns[attribute], table.labels[attribute]);
    double[] branches = new double[cells.length];
    double rise = 0;
    for (int c : present) {
      double classWeight = 0;
      for (int label = 0; label < cells.length; label++) {
        rise += term(cells[label][c]);
        classWeight += cells[label][c];
        branches[label] += cells[label][c];
      }
      rise -= term(classWeight);
    }
    for (double branch : branches) {
      rise -= term(branch);
    }
    rateLabels(attribute, rise + term(Utils.sum(branches)), branches);
  }

  @Override
  void tryCuts(int attribute) {
    Column column = columns[attribute];
    orders[attribute] = order;
    sortBy(column);
    FractionSweep sweep = new FractionSweep(table, rows, column, present, Utils.SMALL);
    double base = sweep.score();
    double least = leastBranch(sweep.sizes[1]);
    if (!reaches(sweep.known, 2 * least)) {
      return;
    }
    double bestScore = base;
    double[] bestSizes = null;
    int allowed = 0;
    while (sweep.advance()) {
      if (column.distinct[sweep.rankBelow] + LEAST_GAP < column.distinct[sweep.rankAbove]) {
        double score = sweep.score();
        if (reaches(sweep.sizes[0], least) && reaches(sweep.sizes[1], least)) {
          allowed++;
          if (exceeds(score - bestScore, margin(), slack)) {
            bestScore = score;
            bestSizes = sweep.sizes.clone();
          }
        }
      }
    }
    if (bestSizes != null) {
      rateCut(attribute, bestScore - base, allowed, bestSizes[0], bestSizes[1]);
    }
  }

  private void sortBy(Column column) {
    int[] moves = rows.order(column);
    rows = rows.taken(moves);
    for (int i = 0; i < moves.length; i++) {
      moves[i] = order[moves[i]];
    }
    order = moves;
  }

  @Override
  void arrangeBefore(int attribute, Instances node) {
    int[] wanted = attribute < orders.length ? orders[attribute] : order;
    if (wanted != arranged) {
      for (int i = 0; i < wanted.length; i++) {
        node.set(i, entered[wanted[i]]);
      }
      arranged = wanted;
    }
  }

  @Override
  public void cleanup() {
    super.cleanup();
    entered = null;
    rows = null;
    orders = null;
    order = null;
    arranged = null;
  }
}
