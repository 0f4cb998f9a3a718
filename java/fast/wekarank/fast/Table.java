package wekarank.fast;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/**
 * A data set whose rows are named by number, with what all of its models can share.
 *
 * <p>The larger arrays are made when first asked for.
 */
public final class Table {
  /** Past this, sums and midpoints could overflow. */
  static final double LARGEST = 1e100;

  /** A cell's value, and its entries in a {@link Column}. */
  private static final int BYTES_PER_CELL = 28;
  /** The arrays may take one part in this many of the heap. */
  private static final int HEAP_PARTS = 4;
  /** With more cells than this for each stored value, arrays would do more work than Weka. */
  private static final int MOST_CELLS_PER_VALUE = 10;

  final Instances instances;
  final int size;
  final int classes;
  /** The attributes but the class. */
  final int[] features;
  /** Each attribute's number of labels, or 0 if it is a number or a date. */
  final int[] labels;
  /** Each row's class, or -1. */
  final int[] y;

  final double[] weights;
  /** If not, no part trains on this table. */
  final boolean isCovered;
  /** Whether it is full enough, and small enough, to have every cell written out. */
  final boolean suitsColumns;

  private final boolean[] hasGap;
  private final int[] textHashes;
  private long stored;
  private double[][] values;
  private final Column[] columns;
  /** Counts the columns that a thread has taken on. */
  private final AtomicInteger claimed = new AtomicInteger();
  /** A column is made under one of these. Neighbours have different ones. */
  private final Object[] columnLocks = new Object[64];
  private volatile boolean hasColumns;
  private Entropy entropy;

  /** Writing a date changes its attribute, so all others must use a {@link Rows#subset}. */
  public Table(Instances instances) {
    this.instances = instances;
    size = instances.size();
    classes = instances.numClasses();
    features = new int[instances.numAttributes() - 1];
    labels = new int[instances.numAttributes()];
    columns = new Column[labels.length];
    Arrays.setAll(columnLocks, i -> new Object());
    y = new int[size];
    weights = new double[size];
    hasGap = new boolean[size];
    textHashes = new int[size];
    isCovered = readHeader() && readRows();
    long cells = (long) size * labels.length;
    suitsColumns =
        cells <= stored * MOST_CELLS_PER_VALUE
            && cells * BYTES_PER_CELL <= Runtime.getRuntime().maxMemory() / HEAP_PARTS;
  }

  /** For a part that will use {@link #values} or {@link #columns}. */
  void needColumns() throws NotCovered {
    if (!suitsColumns) {
      throw new NotCovered();
    }
  }

  private boolean readHeader() {
    for (int i = 0; i < features.length; i++) {
      features[i] = i < instances.classIndex() ? i : i + 1;
      Attribute attribute = instances.attribute(features[i]);
      labels[features[i]] = attribute.isNominal() ? attribute.numValues() : 0;
      if (!attribute.isNumeric() && labels[features[i]] == 0 || attribute.weight() != 1) {
        return false;
      }
    }
    return features.length > 0 && classes > 1;
  }

  private boolean readRows() {
    for (int row = 0; row < size; row++) {
      if (!read(row)) {
        return false;
      }
      stored += instances.get(row).numValues();
    }
    return true;
  }

  private boolean read(int row) {
    Instance instance = instances.get(row);
    y[row] = instance.classIsMissing() ? -1 : (int) instance.classValue();
    weights[row] = instance.weight();
    for (int i = 0; i < instance.numValues(); i++) {
      double value = instance.valueSparse(i);
      if (Math.abs(value) > LARGEST) {
        return false;
      }
      hasGap[row] |= Double.isNaN(value) && instance.index(i) != instances.classIndex();
    }
    return weights[row] >= 0 && weights[row] <= LARGEST;
  }

  /** The most branches that a split can have. */
  int mostBranches() {
    int most = 2;
    for (int count : labels) {
      most = Math.max(most, count);
    }
    return most;
  }

  /** Those of the rows that have a class. */
  int[] labelled(int[] rows) {
    int[] kept = new int[rows.length];
    int count = 0;
    for (int row : rows) {
      if (y[row] >= 0) {
        kept[count++] = row;
      }
    }
    return Arrays.copyOf(kept, count);
  }

  /** Each class's places in {@code rows}, which all have a class in {@code y}. */
  static int[][] byClass(int[] y, int[] rows, int classes) {
    int[] counts = new int[classes];
    for (int row : rows) {
      counts[y[row]]++;
    }
    int[][] members = new int[classes][];
    for (int c = 0; c < classes; c++) {
      members[c] = new int[counts[c]];
    }
    for (int i = rows.length - 1; i >= 0; i--) {
      int c = y[rows[i]];
      members[c][--counts[c]] = i;
    }
    return members;
  }

  /** Whether any of the rows lacks a value, other than its class. */
  boolean hasGaps(int[] rows) {
    for (int row : rows) {
      if (hasGap[row]) {
        return true;
      }
    }
    return false;
  }

  /** By row and attribute. */
  synchronized double[][] values() {
    if (values == null) {
      double[][] made = new double[size][];
      for (int row = 0; row < size; row++) {
        made[row] = Rows.valuesOf(instances.get(row));
      }
      values = made;
    }
    return values;
  }

  /** By attribute, with null for the class. */
  Column[] columns() throws InterruptedException {
    if (!hasColumns) {
      // Threads that ask at once share the work, and then each sees to whatever is not done.
      while (claimsColumn()) {
        Part.stopIfInterrupted();
      }
      for (int attribute : features) {
        makeColumn(attribute);
      }
      hasColumns = true;
    }
    return columns;
  }

  /** The same, made with the job's idle cores. */
  Column[] columns(Job job) throws Exception {
    if (!hasColumns) {
      job.each(features.length, () -> index -> claimsColumn());
    }
    return columns();
  }

  private boolean claimsColumn() {
    int index = claimed.getAndUpdate(count -> Math.min(count + 1, features.length));
    if (index < features.length) {
      makeColumn(features[index]);
    }
    return index < features.length;
  }

  private void makeColumn(int attribute) {
    double[][] all = values();
    synchronized (columnLocks[attribute % columnLocks.length]) {
      if (columns[attribute] == null) {
        columns[attribute] = new Column(all, attribute, labels[attribute]);
      }
    }
  }

  /** Good for counts up to this one at least. */
  synchronized Entropy entropy(int largestCount) {
    if (largestCount > size) {
      // Another scale, so it must not take the place of the one that is in use.
      return new Entropy(largestCount);
    }
    if (entropy == null) {
      entropy = new Entropy(size);
    }
    return entropy;
  }

  /** The hash of the row as Weka writes it. */
  synchronized int textHash(int row) {
    if (textHashes[row] == 0) {
      textHashes[row] = instances.get(row).toStringNoWeight().hashCode();
    }
    return textHashes[row];
  }
}
