package wekarank.fast;

import java.lang.reflect.Field;
import weka.classifiers.Classifier;
import weka.classifiers.meta.FilteredClassifier;
import weka.core.Instance;
import weka.filters.Filter;

/** A FilteredClassifier's own filters, ahead of the quick form of its model. */
final class FilteredModel extends QuickModel {
  private final FilteredClassifier stock;
  private final FilteredClassifier twin;

  private FilteredModel(FilteredClassifier stock, QuickModel member) {
    this.stock = stock;
    twin = Fields.copy(stock);
    twin.setClassifier(member);
  }

  static QuickModel of(FilteredClassifier stock) throws Exception {
    if (stock.getDoNotCheckForModifiedClassAttribute()) {
      // Its model may know other classes than the rows have.
      return null;
    }
    QuickModel member = QuickModel.of(stock.getClassifier());
    return member == null ? null : new FilteredModel(stock, member);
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
    return ((QuickModel) twin.getClassifier()).extraBytes();
  }

  @Override
  public Classifier copy() throws Exception {
    FilteredClassifier copy = Fields.copy(stock);
    for (Field field : Fields.of(copy)) {
      if (field.get(copy) instanceof Filter) {
        field.set(copy, Filter.makeCopy((Filter) field.get(copy)));
      }
    }
    copy.setClassifier(copyOf(stock.getClassifier(), twin.getClassifier()));
    return copy;
  }
}
