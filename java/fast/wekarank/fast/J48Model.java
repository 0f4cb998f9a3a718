package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.core.Instance;
import weka.core.Utils;

/** Walks a J48 once for a row, where Weka walks it twice for each class. */
final class J48Model extends QuickModel {
  private final Stop root;
  private final boolean usesLaplace;

  private J48Model(ClassifierTree root, boolean usesLaplace) {
    this.root = new Stop(root);
    this.usesLaplace = usesLaplace;
  }

  static QuickModel of(J48 stock) {
    ClassifierTree root = (ClassifierTree) Fields.get(stock, "m_root");
    return root == null ? null : new J48Model(root, stock.getUseLaplace());
  }

  /**
   * What a walk needs of one of Weka's nodes, in one place. It is made when a row first comes.
   *
   * <p>Threads that meet there make equal ones, and final fields show each to the others whole.
   */
  private static final class Stop {
    final ClassifierTree node;
    final ClassifierSplitModel split;
    final boolean isEmpty;
    /** Null for a leaf. */
    final Stop[] sons;
    /** For an ordinary cut. Any other split has -1, and is asked for the branch. */
    final int attribute;
    final double point;

    Stop(ClassifierTree node) {
      this.node = node;
      split = node.getLocalModel();
      isEmpty = node.isLeaf() && StockTree.isEmpty(node);
      sons = node.isLeaf() ? null : new Stop[node.getSons().length];
      point = split instanceof C45Split ? ((C45Split) split).splitPoint() : Double.MAX_VALUE;
      attribute = point < Double.MAX_VALUE ? ((C45Split) split).attIndex() : -1;
    }

    int branchOf(Instance row) throws Exception {
      if (attribute < 0) {
        return split.whichSubset(row);
      }
      double value = row.value(attribute);
      return Double.isNaN(value) ? -1 : value <= point ? 0 : 1;
    }

    Stop son(int branch) {
      Stop son = sons[branch];
      return son == null ? sons[branch] = new Stop(node.getSons()[branch]) : son;
    }
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return walk(root, row, 1, usesLaplace);
  }

  /** Weka picks without Laplace's correction, and a later class must lead by its tolerance. */
  @Override
  double pick(Instance row, double[] probabilities) throws Exception {
    double[] plain = usesLaplace ? walk(root, row, 1, false) : probabilities;
    int best = 0;
    double lead = -1;
    for (int c = 0; c < plain.length; c++) {
      if (Utils.gr(plain[c], lead)) {
        best = c;
        lead = plain[c];
      }
    }
    return best;
  }

  private static double[] walk(Stop stop, Instance row, double share, boolean smooths)
      throws Exception {
    int branch = -1;
    while (stop.sons != null) {
      branch = stop.branchOf(row);
      if (branch < 0) {
        return spread(stop, row, share, smooths);
      }
      Stop son = stop.son(branch);
      if (son.isEmpty) {
        // No training row came this way, so the node above answers.
        break;
      }
      stop = son;
      branch = -1;
    }
    ClassifierSplitModel last = stop.split;
    double[] found = new double[row.numClasses()];
    for (int c = 0; c < found.length; c++) {
      found[c] = smooths ? last.classProbLaplace(c, row, branch) : last.classProb(c, row, branch);
      found[c] *= share;
    }
    return found;
  }

  /** A row that lacks the node's value sends a share down each branch. */
  private static double[] spread(Stop stop, Instance row, double share, boolean smooths)
      throws Exception {
    double[] shares = stop.split.weights(row);
    double[] sums = new double[row.numClasses()];
    for (int i = 0; i < stop.sons.length; i++) {
      if (!stop.son(i).isEmpty) {
        double[] found = walk(stop.son(i), row, shares[i] * share, smooths);
        for (int c = 0; c < sums.length; c++) {
          sums[c] += found[c];
        }
      }
    }
    return sums;
  }
}
