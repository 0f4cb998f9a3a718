package wekarank.fast;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import weka.classifiers.Classifier;
import weka.classifiers.meta.FilteredClassifier;

/**
 * A model on arrays, which stands where Weka's own would until that is needed.
 *
 * <p>What is saved holds only Weka's classes and arrays of numbers. It is the model itself or, if
 * that has forests, an array: the model with an untrained learner for each forest, and then each
 * forest's {@link #pack}.
 */
public abstract class Packed extends QuickModel {

  /** The simple name of the class that it stands for. */
  public abstract String learner();

  /** The model that Weka would have trained. */
  abstract Classifier unpacked() throws Exception;

  /** A learner and then its model's arrays, or null if it is saved {@link #unpacked}. */
  Object[] pack() throws Exception {
    return null;
  }

  /** The same model, all in Weka's own classes. It shares what needed no change. */
  public static Classifier stock(Classifier model) throws Exception {
    return replaced(model, each -> each instanceof Packed ? ((Packed) each).unpacked() : each);
  }

  /** What to serialise for this model. */
  public static Object stored(Classifier model) throws Exception {
    List<Object> stored = new ArrayList<>();
    Change toLearner =
        each -> {
          Object[] pack = each instanceof Packed ? ((Packed) each).pack() : null;
          if (pack == null) {
            return stock(each);
          }
          stored.add(pack);
          return (Classifier) pack[0];
        };
    stored.add(0, replaced(model, toLearner));
    return stored.size() == 1 ? stored.get(0) : stored.toArray();
  }

  /** The model of what {@link #stored} gave. Anything else ends in an exception. */
  public static Classifier opened(Object[] stored) throws Exception {
    Map<Object, Classifier> forests = new IdentityHashMap<>();
    for (int i = 1; i < stored.length; i++) {
      Object[] pack = (Object[]) stored[i];
      forests.put(pack[0], Forest.of(pack));
    }
    return replaced((Classifier) stored[0], each -> forests.getOrDefault(each, each));
  }

  private interface Change {
    Classifier of(Classifier member) throws Exception;
  }

  /** With each innermost model changed. A wrapper is copied only if one of its own is. */
  private static Classifier replaced(Classifier model, Change change) throws Exception {
    String name = model == null ? "" : Fields.wekaName(model);
    if (name.equals("FilteredClassifier")) {
      Classifier member = ((FilteredClassifier) model).getClassifier();
      Classifier changed = replaced(member, change);
      return changed == member ? model : with(model, "m_Classifier", changed);
    }
    Classifier[] members =
        name.equals("MultiClassClassifier") ? TwoClassModel.membersOf(model) : null;
    if (members == null) {
      return model == null ? null : change.of(model);
    }
    Classifier[] changed = new Classifier[members.length];
    boolean differs = false;
    for (int i = 0; i < members.length; i++) {
      changed[i] = replaced(members[i], change);
      differs |= changed[i] != members[i];
    }
    return differs ? with(model, "m_Classifiers", changed) : model;
  }

  private static Classifier with(Classifier wrapper, String field, Object value) {
    Classifier copy = Fields.copy(wrapper);
    Fields.set(copy, field, value);
    return copy;
  }
}
