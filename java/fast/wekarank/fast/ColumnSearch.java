package wekarank.fast;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import weka.core.Attribute;
import weka.core.EuclideanDistance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.neighboursearch.LinearNNSearch;
import weka.core.neighboursearch.NearestNeighbourSearch;

/**
 * Weka's linear search by Euclidean distance, with all distances worked out a column at a time.
 *
 * <p>The ranges, which each test row widens, and the heap, whose order sets that of the votes, are
 * Weka's own. The training rows must not change, and a target must not be one of them.
 */
final class ColumnSearch extends LinearNNSearch {
  private static final long serialVersionUID = 1;

  /** Hundreds of models may be kept, so Java may take these back when the heap is short. */
  private transient Reference<Layout> layout = new SoftReference<>(null);
  /** During a search, by training row. */
  private transient double[] squares;

  ColumnSearch(NearestNeighbourSearch trained) {
    m_Instances = trained.getInstances();
    m_DistanceFunction = trained.getDistanceFunction();
  }

  @Override
  public Instances kNearestNeighbours(Instance target, int k) throws Exception {
    Layout held = layout.get();
    if (held == null) {
      held = new Layout(m_Instances);
      layout = new SoftReference<>(held);
    }
    squares = held.squares;
    try {
      if (held.labelBits != null) {
        held.labelBits.countDifferences(target, squares);
      } else if (!sumSquares(target, held.axes)) {
        return super.kNearestNeighbours(target, k);
      }
      return neighbours(nearest(k));
    } finally {
      squares = null;
    }
  }

  /** The training rows as bits, if they suit that, and otherwise by column. */
  private static final class Layout {
    final LabelBits labelBits;
    final Axis[] axes;
    final double[] squares;

    Layout(Instances rows) {
      labelBits = LabelBits.of(rows);
      axes = new Axis[labelBits == null ? rows.numAttributes() : 0];
      for (int i = 0; i < axes.length; i++) {
        // Weka's distance takes no notice of dates.
        Attribute attribute = rows.attribute(i);
        boolean counts = i != rows.classIndex() && !attribute.isDate();
        axes[i] = counts ? new Axis(rows, attribute) : null;
      }
      squares = new double[rows.size()];
    }
  }

  /** False if a value could not be scaled. */
  private boolean sumSquares(Instance target, Axis[] axes) throws Exception {
    double[][] ranges = ((EuclideanDistance) m_DistanceFunction).getRanges();
    Arrays.fill(squares, 0);
    for (int i = 0; i < axes.length; i++) {
      if (axes[i] != null && !axes[i].addSquares(target.value(i), ranges[i], squares)) {
        return false;
      }
    }
    return true;
  }

  /** The k nearest, and all that tie with the last of them. */
  private MyHeap nearest(int k) throws Exception {
    MyHeap heap = new MyHeap(k);
    int row = 0;
    for (; row < Math.min(k, squares.length); row++) {
      heap.put(row, squares[row]);
    }
    double farthest = heap.peek().distance;
    while ((row = nextWithin(farthest, row)) < squares.length) {
      if (squares[row] == farthest) {
        heap.putKthNearest(row, farthest);
      } else {
        heap.putBySubstitute(row, squares[row]);
        farthest = heap.peek().distance;
      }
      row++;
    }
    return heap;
  }

  private int nextWithin(double limit, int from) {
    for (int row = from; row < squares.length; row++) {
      if (squares[row] <= limit) {
        return row;
      }
    }
    return squares.length;
  }

  /** The heap gives up its ties first and then the farthest, so the list fills from its end. */
  private Instances neighbours(MyHeap heap) throws Exception {
    int[] rows = new int[heap.totalSize()];
    m_Distances = new double[rows.length];
    for (int i = rows.length - 1; i >= 0; i--) {
      rows[i] = (heap.noOfKthNearest() > 0 ? heap.getKthNearest() : heap.get()).index;
      m_Distances[i] = Math.sqrt(squares[rows[i]]);
    }
    Instances neighbours = new Instances(m_Instances, rows.length);
    for (int row : rows) {
      neighbours.add(m_Instances.get(row));
    }
    return neighbours;
  }
}
