package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.lazy.IBk;
import weka.core.Instances;
import weka.core.neighboursearch.LinearNNSearch;
import weka.core.neighboursearch.NearestNeighbourSearch;

/** Weka's own IBk, with {@link ColumnSearch} in place of its default search. */
final class IbkPart extends Part {
  private final IBk stock;

  private IbkPart(IBk stock) {
    this.stock = stock;
  }

  static Part of(IBk stock) {
    NearestNeighbourSearch search = stock.getNearestNeighbourSearchAlgorithm();
    boolean isCovered =
        search.getClass() == LinearNNSearch.class
            && Arrays.equals(search.getOptions(), new LinearNNSearch().getOptions())
            && stock.getKNN() > 0
            && !stock.getCrossValidate();
    return isCovered ? new IbkPart(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] rows) throws Exception {
    Instances training = new Instances(table.instances, rows.length);
    for (int row : rows) {
      training.add(table.instances.get(row));
    }
    return trained(training);
  }

  /** Predicting widens IBk's ranges, and changes nothing else. */
  @Override
  public Classifier copy(Classifier model) throws Exception {
    ColumnSearch search = searchOf(model);
    IBk twin = trained(search.getInstances());
    double[][] ranges = searchOf(twin).ranges();
    for (int i = 0; i < ranges.length; i++) {
      ranges[i] = search.ranges()[i].clone();
    }
    return twin;
  }

  private static ColumnSearch searchOf(Classifier model) {
    return (ColumnSearch) ((IBk) model).getNearestNeighbourSearchAlgorithm();
  }

  private IBk trained(Instances training) throws Exception {
    IBk model = new IBk(stock.getKNN());
    model.setDistanceWeighting(stock.getDistanceWeighting());
    model.setWindowSize(stock.getWindowSize());
    model.setNearestNeighbourSearchAlgorithm(new ColumnSearch());
    model.setDoNotCheckCapabilities(true);
    model.buildClassifier(training);
    return model;
  }
}
