package wekarank.fast;

import java.util.Arrays;

/** Lays out one {@link ForestTree} after another. A branch is empty until it is given a node. */
final class ForestDraft {
  static final int ROOT = 0;

  private final int[] labels;
  private final int classes;
  /** All zero past the count. */
  private int[] words = new int[256];
  private int wordCount = 2;
  private double[] reals = new double[64];
  private int realCount;

  ForestDraft(int[] labels, int classes) {
    this.labels = labels;
    this.classes = classes;
  }

  /** The tree, after which the draft is blank again. */
  ForestTree finish() {
    ForestTree tree =
        new ForestTree(
            Arrays.copyOf(words, wordCount), Arrays.copyOf(reals, realCount), labels, classes);
    Arrays.fill(words, 0, wordCount, 0);
    wordCount = 2;
    realCount = 0;
    return tree;
  }

  void weigh(int branch, int weight) {
    words[branch + 1] = weight;
  }

  void weigh(int branch, double weight) {
    words[branch + 1] = wordOf(weight);
  }

  /** A leaf whose one class has just the branch's weight. */
  void pureLeaf(int branch, int onlyClass) {
    words[branch] = ~onlyClass;
  }

  void leaf(int branch, int tally) {
    words[branch] = ~(tally + classes);
  }

  /** This and the next return the split's place. */
  int splitAtCut(int branch, int attribute, double cut) {
    long bits = Double.doubleToRawLongBits(cut);
    return split(branch, attribute, (int) (bits >> 32), (int) bits, 2);
  }

  int splitByLabel(int branch, int attribute, int tally) {
    return split(branch, attribute, ForestTree.BY_LABEL, tally, labels[attribute]);
  }

  private int split(int branch, int attribute, int first, int second, int branches) {
    int split = reserve(ForestTree.branch(0, branches));
    words[branch] = split;
    words[split] = attribute;
    words[split + 1] = first;
    words[split + 2] = second;
    return split;
  }

  /** The place of a new tally, to which {@link #count} must add before anything else is made. */
  int tally() {
    return reserve(1);
  }

  /** Classes come in order. */
  void count(int tally, int c, double weight) {
    int pair = reserve(2);
    words[tally]++;
    words[pair] = c;
    words[pair + 1] = wordOf(weight);
  }

  private int reserve(int count) {
    int place = wordCount;
    wordCount = Math.addExact(place, count);
    if (wordCount > words.length) {
      words = Arrays.copyOf(words, Math.multiplyExact(wordCount, 2));
    }
    return place;
  }

  private int wordOf(double weight) {
    if (weight >= 0 && weight == (int) weight) {
      return (int) weight;
    }
    if (realCount == reals.length) {
      reals = Arrays.copyOf(reals, 2 * realCount);
    }
    reals[realCount] = weight;
    return ~realCount++;
  }
}
