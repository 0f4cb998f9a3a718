package wekarank.fast;

import java.util.Arrays;
import weka.core.Instance;

/**
 * One tree's training values that are not zero, by attribute and then by value.
 *
 * <p>An <em>entry</em> is the place of one of them. A node has a stretch of {@link #order}, which
 * stays sorted as it is handed down. Threads work on stretches, and on rows, of their own.
 */
final class SparseColumns {
  /** What an entry takes here and in a {@link SparseSelection}. */
  private static final int BYTES_PER_ENTRY = 28;
  /** Several trees may grow at once, so each may take only one part in this many of the heap. */
  private static final int HEAP_PARTS = 8;

  /** By entry. After the last comes one more value, {@link #zero}, which stands for all others. */
  final double[] values;
  final int[] attributes;
  final int[] rows;
  final int zero;
  /** The entries of the rows that have a class. */
  final int[] order;

  /** By attribute, its first entry. */
  final int[] starts;
  private final int rowCount;
  private final int[] spare;
  private final int[] sonOfRow;

  SparseColumns(Table table, int[] training) throws NotCovered, InterruptedException {
    rowCount = training.length;
    starts = new int[table.labels.length + 1];
    long count = visit(table, training, (row, attribute, value) -> starts[attribute + 1]++);
    long most = Runtime.getRuntime().maxMemory() / HEAP_PARTS / BYTES_PER_ENTRY;
    if (count > Math.min(most, Integer.MAX_VALUE / 2)) {
      throw new NotCovered();
    }
    zero = (int) count;
    values = new double[zero + 1];
    attributes = new int[zero];
    rows = new int[zero];
    for (int i = 1; i < starts.length; i++) {
      starts[i] += starts[i - 1];
    }
    int[] next = starts.clone();
    visit(table, training, (row, attribute, value) -> values[next[attribute]++] = value);
    for (int attribute : table.features) {
      Arrays.sort(values, starts[attribute], starts[attribute + 1]);
      Arrays.fill(attributes, starts[attribute], starts[attribute + 1], attribute);
    }
    // Until it is needed as such, it counts the rows that have been placed with each value.
    spare = new int[zero];
    visit(
        table,
        training,
        (row, attribute, value) -> {
          int first = entryOf(-1, attribute, value);
          rows[first + spare[first]++] = row;
        });
    int kept = 0;
    for (int entry = 0; entry < zero; entry++) {
      spare[kept] = entry;
      kept += table.y[rows[entry]] >= 0 ? 1 : 0;
    }
    order = Arrays.copyOf(spare, kept);
    sonOfRow = new int[table.size];
  }

  private interface Visitor {
    void accept(int row, int attribute, double value);
  }

  private static long visit(Table table, int[] training, Visitor visitor)
      throws InterruptedException {
    long count = 0;
    int classIndex = table.instances.classIndex();
    for (int row : training) {
      Part.stopIfInterrupted();
      Instance instance = table.instances.get(row);
      for (int i = 0; i < instance.numValues(); i++) {
        if (instance.valueSparse(i) != 0 && instance.index(i) != classIndex) {
          visitor.accept(row, instance.index(i), instance.valueSparse(i));
          count++;
        }
      }
    }
    return count;
  }

  /**
   * The entry of a row's value, if the training rows were given in the table's order.
   * Row -1 gives the value's first entry.
   */
  int entryOf(int row, int attribute, double value) {
    int low = starts[attribute];
    for (int high = starts[attribute + 1]; low < high; ) {
      int middle = (low + high) >>> 1;
      if (values[middle] < value || values[middle] == value && rows[middle] < row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** In order, and with a zero if any row has one. */
  double[] valuesOf(int attribute) {
    int count = starts[attribute + 1] - starts[attribute];
    double[] all = new double[Math.min(count + 1, rowCount)];
    System.arraycopy(values, starts[attribute], all, 0, count);
    Arrays.sort(all);
    return all;
  }

  /** Shares out the node's entries as its rows have been, from these starts. */
  void handDown(Twig node, int[] nodeRows, int[] rowStarts) {
    int[] next = new int[node.sons.length];
    for (int son = 0; son < next.length; son++) {
      for (int i = rowStarts[son]; i < rowStarts[son + 1]; i++) {
        sonOfRow[nodeRows[i]] = son;
      }
    }
    for (int i = node.firstEntry; i < node.endEntry; i++) {
      spare[i] = order[i];
      next[sonOfRow[rows[order[i]]]]++;
    }
    for (int son = 0, start = node.firstEntry; son < next.length; son++) {
      node.sons[son].firstEntry = start;
      start += next[son];
      node.sons[son].endEntry = start;
      next[son] = node.sons[son].firstEntry;
    }
    for (int i = node.firstEntry; i < node.endEntry; i++) {
      order[next[sonOfRow[rows[spare[i]]]]++] = spare[i];
    }
  }
}
