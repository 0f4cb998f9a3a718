package wekarank.fast;

/** Training met a case, such as one in which Weka fails, that is left to stock Weka. */
final class NotCovered extends Exception {
  private static final long serialVersionUID = 1;
}
