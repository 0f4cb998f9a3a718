package wekarank.fast;

import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;

/** A row that still knows its number in the table after Weka has copied it. */
final class NumberedRow extends DenseInstance {
  private static final long serialVersionUID = 1;

  private final int number;

  NumberedRow(int number, double weight, double[] values) {
    super(weight, values);
    this.number = number;
  }

  static int numberAt(Instances rows, int place) {
    return ((NumberedRow) rows.get(place)).number;
  }

  @Override
  public Object copy() {
    NumberedRow copy = new NumberedRow(number, m_Weight, m_AttValues);
    copy.m_Dataset = m_Dataset;
    return copy;
  }
}
