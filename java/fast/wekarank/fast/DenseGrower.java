package wekarank.fast;

import weka.classifiers.trees.RandomTree;

/**
 * Finds whole trees' splits in a table's columns.
 *
 * <p>An attribute with few values is counted into a small table, which gives the gain of each cut.
 * Any other is put in order by a {@link Sweep}, whose fixed-point scores leave only the cuts near
 * the best.
 */
final class DenseGrower extends WholeGrower {
  private final Column[] columns;
  private final int mostRows;

  /** Null until an attribute needs it. */
  private Sweep sweep;
  private int[] sweptRows;
  private boolean isSwept;
  private long bestScore;

  DenseGrower(Table table, RandomTree options, int mostRows, Column[] columns) throws NotCovered {
    super(table, options, mostRows);
    this.columns = columns;
    this.mostRows = mostRows;
  }

  @Override
  void startSearch() {
    isSwept = false;
  }

  @Override
  Column columnOf(int attribute) {
    return columns[attribute];
  }

  @Override
  double valueOf(int attribute, int rank) {
    return columns[attribute].distinct[rank];
  }

  @Override
  void consider(int attribute) {
    Column column = columns[attribute];
    if (column.distinct == null) {
      if (!isUsedUp[attribute]) {
        tabulate(column);
        considerLabels(attribute);
      }
    } else if (column.distinct.length <= Column.FEW) {
      considerCounted(attribute, tabulate(column));
    } else {
      considerSwept(attribute);
    }
  }

  /** Fills {@link #cells}. For a column of few values, returns a bit for each that occurs. */
  private long tabulate(Column column) {
    long seen = 0;
    for (int i = from, end = to; i < end; i++) {
      long entry = entries[i];
      int code = column.code(rowOf(entry));
      cells[code * classes + classOf(entry)] += weightOf(entry);
      seen |= 1L << code;
    }
    return seen;
  }

  private void considerCounted(int attribute, long ranks) {
    int rank = Long.numberOfTrailingZeros(ranks);
    int weight = 0;
    for (long left = ranks & (ranks - 1); left != 0; left &= left - 1) {
      double score = 0;
      for (int i = 0; i < presentCount; i++) {
        int c = present[i];
        int moved = cells[rank * classes + c];
        cells[rank * classes + c] = 0;
        weight += moved;
        score += terms[below[c] += moved];
      }
      int next = Long.numberOfTrailingZeros(left);
      offerCut(attribute, score, weight, rank, next);
      rank = next;
    }
    for (int i = 0; i < presentCount; i++) {
      cells[rank * classes + present[i]] = 0;
      below[present[i]] = 0;
    }
  }

  private void considerSwept(int attribute) {
    if (!isSwept) {
      enterSweep();
    }
    int count = sweep.cuts(columns[attribute]);
    long highest = Long.MIN_VALUE;
    for (int cut = 0; cut < count; cut++) {
      highest = Math.max(highest, sweep.scores[cut]);
    }
    bestScore = Math.max(bestScore, highest);
    long near = bestScore - sweep.entropy.slack(total, 2 * presentCount);
    if (highest >= near) {
      considerCutsFrom(attribute, count, near);
    }
  }

  private void enterSweep() {
    if (sweep == null) {
      sweep = new Sweep(table, mostRows);
      sweptRows = new int[mostRows];
    }
    for (int i = from; i < to; i++) {
      sweptRows[i] = rowOf(entries[i]);
      sweep.weights[sweptRows[i]] = weightOf(entries[i]);
    }
    sweep.enter(sweptRows, from, to);
    bestScore = sweep.baseScore();
    isSwept = true;
  }

  private void considerCutsFrom(int attribute, int count, long leastScore) {
    int counted = 0;
    for (int cut = 0; cut < count; cut++) {
      if (sweep.scores[cut] >= leastScore) {
        sweep.tabulate(counted, sweep.rowsBelow[cut], below);
        counted = sweep.rowsBelow[cut];
        int weight = sweep.weightBelow[cut];
        offerCut(attribute, termsBelow(), weight, sweep.ranks[cut], sweep.ranks[cut + 1]);
      }
    }
    for (int i = 0; i < presentCount; i++) {
      below[present[i]] = 0;
    }
  }
}
