package wekarank.fast;

/** The numbers that {@link java.util.Random} is specified to give, without its atomic updates. */
final class Dice {
  private static final long MULTIPLIER = 0x5DEECE66DL;
  private static final long MASK = (1L << 48) - 1;

  private long state;

  Dice(long seed) {
    state = (seed ^ MULTIPLIER) & MASK;
  }

  int nextInt() {
    return bits(32);
  }

  int nextInt(int bound) {
    int drawn = bits(31);
    if (Integer.bitCount(bound) == 1) {
      return (int) ((bound * (long) drawn) >> 31);
    }
    // A draw from the last, incomplete run of remainders overflows here, and is made again.
    while (drawn - drawn % bound + (bound - 1) < 0) {
      drawn = bits(31);
    }
    return drawn % bound;
  }

  double nextDouble() {
    return (((long) bits(26) << 27) + bits(27)) * 0x1.0p-53;
  }

  private int bits(int count) {
    state = (state * MULTIPLIER + 11) & MASK;
    return (int) (state >>> (48 - count));
  }
}
