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
  /** The quick forms may take one part in this many of the heap. Weka answers for the rest. */
  private static final int HEAP_PARTS = 8;

  private final MultiClassClassifier stock;
  /** Null for a pair without rows. */
  private final Classifier[] members;
  /** Null if each member stands for one class against the rest. */
  private final int[][] pairs;

  private final Classifier fallback;
  /** The members' header. Null if there is one member, which needs no other than the rows'. */
  private final Instances twoClasses;

  private final boolean hasStrings;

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
                ? filters[0].getOutputFormat()
                : (Instances) Fields.get(stock, "m_TwoClassDataset");
    hasStrings = twoClasses != null && twoClasses.checkForStringAttributes();
  }

  static QuickModel of(MultiClassClassifier stock) throws Exception {
    if (!TwoClassPart.hasPlainTally(stock) || Part.of(stock.getClassifier()) == null) {
      return null;
    }
    Classifier[] members = membersOf(stock).clone();
    long room = Runtime.getRuntime().maxMemory() / HEAP_PARTS;
    for (int i = 0; i < members.length && room >= 0; i++) {
      QuickModel quick = members[i] == null ? null : QuickModel.of(members[i]);
      if (quick != null && (room -= quick.extraBytes()) >= 0) {
        members[i] = quick;
      }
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
    shown.setDataset(hasStrings ? withTwoClasses(row.dataset()) : twoClasses);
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

  /** A row holds a string's number, which only its own header can turn into the text. */
  private Instances withTwoClasses(Instances rows) {
    Instances header = new Instances(rows, 0);
    header.replaceAttributeAt(twoClasses.classAttribute(), header.classIndex());
    return header;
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
