package wekarank.fast;

import java.util.Arrays;
import weka.core.Instance;
import weka.core.Instances;

/** Rows of nominal attributes alone, with a bit for each label. Shared bits are equal values. */
final class LabelBits {
  /** With more labels than this to an attribute, comparing the attributes is quicker. */
  private static final int MOST_LABELS_EACH = Long.SIZE;

  /** By attribute: its first label's bit, or -1 for the class. */
  private final int[] firstBits;
  /** By word, then row. */
  private final long[][] words;

  private LabelBits(Instances rows, int[] firstBits, int bits) {
    this.firstBits = firstBits;
    words = new long[(bits + Long.SIZE - 1) / Long.SIZE][rows.size()];
    for (int row = 0; row < rows.size(); row++) {
      long[] packed = pack(rows.get(row));
      for (int word = 0; word < words.length; word++) {
        words[word][row] = packed[word];
      }
    }
  }

  /** Null if these rows do not suit. */
  static LabelBits of(Instances rows) {
    int[] firstBits = new int[rows.numAttributes()];
    int bits = 0;
    for (int i = 0; i < firstBits.length; i++) {
      if (!rows.attribute(i).isNominal()) {
        return null;
      }
      firstBits[i] = i == rows.classIndex() ? -1 : bits;
      bits += i == rows.classIndex() ? 0 : rows.attribute(i).numValues();
    }
    return bits > MOST_LABELS_EACH * firstBits.length ? null : new LabelBits(rows, firstBits, bits);
  }

  /** A missing value sets no bit, and so differs from everything. */
  private long[] pack(Instance row) {
    long[] packed = new long[words.length];
    for (int i = 0; i < firstBits.length; i++) {
      double value = row.value(i);
      if (firstBits[i] >= 0 && !Double.isNaN(value)) {
        int bit = firstBits[i] + (int) value;
        packed[bit >>> 6] |= 1L << bit;
      }
    }
    return packed;
  }

  void countDifferences(Instance target, double[] counts) {
    long[] packed = pack(target);
    Arrays.fill(counts, firstBits.length - 1);
    for (int word = 0; word < words.length; word++) {
      long[] rows = words[word];
      long bits = packed[word];
      for (int row = 0; row < counts.length; row++) {
        counts[row] -= Long.bitCount(rows[row] & bits);
      }
    }
  }
}
