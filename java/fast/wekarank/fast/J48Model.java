package wekarank.fast;

import java.lang.reflect.Field;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.core.Instance;
import weka.core.Utils;

/** Walks a J48's own nodes once for a row, where Weka walks them twice for each class. */
final class J48Model extends QuickModel {
  private static final Field IS_EMPTY = Fields.named(ClassifierTree.class, "m_isEmpty");

  private final ClassifierTree root;
  private final boolean usesLaplace;

  private J48Model(ClassifierTree root, boolean usesLaplace) {
    this.root = root;
    this.usesLaplace = usesLaplace;
  }

  static QuickModel of(J48 stock) {
    ClassifierTree root = (ClassifierTree) Fields.get(stock, "m_root");
    return root == null ? null : new J48Model(root, stock.getUseLaplace());
  }

  static boolean isEmpty(ClassifierTree node) throws IllegalAccessException {
    return IS_EMPTY.getBoolean(node);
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

  private static double[] walk(ClassifierTree node, Instance row, double share, boolean smooths)
      throws Exception {
    int branch = -1;
    while (!node.isLeaf()) {
      branch = node.getLocalModel().whichSubset(row);
      if (branch < 0) {
        return spread(node, row, share, smooths);
      }
      ClassifierTree son = node.getSons()[branch];
      if (son.isLeaf() && isEmpty(son)) {
        // No training row came this way, so the node above answers.
        break;
      }
      node = son;
      branch = -1;
    }
    ClassifierSplitModel last = node.getLocalModel();
    double[] found = new double[row.numClasses()];
    for (int c = 0; c < found.length; c++) {
      found[c] = smooths ? last.classProbLaplace(c, row, branch) : last.classProb(c, row, branch);
      found[c] *= share;
    }
    return found;
  }

  /** A row that lacks the node's value sends a share down each branch. */
  private static double[] spread(ClassifierTree node, Instance row, double share, boolean smooths)
      throws Exception {
    double[] shares = node.getLocalModel().weights(row);
    double[] sums = new double[row.numClasses()];
    ClassifierTree[] sons = node.getSons();
    for (int i = 0; i < sons.length; i++) {
      if (!isEmpty(sons[i])) {
        double[] found = walk(sons[i], row, shares[i] * share, smooths);
        for (int c = 0; c < sums.length; c++) {
          sums[c] += found[c];
        }
      }
    }
    return sums;
  }
}
