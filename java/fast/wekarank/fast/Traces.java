package wekarank.fast;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.functions.neural.NeuralConnection;
import weka.classifiers.functions.supportVector.Kernel;
import weka.classifiers.lazy.LWL;
import weka.clusterers.Clusterer;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.NormalizableDistance;
import weka.core.Queue;
import weka.core.neighboursearch.NearestNeighbourSearch;
import weka.core.neighboursearch.PerformanceStats;
import weka.core.tokenizers.Tokenizer;
import weka.filters.Filter;

/**
 * The parts of one trained model in which predicting leaves a trace, and the means to undo it.
 *
 * <p>{@link #mark} notes their fields and {@link #undo} sets them back. Whatever Weka would change
 * in place is swapped meanwhile for a stand-in.
 */
public final class Traces {
  /** A row changes these parts' answers to later rows. So it does a distance's. */
  private static final List<String> REMEMBERING = Arrays.asList("AddID", "KStar", "LWL");
  /** These only keep the last row, or something made from it. */
  private static final List<String> KEEPING =
      Arrays.asList(
          "InstancesHelper",
          "MultiClassClassifier",
          "MultilayerPerceptron",
          "Primitives$DoubleVariable");
  /** These keep it in an array that they already have. */
  private static final List<String> FILLING = Arrays.asList("CostMatrix", "InputMappedClassifier");
  /** These are large, and hold no such part. */
  private static final List<String> INERT = Arrays.asList("J48", "REPTree", "RandomTree");
  /** Other clusterers, such as FarthestFirst and Cobweb, change in ways of their own. */
  private static final List<String> CLUSTERERS = Arrays.asList("EM", "SimpleKMeans");

  /** Whether a row can change the answer to the next. */
  public boolean remembers;
  /** Whether the model has a part whose traces are not known. */
  public boolean hasUnknownPart;

  private final List<Object> parts = new ArrayList<>();

  public Traces(Classifier model) throws Exception {
    try (Walk walk = new Walk()) {
      walk.writeObject(model);
    }
    for (Object part : parts) {
      if (part instanceof NormalizableDistance
          && ((NormalizableDistance) part).getInstances() != null) {
        // Weka works out the ranges on first use, which must not be undone each time.
        ((NormalizableDistance) part).getRanges();
      }
    }
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  /** Each row's probabilities, with its traces undone before the next. */
  public double[][] eachAlone(Classifier model, Instances rows) throws Exception {
    double[][] answers = new double[rows.size()][];
    for (int at = 0; at < answers.length; at++) {
      List<Object> marked = mark();
      try {
        answers[at] = model.distributionForInstance(rows.get(at)).clone();
      } finally {
        undo(marked);
      }
    }
    return answers;
  }

  public List<Object> mark() throws Exception {
    List<Object> marked = new ArrayList<>();
    for (Object part : parts) {
      for (Field field : Fields.of(part)) {
        marked.add(field.get(part));
      }
    }
    for (Object part : parts) {
      for (Field field : Fields.of(part)) {
        if (!field.getType().isPrimitive()) {
          field.set(part, standIn(part, field.get(part)));
        }
      }
    }
    return marked;
  }

  public void undo(List<Object> marked) throws IllegalAccessException {
    int next = 0;
    for (Object part : parts) {
      for (Field field : Fields.of(part)) {
        field.set(part, marked.get(next++));
      }
    }
  }

  private static Object standIn(Object part, Object value) throws Exception {
    if (value instanceof Queue) {
      // A filter's rows. Each prediction is a new batch, for which it empties them.
      return new Queue();
    }
    if (part instanceof Filter) {
      // A filter adds each row's strings to its headers.
      boolean hasStrings =
          value instanceof Instances && ((Instances) value).checkForStringAttributes();
      return hasStrings ? ((Instances) value).stringFreeStructure() : value;
    }
    if (part instanceof LWL && value == ((LWL) part).getClassifier()) {
      // It is trained anew around each row.
      return AbstractClassifier.makeCopy((Classifier) value);
    }
    boolean fillsArrays = part instanceof NormalizableDistance || Fields.isOneOf(part, FILLING);
    return fillsArrays ? Fields.copied(value) : value;
  }

  private static boolean isInert(Object part) {
    boolean isData = part instanceof Instances || part instanceof Instance;
    return isData || part instanceof Packed || Fields.isOneOf(part, INERT);
  }

  private static boolean isUnknown(Object part) {
    if (part instanceof Clusterer) {
      return !Fields.isOneOf(part, CLUSTERERS);
    }
    Class<?> kind = part.getClass();
    boolean isPlainData =
        kind.isArray() || kind.getClassLoader() == null || kind.getName().startsWith("no.uib.");
    return !isPlainData && Fields.wekaName(part).isEmpty();
  }

  private void note(Object part) {
    boolean isRemembering =
        part instanceof NormalizableDistance || Fields.isOneOf(part, REMEMBERING);
    remembers |= isRemembering;
    if (isRemembering
        || part instanceof Filter
        || part instanceof Kernel
        || part instanceof NearestNeighbourSearch
        || part instanceof NeuralConnection
        || part instanceof PerformanceStats
        || part instanceof Tokenizer
        || Fields.isOneOf(part, KEEPING)
        || Fields.isOneOf(part, FILLING)) {
      parts.add(part);
    }
  }

  /** Serialisation meets every object once, however it is nested. */
  private final class Walk extends ObjectOutputStream {
    Walk() throws IOException {
      super(
          new OutputStream() {
            @Override
            public void write(int unused) {}

            @Override
            public void write(byte[] unused, int start, int length) {}
          });
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object part) {
      if (isInert(part)) {
        return null;
      }
      if (isUnknown(part)) {
        hasUnknownPart = true;
        return null;
      }
      note(part);
      return part instanceof Serializable ? part : null;
    }
  }
}
