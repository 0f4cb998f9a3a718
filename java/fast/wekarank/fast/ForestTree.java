package wekarank.fast;

/**
 * A random tree in two arrays.
 *
 * <p>A <em>branch</em> is two words: a link, and the weight that took the branch by its own value.
 * The root is the branch at 0. A link is {@link #EMPTY}, the place of a split, the complement of a
 * class that has all of that weight, or the complement of a tally's place plus the number of
 * classes.
 *
 * <p>A <em>split</em> is its attribute, one more word, and its branches. That word is the
 * complement of the cut's place in {@link #reals} or, for labels, the place of the tally that
 * answers for empty branches, or 0. A <em>tally</em> is a count and so many pairs of a class and
 * its weight. A weight is a whole number, or the complement of its place in {@link #reals}.
 */
final class ForestTree {
  static final int EMPTY = 0;

  final int[] words;
  final double[] reals;
  /** By attribute: its number of labels, or 0. A forest's trees share this. */
  final int[] labels;
  final int classes;

  ForestTree(int[] words, double[] reals, int[] labels, int classes) {
    this.words = words;
    this.reals = reals;
    this.labels = labels;
    this.classes = classes;
  }

  double number(int place) {
    return words[place] >= 0 ? words[place] : reals[~words[place]];
  }

  int branchCount(int split) {
    return words[split + 1] < 0 ? 2 : labels[words[split]];
  }

  static int branch(int split, int index) {
    return split + 2 + 2 * index;
  }

  /** The sum of the weights in so many branches, or in so many pairs of a tally. */
  double total(int first, int count) {
    double total = 0;
    for (int i = 0; i < count; i++) {
      total += number(first + 2 * i + 1);
    }
    return total;
  }

  /** Adds the probabilities that this link gives the row to those that start at {@code at}. */
  void vote(int link, double[] row, double[] votes, int at) {
    while (link > 0) {
      double value = row[words[link]];
      if (Double.isNaN(value)) {
        blend(link, row, votes, at);
        return;
      }
      link = follow(link, value + 0.0);
    }
    voteOfLeaf(link, votes, at);
  }

  /** The link that answers for this value, which is neither missing nor -0.0. */
  int follow(int split, double value) {
    int detail = words[split + 1];
    if (detail < 0) {
      // By the sign, since a comparison would be mispredicted half of the time.
      return words[split + 4 - 2 * (int) (Double.doubleToRawLongBits(value - reals[~detail]) >>> 63)];
    }
    int label = (int) value;
    if (label < 0 || label >= labels[words[split]]) {
      throw new IllegalArgumentException("A row has a label that the forest was not trained with");
    }
    int link = words[branch(split, label)];
    return link == EMPTY ? ~(detail + classes) : link;
  }

  void voteOfLeaf(int link, double[] votes, int at) {
    if (~link < classes) {
      votes[at + ~link]++;
      return;
    }
    int tally = ~link - classes;
    double total = total(tally + 1, words[tally]);
    for (int pair = tally + 1; pair < tally + 1 + 2 * words[tally]; pair += 2) {
      votes[at + words[pair]] += number(pair + 1) / total;
    }
  }

  /** A row that lacks the value goes down every branch, by its share of the weight. */
  private void blend(int split, double[] row, double[] votes, int at) {
    int count = branchCount(split);
    double total = total(branch(split, 0), count);
    double[] blended = new double[classes];
    double[] answer = new double[classes];
    for (int branch = branch(split, 0); branch < branch(split, count); branch += 2) {
      if (words[branch] != EMPTY) {
        vote(words[branch], row, answer, 0);
        double share = number(branch + 1) / total;
        for (int c = 0; c < classes; c++) {
          blended[c] += share * answer[c];
          answer[c] = 0;
        }
      }
    }
    for (int c = 0; c < classes; c++) {
      votes[at + c] += blended[c];
    }
  }
}
