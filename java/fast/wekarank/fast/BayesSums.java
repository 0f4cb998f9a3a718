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

  /** As given, which is where Weka's sorting starts from. */
  private final int[] given;

  /** The same in the table's order, which memory reads fastest, until Weka's is needed. */
  private int[] rows;

  private WeightedRows[] byClass;
  private boolean isInWekasOrder;

  /** The rows must all have a class. */
  BayesSums(Table table, int[] rows) throws Exception {
    this.table = table;
    given = rows;
    columns = new CodedColumns(table, rows);
    double total = Math.max(table.classes, table.mostBranches());
    double unit = 1;
    for (int row : rows) {
      total += table.weights[row];
      unit = unitOf(table.weights[row], unit);
    }
    weightUnits = total / unit;
    group(ascending(rows, table.size));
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

  private static int[] ascending(int[] rows, int size) {
    int[] ends = new int[size];
    for (int row : rows) {
      ends[row]++;
    }
    for (int row = 1; row < size; row++) {
      ends[row] += ends[row - 1];
    }
    int[] ascending = new int[rows.length];
    for (int row : rows) {
      ascending[--ends[row]] = row;
    }
    return ascending;
  }

  private void group(int[] ordered) {
    rows = ordered;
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
    RowSorter sorter = new RowSorter(given);
    for (int i = first; i < features.length; i++) {
      Part.stopIfInterrupted();
      if (table.labels[features[i]] == 0) {
        sorter.sortBy(columns.codes(features[i]));
      }
    }
    group(sorter.rows());
    isInWekasOrder = true;
  }

  private boolean hasTies(int attribute) {
    return present(columns.codes(attribute), columns.distinct(attribute)).length < rows.length;
  }

  /** The codes of the values that the rows have, in order. */
  private int[] present(int[] codes, double[] values) {
    boolean[] isPresent = new boolean[values.length];
    int count = 0;
    for (int i = 0; i < rows.length && count < values.length; i++) {
      int code = codes[rows[i]];
      if (code != Column.MISSING && !isPresent[code]) {
        isPresent[code] = true;
        count++;
      }
    }
    int[] present = new int[count];
    for (int code = 0, i = 0; i < count; code++) {
      present[i] = code;
      i += isPresent[code] ? 1 : 0;
    }
    return present;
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
    int[] present = present(codes, values);
    double precision = meanGap(values, present);
    double[] rounded = new double[values.length];
    double unit = 1;
    double largest = 1;
    for (int code : present) {
      rounded[code] = Math.rint(values[code] / precision) * precision;
      unit = unitOf(rounded[code], unit);
      largest = Math.max(largest, Math.abs(rounded[code]));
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

  private static double meanGap(double[] values, int[] present) {
    double total = 0;
    for (int i = 1; i < present.length; i++) {
      total += values[present[i]] - values[present[i - 1]];
    }
    return present.length > 1 ? total / (present.length - 1) : USUAL_PRECISION;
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
