package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.lazy.IBk;
import weka.core.neighboursearch.LinearNNSearch;
import weka.core.neighboursearch.NearestNeighbourSearch;

/** Weka's own IBk, which only keeps the rows. The gain is in {@link IbkModel}. */
final class IbkPart extends Part {
  private static final String[] USUAL_SEARCH = new LinearNNSearch().getOptions();

  private final IBk stock;

  private IbkPart(IBk stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(IBk stock) {
    NearestNeighbourSearch search = stock.getNearestNeighbourSearchAlgorithm();
    boolean isCovered =
        search.getClass() == LinearNNSearch.class
            && Arrays.equals(search.getOptions(), USUAL_SEARCH)
            && stock.getKNN() > 0
            && !stock.getCrossValidate();
    return isCovered ? new IbkPart(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] rows, Job job) throws Exception {
    table.needColumns();
    IBk model = Fields.copy(stock);
    model.setNearestNeighbourSearchAlgorithm(new LinearNNSearch());
    model.setDoNotCheckCapabilities(true);
    model.buildClassifier(Rows.subset(table.instances, rows));
    model.setDoNotCheckCapabilities(stock.getDoNotCheckCapabilities());
    return model;
  }
}
