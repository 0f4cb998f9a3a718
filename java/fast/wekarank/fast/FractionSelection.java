package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45ModelSelection;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.Distribution;
import weka.classifiers.trees.j48.NoSplit;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** J48's choice among rows with weights or missing values, which must be kept in Weka's order. */
final class FractionSelection extends Selection {
  private final Column[] columns;
  /** The node's rows as they came, and in the order that the attributes so far have left. */
  private Instance[] entered;
  private WeightedRows rows;
  private int[] present;
  /** By attribute: the order before it, as places in {@link #entered}. */
  private final int[][] orders;
  private int[] order;
  private int[] arranged;

  FractionSelection(J48 options, Table table, int[] training) throws InterruptedException {
    super(options, table, training);
    columns = table.columns();
    orders = new int[columns.length][];
  }

  /** Weka's tree, whose nodes all point to this selection. */
  ClassifierTree train() throws Exception {
    Instances all = new Instances(table.instances, training.length);
    double[][] values = table.values();
    for (int row : training) {
      all.add(new NumberedRow(row, table.weights[row], values[row]));
    }
    ClassifierTree root = StockTree.untrained(options, new Chooser(all));
    root.buildClassifier(all);
    return root;
  }

  @SuppressWarnings("serial")
  private final class Chooser extends C45ModelSelection {
    Chooser(Instances all) {
      super(
          options.getMinNumObj(),
          all,
          options.getUseMDLcorrection(),
          options.getDoNotMakeSplitPointActualValue());
    }

    @Override
    public ClassifierSplitModel selectModel(Instances node) throws Exception {
      Distribution classes = new Distribution(node);
      begin(classes.total());
      if (Utils.sm(weight, 2 * m_minNoObj) || Utils.eq(weight, classes.numCorrect())) {
        return new NoSplit(classes);
      }
      enter(node);
      for (int attribute : table.features) {
        Part.stopIfInterrupted();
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
  }

  private C45Split split(int attribute, Instances node) throws Exception {
    C45Split split =
        new C45Split(attribute, options.getMinNumObj(), weight, options.getUseMDLcorrection());
    arrangeBefore(attribute, node);
    split.buildClassifier(node);
    arrangeBefore(columns.length, node);
    split.distribution().addInstWithUnknown(node, attribute);
    if (table.labels[attribute] == 0) {
      Fields.set(split, "m_splitPoint", splitPoint(attribute, split.splitPoint()));
    }
    return split;
  }

  private void enter(Instances node) {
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

  private void tryLabels(int attribute) {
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

  private void tryCuts(int attribute) {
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

  /** Orders the node's rows as Weka would have them on coming to this attribute. */
  private void arrangeBefore(int attribute, Instances node) {
    int[] wanted = attribute < orders.length ? orders[attribute] : order;
    if (wanted != arranged) {
      for (int i = 0; i < wanted.length; i++) {
        node.set(i, entered[wanted[i]]);
      }
      arranged = wanted;
    }
  }
}
