package wekarank.fast;

import weka.classifiers.Classifier;
import weka.classifiers.lazy.IBk;
import weka.core.DistanceFunction;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.neighboursearch.NearestNeighbourSearch;

/** A trained IBk with {@link ColumnSearch} in place of its search, and with its very distance. */
final class IbkModel extends QuickModel {
  private final IBk stock;
  private final IBk twin;

  private IbkModel(IBk stock) {
    this.stock = stock;
    twin = Fields.copy(stock);
    twin.setNearestNeighbourSearchAlgorithm(
        new ColumnSearch(stock.getNearestNeighbourSearchAlgorithm()));
  }

  static QuickModel of(IBk stock) {
    Instances rows = stock.getNearestNeighbourSearchAlgorithm().getInstances();
    if (IbkPart.of(stock) == null || rows == null || rows.isEmpty()) {
      return null;
    }
    Table table = new Table(rows);
    return table.isCovered && table.suitsColumns ? new IbkModel(stock) : null;
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return twin.distributionForInstance(row);
  }

  @Override
  public boolean changes() {
    return true;
  }

  @Override
  long extraBytes() {
    Instances rows = stock.getNearestNeighbourSearchAlgorithm().getInstances();
    return (long) rows.size() * rows.numAttributes() * Double.BYTES;
  }

  /** Predicting widens the distance's ranges, and changes nothing else. */
  @Override
  public Classifier copy() {
    NearestNeighbourSearch search = Fields.copy(stock.getNearestNeighbourSearchAlgorithm());
    DistanceFunction distance = Fields.copy(search.getDistanceFunction());
    Fields.set(distance, "m_Ranges", Fields.copied(Fields.get(distance, "m_Ranges")));
    Fields.set(search, "m_DistanceFunction", distance);
    IBk copy = Fields.copy(stock);
    copy.setNearestNeighbourSearchAlgorithm(search);
    return copy;
  }
}
