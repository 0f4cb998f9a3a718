package wekarank.fast;

import java.util.Arrays;
import weka.core.Instance;

/**
 * The codes of a table's {@link Column}s, also where it is too sparse to have them all at once.
 *
 * <p>Only the stored values of the given rows are coded then, and a column is written out each time
 * that it is asked for.
 */
final class CodedColumns {
  /** A stored value, its row, and its entries in a column. */
  private static final int BYTES_PER_VALUE = 32;
  /** They may take one part in this many of the heap. Other models may be in training too. */
  private static final int HEAP_PARTS = 16;

  private final int size;
  /** Of the table's rows, or else of each attribute's stored values, and then of a zero. */
  private final Column[] columns;
  /** By attribute, the row of each stored value. Null if the columns are the table's. */
  private final int[][] owners;

  CodedColumns(Table table, int[] rows) throws NotCovered, InterruptedException {
    size = table.size;
    if (table.suitsColumns) {
      columns = table.columns();
      owners = null;
      return;
    }
    int[] counts = storedCounts(table, rows);
    columns = new Column[counts.length];
    owners = new int[counts.length][];
    double[][] values = new double[counts.length][];
    for (int attribute = 0; attribute < counts.length; attribute++) {
      owners[attribute] = new int[counts[attribute]];
      values[attribute] = new double[counts[attribute] + 1];
    }
    for (int row : rows) {
      Instance instance = table.instances.get(row);
      for (int i = 0; i < instance.numValues(); i++) {
        int attribute = instance.index(i);
        owners[attribute][--counts[attribute]] = row;
        values[attribute][counts[attribute]] = instance.valueSparse(i);
      }
    }
    for (int attribute : table.features) {
      Part.stopIfInterrupted();
      double[][] cells = new double[values[attribute].length][1];
      for (int i = 0; i < cells.length; i++) {
        cells[i][0] = values[attribute][i];
      }
      columns[attribute] = new Column(cells, 0, table.labels[attribute]);
    }
  }

  private static int[] storedCounts(Table table, int[] rows) throws NotCovered {
    int[] counts = new int[table.labels.length];
    long room = Runtime.getRuntime().maxMemory() / HEAP_PARTS / BYTES_PER_VALUE;
    for (int row : rows) {
      Instance instance = table.instances.get(row);
      if ((room -= instance.numValues()) < 0) {
        throw new NotCovered();
      }
      for (int i = 0; i < instance.numValues(); i++) {
        counts[instance.index(i)]++;
      }
    }
    return counts;
  }

  /** By row of the table. They must not be changed. */
  int[] codes(int attribute) {
    int[] stored = columns[attribute].codes;
    if (owners == null) {
      return stored;
    }
    int[] codes = new int[size];
    Arrays.fill(codes, stored[stored.length - 1]);
    for (int i = 0; i < stored.length - 1; i++) {
      codes[owners[attribute][i]] = stored[i];
    }
    return codes;
  }

  /** A numeric attribute's values by code. The given rows need not have them all. */
  double[] distinct(int attribute) {
    return columns[attribute].distinct;
  }
}
