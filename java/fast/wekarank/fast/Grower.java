package wekarank.fast;

import weka.classifiers.trees.RandomTree;
import weka.core.Utils;

/** Grows one random tree after another. This class draws the attributes and keeps the best. */
abstract class Grower {
  static final int NONE = -1;

  final Table table;
  final ForestDraft draft;

  private final double leastWeight;
  private final int mostDepth;
  private final boolean tiesGoToFirstDrawn;
  private final int drawsPerNode;
  /** One shuffled list of attributes, and one generator, run through a whole tree. */
  private final int[] window;
  private Dice dice;
  private int bestAttribute;
  private double bestGain;

  Grower(Table table, RandomTree options) {
    this.table = table;
    draft = new ForestDraft(table.labels, table.classes);
    window = new int[table.features.length];
    leastWeight = 2 * options.getMinNum();
    mostDepth = options.getMaxDepth() > 0 ? options.getMaxDepth() : Integer.MAX_VALUE;
    tiesGoToFirstDrawn = options.getBreakTiesRandomly();
    drawsPerNode = drawsPerNode(options, window.length);
  }

  /** Weka leaves this in each tree as its option K. */
  static int drawsPerNode(RandomTree options, int features) {
    int asked = Math.min(options.getKValue(), features);
    return asked > 0 ? asked : (int) Utils.log2(features) + 1;
  }

  final ForestTree grow(Bag bag, Dice dice) throws Exception {
    this.dice = dice;
    System.arraycopy(table.features, 0, window, 0, window.length);
    root(bag);
    return draft.finish();
  }

  /** Grows the bag's tree in the draft. */
  abstract void root(Bag bag) throws Exception;

  /** Offers the attribute's best split of the present node to {@link #takesLead}. */
  abstract void consider(int attribute);

  final boolean maySplit(double weight, int depth) {
    return !(weight < leastWeight) && depth < mostDepth;
  }

  /** Draws on past the usual number until one has a gain. Returns the best, or {@link #NONE}. */
  final int chooseAttribute() throws InterruptedException {
    Part.stopIfInterrupted();
    bestAttribute = NONE;
    bestGain = Utils.SMALL;
    for (int left = window.length; left > 0; left--) {
      if (window.length - left >= drawsPerNode && bestAttribute != NONE) {
        break;
      }
      int slot = dice.nextInt(left);
      int attribute = window[slot];
      window[slot] = window[left - 1];
      window[left - 1] = attribute;
      consider(attribute);
    }
    return bestAttribute;
  }

  /** Whether this is now the best split. Of one attribute's equal cuts, the first stays. */
  final boolean takesLead(int attribute, double gain) {
    if (gain > bestGain || (gain == bestGain && attribute < bestAttribute && !tiesGoToFirstDrawn)) {
      bestAttribute = attribute;
      bestGain = gain;
      return true;
    }
    return false;
  }

  /** A value above {@code low} and at most {@code high}, even where they are neighbours. */
  static double between(double low, double high) {
    double middle = (low + high) / 2;
    return middle > low ? middle : high;
  }
}
