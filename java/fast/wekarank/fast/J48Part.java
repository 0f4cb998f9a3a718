package wekarank.fast;

import java.util.BitSet;
import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.core.Instances;

/** Weka's own tree and pruning, with a {@link Selection} to choose each node's attribute. */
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
    table.needColumns();
    Instances training = new Instances(table.instances, rows.length);
    double[][] values = table.values();
    for (int row : rows) {
      training.add(new NumberedRow(row, table.weights[row], values[row]));
    }
    boolean areWhole = areWhole(table, rows);
    Selection selection =
        areWhole
            ? new WholeSelection(stock, table, training)
            : new FractionSelection(stock, table, training);
    ClassifierTree root =
        areWhole ? new WholeTree(stock, selection) : StockTree.untrained(stock, selection);
    root.buildClassifier(training);
    J48 model = Fields.copy(stock);
    Fields.set(model, "m_root", new StockTree(stock, table).copyOf(root));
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
