package weka.classifiers.meta;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WekaException;

/** The models of one trained cascade, each known by the set of classes that it never saw. */
final class CascadeModels implements Serializable {

  private static final long serialVersionUID = 1L;

  /** The most models that static mode agrees to train. */
  static final int STATIC_LIMIT = 10_000;

  /** Above this share of the heap, dynamic mode drops models before it trains another. */
  private static final double FULL_HEAP = 0.9;

  /** The share of the kept models that it then drops. */
  private static final double DROPPED_SHARE = 0.2;

  @SuppressWarnings("serial") // Weka serialises every classifier, though the interface is silent.
  private static final class Kept implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Null if the learner failed on these rows. */
    final Classifier model;
    long rowsServed;

    Kept(Classifier model) {
      this.model = model;
    }
  }

  @SuppressWarnings("serial")
  private final Classifier template;
  private final int numClasses;
  private final BitSet classesWithRows = new BitSet();
  private final LinkedHashMap<BitSet, Kept> kept = new LinkedHashMap<>();

  /** Null once every model is trained, so that a saved static cascade is without it. */
  private Instances training;
  private int numTrained;
  private boolean hasWarned;

  /** Copies both arguments: models are trained later, when the caller may have changed them. */
  CascadeModels(Classifier learner, Instances data) throws Exception {
    template = AbstractClassifier.makeCopy(learner);
    training = new Instances(data);
    numClasses = data.numClasses();
    for (Instance row : data) {
      if (!row.classIsMissing()) {
        classesWithRows.set((int) row.classValue());
      }
    }
  }

  /** The classes that have training rows and are not excluded. */
  BitSet candidates(BitSet excluded) {
    BitSet candidates = (BitSet) classesWithRows.clone();
    candidates.andNot(excluded);
    return candidates;
  }

  /** Whether there is still a choice for a model to make. */
  boolean needsModel(BitSet excluded) {
    return candidates(excluded).cardinality() >= 2;
  }

  /** The model that is to predict one row, trained now if it is not kept. Null if that fails. */
  Classifier serve(BitSet excluded) throws Exception {
    Kept entry = kept.get(excluded);
    if (entry == null) {
      makeRoom();
      entry = train(excluded);
    }
    entry.rowsServed++;
    return entry.model;
  }

  /** The model of all training rows, or null if it is not kept. */
  Classifier first() {
    Kept entry = kept.get(new BitSet());
    return entry == null ? null : entry.model;
  }

  /** Trains the model that every row needs, so that a learner's refusal shows at once. */
  void trainFirst() throws Exception {
    trainSupersets(new BitSet(), 0);
  }

  /** Trains every model that a list of this length can need. */
  void trainAll(int listLength) throws Exception {
    int mostExcluded = Math.min(listLength - 1, numClasses - 2);
    BigInteger count = countSubsets(numClasses, mostExcluded);
    if (count.compareTo(BigInteger.valueOf(STATIC_LIMIT)) > 0) {
      throw new WekaException("Static mode would train " + count + " models for lists of "
          + listLength + " out of " + numClasses + " classes, and the limit is " + STATIC_LIMIT
          + ". Leave out -static, which gives the same lists, or lower -K.");
    }
    trainSupersets(new BitSet(), mostExcluded);
    training = null;
  }

  int numTrained() {
    return numTrained;
  }

  int numKept() {
    return kept.size();
  }

  private static BigInteger countSubsets(int items, int largest) {
    BigInteger ofThisSize = BigInteger.ONE;
    BigInteger total = BigInteger.ONE;
    for (int size = 1; size <= largest; size++) {
      ofThisSize = ofThisSize.multiply(BigInteger.valueOf(items - size + 1))
          .divide(BigInteger.valueOf(size));
      total = total.add(ofThisSize);
    }
    return total;
  }

  /** Adds only classes above the highest in the set, so that each set is met once. */
  private void trainSupersets(BitSet excluded, int stillToAdd) throws Exception {
    if (!needsModel(excluded)) {
      return;
    }
    train(excluded);
    for (int next = excluded.length(); stillToAdd > 0 && next < numClasses; next++) {
      excluded.set(next);
      trainSupersets(excluded, stillToAdd - 1);
      excluded.clear(next);
    }
  }

  private Kept train(BitSet excluded) throws Exception {
    Classifier model = AbstractClassifier.makeCopy(template);
    try {
      model.buildClassifier(rowsWithout(excluded));
      numTrained++;
    } catch (Exception failure) {
      if (excluded.isEmpty() || failure instanceof InterruptedException) {
        throw failure;
      }
      // The first model trained, so this learner only balks at the few rows that are left.
      warnOnce(failure);
      model = null;
    }
    Kept entry = new Kept(model);
    kept.put((BitSet) excluded.clone(), entry);
    return entry;
  }

  private void warnOnce(Exception failure) {
    if (!hasWarned) {
      System.err.println("CascadeRanker: the learner failed once some classes were excluded, so "
          + "there the first model's probabilities choose the next class. " + failure);
    }
    hasWarned = true;
  }

  /** As RemoveWithValues: the header, the order, the weights and rows with no class all stay. */
  private Instances rowsWithout(BitSet excluded) {
    Instances rows = new Instances(training, training.numInstances());
    for (Instance row : training) {
      if (row.classIsMissing() || !excluded.get((int) row.classValue())) {
        rows.add(row);
      }
    }
    return rows;
  }

  private void makeRoom() {
    if (!heapIsFull()) {
      return;
    }
    // Much of it may be garbage, earlier dropped models included.
    System.gc();
    if (!heapIsFull()) {
      return;
    }
    List<BitSet> byUse = new ArrayList<>(kept.keySet());
    byUse.sort(Comparator.comparingLong(excluded -> kept.get(excluded).rowsServed));
    byUse.subList(0, (int) Math.ceil(DROPPED_SHARE * byUse.size())).forEach(kept::remove);
  }

  private static boolean heapIsFull() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory() > FULL_HEAP * runtime.maxMemory();
  }
}
