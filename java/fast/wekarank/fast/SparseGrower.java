package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.trees.RandomTree;
import weka.core.Instance;

/**
 * Finds whole trees' splits among the values that are not zero. The zeros are whatever is left.
 *
 * <p>A <em>place</em> is an entry of the {@link SparseColumns}. Zero has the rank 0, and any other
 * value has one on its side of that, in the order of the places.
 */
final class SparseGrower extends WholeGrower {
  /** To read so many places costs about what a search for one row's does. */
  private static final int PLACES_PER_LOOKUP = 32;

  private final SparseColumns sparse;
  private final double valuesPerRow;
  /** The present attribute's places that belong to the node's rows. */
  private final int[] found;
  private final Column scratch;

  /** Nodes are numbered. A row, or an attribute, has the number of the last that had it. */
  private long node;
  private final long[] nodeOfRow;
  private final long[] nodeOfAttribute;
  private boolean hasMarkedAttributes;
  private long placesRead;

  SparseGrower(Table table, RandomTree options, int mostRows, SparseColumns sparse)
      throws NotCovered {
    super(table, options, mostRows);
    this.sparse = sparse;
    valuesPerRow = sparse.zero / (double) mostRows;
    found = new int[mostRows];
    scratch = new Column(new int[table.size]);
    nodeOfRow = new long[table.size];
    nodeOfAttribute = new long[table.labels.length];
  }

  @Override
  void startSearch() {
    node++;
    hasMarkedAttributes = false;
    placesRead = 0;
    for (int i = from; i < to; i++) {
      nodeOfRow[rowOf(entries[i])] = node;
    }
  }

  @Override
  void consider(int attribute) {
    if (isUsedUp[attribute] || hasMarkedAttributes && nodeOfAttribute[attribute] != node) {
      return;
    }
    int count = find(attribute);
    if (count > 0 && table.labels[attribute] > 0) {
      tabulateLabels(count);
      considerLabels(attribute);
    } else if (count > 0) {
      considerCuts(attribute, count);
    }
    // A small node draws hundreds of attributes that it lacks, and its own are soon listed.
    if (!hasMarkedAttributes && placesRead > valuesPerRow * (to - from)) {
      markAttributes();
    }
  }

  private int find(int attribute) {
    int count = 0;
    int end = sparse.starts[attribute + 1];
    if ((long) (to - from) * PLACES_PER_LOOKUP < end - sparse.starts[attribute]) {
      return lookUp(attribute);
    }
    for (int place = sparse.starts[attribute]; place < end; place++) {
      if (nodeOfRow[sparse.rows[place]] == node) {
        found[count++] = place;
      }
    }
    placesRead += end - sparse.starts[attribute];
    return count;
  }

  /** The same for a node that has far fewer rows than the attribute has places. */
  private int lookUp(int attribute) {
    int count = 0;
    for (int i = from; i < to; i++) {
      int row = rowOf(entries[i]);
      double value = table.instances.get(row).value(attribute);
      if (value != 0) {
        found[count++] = sparse.entryOf(row, attribute, value);
      }
    }
    Arrays.sort(found, 0, count);
    placesRead += (long) (to - from) * PLACES_PER_LOOKUP;
    return count;
  }

  private void markAttributes() {
    for (int i = from; i < to; i++) {
      Instance row = table.instances.get(rowOf(entries[i]));
      for (int stored = 0; stored < row.numValues(); stored++) {
        nodeOfAttribute[row.index(stored)] = node;
      }
    }
    hasMarkedAttributes = true;
  }

  private void tabulateLabels(int count) {
    for (int i = 0; i < presentCount; i++) {
      cells[present[i]] = counts[present[i]];
    }
    for (int i = 0; i < count; i++) {
      int row = sparse.rows[found[i]];
      cells[table.y[row]] -= weights[row];
      cells[(int) sparse.values[found[i]] * classes + table.y[row]] += weights[row];
    }
  }

  private void considerCuts(int attribute, int count) {
    // The cells hold the weights that are not at zero.
    for (int i = 0; i < count; i++) {
      cells[table.y[sparse.rows[found[i]]]] += weights[sparse.rows[found[i]]];
    }
    boolean awaitsZero = count < to - from;
    for (int i = 0, weight = 0, last = 0; i < count || awaitsZero; ) {
      boolean isZero = awaitsZero && (i == count || sparse.values[found[i]] > 0);
      int rank = isZero ? 0 : rankOf(found[i]);
      if (weight > 0 && valueOf(attribute, last) < valueOf(attribute, rank)) {
        offerCut(attribute, termsBelow(), weight, last, rank);
      }
      last = rank;
      if (isZero) {
        weight += moveZeros();
        awaitsZero = false;
      } else {
        int row = sparse.rows[found[i++]];
        below[table.y[row]] += weights[row];
        weight += weights[row];
      }
    }
    Arrays.fill(cells, 0, classes, 0);
    Arrays.fill(below, 0);
  }

  private int moveZeros() {
    int weight = 0;
    for (int i = 0; i < presentCount; i++) {
      int c = present[i];
      below[c] += counts[c] - cells[c];
      weight += counts[c] - cells[c];
    }
    return weight;
  }

  private int rankOf(int place) {
    return sparse.values[place] < 0 ? place - sparse.zero : place + 1;
  }

  @Override
  double valueOf(int attribute, int rank) {
    return rank == 0 ? 0 : sparse.values[rank < 0 ? rank + sparse.zero : rank - 1];
  }

  @Override
  Column columnOf(int attribute) {
    for (int i = from; i < to; i++) {
      scratch.codes[rowOf(entries[i])] = 0;
    }
    boolean hasLabels = table.labels[attribute] > 0;
    for (int i = find(attribute) - 1; i >= 0; i--) {
      int place = found[i];
      scratch.codes[sparse.rows[place]] = hasLabels ? (int) sparse.values[place] : rankOf(place);
    }
    return scratch;
  }
}
