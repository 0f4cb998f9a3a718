package wekarank.fast;

import java.util.Arrays;

/** One attribute of a table, coded as small numbers and, if it is numeric, sorted once for all. */
final class Column {
  static final int MISSING = -1;
  /** So many codes have a bit each in a long. */
  static final int FEW = Long.SIZE;

  private static final int SLOT_BITS = 8;
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  /** By row: the index of its label, or the rank of its value among the distinct ones. */
  final int[] codes;
  /** The distinct values by rank. This and the rest are null for a nominal attribute. */
  final double[] distinct;
  /** The rows that have a value, in its order. */
  final int[] sorted;
  /** By row: where it stands in {@link #sorted}. */
  final int[] places;

  /** The codes again if they are few, since more of them then stay in the processor's caches. */
  private final byte[] smallCodes;

  Column(double[][] values, int attribute, int labels) {
    codes = new int[values.length];
    double[] hashed = labels > 0 ? null : rankByHashing(values, attribute);
    distinct = labels > 0 || hashed != null ? hashed : distinctValues(values, attribute);
    for (int row = 0; hashed == null && row < codes.length; row++) {
      codes[row] = codeOf(values[row][attribute]);
    }
    smallCodes = (labels > 0 ? labels : distinct.length) <= FEW ? new byte[codes.length] : null;
    for (int row = 0; smallCodes != null && row < codes.length; row++) {
      smallCodes[row] = (byte) codes[row];
    }
    sorted = labels > 0 ? null : new int[codes.length];
    places = labels > 0 ? null : new int[codes.length];
    if (labels == 0) {
      sortByCode();
    }
  }

  /** Of codes that the caller fills in. */
  Column(int[] codes) {
    this.codes = codes;
    distinct = null;
    sorted = null;
    places = null;
    smallCodes = null;
  }

  int code(int row) {
    return smallCodes != null ? smallCodes[row] : codes[row];
  }

  private int codeOf(double value) {
    if (Double.isNaN(value)) {
      return MISSING;
    }
    return distinct == null ? (int) value : Arrays.binarySearch(distinct, value + 0.0);
  }

  /** Fills the codes without sorting the rows, or gives null once the values prove to be many. */
  private double[] rankByHashing(double[][] values, int attribute) {
    // A slot holds a value's place among those found, from 1.
    int[] slots = new int[1 << SLOT_BITS];
    double[] found = new double[slots.length / 2];
    int count = 0;
    for (int row = 0; row < codes.length; row++) {
      double value = values[row][attribute] + 0.0;
      if (Double.isNaN(value)) {
        codes[row] = MISSING;
        continue;
      }
      int slot = (int) (Double.doubleToRawLongBits(value) * SCATTER >>> Long.SIZE - SLOT_BITS);
      while (slots[slot] > 0 && found[slots[slot] - 1] != value) {
        slot = (slot + 1) % slots.length;
      }
      if (slots[slot] == 0) {
        if (count == found.length) {
          return null;
        }
        found[count] = value;
        slots[slot] = ++count;
      }
      codes[row] = slots[slot] - 1;
    }
    double[] inOrder = Arrays.copyOf(found, count);
    Arrays.sort(inOrder);
    int[] ranks = new int[count];
    for (int i = 0; i < count; i++) {
      ranks[i] = Arrays.binarySearch(inOrder, found[i]);
    }
    for (int row = 0; row < codes.length; row++) {
      codes[row] = codes[row] == MISSING ? MISSING : ranks[codes[row]];
    }
    return inOrder;
  }

  private static double[] distinctValues(double[][] values, int attribute) {
    double[] all = new double[values.length];
    for (int row = 0; row < all.length; row++) {
      // Adding zero turns -0.0 into 0.0, which Java would otherwise sort apart.
      all[row] = values[row][attribute] + 0.0;
    }
    Arrays.sort(all);
    int count = 0;
    for (double value : all) {
      if (!Double.isNaN(value) && (count == 0 || value > all[count - 1])) {
        all[count++] = value;
      }
    }
    return Arrays.copyOf(all, count);
  }

  private void sortByCode() {
    int[] next = new int[distinct.length + 1];
    for (int code : codes) {
      if (code != MISSING) {
        next[code + 1]++;
      }
    }
    for (int code = 1; code < next.length; code++) {
      next[code] += next[code - 1];
    }
    for (int row = 0; row < codes.length; row++) {
      if (codes[row] != MISSING) {
        places[row] = next[codes[row]]++;
        sorted[places[row]] = row;
      }
    }
  }
}
