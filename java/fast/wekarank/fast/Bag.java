package wekarank.fast;

import java.util.Arrays;

/** Samples of a forest's rows, with replacement and by weight, through Walker's alias table. */
final class Bag {
  /** The last sample's distinct rows that have a class, in training order, and their draws. */
  final int[] rows;
  final int[] draws;
  int size;

  private final int[] y;
  private final int[] source;
  private final int sampleSize;
  /** A point in [i, i + 1) draws i if it is below this, and otherwise i's alias. */
  private final double[] limits;
  private final int[] aliases;

  Bag(Table table, int[] source, int percent) throws NotCovered {
    this.source = source;
    y = table.y;
    sampleSize = (int) (source.length * (percent / 100.0));
    rows = new int[source.length];
    draws = new int[source.length];
    aliases = new int[source.length];
    limits = new double[source.length];
    double total = 0;
    for (int row : source) {
      total += table.weights[row];
    }
    if (total == 0) {
      throw new NotCovered();
    }
    for (int i = 0; i < source.length; i++) {
      limits[i] = source.length * (table.weights[source[i]] / total);
    }
    pairUp();
    for (int i = 0; i < source.length; i++) {
      limits[i] += i;
    }
  }

  /** For another thread, with the same table of aliases. */
  Bag(Bag other) {
    y = other.y;
    source = other.source;
    sampleSize = other.sampleSize;
    limits = other.limits;
    aliases = other.aliases;
    rows = new int[source.length];
    draws = new int[source.length];
  }

  /** Each light row, from the first, is topped up by a heavy one, from the last. */
  private void pairUp() {
    int[] queue = new int[limits.length];
    int light = 0;
    int heavy = queue.length;
    for (int i = 0; i < queue.length; i++) {
      queue[limits[i] < 1 ? light++ : --heavy] = i;
    }
    // A donor that has become light is topped up in its turn, as it now lies before the heavy.
    for (int i = 0; light > 0 && heavy < queue.length && i < queue.length - 1; i++) {
      int donor = queue[heavy];
      aliases[queue[i]] = donor;
      limits[donor] += limits[queue[i]] - 1;
      if (limits[donor] < 1) {
        heavy++;
      }
    }
  }

  void draw(Dice dice) throws NotCovered {
    Arrays.fill(draws, 0);
    for (int i = 0; i < sampleSize; i++) {
      double point = source.length * dice.nextDouble();
      int slot = (int) point;
      draws[point < limits[slot] ? slot : aliases[slot]]++;
    }
    int kept = 0;
    for (int i = 0; i < source.length; i++) {
      int count = draws[i];
      rows[kept] = source[i];
      draws[kept] = count;
      // Counts the row if it was drawn and has a class, without a branch.
      kept += (-count & ~y[source[i]]) >>> 31;
    }
    size = kept;
    if (size == 0) {
      throw new NotCovered();
    }
  }
}
