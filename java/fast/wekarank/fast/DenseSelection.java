package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.J48;

/** J48's choice among whole rows, from the table's {@link Column}s. */
final class DenseSelection extends WholeSelection {
  private final Column[] columns;
  private final Tally tally;
  /** Made when first needed. */
  private Sweep sweep;

  DenseSelection(J48 options, Table table, int[] training, int mostRows)
      throws InterruptedException {
    super(options, table, training, mostRows);
    columns = table.columns();
    tally = new Tally(table, columns, mostRows);
  }

  @Override
  WholeSelection another(int mostRows) throws InterruptedException {
    return new DenseSelection(options, table, training, mostRows);
  }

  @Override
  void tryAll(Twig node, int[] rows, int from) throws InterruptedException {
    Part.stopIfInterrupted();
    tally.enter(node, rows, from);
    boolean hasSwept = false;
    for (int attribute : table.features) {
      Column column = columns[attribute];
      if (column.distinct == null) {
        double[] sizes = new double[table.labels[attribute]];
        rateLabels(attribute, (tally.labels(column, sizes) - baseScore) / entropy.unit, sizes);
      } else if (tally.suits(column)) {
        int count = tally.cuts(column);
        judgeCuts(attribute, count, tally.scores, tally.rowsBelow, tally.ranks, column.distinct);
      } else {
        if (!hasSwept) {
          enterSweep(rows, from);
          hasSwept = true;
        }
        int count = sweep.cuts(column);
        judgeCuts(attribute, count, sweep.scores, sweep.rowsBelow, sweep.ranks, column.distinct);
      }
    }
  }

  private void enterSweep(int[] rows, int from) {
    if (sweep == null) {
      sweep = new Sweep(table, branches.length);
      Arrays.fill(sweep.weights, 1);
    }
    sweep.enter(rows, from, from + size);
  }

  @Override
  void route(Twig node, int[] rows, int from, int to) {
    Column column = columns[node.attribute];
    double[] values = column.distinct;
    for (int i = from; i < to; i++) {
      int code = column.code(rows[i]);
      branches[i - from] = values == null ? code : side(values[code], node.point);
    }
  }
}
