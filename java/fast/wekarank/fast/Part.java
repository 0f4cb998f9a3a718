package wekarank.fast;

import weka.classifiers.Classifier;
import weka.classifiers.functions.SMO;
import weka.classifiers.lazy.IBk;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.RandomForest;
import weka.core.Instance;
import weka.core.Utils;

/**
 * A quicker way to the answers of one configured Weka learner, equal to Weka 3.9.7's in every bit.
 *
 * <p>A part keeps nothing between models, so any number of threads may train with it at once.
 */
public abstract class Part {

  /** The part for this learner with its present options, or null if there is none. */
  public static Part of(Classifier stock) {
    // A subclass may have changed anything.
    Class<?> kind = stock.getClass();
    if (kind == RandomForest.class) {
      return ForestPart.of((RandomForest) stock);
    }
    if (kind == SMO.class) {
      return SmoPart.of((SMO) stock);
    }
    if (kind == IBk.class) {
      return IbkPart.of((IBk) stock);
    }
    return kind == J48.class ? J48Part.of((J48) stock) : null;
  }

  /** A model of these rows, taken in order, or null if they must be left to stock Weka. */
  public final Classifier train(Table table, int[] rows) throws Exception {
    if (!table.isCovered || table.labelled(rows).length == 0) {
      return null;
    }
    try {
      return build(table, rows);
    } catch (NotCovered | StackOverflowError reason) {
      return null;
    }
  }

  /** For each row in turn its class probabilities, and then the pick, or -1 for none. */
  public final double[] answer(Classifier model, Table table, int[] rows) throws Exception {
    int classes = table.classes;
    double[] answers = new double[rows.length * (classes + 1)];
    for (int i = 0; i < rows.length; i++) {
      stopIfInterrupted();
      Instance row = table.instances.get(rows[i]);
      double[] probabilities = model.distributionForInstance(row);
      System.arraycopy(probabilities, 0, answers, i * (classes + 1), classes);
      answers[i * (classes + 1) + classes] = pick(model, row, probabilities);
    }
    return answers;
  }

  /** A model in the same state, whose predictions leave this one as it is. */
  public Classifier copy(Classifier model) throws Exception {
    return model;
  }

  abstract Classifier build(Table table, int[] rows) throws Exception;

  /** What {@code classifyInstance} would say, without predicting a second time. */
  double pick(Classifier model, Instance row, double[] probabilities) throws Exception {
    int best = Utils.maxIndex(probabilities);
    return probabilities[best] > 0 ? best : -1;
  }

  static void stopIfInterrupted() throws InterruptedException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedException();
    }
  }
}
