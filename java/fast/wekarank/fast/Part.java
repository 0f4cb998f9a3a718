package wekarank.fast;

import java.util.stream.IntStream;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.NaiveBayes;
import weka.classifiers.functions.SMO;
import weka.classifiers.lazy.IBk;
import weka.classifiers.meta.FilteredClassifier;
import weka.classifiers.meta.MultiClassClassifier;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.RandomForest;
import weka.core.Instances;

/**
 * A quicker way to train one configured Weka learner, to a model equal to 3.9.7's in every bit.
 *
 * <p>The model is made of Weka's own classes, or is {@link Packed} until it is printed or saved. A
 * part changes neither its learner nor itself, so any number of threads may train with it at once.
 */
public abstract class Part {
  private final String name;
  /** Whether its learner holds another, whose own part judges the rows that reach it. */
  private final boolean isWrapper;

  Part(Classifier stock) {
    name = stock.getClass().getSimpleName();
    isWrapper = stock instanceof FilteredClassifier || stock instanceof MultiClassClassifier;
  }

  /** The part for this learner with its present options, or null if there is none. */
  public static Part of(Classifier stock) {
    // A subclass may have changed anything.
    switch (Fields.wekaName(stock)) {
      case "RandomForest":
        return ForestPart.of((RandomForest) stock);
      case "SMO":
        return SmoPart.of((SMO) stock);
      case "IBk":
        return IbkPart.of((IBk) stock);
      case "J48":
        return J48Part.of((J48) stock);
      case "NaiveBayes":
        return BayesPart.of((NaiveBayes) stock);
      case "FilteredClassifier":
        return FilteredPart.of((FilteredClassifier) stock);
      case "MultiClassClassifier":
        return TwoClassPart.of((MultiClassClassifier) stock);
      default:
        return null;
    }
  }

  /** A model of these rows, taken in order, or null if they must be left to stock Weka. */
  public final Classifier train(Table table, int[] rows, Job job) throws Exception {
    return job.run(() -> attempt(table, rows, job));
  }

  /** A model of all these rows, by a part or else by Weka. The learner stays as it is. */
  static Classifier trained(Classifier stock, Instances rows, Job job) throws Exception {
    Part part = of(stock);
    int[] all = IntStream.range(0, rows.size()).toArray();
    Classifier model = part == null ? null : part.attempt(new Table(rows), all, job);
    if (model == null) {
      model = AbstractClassifier.makeCopy(stock);
      model.buildClassifier(rows);
    }
    return model;
  }

  /** Null for what the part does not cover. */
  private Classifier attempt(Table table, int[] rows, Job job) throws Exception {
    if (!isWrapper && (!table.isCovered || table.labelled(rows).length == 0)) {
      return null;
    }
    try {
      Classifier model = build(table, rows, job);
      if (!isWrapper) {
        job.part = name;
      }
      return model;
    } catch (InterruptedException | OutOfMemoryError stop) {
      throw stop;
    } catch (Exception | Error reason) {
      // Stock Weka either trains the model, or meets the same fault and says so in its own words.
      return null;
    }
  }

  abstract Classifier build(Table table, int[] rows, Job job) throws Exception;

  static void stopIfInterrupted() throws InterruptedException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedException();
    }
  }
}
