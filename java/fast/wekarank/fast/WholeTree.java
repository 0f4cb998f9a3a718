package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45PruneableClassifierTree;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.Distribution;
import weka.core.Instances;

/**
 * Weka's tree for rows that weigh 1 and lack no value.
 *
 * <p>To judge whether to raise a branch, pruning sends a node's rows down it. Weka copies them
 * twice at each step, which in a deep tree costs as much as growing it. Counting them is enough.
 */
@SuppressWarnings("serial")
final class WholeTree extends C45PruneableClassifierTree {
  private final J48 options;
  private final Selection selection;

  WholeTree(J48 options, Selection selection) throws Exception {
    super(
        selection,
        !options.getUnpruned(),
        options.getConfidenceFactor(),
        options.getSubtreeRaising(),
        true,
        options.getCollapseTree());
    this.options = options;
    this.selection = selection;
  }

  @Override
  protected ClassifierTree getNewTree(Instances rows) throws Exception {
    WholeTree tree = new WholeTree(options, selection);
    tree.buildTree(rows, options.getSubtreeRaising());
    return tree;
  }

  @Override
  protected double getEstimatedErrorsForBranch(Instances node) {
    int[] rows = new int[node.size()];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = NumberedRow.numberAt(node, i);
    }
    return errors(rows, rows.clone(), 0, rows.length);
  }

  /** The errors expected of {@code rows[from, to)}. Both arrays are spoilt in that stretch. */
  private double errors(int[] rows, int[] spare, int from, int to) {
    if (from == to) {
      return 0;
    }
    if (m_isLeaf) {
      double[][] counts = {new double[selection.table.classes]};
      for (int i = from; i < to; i++) {
        counts[0][selection.table.y[rows[i]]]++;
      }
      return getEstimatedErrorsForDistribution(new Distribution(counts));
    }
    int[] ends = partition(rows, spare, from, to);
    double errors = 0;
    for (int i = 0, start = from; i < ends.length; start = ends[i++]) {
      errors += ((WholeTree) m_sons[i]).errors(spare, rows, start, ends[i]);
    }
    return errors;
  }

  /** Writes the rows to {@code target} branch by branch, and returns where each branch ends. */
  private int[] partition(int[] rows, int[] target, int from, int to) {
    C45Split split = (C45Split) m_localModel;
    Column column = selection.columns[split.attIndex()];
    int[] next = new int[m_sons.length];
    for (int i = from; i < to; i++) {
      next[branchOf(rows[i], column, split.splitPoint())]++;
    }
    for (int branch = 0, start = from; branch < next.length; branch++) {
      int count = next[branch];
      next[branch] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      target[next[branchOf(rows[i], column, split.splitPoint())]++] = rows[i];
    }
    return next;
  }

  private static int branchOf(int row, Column column, double cut) {
    int code = column.codes[row];
    return column.distinct == null ? code : column.distinct[code] <= cut ? 0 : 1;
  }
}
