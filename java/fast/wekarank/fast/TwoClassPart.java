package wekarank.fast;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import weka.classifiers.Classifier;
import weka.classifiers.meta.MultiClassClassifier;
import weka.classifiers.rules.ZeroR;
import weka.core.Attribute;
import weka.core.Instances;
import weka.core.WeightedInstancesHandler;
import weka.filters.Filter;

/**
 * MultiClassClassifier, by pairs or each class against the rest, with its learner's part.
 *
 * <p>Weka sends every row through every pair's filter. Here a filter gets only its pair's rows.
 */
final class TwoClassPart extends Part {
  private final MultiClassClassifier stock;

  private TwoClassPart(MultiClassClassifier stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(MultiClassClassifier stock) {
    Classifier learner = stock.getClassifier();
    boolean isCovered =
        hasPlainTally(stock)
            && learner instanceof WeightedInstancesHandler
            && Part.of(learner) != null;
    return isCovered ? new TwoClassPart(stock) : null;
  }

  static boolean hasPlainTally(MultiClassClassifier stock) {
    return isByPairs(stock)
        ? !stock.getUsePairwiseCoupling()
        : stock.getMethod().getSelectedTag().getID() == MultiClassClassifier.METHOD_1_AGAINST_ALL;
  }

  static boolean isByPairs(MultiClassClassifier stock) {
    return stock.getMethod().getSelectedTag().getID() == MultiClassClassifier.METHOD_1_AGAINST_1;
  }

  /** In Weka's order. */
  static int[][] pairs(int classes) {
    int[][] pairs = new int[classes * (classes - 1) / 2][];
    for (int first = 0, next = 0; first < classes; first++) {
      for (int second = first + 1; second < classes; second++) {
        pairs[next++] = new int[] {first, second};
      }
    }
    return pairs;
  }

  @Override
  Classifier build(Table table, int[] given, Job job) throws Exception {
    Instances rows = Rows.subset(table.instances, given);
    stock.getCapabilities().testWithFail(rows);
    rows.deleteWithMissingClass();
    if (rows.isEmpty()) {
      throw new NotCovered();
    }
    // From no rows and an idle learner, Weka lays out the filters and the headers.
    MultiClassClassifier model = Fields.copy(stock);
    model.setClassifier(new ZeroR());
    model.buildClassifier(new Instances(rows, 0));
    model.setClassifier(stock.getClassifier());
    ((ZeroR) Fields.get(model, "m_ZeroR")).buildClassifier(rows);

    Classifier[] members = (Classifier[]) Fields.get(model, "m_Classifiers");
    if (members.length == 1) {
      members[0] = trained(stock.getClassifier(), rows, job);
      return model;
    }
    Job.Task training = isByPairs(stock) ? ofPairs(model, rows, job) : ofClasses(model, rows, job);
    AtomicInteger done = new AtomicInteger();
    Job.Task counted =
        index -> {
          training.run(index);
          job.share = done.incrementAndGet() / (double) members.length;
        };
    if (rows.checkForAttributeType(Attribute.DATE)) {
      // The members' rows share the formats of their dates.
      for (int index = 0; index < members.length; index++) {
        counted.run(index);
      }
    } else {
      job.each(members.length, () -> counted);
    }
    return model;
  }

  private Job.Task ofPairs(MultiClassClassifier model, Instances rows, Job job) {
    Classifier[] members = (Classifier[]) Fields.get(model, "m_Classifiers");
    Filter[] filters = (Filter[]) Fields.get(model, "m_ClassFilters");
    double[] weights = (double[]) Fields.get(model, "m_SumOfWeights");
    int[][] pairs = pairs(rows.numClasses());
    int[] y = rows.stream().mapToInt(row -> (int) row.classValue()).toArray();
    int[][] byClass = Table.byClass(y, IntStream.range(0, y.length).toArray(), rows.numClasses());
    return index -> {
      Instances both = merged(rows, byClass[pairs[index][0]], byClass[pairs[index][1]]);
      if (both.isEmpty()) {
        members[index] = null;
        filters[index] = null;
        return;
      }
      both = Filter.useFilter(both, filters[index]);
      both.setClassIndex(rows.classIndex());
      members[index] = trained(stock.getClassifier(), both, job);
      weights[index] = both.sumOfWeights();
    };
  }

  private static Instances merged(Instances rows, int[] first, int[] second) {
    Instances both = new Instances(rows, first.length + second.length);
    for (int i = 0, j = 0; i < first.length || j < second.length; ) {
      boolean isFirst = j == second.length || i < first.length && first[i] < second[j];
      both.add(rows.get(isFirst ? first[i++] : second[j++]));
    }
    return both;
  }

  private Job.Task ofClasses(MultiClassClassifier model, Instances rows, Job job) {
    Classifier[] members = (Classifier[]) Fields.get(model, "m_Classifiers");
    Filter[] filters = (Filter[]) Fields.get(model, "m_ClassFilters");
    return index ->
        members[index] = trained(stock.getClassifier(), Filter.useFilter(rows, filters[index]), job);
  }
}
