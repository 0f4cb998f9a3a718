package wekarank.fast;

import java.util.Arrays;
import weka.core.SparseInstance;
import weka.core.Utils;

/**
 * What SMO does to a row before its kernel sees it: missing values become the mean or the mode,
 * a nominal attribute of more than two labels becomes a column for each, and every column is
 * scaled to the training rows' range.
 */
final class Scaling {
  /** The number of columns. */
  final int width;

  private final int[] features;
  private final int[] labels;
  /** By attribute. */
  private final double[] fills;
  /** By column. */
  private final double[] lows;
  private final double[] spans;

  Scaling(Table table, int[] rows) {
    features = table.features;
    labels = table.labels;
    double[][] values = table.values();
    double total = 0;
    for (int row : rows) {
      total += table.weights[row];
    }
    fills = new double[labels.length];
    int columns = 0;
    for (int attribute : features) {
      fills[attribute] =
          labels[attribute] == 0
              ? mean(table, rows, attribute, total)
              : mode(table, rows, attribute, total);
      columns += labels[attribute] > 2 ? labels[attribute] : 1;
    }
    width = columns;
    lows = new double[width];
    spans = new double[width];
    findRanges(values, rows);
  }

  private static double mean(Table table, int[] rows, int attribute, double total) {
    double[][] values = table.values();
    double sum = 0;
    double known = total;
    for (int row : rows) {
      if (Double.isNaN(values[row][attribute])) {
        known -= table.weights[row];
      } else {
        sum += table.weights[row] * values[row][attribute];
      }
    }
    return Utils.gr(known, 0) ? sum / known : 0;
  }

  /** The first label starts with all the weight and loses each row's, which rounds as in Weka. */
  private static double mode(Table table, int[] rows, int attribute, double total) {
    double[][] values = table.values();
    boolean isSparse = table.instances.get(0) instanceof SparseInstance;
    double[] weights = new double[table.labels[attribute]];
    weights[0] = total;
    for (int row : rows) {
      double value = values[row][attribute];
      if (isSparse && value == 0) {
        continue;
      }
      if (!Double.isNaN(value)) {
        weights[(int) value] += table.weights[row];
      }
      weights[0] -= table.weights[row];
    }
    return Utils.maxIndex(weights);
  }

  private void findRanges(double[][] values, int[] rows) {
    double[] point = new double[width];
    spread(values[rows[0]], lows);
    double[] highs = lows.clone();
    for (int row : rows) {
      spread(values[row], point);
      for (int i = 0; i < width; i++) {
        if (point[i] < lows[i]) {
          lows[i] = point[i];
        } else if (point[i] > highs[i]) {
          highs[i] = point[i];
        }
      }
    }
    for (int i = 0; i < width; i++) {
      spans[i] = highs[i] - lows[i];
    }
  }

  /** A column that was constant in training is 0, whatever the row has. */
  void apply(double[] row, double[] point) {
    spread(row, point);
    for (int i = 0; i < width; i++) {
      point[i] = spans[i] == 0 ? 0 : (point[i] - lows[i]) / spans[i];
    }
  }

  private void spread(double[] row, double[] point) {
    Arrays.fill(point, 0);
    int column = 0;
    for (int attribute : features) {
      double value = Double.isNaN(row[attribute]) ? fills[attribute] : row[attribute];
      if (labels[attribute] > 2) {
        point[column + (int) value] = 1;
        column += labels[attribute];
      } else {
        point[column++] = value;
      }
    }
  }
}
