package wekarank.fast;

import weka.classifiers.Classifier;
import weka.classifiers.bayes.NaiveBayes;
import weka.core.Attribute;
import weka.core.Instances;
import weka.estimators.Estimator;

/** Weka's own NaiveBayes, whose estimators are filled in a column at a time. */
final class BayesPart extends Part {
  private final NaiveBayes stock;

  private BayesPart(NaiveBayes stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(NaiveBayes stock) {
    boolean isCovered = !stock.getUseKernelEstimator() && !stock.getUseSupervisedDiscretization();
    return isCovered ? new BayesPart(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] rows, Job job) throws Exception {
    if (table.instances.checkForAttributeType(Attribute.DATE)) {
      throw new NotCovered();
    }
    BayesSums sums = new BayesSums(table, table.labelled(rows));
    Estimator[][] estimators = new Estimator[table.features.length][];
    for (int i = 0; i < estimators.length; i++) {
      stopIfInterrupted();
      int attribute = table.features[i];
      estimators[i] = table.labels[attribute] > 0 ? sums.counts(attribute) : sums.bells(attribute);
    }
    NaiveBayes model = Fields.copy(stock);
    Fields.set(model, "m_Distributions", estimators);
    Fields.set(model, "m_ClassDistribution", sums.priors());
    Fields.set(model, "m_NumClasses", table.classes);
    Fields.set(model, "m_Instances", new Instances(table.instances, 0));
    Fields.set(model, "m_Disc", null);
    return model;
  }
}
