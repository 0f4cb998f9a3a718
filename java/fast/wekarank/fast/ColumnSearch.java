package wekarank.fast;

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

  /** All three are made at the first search. */
  private transient Axis[] axes;
  private transient LabelBits labelBits;
  private transient double[] squares;

  ColumnSearch(NearestNeighbourSearch trained) {
    m_Instances = trained.getInstances();
    m_DistanceFunction = trained.getDistanceFunction();
  }

  @Override
  public Instances kNearestNeighbours(Instance target, int k) throws Exception {
    if (squares == null) {
      prepare();
    }
    if (labelBits != null) {
      labelBits.countDifferences(target, squares);
    } else if (!sumSquares(target)) {
      return super.kNearestNeighbours(target, k);
    }
    return neighbours(nearest(k));
  }

  private void prepare() {
    labelBits = LabelBits.of(m_Instances);
    if (labelBits == null) {
      axes = new Axis[m_Instances.numAttributes()];
      for (int i = 0; i < axes.length; i++) {
        // Weka's distance takes no notice of dates.
        Attribute attribute = m_Instances.attribute(i);
        boolean counts = i != m_Instances.classIndex() && !attribute.isDate();
        axes[i] = counts ? new Axis(m_Instances, attribute) : null;
      }
    }
    squares = new double[m_Instances.size()];
  }

  /** False if a value could not be scaled. */
  private boolean sumSquares(Instance target) throws Exception {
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
