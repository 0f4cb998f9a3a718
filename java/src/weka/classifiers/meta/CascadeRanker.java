package weka.classifiers.meta;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

import weka.classifiers.Classifier;
import weka.classifiers.SingleClassifierEnhancer;
import weka.classifiers.trees.J48;
import weka.core.AdditionalMeasureProducer;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformationHandler;
import weka.core.Utils;
import weka.core.WeightedInstancesHandler;

/**
 * Ranks the k most likely classes with the cascade of Marques (2015, chapter 3).
 *
 * <p>The model trained on all rows gives the first class. The model trained without the rows of
 * the classes listed so far gives the next. Rows are ranked one by one, on the caller's thread.
 */
public class CascadeRanker extends SingleClassifierEnhancer
    implements AdditionalMeasureProducer, TechnicalInformationHandler, WeightedInstancesHandler {

  private static final long serialVersionUID = 1L;

  private static final int DEFAULT_LENGTH = 3;
  private static final String MODELS_TRAINED = "measureNumModelsTrained";

  private int listLength = DEFAULT_LENGTH;
  private boolean staticMode;

  // What training leaves. Later changes to the options do not reach it.
  private CascadeModels models;
  private int numClasses;
  private int trainedLength;
  private String trainedAs;

  public CascadeRanker() {
    m_Classifier = new J48();
  }

  @Override
  public void buildClassifier(Instances data) throws Exception {
    models = null;
    getCapabilities().testWithFail(data);
    numClasses = data.numClasses();
    trainedLength = Math.min(listLength, numClasses);
    trainedAs = "Base learner:   " + getClassifierSpec().trim()
        + "\nList length:    " + trainedLength + " of " + numClasses + " classes"
        + "\nMode:           " + (staticMode ? "static" : "dynamic");
    CascadeModels fresh = new CascadeModels(m_Classifier, data);
    if (staticMode) {
      fresh.trainAll(trainedLength);
    } else {
      fresh.trainFirst();
    }
    models = fresh;
  }

  /**
   * Lists the most likely classes for a row, whose own class is never looked at.
   *
   * @return distinct class indices, the most likely first: k of them, or all if there are fewer
   */
  public int[] rankingForInstance(Instance row) throws Exception {
    return rank(row, trainedLength);
  }

  /** The first class of the ranking, which needs only the first model. */
  @Override
  public double classifyInstance(Instance row) throws Exception {
    return rank(row, 1)[0];
  }

  /**
   * Scores, not probabilities: k, k - 1, ..., 1 for the listed classes and 0 for the rest, scaled
   * to sum to 1. They hold the ranking's order and nothing more.
   */
  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    int[] ranking = rankingForInstance(row);
    double[] scores = new double[numClasses];
    for (int position = 0; position < ranking.length; position++) {
      scores[ranking[position]] = ranking.length - position;
    }
    Utils.normalize(scores);
    return scores;
  }

  private int[] rank(Instance row, int length) throws Exception {
    if (models == null) {
      throw new IllegalStateException("CascadeRanker is not trained: call buildClassifier first.");
    }
    Instance unlabelled = (Instance) row.copy();
    unlabelled.setClassMissing();
    int[] ranking = new int[length];
    BitSet listed = new BitSet();
    for (int position = 0; position < length; position++) {
      ranking[position] = nextClass(unlabelled, listed);
      listed.set(ranking[position]);
    }
    return ranking;
  }

  private int nextClass(Instance row, BitSet listed) throws Exception {
    if (!models.needsModel(listed)) {
      BitSet candidates = models.candidates(listed);
      return candidates.isEmpty() ? listed.nextClearBit(0) : candidates.nextSetBit(0);
    }
    Classifier model = models.serve(listed);
    if (model == null) {
      return likeliestUnlisted(models.serve(new BitSet()).distributionForInstance(row), listed);
    }
    // Not the distribution's first maximum: J48, for one, compares with a tolerance.
    double pick = model.classifyInstance(row);
    if (!Utils.isMissingValue(pick) && !listed.get((int) pick)) {
      return (int) pick;
    }
    return likeliestUnlisted(model.distributionForInstance(row), listed);
  }

  /** Ties go to the lowest index. */
  private int likeliestUnlisted(double[] probabilities, BitSet listed) {
    int best = listed.nextClearBit(0);
    for (int other = best + 1; other < numClasses; other++) {
      if (!listed.get(other) && probabilities[other] > probabilities[best]) {
        best = other;
      }
    }
    return best;
  }

  /** The base learner's, for a nominal class only. */
  @Override
  public Capabilities getCapabilities() {
    Capabilities result = super.getCapabilities();
    for (Capability other : Arrays.asList(Capability.NUMERIC_CLASS, Capability.DATE_CLASS,
        Capability.STRING_CLASS, Capability.RELATIONAL_CLASS, Capability.NO_CLASS)) {
      result.disable(other);
      result.disableDependency(other);
    }
    return result;
  }

  @Override
  protected String defaultClassifierString() {
    return J48.class.getName();
  }

  @Override
  public Enumeration<Option> listOptions() {
    List<Option> options = new ArrayList<>();
    options.add(new Option("\tHow many classes to list, or all if there are fewer.\n\t(default: "
        + DEFAULT_LENGTH + ")", "K", 1, "-K <number>"));
    options.add(new Option("\tTrain every model beforehand, at most " + CascadeModels.STATIC_LIMIT
        + ".\n\t(default: train a model when a row first needs it)", "static", 0, "-static"));
    options.addAll(Collections.list(super.listOptions()));
    return Collections.enumeration(options);
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    String length = Utils.getOption('K', options);
    try {
      setListLength(length.isEmpty() ? DEFAULT_LENGTH : Integer.parseInt(length));
    } catch (NumberFormatException cause) {
      throw new IllegalArgumentException(badLength(length), cause);
    }
    setStaticMode(Utils.getFlag("static", options));
    super.setOptions(options);
    Utils.checkForRemainingOptions(options);
  }

  @Override
  public String[] getOptions() {
    List<String> options = new ArrayList<>(Arrays.asList("-K", Integer.toString(listLength)));
    if (staticMode) {
      options.add("-static");
    }
    Collections.addAll(options, super.getOptions());
    return options.toArray(new String[0]);
  }

  public int getListLength() {
    return listLength;
  }

  public void setListLength(int length) {
    if (length < 1) {
      throw new IllegalArgumentException(badLength(Integer.toString(length)));
    }
    listLength = length;
  }

  private static String badLength(String given) {
    return "The list length (-K) must be a whole number of at least 1, not " + given + ".";
  }

  public String listLengthTipText() {
    return "How many classes to list for each row (k). Data with fewer classes gets them all.";
  }

  public boolean getStaticMode() {
    return staticMode;
  }

  public void setStaticMode(boolean trainAllFirst) {
    staticMode = trainAllFirst;
  }

  public String staticModeTipText() {
    return "Whether to train every model beforehand (at most " + CascadeModels.STATIC_LIMIT
        + "), and not when a row first needs it. The lists are the same.";
  }

  /** The help text of Weka's object editor, which shows the first sentence by itself. */
  public String globalInfo() {
    return "Ranks the k most likely classes with a cascade of models. The model trained on all "
        + "rows gives the first class, and the model trained without the rows of the classes "
        + "listed so far gives the next.\n\n"
        + "The class distribution holds scores, not probabilities: k, k - 1, ..., 1 for the listed "
        + "classes and 0 for the rest, scaled to sum to 1. Accuracy and the confusion matrix "
        + "describe the first class. Figures that need probabilities, such as the root mean "
        + "squared error, mean nothing here. To see the lists, output the predictions with their "
        + "distribution.\n\n"
        + "For more information, see:\n\n" + getTechnicalInformation();
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation thesis = new TechnicalInformation(TechnicalInformation.Type.MASTERSTHESIS);
    thesis.setValue(Field.AUTHOR, "Daniel da Rosa Marques");
    thesis.setValue(Field.TITLE,
        "Um Metaclassificador para Encontrar as K-Classes mais Relevantes");
    thesis.setValue(Field.SCHOOL, "PUC-Rio");
    thesis.setValue(Field.YEAR, "2015");
    return thesis;
  }

  /** How many models were trained so far. In dynamic mode it grows as rows are ranked. */
  public int measureNumModelsTrained() {
    return models == null ? 0 : models.numTrained();
  }

  @Override
  public Enumeration<String> enumerateMeasures() {
    return Collections.enumeration(Collections.singleton(MODELS_TRAINED));
  }

  @Override
  public double getMeasure(String name) {
    if (!MODELS_TRAINED.equalsIgnoreCase(name)) {
      throw new IllegalArgumentException(name + " is not a measure of CascadeRanker.");
    }
    return measureNumModelsTrained();
  }

  @Override
  public String toString() {
    if (models == null) {
      return "CascadeRanker: No model built yet.";
    }
    Classifier first = models.first();
    return "Cascade ranker\n==============\n\n" + trainedAs
        + "\nModels so far:  " + models.numTrained() + " trained, " + models.numKept() + " kept"
        + "\n\nThe class distribution holds scores that order the list, not probabilities.\n"
        + (first == null ? "" : "\nThe model for the first class:\n\n" + first);
  }

  @Override
  public String getRevision() {
    return Long.toString(serialVersionUID);
  }

  public static void main(String[] options) {
    runClassifier(new CascadeRanker(), options);
  }
}
