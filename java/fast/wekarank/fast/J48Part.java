package wekarank.fast;

import java.util.BitSet;
import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.ClassifierTree;

/**
 * J48 with a {@link Selection} to choose each node's attribute.
 *
 * <p>Rows that weigh 1 and lack no value make a {@link WholeTree}. Weka grows and prunes for
 * the others.
 */
final class J48Part extends Part {
  private final J48 stock;

  private J48Part(J48 stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(J48 stock) {
    J48 usual = new J48();
    float confidence = stock.getConfidenceFactor();
    // Stock J48 is left to refuse the settings that it finds senseless, and to warn of others.
    boolean isSensible =
        confidence > 0
            && confidence <= 0.5
            && stock.getNumFolds() == usual.getNumFolds()
            && stock.getSeed() == usual.getSeed()
            && (!stock.getUnpruned()
                || (stock.getSubtreeRaising() && confidence == usual.getConfidenceFactor()));
    boolean isCovered =
        !stock.getReducedErrorPruning()
            && !stock.getBinarySplits()
            && !stock.getSaveInstanceData()
            && stock.getMinNumObj() > 0;
    return isSensible && isCovered ? new J48Part(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] rows, Job job) throws Exception {
    StockTree nodes = new StockTree(stock, table);
    if (table.suitsColumns) {
      table.columns(job);
    }
    ClassifierTree root;
    if (areWhole(table, rows)) {
      SparseColumns sparse = table.suitsColumns ? null : new SparseColumns(table, rows);
      WholeSelection selection =
          sparse == null
              ? new DenseSelection(stock, table, rows, rows.length)
              : new SparseSelection(stock, table, rows, rows.length, sparse);
      Twig grown = new WholeTree(stock, table, table.labelled(rows), job).grow(selection);
      root = nodes.of(grown, selection);
    } else {
      table.needColumns();
      root = nodes.copyOf(new FractionSelection(stock, table, rows).train());
    }
    J48 model = Fields.copy(stock);
    Fields.set(model, "m_root", root);
    return model;
  }

  /** Whether each row is there once, weighs 1 and lacks no value. */
  private static boolean areWhole(Table table, int[] rows) {
    BitSet counted = new BitSet();
    for (int row : rows) {
      counted.set(row, table.weights[row] == 1);
    }
    return counted.cardinality() == rows.length && !table.hasGaps(rows);
  }
}
