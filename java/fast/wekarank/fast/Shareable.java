package wekarank.fast;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import weka.attributeSelection.ASEvaluation;
import weka.attributeSelection.AttributeTransformer;
import weka.classifiers.Classifier;
import weka.classifiers.functions.MultilayerPerceptron;
import weka.classifiers.functions.SMO;
import weka.classifiers.functions.neural.NeuralConnection;
import weka.classifiers.functions.neural.NeuralNode;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.OptionHandler;
import weka.core.Queue;
import weka.core.SerializedObject;
import weka.core.tokenizers.Tokenizer;
import weka.filters.Filter;

/**
 * Writes a model without what it holds of its training data and does not need.
 *
 * <p>The model is only read. The stream meets an owner before its fields, and notes then what to
 * write in their place.
 */
public final class Shareable extends ObjectOutputStream {
  /** These predict without the rows in their own fields. */
  private static final List<String> NEEDING_NO_ROWS =
      Arrays.asList(
          "AdaBoostM1",
          "AdditiveRegression",
          "InstancesHelper",
          "LogitBoost",
          "MultilayerPerceptron",
          "PrincipalComponents",
          "ResidualSplit",
          "TimeSeriesDelta",
          "TimeSeriesTranslate");

  private final Map<Object, Object> substitutes = new IdentityHashMap<>();
  /** The lists of texts that rows in the model refer to, as those of a StringKernel do. */
  private final Set<Object> neededTexts;

  private Shareable(OutputStream sink, Set<Object> neededTexts) throws IOException {
    super(sink);
    this.neededTexts = neededTexts;
    enableReplaceObject(true);
  }

  /** Of the columns named, only those are hidden that the model does not read. */
  public static byte[] bytes(Classifier model, String[] names) throws Exception {
    Set<String> unread = names.length == 0 ? Collections.emptySet() : Columns.unread(model);
    unread.retainAll(Arrays.asList(names));
    Set<Object> neededTexts = Collections.newSetFromMap(new IdentityHashMap<>());
    Object stored = Packed.stored(model);
    byte[] content = write(model, stored, unread, neededTexts);
    // A header may be written before the rows that show its texts to be needed.
    return neededTexts.isEmpty() ? content : write(model, stored, unread, neededTexts);
  }

  private static byte[] write(
      Classifier model, Object stored, Set<String> unread, Set<Object> neededTexts)
      throws IOException {
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    try (Shareable stream = new Shareable(buffer, neededTexts)) {
      Columns.follow(model, unread, stream::hide);
      stream.writeObject(stored);
    }
    return buffer.toByteArray();
  }

  private void hide(Object step, Instances input, Set<String> names) {
    for (String name : names) {
      Attribute column = input.attribute(name);
      if (column.isNominal()) {
        substitutes.put(labels(column), labels(new Attribute(name, Arrays.asList("hidden"))));
      }
      for (Field field : Fields.of(step)) {
        hideStatistic(Fields.get(step, field), column.index(), input.numAttributes());
      }
    }
  }

  /** The filters that an unread column passes keep their statistics in arrays by column. */
  private void hideStatistic(Object value, int column, int width) {
    if (value instanceof double[] && ((double[]) value).length == width) {
      ((double[]) substitutes.computeIfAbsent(value, all -> ((double[]) all).clone()))[column] = 0;
    } else if (value instanceof double[][] && ((double[][]) value).length == width) {
      substitutes.put(((double[][]) value)[column], null);
    }
  }

  @Override
  protected Object replaceObject(Object part) throws IOException {
    if (substitutes.containsKey(part)) {
      return substitutes.get(part);
    }
    try {
      Object written = Fields.wekaName(part).isEmpty() ? part : renewed(part);
      noteSubstitutes(written);
      return written;
    } catch (Exception error) {
      throw new IOException(error);
    }
  }

  private void noteSubstitutes(Object owner) {
    if (owner instanceof Attribute) {
      dropTexts((Attribute) owner);
    } else if (owner instanceof Instances) {
      keepTexts((Instances) owner);
    } else if (owner instanceof SMO.BinarySMO) {
      dropRows(Fields.get(owner, "m_calibrationDataHeader"));
    } else if (Fields.isOneOf(owner, NEEDING_NO_ROWS)) {
      Fields.of(owner).forEach(field -> dropRows(Fields.get(owner, field)));
    }
  }

  private void dropRows(Object value) {
    if (value instanceof Instances) {
      substitutes.put(value, new Instances((Instances) value, 0));
    } else if (value instanceof Instance) {
      substitutes.put(value, null);
    } else if (value instanceof Queue) {
      substitutes.put(value, new Queue());
    }
  }

  private void dropTexts(Attribute column) {
    if (column.isString() && !neededTexts.contains(labels(column))) {
      substitutes.put(labels(column), labels(new Attribute("", (List<String>) null)));
    } else if (column.isDate()) {
      // Its format keeps the last date that it wrote.
      substitutes.put(labels(column), labels(new Attribute("", column.getDateFormat())));
    }
  }

  private void keepTexts(Instances rows) {
    for (int at = 0; !rows.isEmpty() && at < rows.numAttributes(); at++) {
      if (rows.attribute(at).isString()) {
        neededTexts.add(labels(rows.attribute(at)));
      }
    }
  }

  private static Object renewed(Object part) throws Exception {
    if (part instanceof Tokenizer) {
      // It keeps its last text.
      Tokenizer copy = (Tokenizer) new SerializedObject(part).getObject();
      copy.tokenize("");
      return copy;
    }
    if (part instanceof MultilayerPerceptron) {
      return atRest(new SerializedObject(part).getObject());
    }
    if (part instanceof ASEvaluation
        && !(part instanceof AttributeTransformer)
        && part.getClass().getEnclosingClass() == null) {
      // Once the columns are chosen, only its options are of use.
      Object fresh = part.getClass().getConstructor().newInstance();
      if (part instanceof OptionHandler) {
        ((OptionHandler) fresh).setOptions(((OptionHandler) part).getOptions());
      }
      return fresh;
    }
    return part;
  }

  /** A network's units keep the last training row, and its last step is in proportion to that. */
  private static Object atRest(Object network) {
    for (String layer : Arrays.asList("m_outputs", "m_inputs", "m_neuralNodes")) {
      NeuralConnection[] units = (NeuralConnection[]) Fields.get(network, layer);
      for (int at = 0; units != null && at < units.length; at++) {
        units[at].reset();
        if (units[at] instanceof NeuralNode) {
          Arrays.fill(((NeuralNode) units[at]).getChangeInWeights(), 0);
        }
      }
    }
    return network;
  }

  /** The object with a column's labels, texts or format, which all copies of the column share. */
  private static Object labels(Attribute column) {
    return Fields.get(column, "m_AttributeInfo");
  }
}
