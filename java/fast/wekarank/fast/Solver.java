package wekarank.fast;

import java.util.BitSet;
import weka.classifiers.functions.SMO;

/**
 * Platt's sequential minimal optimisation for one pair of classes, with the two thresholds of
 * Keerthi and others (2001, modification 1). Each sum is formed in the order that Weka forms it.
 *
 * <p>A row is <em>free</em> while its multiplier is strictly between 0 and its bound.
 */
final class Solver {
  /** A multiplier below this share of its bound is 0. */
  private static final double NEGLIGIBLE = 1000 * Double.MIN_VALUE;

  private final Pair pair;
  private final Machine machine;
  private final Lookups lookups;
  private final double tolerance;
  private final double epsilon;
  private final double[] normal;

  /** By row of the pair. */
  private final int[] classes;
  private final double[] signs;
  private final double[] bounds;
  private final double[] squares;
  private final double[] alphas;
  /** As last worked out for a row that is not free. */
  private final double[] errors;

  /** The free rows, oldest first, with their errors. The newest wins a tie. */
  private final int[] free;
  private final double[] freeErrors;
  private int freeCount;
  /** By row: its place among those, if {@link #isFree} has it. */
  private final int[] places;
  private final BitSet isFree = new BitSet();

  /** The least error of a row that may move up, the greatest of one that may move down. */
  private double up;
  private double low;
  private int upRow;
  private int lowRow;

  /** It starts from the machine's thresholds. The class of its {@code upRow} is positive. */
  Solver(SMO options, Pair pair, int[] classes, double[] bounds, Machine machine)
      throws NotCovered {
    this.pair = pair;
    this.classes = classes;
    this.bounds = bounds;
    this.machine = machine;
    int size = classes.length;
    lookups = new Lookups(SmoPart.cacheSize(options), size);
    tolerance = 2 * options.getToleranceParameter();
    epsilon = options.getEpsilon();
    normal = new double[pair.width];
    signs = new double[size];
    squares = pair.squares;
    alphas = new double[size];
    errors = new double[size];
    free = new int[size];
    freeErrors = new double[size];
    places = new int[size];
    upRow = machine.upRow;
    lowRow = machine.lowRow;
    errors[upRow] = up = machine.up;
    errors[lowRow] = low = machine.low;
    for (int row = 0; row < size; row++) {
      signs[row] = classes[row] == classes[upRow] ? 1 : -1;
    }
  }

  /** Completes the machine, and returns its plane's normal. */
  Sparse solve() throws Exception {
    while (passOverAll()) {
      boolean goesOn = true;
      while (goesOn) {
        goesOn = passOverFree();
      }
    }
    machine.offset = (low + up) / 2;
    machine.up = up;
    machine.low = low;
    machine.upRow = upRow;
    machine.lowRow = lowRow;
    machine.evaluations = lookups.evaluations();
    machine.hits = lookups.hits();
    return pair.widened(normal);
  }

  private boolean passOverAll() throws Exception {
    boolean hasChanged = false;
    for (int row = 0; row < alphas.length; row++) {
      hasChanged |= examine(row);
    }
    return hasChanged;
  }

  /** Goes by row, and sees the rows that become free on the way. */
  private boolean passOverFree() throws Exception {
    boolean hasChanged = false;
    for (int row = isFree.nextSetBit(0); row >= 0; row = isFree.nextSetBit(row + 1)) {
      hasChanged |= examine(row);
      if (up > low - tolerance) {
        return false;
      }
    }
    return hasChanged;
  }

  private boolean examine(int row) throws Exception {
    if (isFree.get(row)) {
      double error = freeErrors[places[row]];
      boolean isOff = low - error > tolerance || error - up > tolerance;
      return isOff && step(low - error > error - up ? lowRow : upRow, row);
    }
    double error = pair.points[row].dot(normal) - signs[row];
    errors[row] = error;
    offerAsThreshold(row);
    return mayMoveUp(row)
        ? low - error > tolerance && step(lowRow, row)
        : error - up > tolerance && step(upRow, row);
  }

  /** For a row that is not free, which can move one way only. */
  private boolean mayMoveUp(int row) {
    return (signs[row] > 0) == (alphas[row] == 0);
  }

  private void offerAsThreshold(int row) {
    if (mayMoveUp(row)) {
      if (errors[row] < up) {
        up = errors[row];
        upRow = row;
      }
    } else if (errors[row] > low) {
      low = errors[row];
      lowRow = row;
    }
  }

  private double errorOf(int row) {
    return isFree.get(row) ? freeErrors[places[row]] : errors[row];
  }

