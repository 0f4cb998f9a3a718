package wekarank.fast;

/** A node of a random tree. */
final class Node {
  /** Null in a leaf. A branch that no training row took is null too. */
  Node[] branches;
  /** Each branch's part of the training weight, for a row that lacks the value. */
  double[] shares;
  int attribute;
  /** A value below this takes the first branch. NaN for a nominal attribute. */
  double cut;
  /** A leaf's answer, and another node's for its empty branches. */
  double[] probabilities;
  /** The class that has all of a leaf's probability, or -1. */
  int onlyClass = -1;

  /** Adds the tree's probabilities for this row to the votes. */
  void vote(double[] row, double[] votes) {
    Node node = this;
    while (node.branches != null && !Double.isNaN(row[node.attribute])) {
      double value = row[node.attribute];
      Node next = node.branches[Double.isNaN(node.cut) ? (int) value : value < node.cut ? 0 : 1];
      if (next == null) {
        add(node.probabilities, 1, votes);
        return;
      }
      node = next;
    }
    if (node.onlyClass >= 0) {
      votes[node.onlyClass]++;
    } else {
      add(node.branches == null ? node.probabilities : node.blend(row, votes.length), 1, votes);
    }
  }

  private double[] blend(double[] row, int classes) {
    double[] blended = new double[classes];
    for (int i = 0; i < branches.length; i++) {
      if (branches[i] != null) {
        double[] answer = new double[classes];
        branches[i].vote(row, answer);
        add(answer, shares[i], blended);
      }
    }
    return blended;
  }

  private static void add(double[] terms, double factor, double[] sums) {
    for (int c = 0; c < sums.length; c++) {
      sums[c] += factor * terms[c];
    }
  }
}
