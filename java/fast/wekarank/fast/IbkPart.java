package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.lazy.IBk;
import weka.core.Instances;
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
    // Weka would copy the rows three times. From none, it sets all that does not depend on them.
    model.setDoNotCheckCapabilities(true);
    model.buildClassifier(Rows.subset(table.instances, new int[0]));
    model.setDoNotCheckCapabilities(stock.getDoNotCheckCapabilities());
    Instances kept = Rows.subset(table.instances, table.labelled(rows));
    ((Classifier) Fields.get(model, "m_defaultModel")).buildClassifier(kept);
    int window = stock.getWindowSize();
    if (window > 0 && kept.size() > window) {
      kept = new Instances(kept, kept.size() - window, window);
    }
    Fields.set(model, "m_Train", kept);
    model.getNearestNeighbourSearchAlgorithm().setInstances(kept);
    return model;
  }
}
