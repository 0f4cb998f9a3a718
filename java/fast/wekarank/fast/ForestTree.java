package wekarank.fast;

/**
 * A random tree in two arrays.
 *
 * <p>A <em>branch</em> is two words: a link, and the weight that took the branch by its own value.
 * The root is the branch at 0. A link is {@link #EMPTY}, the place of a split, the complement of a
 * class that has all of that weight, or the complement of a tally's place plus the number of
 * classes.
 *
 * <p>A <em>split</em> is its attribute, two words, and its branches. Those words are the cut's bits
 * or else {@link #BY_LABEL} and the place of the tally that answers for empty branches, or 0. A
 * <em>tally</em> is a count and so many pairs of a class and its weight. A weight is a whole
 * number, or the complement of its place in {@link #reals}.
 */
final class ForestTree {
  static final int EMPTY = 0;
  /** The upper half of a NaN, which no cut is. */
  static final int BY_LABEL = -1;

  private static final int WORDS_PER_LINE = 16;
  /** So many lines of the cache are read in order in the time that a walk waits for its own. */
  private static final int LINES_PER_WALK = 16;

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

  int root() {
    return words[ForestDraft.ROOT];
  }

  double number(int place) {
    return words[place] >= 0 ? words[place] : reals[~words[place]];
  }

  boolean hasCut(int split) {
    return words[split + 1] != BY_LABEL;
  }

  double cut(int split) {
    return Double.longBitsToDouble((long) words[split + 1] << 32 | words[split + 2] & 0xFFFFFFFFL);
  }

  int tallyOfEmpty(int split) {
    return words[split + 2];
  }

  int branchCount(int split) {
    return hasCut(split) ? 2 : labels[words[split]];
  }

  static int branch(int split, int index) {
    return split + 3 + 2 * index;
  }

  /** The sum of the weights in so many branches, or in so many pairs of a tally. */
  double total(int first, int count) {
    double total = 0;
    for (int i = 0; i < count; i++) {
      total += number(first + 2 * i + 1);
    }
    return total;
  }

  /**
   * Adds each row's probabilities to its votes. The last two are scratch space.
   *
   * <p>A walk down a tree mostly waits for memory. So all rows take a step in turn, and the
   * processor can wait for many at once.
   */
  void voteForAll(double[][] rows, double[][] votes, int[] walkers, int[] links) {
    if (words.length / WORDS_PER_LINE <= rows.length * LINES_PER_WALK) {
      links[0] = readThrough();
    }
    for (int row = 0; row < rows.length; row++) {
      walkers[row] = row;
      links[row] = root();
    }
    for (int count = root() > 0 ? rows.length : 0; count > 0; ) {
      count = step(rows, walkers, links, count);
    }
    for (int row = 0; row < rows.length; row++) {
      vote(links[row], rows[row], votes[row]);
    }
  }

  /** Brings the tree into the caches. Unless the sum is stored, the compiler skips the reading. */
  private int readThrough() {
    int sum = 0;
    for (int i = 0; i < words.length; i += WORDS_PER_LINE) {
      sum += words[i];
    }
    return sum;
  }

  /** Returns how many rows walk on: those that have come to a later split. */
  private int step(double[][] rows, int[] walkers, int[] links, int count) {
    for (int i = 0; i < count; i++) {
      int row = walkers[i];
      int link = links[row];
      int next = follow(link, rows[row]);
      links[row] = next;
      // A row that has ended gets the sign bit.
      walkers[i] = row | ((next | (next - link - 1)) & Integer.MIN_VALUE);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = walkers[i];
      walkers[kept] = row;
      kept += ~row >>> 31;
    }
    return kept;
  }

  /** Adds the probabilities that this link gives the row to its votes. */
  void vote(int link, double[] row, double[] votes) {
    for (int next; link > 0 && (next = follow(link, row)) != link; ) {
      link = next;
    }
    if (link > 0) {
      blend(link, row, votes);
    } else if (~link < classes) {
      votes[~link]++;
    } else {
      voteByTally(~link - classes, votes);
    }
  }

  /** The link that answers for this row, or the split itself if the row lacks its value. */
  int follow(int split, double[] row) {
    // Adding zero turns -0.0 into 0.0, which is not below a cut at 0.
    double value = row[words[split]] + 0.0;
    if (Double.isNaN(value)) {
      return split;
    }
    return hasCut(split) ? followCut(split, value) : followLabel(split, (int) value);
  }

  /** By the sign, since a comparison would be mispredicted half of the time. */
  private int followCut(int split, double value) {
    long difference = Double.doubleToRawLongBits(value - cut(split));
    return words[branch(split, (int) (~difference >>> 63))];
  }

  private int followLabel(int split, int label) {
    if (label < 0 || label >= labels[words[split]]) {
      throw new IllegalArgumentException("A row has a label that the forest was not trained with");
    }
    int link = words[branch(split, label)];
    return link == EMPTY ? ~(tallyOfEmpty(split) + classes) : link;
  }

  private void voteByTally(int tally, double[] votes) {
    double total = total(tally + 1, words[tally]);
    for (int pair = tally + 1; pair < tally + 1 + 2 * words[tally]; pair += 2) {
      votes[words[pair]] += number(pair + 1) / total;
    }
  }

  /** A row that lacks the value goes down every branch, by its share of the weight. */
  private void blend(int split, double[] row, double[] votes) {
    int count = branchCount(split);
    double total = total(branch(split, 0), count);
    double[] blended = new double[classes];
    double[] answer = new double[classes];
    for (int branch = branch(split, 0); branch < branch(split, count); branch += 2) {
      if (words[branch] != EMPTY) {
        vote(words[branch], row, answer);
        double share = number(branch + 1) / total;
        for (int c = 0; c < classes; c++) {
          blended[c] += share * answer[c];
          answer[c] = 0;
        }
      }
    }
    for (int c = 0; c < classes; c++) {
      votes[c] += blended[c];
    }
  }
}
