package wekarank.fast;

import java.lang.reflect.Field;
import weka.estimators.DiscreteEstimator;
import weka.estimators.Estimator;
import weka.estimators.NormalEstimator;

/**
 * The estimators of one NaiveBayes, each summed over a class's rows.
 *
 * <p>Weka sorts the rows by each numeric attribute in turn, and sums in the order that is left.
 * That order is worked out only once a sum turns up that might be rounded.
 */
final class BayesSums {
  /** For an attribute with fewer than two values. */
  private static final double USUAL_PRECISION = 0.01;
  /**
   * Sums of this many units are exact, with bits to spare: rounding then cannot hide the spread of
   * unequal values, which is half a unit at least.
   */
  private static final double MOST_UNITS = 0x1p48;

  private static final Field WEIGHT = Fields.named(NormalEstimator.class, "m_SumOfWeights");
  private static final Field SUM = Fields.named(NormalEstimator.class, "m_SumOfValues");
  private static final Field SQUARES = Fields.named(NormalEstimator.class, "m_SumOfValuesSq");

  private final Table table;
  private final CodedColumns columns;
  /** All the weight, with the counts that labels start from, in units that divide each part. */
  private final double weightUnits;

  private int[] rows;
  private WeightedRows[] byClass;
  private boolean isInWekasOrder;

  /** The rows must all have a class. */
  BayesSums(Table table, int[] rows) throws Exception {
    this.table = table;
    this.rows = rows;
    columns = new CodedColumns(table, rows);
    double total = Math.max(table.classes, table.mostBranches());
    double unit = 1;
    for (int row : rows) {
      total += table.weights[row];
      unit = unitOf(table.weights[row], unit);
    }
    weightUnits = total / unit;
    group();
    if (weightUnits > MOST_UNITS) {
      takeWekasOrder();
    }
  }

  /** The largest power of two, up to {@code unit}, that divides the value, or one too small. */
  private static double unitOf(double value, double unit) {
    while (unit * MOST_UNITS >= 1 && Math.rint(value / unit) * unit != value) {
      unit /= 2;
    }
    return unit;
  }

  private void group() {
    int[][] places = Table.byClass(table.y, rows, table.classes);
    byClass = new WeightedRows[places.length];
    for (int c = 0; c < places.length; c++) {
      byClass[c] = new WeightedRows(places[c].length);
      for (int place : places[c]) {
        byClass[c].add(rows[place], table.weights[rows[place]]);
      }
    }
  }

  private void takeWekasOrder() throws InterruptedException {
    if (isInWekasOrder) {
      return;
    }
    int[] features = table.features;
    // A sort without ties leaves no trace of those before it.
    int first = features.length - 1;
    while (first > 0 && (table.labels[features[first]] > 0 || hasTies(features[first]))) {
      first--;
    }
    RowSorter sorter = new RowSorter(rows);
    for (int i = first; i < features.length; i++) {
      Part.stopIfInterrupted();
      if (table.labels[features[i]] == 0) {
        sorter.sortBy(columns.codes(features[i]));
      }
    }
    rows = sorter.rows();
    group();
    isInWekasOrder = true;
  }

  private boolean hasTies(int attribute) {
    int slots = columns.distinct(attribute).length + 1;
    if (slots < rows.length) {
      return true;
    }
    int count = 0;
    for (boolean isPresent : present(columns.codes(attribute), slots)) {
      count += isPresent ? 1 : 0;
    }
    return count < rows.length;
  }

  /** By code plus one, so that a missing value comes first. */
  private boolean[] present(int[] codes, int slots) {
    boolean[] isPresent = new boolean[slots];
    for (int row : rows) {
      isPresent[codes[row] + 1] = true;
    }
    return isPresent;
  }

  Estimator priors() {
    DiscreteEstimator priors = new DiscreteEstimator(table.classes, true);
    for (int row : rows) {
      priors.addValue(table.y[row], table.weights[row]);
    }
    return priors;
  }

  /** By class, for a nominal attribute. */
  Estimator[] counts(int attribute) {
    int[] codes = columns.codes(attribute);
    Estimator[] counts = new Estimator[table.classes];
    for (int c = 0; c < counts.length; c++) {
      counts[c] = count(byClass[c], codes, table.labels[attribute]);
    }
    return counts;
  }

  private static Estimator count(WeightedRows members, int[] codes, int labels) {
    DiscreteEstimator counts = new DiscreteEstimator(labels, true);
    for (int i = 0; i < members.size; i++) {
      int code = codes[members.rows[i]];
      if (code != Column.MISSING) {
        counts.addValue(code, members.weights[i]);
      }
    }
    return counts;
  }

  /** By class, for a numeric attribute. */
  Estimator[] bells(int attribute) throws Exception {
    int[] codes = columns.codes(attribute);
    double[] values = columns.distinct(attribute);
    boolean[] isPresent = present(codes, values.length + 1);
    double precision = meanGap(values, isPresent);
    double[] rounded = new double[values.length];
    double unit = 1;
    double largest = 1;
    for (int code = 0; code < values.length; code++) {
      if (isPresent[code + 1]) {
        rounded[code] = Math.rint(values[code] / precision) * precision;
        unit = unitOf(rounded[code], unit);
        largest = Math.max(largest, Math.abs(rounded[code]));
      }
    }
    boolean isExact = (largest / unit) * (largest / unit) * weightUnits <= MOST_UNITS;
    if (!isExact) {
      takeWekasOrder();
    }
    Estimator[] bells = new Estimator[table.classes];
    NormalEstimator sums = new NormalEstimator(precision);
    double leastSpread = sums.getStdDev();
    for (int c = 0; c < bells.length; c++) {
      boolean isAllZero = sum(byClass[c], codes, rounded, sums);
      NormalEstimator bell = new NormalEstimator(precision).aggregate(sums);
      // Where the sums show no spread, Weka keeps the last that it saw on the way to them.
      boolean isSettled = isExact || isAllZero || bell.getStdDev() > leastSpread;
      bells[c] = isSettled ? bell : rowByRow(byClass[c], codes, values, precision);
    }
    return bells;
  }

  private static double meanGap(double[] values, boolean[] isPresent) {
    double total = 0;
    int gaps = -1;
    for (int code = 0, last = 0; code < values.length; code++) {
      if (isPresent[code + 1]) {
        total += ++gaps > 0 ? values[code] - values[last] : 0;
        last = code;
      }
    }
    return gaps > 0 ? total / gaps : USUAL_PRECISION;
  }

  /** Sets the three sums of {@code target}, and tells whether every value was zero. */
  private static boolean sum(
      WeightedRows members, int[] codes, double[] values, NormalEstimator target)
      throws IllegalAccessException {
    double weight = 0;
    double sum = 0;
    double squares = 0;
    double sizes = 0;
    for (int i = 0; i < members.size; i++) {
      int code = codes[members.rows[i]];
      if (code != Column.MISSING) {
        double value = values[code];
        weight += members.weights[i];
        sum += value * members.weights[i];
        squares += value * value * members.weights[i];
        sizes += Math.abs(value);
      }
    }
    WEIGHT.setDouble(target, weight);
    SUM.setDouble(target, sum);
    SQUARES.setDouble(target, squares);
    return sizes == 0;
  }

  private static Estimator rowByRow(
      WeightedRows members, int[] codes, double[] values, double precision) {
    NormalEstimator bell = new NormalEstimator(precision);
    for (int i = 0; i < members.size; i++) {
      int code = codes[members.rows[i]];
      if (code != Column.MISSING) {
        bell.addValue(values[code], members.weights[i]);
      }
    }
    return bell;
  }
}
