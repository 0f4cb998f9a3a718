package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.functions.SMO;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.NominalToBinary;
import weka.filters.unsupervised.attribute.Normalize;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/**
 * What SMO does to a row before its kernel sees it: missing values become the mean or the mode,
 * a nominal attribute of more than two labels becomes a column for each, and every column is
 * scaled to the training rows' range.
 *
 * <p>The class has a column, as in Weka, but no scaled row has a value there.
 */
final class Scaling {
  final int classes;
  /** The number of columns. */
  final int width;

  final int classColumn;

  private final Instances header;
  /** By attribute: its first column. The next one's is where its own end. */
  private final int[] starts;

  private double[] fills;
  /** By column. The class's low is NaN. */
  private double[] lows;

  private double[] highs;
  /** The attributes whose 0 is not 0 once scaled, so that a sparse row gains a value for each. */
  private int[] shifted;

  private Scaling(Instances rows) {
    header = new Instances(rows, 0);
    classes = header.numClasses();
    starts = new int[header.numAttributes() + 1];
    for (int at = 0; at < header.numAttributes(); at++) {
      int labels = at == header.classIndex() ? 0 : header.attribute(at).numValues();
      starts[at + 1] = starts[at] + (labels > 2 ? labels : 1);
    }
    width = starts[header.numAttributes()];
    classColumn = starts[header.classIndex()];
  }

  Scaling(Table table, int[] rows) throws Exception {
    this(table.instances);
    checkNames();
    findFills(table, rows);
    findRanges(table, rows);
    findShifted();
  }

  /** That of a trained model, or null if its filters could meet or make a NaN. */
  static Scaling of(SMO stock) {
    Filter missing = (Filter) Fields.get(stock, "m_Missing");
    Normalize normalize = (Normalize) Fields.get(stock, "m_Filter");
    Scaling scaling = new Scaling(missing.getCopyOfInputFormat());
    scaling.fills = (double[]) Fields.get(missing, "m_ModesAndMeans");
    scaling.lows = normalize.getMinArray();
    scaling.highs = normalize.getMaxArray();
    double[] spans = new double[scaling.width];
    Arrays.setAll(spans, at -> scaling.highs[at] - scaling.lows[at]);
    spans[scaling.classColumn] = 0;
    if (!areFinite(scaling.fills) || !areFinite(spans)) {
      return null;
    }
    scaling.findShifted();
    return scaling;
  }

  static boolean areFinite(double[] values) {
    for (double value : values) {
      if (!Double.isFinite(value)) {
        return false;
      }
    }
    return true;
  }

  /** Weka names a label's column "attribute=label", and refuses a name that is taken. */
  private void checkNames() throws Exception {
    boolean mayClash = false;
    for (int at = 0; at < header.numAttributes(); at++) {
      mayClash |= header.attribute(at).name().indexOf('=') >= 0;
    }
    try {
      if (mayClash && hasLabels()) {
        new NominalToBinary().setInputFormat(header);
      }
    } catch (IllegalArgumentException refusal) {
      throw new NotCovered();
    }
  }

  private boolean hasLabels() {
    for (int at = 0; at < header.numAttributes(); at++) {
      if (at != header.classIndex() && header.attribute(at).isNominal()) {
        return true;
      }
    }
    return false;
  }

  /**
   * An attribute's first tally starts with all the weight, and rounds as in Weka. That of a number
   * loses each gap's weight, and that of a first label the weight of each value that is stored.
   */
  private void findFills(Table table, int[] rows) throws InterruptedException {
    double total = 0;
    for (int row : rows) {
      total += table.weights[row];
    }
    int[] labels = table.labels.clone();
    labels[header.classIndex()] = classes;
    double[][] tallies = new double[labels.length][];
    for (int at = 0; at < labels.length; at++) {
      tallies[at] = new double[labels[at] == 0 ? 2 : labels[at]];
      tallies[at][0] = total;
    }
    for (int row : rows) {
      Part.stopIfInterrupted();
      tally(table.instances.get(row), labels, tallies);
    }
    fills = new double[labels.length];
    for (int at = 0; at < labels.length; at++) {
      double[] tally = tallies[at];
      if (labels[at] > 0) {
        fills[at] = Utils.maxIndex(tally);
      } else if (Utils.gr(tally[0], 0)) {
        fills[at] = tally[1] / tally[0];
      }
    }
  }

