package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.Stats;
import weka.core.Utils;

/**
 * Grows, collapses and prunes J48's tree of rows that weigh 1 and lack no value.
 *
 * <p>Each node has a stretch of one array of row numbers. Counts are exact, so their order there
 * does not matter, and a node's fate depends on nothing outside its stretch. It is therefore pruned
 * as soon as it is grown, and its sons may grow on different threads.
 */
final class WholeTree {
  /** By how many expected errors the simpler tree may be the worse. */
  private static final double LENIENCE = 0.1;
  /** Another thread needs scratch space, some as long as the table. Fewer rows do not repay it. */
  private static final int LEAST_SHARED_ROWS = 200;
  private static final int MOST_SHARES = 256;

  private final J48 options;
  private final Table table;
  private final int[] rows;
  private final Job job;

  /** The rows all have a class. Their array becomes the tree's own. */
  WholeTree(J48 options, Table table, int[] rows, Job job) {
    this.options = options;
    this.table = table;
    this.rows = rows;
    this.job = job;
    // Columns are then read from start to end, which suits the processor's caches.
    Arrays.sort(rows);
  }

  Twig grow(WholeSelection selection) throws Exception {
    Twig root = new Twig().holding(table, rows, 0, rows.length);
    selection.start(root);
    return grow(root, 0, selection);
  }

  /** Returns the node, or the one that is raised to its place. Its rows start at {@code from}. */
  private Twig grow(Twig node, int from, WholeSelection selection) throws Exception {
    node.mistakes = node.size - node.most;
    if (node.mistakes == 0
        || node.size < 2 * options.getMinNumObj()
        || !selection.split(node, rows, from)) {
      return leaf(node);
    }
    int[] starts = selection.partition(node, rows, from, from + node.size);
    Twig[] sons = node.sons;
    for (int i = 0; i < sons.length; i++) {
      sons[i] = new Twig().holding(table, rows, starts[i], starts[i + 1]);
    }
    node.firstCounts = node.countsBySon();
    selection.handDown(node, rows, starts);
    int largest = sons[node.largestSon()].size;
    if (node.size - largest > Math.max(LEAST_SHARED_ROWS, table.size / MOST_SHARES)) {
      growApart(sons, starts, largest, selection);
    } else {
      for (int i = 0; i < sons.length; i++) {
        sons[i] = grow(sons[i], starts[i], selection);
      }
    }
    int mistakes = 0;
    for (Twig son : sons) {
      mistakes += son.mistakes;
    }
    if (options.getCollapseTree() && mistakes == node.mistakes) {
      return leaf(node);
    }
    Twig kept = options.getUnpruned() ? node : prune(node, starts, selection);
    kept.mistakes = mistakes;
    return kept;
  }

  private void growApart(Twig[] sons, int[] starts, int largest, WholeSelection selection)
      throws Exception {
    Thread caller = Thread.currentThread();
    job.each(
        sons.length,
        () -> {
          WholeSelection own =
              Thread.currentThread() == caller ? selection : selection.another(largest);
          return i -> sons[i] = grow(sons[i], starts[i], own);
        });
  }

  private Twig leaf(Twig node) {
    node.sons = null;
    node.firstCounts = null;
    node.errors = errors(node.size, node.most);
    return node;
  }

  /** The best of the node as a leaf, its largest son in its place, and the node as it is. */
  private Twig prune(Twig node, int[] starts, WholeSelection selection) throws Exception {
    node.errors = 0;
    for (Twig son : node.sons) {
      node.errors += son.errors;
    }
    int largest = node.largestSon();
    double ifRaised = Double.MAX_VALUE;
    if (options.getSubtreeRaising()) {
      int[] others = new int[node.size - node.sons[largest].size];
      int before = starts[largest] - starts[0];
      System.arraycopy(rows, starts[0], others, 0, before);
      System.arraycopy(rows, starts[largest + 1], others, before, others.length - before);
      ifRaised = errorsWith(node.sons[largest], others, 0, others.length, selection);
    }
    double asLeaf = errors(node.size, node.most);
    if (Utils.smOrEq(asLeaf, Math.min(node.errors, ifRaised) + LENIENCE)) {
      return leaf(node);
    }
    if (Utils.smOrEq(ifRaised, node.errors + LENIENCE)) {
      return refill(node.sons[largest], starts[0], starts[0] + node.size, selection);
    }
    return node;
  }

  /** Gives a pruned node these rows, which include its own, and prunes it again. */
  private Twig refill(Twig node, int from, int to, WholeSelection selection) throws Exception {
    if (to - from == node.size) {
      return node;
    }
    Part.stopIfInterrupted();
    node.holding(table, rows, from, to);
    if (node.sons == null) {
      return leaf(node);
    }
    int[] starts = selection.partition(node, rows, from, to);
    for (int i = 0; i < node.sons.length; i++) {
      node.sons[i] = refill(node.sons[i], starts[i], starts[i + 1], selection);
    }
    return prune(node, starts, selection);
  }

  /**
   * The errors expected of a pruned node, were these rows to join its own.
   *
   * <p>Weka sends its own down again too, which in a deep tree costs more than growing it.
   */
  private double errorsWith(Twig node, int[] added, int from, int to, WholeSelection selection) {
    if (from == to) {
      return node.errors;
    }
    if (node.sons == null) {
      int most = node.most;
      for (int i = from; i < to; i++) {
        most = Math.max(most, ++node.counts[table.y[added[i]]]);
      }
      for (int i = from; i < to; i++) {
        node.counts[table.y[added[i]]]--;
      }
      return errors(node.size + to - from, most);
    }
    int[] starts = selection.partition(node, added, from, to);
    double errors = 0;
    for (int i = 0; i < node.sons.length; i++) {
      errors += errorsWith(node.sons[i], added, starts[i], starts[i + 1], selection);
    }
    return errors;
  }

  private double errors(int size, int correct) {
    int wrong = size - correct;
    return size == 0 ? 0 : wrong + Stats.addErrs(size, wrong, options.getConfidenceFactor());
  }
}
