package wekarank.fast;

import weka.classifiers.Classifier;
import weka.classifiers.meta.MultiClassClassifier;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.filters.Filter;

/** A MultiClassClassifier's tally of the quick forms of its members. */
final class TwoClassModel extends QuickModel {
  private final MultiClassClassifier stock;
  /** Null for a pair without rows. */
  private final Classifier[] members;
  /** Null if each member stands for one class against the rest. */
  private final int[][] pairs;

  private final Classifier fallback;
  private final Attribute twoClasses;
  /** The last rows' header, and the same with two classes. Strings are known by their header. */
  private volatile Instances[] headers = new Instances[2];

  private TwoClassModel(MultiClassClassifier stock, Classifier[] members) {
    this.stock = stock;
    this.members = members;
    fallback = (Classifier) Fields.get(stock, "m_ZeroR");
    int classes = ((Attribute) Fields.get(stock, "m_ClassAttribute")).numValues();
    pairs = TwoClassPart.isByPairs(stock) ? TwoClassPart.pairs(classes) : null;
    Filter[] filters = (Filter[]) Fields.get(stock, "m_ClassFilters");
    twoClasses =
        members.length == 1
            ? null
            : pairs == null
                ? filters[0].getOutputFormat().classAttribute()
                : ((Instances) Fields.get(stock, "m_TwoClassDataset")).classAttribute();
  }

  static QuickModel of(MultiClassClassifier stock) throws Exception {
    if (!TwoClassPart.hasPlainTally(stock) || Part.of(stock.getClassifier()) == null) {
      return null;
    }
    Classifier[] members = membersOf(stock).clone();
    for (int i = 0; i < members.length; i++) {
      QuickModel quick = members[i] == null ? null : QuickModel.of(members[i]);
      members[i] = quick == null ? members[i] : quick;
    }
    return new TwoClassModel(stock, members);
  }

  static Classifier[] membersOf(Classifier stock) {
    return (Classifier[]) Fields.get(stock, "m_Classifiers");
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    if (members.length == 1) {
      return members[0].distributionForInstance(row);
    }
    Instance shown = (Instance) row.copy();
    shown.setDataset(withTwoClasses(row.dataset()));
    if (!shown.classIsMissing()) {
      shown.setClassMissing();
    }
    double[] scores = new double[row.numClasses()];
    for (int i = 0; i < members.length; i++) {
      if (members[i] != null) {
        double[] answer = members[i].distributionForInstance(shown);
        if (pairs == null) {
          scores[i] = answer[1];
        } else {
          scores[pairs[i][answer[0] > answer[1] ? 0 : 1]]++;
        }
      }
    }
    if (!Utils.gr(Utils.sum(scores), 0)) {
      return fallback.distributionForInstance(row);
    }
    Utils.normalize(scores);
    return scores;
  }

  private Instances withTwoClasses(Instances header) {
    Instances[] last = headers;
    if (last[0] != header) {
      last = new Instances[] {header, new Instances(header, 0)};
      last[1].replaceAttributeAt(twoClasses, header.classIndex());
      headers = last;
    }
    return last[1];
  }

  @Override
  public double[] answer(Instances rows, Job job) throws Exception {
    try {
      return super.answer(rows, job);
    } finally {
      // A kept model must not keep the rows that it was asked about.
      headers = new Instances[2];
    }
  }

  @Override
  public boolean changes() {
    for (Classifier member : members) {
      if (member instanceof QuickModel ? ((QuickModel) member).changes() : member != null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Classifier copy() throws Exception {
    Classifier[] copies = membersOf(stock).clone();
    for (int i = 0; i < copies.length; i++) {
      copies[i] = copies[i] == null ? null : copyOf(copies[i], members[i]);
    }
    Classifier copy = Fields.copy(stock);
    Fields.set(copy, "m_Classifiers", copies);
    return copy;
  }
}
