package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.J48;

/** J48's choice among whole rows, from the table's {@link Column}s. */
final class DenseSelection extends WholeSelection {
  private final Column[] columns;
  private final Sweep sweep;
  /** Scratch counts by label and class. All are zero between uses. */
  private final int[] cells;

  DenseSelection(J48 options, Table table, int[] training, int mostRows)
      throws InterruptedException {
    super(options, table, training, mostRows);
    columns = table.columns();
    sweep = new Sweep(table, mostRows);
    Arrays.fill(sweep.weights, 1);
    cells = new int[table.mostBranches() * table.classes];
  }

  @Override
  WholeSelection another(int mostRows) throws InterruptedException {
    return new DenseSelection(options, table, training, mostRows);
  }

  @Override
  void tryAll(Twig node, int[] rows, int from) throws InterruptedException {
    sweep.enter(rows, from, from + size);
    for (int attribute : table.features) {
      Part.stopIfInterrupted();
      Column column = columns[attribute];
      if (column.distinct == null) {
        tryLabels(attribute);
      } else {
        int count = sweep.cuts(column);
        judgeCuts(attribute, count, sweep.scores, sweep.rowsBelow, sweep.ranks, column.distinct);
      }
    }
  }

  private void tryLabels(int attribute) {
    sweep.tabulate(columns[attribute], cells);
    long[] fixed = entropy.fixed;
    long rise = -baseScore;
    double[] sizes = new double[table.labels[attribute]];
    for (int label = 0; label < sizes.length; label++) {
      int rows = 0;
      for (int i = 0; i < sweep.presentCount; i++) {
        int cell = label * table.classes + sweep.present[i];
        rise += fixed[cells[cell]];
        rows += cells[cell];
        cells[cell] = 0;
      }
      rise -= fixed[rows];
      sizes[label] = rows;
    }
    rateLabels(attribute, rise / entropy.unit, sizes);
  }

  @Override
  void route(Twig node, int[] rows, int from, int to) {
    int[] codes = columns[node.attribute].codes;
    double[] values = columns[node.attribute].distinct;
    for (int i = from; i < to; i++) {
      int code = codes[rows[i]];
      branches[i - from] = values == null ? code : values[code] > node.point ? 1 : 0;
    }
  }
}
