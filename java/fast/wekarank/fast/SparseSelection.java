package wekarank.fast;

import weka.classifiers.trees.J48;

/**
 * J48's choice among whole rows, at a cost that follows their values that are not zero.
 *
 * <p>The rows with a zero are never visited: their counts are what the others leave of the node's.
 */
final class SparseSelection extends WholeSelection {
  private final SparseColumns columns;
  /** The present node's rows by class, and those that are parted from the zeros. */
  private int[] counts;
  private final int[] parted;

  /** As {@link #judgeCuts} takes them. There is a cut after every entry, and after the zeros. */
  private final long[] scores;
  private final int[] rowsBelow;
  private final int[] ranks;
  private int cuts;

  SparseSelection(J48 options, Table table, int[] training, int mostRows, SparseColumns columns) {
    super(options, table, training, mostRows);
    this.columns = columns;
    parted = new int[table.classes];
    scores = new long[mostRows];
    rowsBelow = new int[mostRows];
    ranks = new int[mostRows];
  }

  @Override
  WholeSelection another(int mostRows) {
    return new SparseSelection(options, table, training, mostRows, columns);
  }

  @Override
  void start(Twig root) {
    root.endEntry = columns.order.length;
  }

  @Override
  void handDown(Twig node, int[] rows, int[] starts) {
    columns.handDown(node, rows, starts);
  }

  @Override
  void tryAll(Twig node, int[] rows, int first) throws InterruptedException {
    Part.stopIfInterrupted();
    counts = node.counts;
    int[] order = columns.order;
    for (int from = node.firstEntry, to = from; from < node.endEntry; from = to) {
      int attribute = columns.attributes[order[from]];
      while (to < node.endEntry && columns.attributes[order[to]] == attribute) {
        to++;
      }
      if (table.labels[attribute] > 0) {
        tryLabels(attribute, from, to);
      } else if (to - from >= fewest) {
        // One side of any cut has no zeros.
        tryCuts(attribute, from, to);
      }
    }
  }

  private void tryCuts(int attribute, int from, int to) {
    int[] order = columns.order;
    long classTerms = baseScore + entropy.fixed[size];
    long terms = classTerms;
    cuts = 0;
    int positives = from;
    for (; positives < to && columns.values[order[positives]] < 0; positives++) {
      terms += part(positives, 1);
      addCut(order[positives], positives + 1 - from, terms);
    }
    for (int i = from; i < positives; i++) {
      terms += part(i, -1);
    }
    for (int i = positives; i < to; i++) {
      terms += part(i, 1);
    }
    if (to - from < size) {
      addCut(columns.zero, size - (to - positives), terms);
    }
    for (int i = positives; i < to; i++) {
      terms += part(i, -1);
      addCut(order[i], size - (to - i - 1), terms);
    }
    judgeCuts(attribute, cuts - 1, scores, rowsBelow, ranks, columns.values);
  }

  /** Parts a row from the zeros, or with -1 returns it. Gives the change in the cells' terms. */
  private long part(int place, int step) {
    long[] fixed = entropy.fixed;
    int c = classAt(place);
    int before = parted[c];
    int after = before + step;
    parted[c] = after;
    return fixed[after] + fixed[counts[c] - after] - fixed[before] - fixed[counts[c] - before];
  }

  private int classAt(int place) {
    return table.y[columns.rows[columns.order[place]]];
  }

  private void addCut(int entry, int below, long terms) {
    ranks[cuts] = entry;
    rowsBelow[cuts] = below;
    scores[cuts++] = terms - entropy.fixed[below] - entropy.fixed[size - below];
  }

  private void tryLabels(int attribute, int from, int to) {
    long[] fixed = entropy.fixed;
    double[] sizes = new double[table.labels[attribute]];
    sizes[0] = size - (to - from);
    long rise = fixed[size] - fixed[size - (to - from)];
    // What the first label's cells lose of the node's, and then the other labels' own.
    for (int i = from; i < to; i++) {
      int left = counts[classAt(i)] - parted[classAt(i)]++;
      rise += fixed[left - 1] - fixed[left];
    }
    clear(from, to);
    for (int start = from, end = from; start < to; start = end) {
      double label = columns.values[columns.order[start]];
      for (; end < to && columns.values[columns.order[end]] == label; end++) {
        int cell = parted[classAt(end)]++;
        rise += fixed[cell + 1] - fixed[cell];
      }
      clear(start, end);
      rise -= fixed[end - start];
      sizes[(int) label] = end - start;
    }
    rateLabels(attribute, rise / entropy.unit, sizes);
  }

  private void clear(int from, int to) {
    for (int i = from; i < to; i++) {
      parted[classAt(i)] = 0;
    }
  }

  @Override
  void route(Twig node, int[] rows, int from, int to) {
    boolean isNominal = table.labels[node.attribute] > 0;
    for (int i = from; i < to; i++) {
      double value = table.instances.get(rows[i]).value(node.attribute);
      branches[i - from] = isNominal ? (int) value : side(value, node.point);
    }
  }

  @Override
  double[] trainingValues(int attribute) {
    return columns.valuesOf(attribute);
  }
}
