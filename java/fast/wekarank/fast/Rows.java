package wekarank.fast;

import java.lang.reflect.Field;
import java.util.Arrays;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;

/** Weka's rows, made and drawn many at a call. All copies of a row share its values. */
public final class Rows {
  private static final Field VALUES = Fields.named(DenseInstance.class, "m_AttValues");

  private Rows() {}

  /** The rows keep these very arrays. */
  public static void addDense(Instances target, double[][] values, double[] weights) {
    for (int row = 0; row < values.length; row++) {
      target.add(new DenseInstance(weights[row], values[row]));
    }
  }

  /** From compressed sparse rows. The column {@code hidden}, unless it is -1, becomes missing. */
  public static void addSparse(
      Instances target, int[] starts, int[] columns, double[] values, double[] weights, int hidden) {
    for (int row = 0; row < weights.length; row++) {
      Instance made =
          new SparseInstance(
              weights[row],
              Arrays.copyOfRange(values, starts[row], starts[row + 1]),
              Arrays.copyOfRange(columns, starts[row], starts[row + 1]),
              target.numAttributes());
      if (hidden >= 0) {
        made.setMissing(hidden);
      }
      target.add(made);
    }
  }

  /**
   * These rows in this order, for one thread to use.
   *
   * <p>A date's format changes as it is used, and learners seed themselves from a row's text, so
   * each subset has its own. None of Weka's classifiers or filters changes any other part of a
   * header or a row.
   */
  public static Instances subset(Instances all, int[] rows) {
    Instances subset = new Instances(all, rows.length);
    for (int at = 0; at < all.numAttributes(); at++) {
      Attribute shared = all.attribute(at);
      if (shared.isDate()) {
        Attribute own = new Attribute(shared.name(), shared.getDateFormat());
        own.setWeight(shared.weight());
        subset.replaceAttributeAt(own, at);
      }
    }
    for (int row : rows) {
      subset.add(all.get(row));
    }
    return subset;
  }

  /** A row's values, which must not be changed. Only a sparse row's are copied. */
  static double[] valuesOf(Instance row) {
    return row instanceof DenseInstance ? (double[]) Fields.get(row, VALUES) : row.toDoubleArray();
  }
}
