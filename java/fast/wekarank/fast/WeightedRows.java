package wekarank.fast;

import java.util.Arrays;
import weka.core.Utils;

/**
 * A node's rows in Weka's order, where weights are fractions and so the order decides their sums.
 *
 * <p>Weka sorts a node's rows by each numeric attribute that it tries, with a sort that is not
 * stable. The order after one attribute therefore depends on all those tried before.
 */
final class WeightedRows {
  final int[] rows;
  final double[] weights;
  int size;

  WeightedRows(int capacity) {
    rows = new int[capacity];
    weights = new double[capacity];
  }

  void add(int row, double weight) {
    rows[size] = row;
    weights[size++] = weight;
  }

  /** For each place in Weka's order by this column, the present place. Missing values go last. */
  int[] order(Column column) {
    double[] keys = new double[size];
    for (int i = 0; i < size; i++) {
      int code = column.codes[rows[i]];
      keys[i] = code == Column.MISSING ? Double.MAX_VALUE : code;
    }
    return Utils.sortWithNoMissingValues(keys);
  }

  WeightedRows taken(int[] order) {
    WeightedRows taken = new WeightedRows(size);
    for (int place : order) {
      taken.add(rows[place], weights[place]);
    }
    return taken;
  }

  /** The classes that have a row here, in order. */
  int[] presentClasses(Table table) {
    boolean[] isPresent = new boolean[table.classes];
    for (int i = 0; i < size; i++) {
      isPresent[table.y[rows[i]]] = true;
    }
    int[] present = new int[table.classes];
    int count = 0;
    for (int c = 0; c < present.length; c++) {
      if (isPresent[c]) {
        present[count++] = c;
      }
    }
    return Arrays.copyOf(present, count);
  }

  /** The weights of the rows that have a value, by label and class. */
  double[][] tabulate(Table table, Column column, int labels) {
    double[][] cells = new double[labels][table.classes];
    for (int i = 0; i < size; i++) {
      int code = column.codes[rows[i]];
      if (code != Column.MISSING) {
        cells[code][table.y[rows[i]]] += weights[i];
      }
    }
    return cells;
  }
}
