package wekarank.fast;

import weka.core.Attribute;
import weka.core.Instances;
import weka.core.NormalizableDistance;

/** One attribute of IBk's training rows, and its term in their distances from a target. */
final class Axis {
  private final Instances rows;
  private final int attribute;
  private final boolean isNominal;
  /** Labels' indices, or values scaled by {@link #low} and {@link #span}. NaN where missing. */
  private final double[] values;

  private double low = Double.NaN;
  private double span = Double.NaN;
  private boolean hasGaps;
  private boolean isScaled = true;

  Axis(Instances rows, Attribute attribute) {
    this.rows = rows;
    this.attribute = attribute.index();
    isNominal = attribute.isNominal();
    values = rows.attributeToDoubleArray(this.attribute);
  }

  /** Returns false, with the sums spoilt, if this range makes a value infinite or NaN. */
  boolean addSquares(double target, double[] range, double[] sums) {
    if (isNominal) {
      // A missing label differs from every other, and from a missing one.
      for (int i = 0; i < sums.length; i++) {
        sums[i] += values[i] == target ? 0 : 1;
      }
      return true;
    }
    if (range[NormalizableDistance.R_MIN] != low || range[NormalizableDistance.R_WIDTH] != span) {
      rescale(range[NormalizableDistance.R_MIN], range[NormalizableDistance.R_WIDTH]);
    }
    double scaled = scaled(target);
    if (hasGaps || Double.isNaN(target)) {
      addSquaresWithGaps(scaled, sums);
    } else {
      addPlainSquares(scaled, values, sums);
    }
    return isScaled && (Double.isNaN(target) || Double.isFinite(scaled));
  }

  /** Kept plain, so that Java's compiler does several rows at once. */
  private static void addPlainSquares(double target, double[] values, double[] sums) {
    for (int i = 0; i < sums.length; i++) {
      double difference = target - values[i];
      sums[i] += difference * difference;
    }
  }

  private void addSquaresWithGaps(double target, double[] sums) {
    boolean isMissing = Double.isNaN(target);
    double fromMissing = farthestFrom(target);
    for (int i = 0; i < sums.length; i++) {
      double value = values[i];
      double difference =
          Double.isNaN(value) ? fromMissing : isMissing ? farthestFrom(value) : target - value;
      sums[i] += difference * difference;
    }
  }

  /** A missing value is taken to be at the end of the range that is farther from the other. */
  private static double farthestFrom(double value) {
    return Double.isNaN(value) ? 1 : value < 0.5 ? 1 - value : value;
  }

  private void rescale(double low, double span) {
    this.low = low;
    this.span = span;
    isScaled = true;
    for (int i = 0; i < values.length; i++) {
      double value = rows.get(i).value(attribute);
      values[i] = scaled(value);
      hasGaps |= Double.isNaN(value);
      isScaled &= Double.isNaN(value) || Double.isFinite(values[i]);
    }
  }

  private double scaled(double value) {
    return span == 0 && !Double.isNaN(value) ? 0 : (value - low) / span;
  }
}