  /** Moves two multipliers together, and returns whether they moved. */
  private boolean step(int a, int b) throws Exception {
    Part.stopIfInterrupted();
    double oldA = alphas[a];
    double oldB = alphas[b];
    boolean areAlike = signs[a] == signs[b];
    double least = Math.max(0, areAlike ? oldA + oldB - bounds[a] : oldB - oldA);
    double most = Math.min(bounds[b], areAlike ? oldA + oldB : bounds[a] + oldB - oldA);
    if (a == b || least >= most) {
      return false;
    }
    lookups.between(a, b);
    double product = pair.dot(a, b);
    double newB = bestBetween(least, most, a, b, product);
    if (Math.abs(newB - oldB) < epsilon * (newB + oldB + epsilon)) {
      return false;
    }
    newB = clipped(newB, bounds[b]);
    double newA = clipped(oldA + signs[a] * signs[b] * (oldB - newB), bounds[a]);
    move(a, newA, b, newB, product);
    findThresholds(a, b);
    return true;
  }

  private double bestBetween(double least, double most, int a, int b, double product) {
    double curvature = 2 * product - squares[a] - squares[b];
    if (curvature < 0) {
      double peak = alphas[b] - signs[b] * (errorOf(a) - errorOf(b)) / curvature;
      return peak < least ? least : peak > most ? most : peak;
    }
    double atLeast = objective(least, a, b, product);
    double atMost = objective(most, a, b, product);
    return atLeast > atMost + epsilon ? least : atLeast < atMost - epsilon ? most : alphas[b];
  }

  /** Platt's objective, but for a constant, with b's multiplier at {@code beta}. */
  private double objective(double beta, int a, int b, double product) {
    double sign = signs[a] * signs[b];
    double pullA = signs[a] * alphas[a];
    double pullB = signs[b] * alphas[b];
    double restA = pair.points[a].dot(normal) - pullA * squares[a] - pullB * product;
    double restB = pair.points[b].dot(normal) - pullA * product - pullB * squares[b];
    double alpha = alphas[a] + sign * alphas[b] - sign * beta;
    return alpha
        + beta
        - 0.5 * squares[a] * alpha * alpha
        - 0.5 * squares[b] * beta * beta
        - sign * product * alpha * beta
        - signs[a] * alpha * restA
        - signs[b] * beta * restB;
  }

  private static double clipped(double alpha, double bound) {
    if (alpha > bound) {
      return bound;
    }
    // The first tests spare nearly every step a product of subnormal numbers, which is slow.
    return alpha <= 0 || (alpha < 1 / Table.LARGEST && alpha <= NEGLIGIBLE * bound) ? 0 : alpha;
  }

  private void move(int a, double newA, int b, double newB, double product) {
    double byA = signs[a] * (newA - alphas[a]);
    double byB = signs[b] * (newB - alphas[b]);
    errors[a] = errorOf(a);
    errors[b] = errorOf(b);
    setAlpha(a, newA);
    setAlpha(b, newB);
    errors[a] += byA * squares[a] + byB * product;
    errors[b] += byA * product + byB * squares[b];
    pair.points[a].addTo(normal, byA);
    pair.points[b].addTo(normal, byB);
    // Weka gives the class a weight too, which it saves and never uses.
    normal[pair.classColumn] += byA * classes[a];
    normal[pair.classColumn] += byB * classes[b];
    pair.addProducts(byA, a, byB, b, free, freeCount, freeErrors);
    int others = freeCount - (isFree.get(a) ? 1 : 0) - (isFree.get(b) ? 1 : 0);
    lookups.withFree(a, b, free, freeCount, others);
  }

  private void setAlpha(int row, double alpha) {
    alphas[row] = alpha;
    boolean becomesFree = alpha > 0 && alpha < bounds[row];
    if (becomesFree == isFree.get(row)) {
      return;
    }
    isFree.set(row, becomesFree);
    if (becomesFree) {
      put(freeCount++, row, errors[row]);
      return;
    }
    freeCount--;
    for (int place = places[row]; place < freeCount; place++) {
      put(place, free[place + 1], freeErrors[place + 1]);
    }
  }

  private void put(int place, int row, double error) {
    free[place] = row;
    freeErrors[place] = error;
    places[row] = place;
  }

  /** Among the free rows and the two that have just moved. */
  private void findThresholds(int a, int b) throws NotCovered {
    double least = Double.MAX_VALUE;
    double most = -Double.MAX_VALUE;
    upRow = -1;
    lowRow = -1;
    for (int place = freeCount - 1; place >= 0; place--) {
      double error = freeErrors[place];
      if (error < least) {
        least = error;
        upRow = free[place];
      }
      if (error > most) {
        most = error;
        lowRow = free[place];
      }
    }
    up = least;
    low = most;
    if (!isFree.get(a)) {
      offerAsThreshold(a);
    }
    if (!isFree.get(b)) {
      offerAsThreshold(b);
    }
    if (upRow < 0 || lowRow < 0) {
      throw new NotCovered();
    }
  }
}