  private static void tally(Instance row, int[] labels, double[][] tallies) {
    double weight = row.weight();
    for (int i = 0, stored = row.numValues(); i < stored; i++) {
      int at = row.index(i);
      double value = row.valueSparse(i);
      if (Double.isNaN(value)) {
        tallies[at][0] -= weight;
      } else if (labels[at] == 0) {
        tallies[at][1] += weight * value;
      } else {
        tallies[at][(int) value] += weight;
        tallies[at][0] -= weight;
      }
    }
  }

  private void findRanges(Table table, int[] rows) throws InterruptedException {
    lows = new double[width];
    highs = new double[width];
    Arrays.fill(lows, Double.POSITIVE_INFINITY);
    Arrays.fill(highs, Double.NEGATIVE_INFINITY);
    int[] counts = new int[width];
    for (int row : rows) {
      Part.stopIfInterrupted();
      widenBy(table.instances.get(row), counts);
    }
    for (int at = 0; at < fills.length; at++) {
      // The rows that store nothing have 0, which is the first label.
      int unstored = rows.length;
      for (int column = starts[at]; column < starts[at + 1]; column++) {
        unstored -= counts[column];
      }
      if (unstored > 0) {
        widen(starts[at], isSpread(at) ? 1 : 0);
        counts[starts[at]] += unstored;
      }
    }
    for (int column = 0; column < width; column++) {
      if (counts[column] < rows.length) {
        widen(column, 0);
      }
    }
    lows[classColumn] = Double.NaN;
    highs[classColumn] = 0;
  }

  private void widenBy(Instance row, int[] counts) {
    for (int i = 0, stored = row.numValues(); i < stored; i++) {
      int at = row.index(i);
      double value = row.valueSparse(i);
      value = Double.isNaN(value) ? fills[at] : value;
      int column = isSpread(at) ? starts[at] + (int) value : starts[at];
      widen(column, isSpread(at) ? 1 : value);
      counts[column]++;
    }
  }

  private void widen(int column, double value) {
    if (value < lows[column]) {
      lows[column] = value;
    }
    if (value > highs[column]) {
      highs[column] = value;
    }
  }

  private boolean isSpread(int attribute) {
    return starts[attribute + 1] - starts[attribute] > 1;
  }

  private void findShifted() {
    int[] found = new int[fills.length];
    int count = 0;
    for (int at = 0; at < fills.length; at++) {
      if (scaled(starts[at], isSpread(at) ? 1 : 0) != 0) {
        found[count++] = at;
      }
    }
    shifted = Arrays.copyOf(found, count);
  }

  /** A column that was constant in training is 0, whatever the row has. */
  private double scaled(int column, double value) {
    double span = highs[column] - lows[column];
    return span > 0 ? (value - lows[column]) / span : 0;
  }

  Sparse apply(Instance row) {
    int stored = row.numValues();
    int[] columns = new int[Math.min(stored + shifted.length, fills.length)];
    double[] values = new double[columns.length];
    int count = 0;
    for (int i = 0, next = 0; i < stored || next < shifted.length; ) {
      int own = i < stored ? row.index(i) : fills.length;
      int at = own;
      if (next < shifted.length && shifted[next] <= own) {
        at = shifted[next++];
      }
      double value = at == own ? row.valueSparse(i++) : 0;
      value = Double.isNaN(value) ? fills[at] : value;
      int column = starts[at];
      if (isSpread(at)) {
        column += (int) value;
        // A filter may have added labels since the training. They have no column.
        value = column >= starts[at] && column < starts[at + 1] ? scaled(column, 1) : 0;
      } else {
        value = scaled(column, value);
      }
      if (value != 0) {
        columns[count] = column;
        values[count++] = value;
      }
    }
    return Sparse.of(columns, values, count);
  }

  /** Gives a model the trained filters that do all this, and returns the header that they make. */
  Instances unpackInto(SMO model) throws Exception {
    Filter missing = new ReplaceMissingValues();
    Instances made = through(missing, header, model, "m_Missing");
    Fields.set(missing, "m_ModesAndMeans", fills.clone());
    if (hasLabels()) {
      made = through(new NominalToBinary(), made, model, "m_NominalToBinary");
    }
    Filter normalize = new Normalize();
    made = through(normalize, made, model, "m_Filter");
    Fields.set(normalize, "m_MinArray", lows.clone());
    Fields.set(normalize, "m_MaxArray", highs.clone());
    return made;
  }

  private static Instances through(Filter filter, Instances header, SMO model, String field)
      throws Exception {
    Fields.set(model, field, filter);
    filter.setInputFormat(header);
    return Filter.useFilter(header, filter);
  }
}
