package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.core.Instance;

/** A trained J48. */
final class J48Model extends QuickModel {
  private final J48 stock;

  private J48Model(J48 stock) {
    this.stock = stock;
  }

  static QuickModel of(J48 stock) {
    return new J48Model(stock);
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return stock.distributionForInstance(row);
  }

  @Override
  double pick(Instance row, double[] probabilities) throws Exception {
    return stock.classifyInstance(row);
  }
}
