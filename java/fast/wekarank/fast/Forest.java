package wekarank.fast;

import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Utils;

/** A trained RandomForest. */
final class Forest extends Packed {
  private final Node[] trees;

  Forest(Node[] trees) {
    this.trees = trees;
  }

  static Forest of(Object[] pack) {
    throw new UnsupportedOperationException();
  }

  @Override
  public String learner() {
    return "RandomForest";
  }

  @Override
  Classifier unpacked() {
    throw new UnsupportedOperationException();
  }

  @Override
  public double[] distributionForInstance(Instance row) {
    double[] values = Rows.valuesOf(row);
    double[] votes = new double[row.numClasses()];
    for (Node tree : trees) {
      tree.vote(values, votes);
    }
    if (!Utils.eq(Utils.sum(votes), 0)) {
      Utils.normalize(votes);
    }
    return votes;
  }
}
