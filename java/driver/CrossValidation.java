import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;

import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.meta.CascadeRanker;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;

/** One cross-validation of a cascade and its plain learner, on the folds of Weka's Evaluation. */
final class CrossValidation {

  /** Each row's list and its test fold, counted from 1, in file order. */
  final int[][] lists;
  final int[] folds;

  /** For each level, the rows whose class is within it. The plain learner's ties are averaged. */
  final int[] cascadeHits;
  final double[] benchmarkHits;

  int rowsScored;
  int cascadeModels;
  int benchmarkModels;

  private final CascadeRanker template;

  CrossValidation(CascadeRanker template, Instances data, int numFolds, long seed)
      throws Exception {
    this.template = template;
    lists = new int[data.numInstances()][];
    folds = new int[data.numInstances()];
    cascadeHits = new int[Math.min(template.getListLength(), data.numClasses())];
    benchmarkHits = new double[cascadeHits.length];

    Random random = new Random(seed);
    Instances rows = stratified(data, numFolds, random);
    Instances numbers = stratified(rowNumbers(data), numFolds, new Random(seed));
    for (int fold = 0; fold < numFolds; fold++) {
      runFold(fold, rows.trainCV(numFolds, fold, random), rows.testCV(numFolds, fold),
          numbers.testCV(numFolds, fold));
    }
  }

  private static Instances stratified(Instances data, int numFolds, Random random) {
    Instances copy = new Instances(data);
    copy.randomize(random);
    copy.stratify(numFolds);
    return copy;
  }

  /** Weka's folds copy rows. Numbers with the same classes fall into the same places. */
  private static Instances rowNumbers(Instances data) {
    ArrayList<Attribute> attributes =
        new ArrayList<>(Arrays.asList(new Attribute("row"), data.classAttribute().copy("class")));
    Instances numbers = new Instances("rows", attributes, data.numInstances());
    numbers.setClassIndex(1);
    for (int row = 0; row < data.numInstances(); row++) {
      numbers.add(new DenseInstance(1, new double[] {row, data.instance(row).classValue()}));
    }
    return numbers;
  }

  private void runFold(int fold, Instances training, Instances test, Instances numbers)
      throws Exception {
    CascadeRanker cascade = (CascadeRanker) AbstractClassifier.makeCopy(template);
    cascade.buildClassifier(training);
    // IBk remembers the rows that it predicts, so the plain learner is a model of its own, and
    // each model sees a row once.
    Classifier plain = AbstractClassifier.makeCopy(template.getClassifier());
    plain.buildClassifier(training);

    for (int place = 0; place < test.numInstances(); place++) {
      Instance row = test.instance(place);
      Instance unlabelled = (Instance) row.copy();
      unlabelled.setClassMissing();
      int number = (int) numbers.instance(place).value(0);
      folds[number] = fold + 1;
      lists[number] = cascade.rankingForInstance(unlabelled);
      double[] probabilities = plain.distributionForInstance(unlabelled);
      if (!row.classIsMissing()) {
        rowsScored++;
        scoreCascade(lists[number], (int) row.classValue());
        scoreBenchmark(probabilities, (int) row.classValue());
      }
    }
    cascadeModels += cascade.measureNumModelsTrained();
    benchmarkModels++;
  }

  private void scoreCascade(int[] list, int actual) {
    boolean hit = false;
    for (int level = 0; level < list.length; level++) {
      hit |= list[level] == actual;
      cascadeHits[level] += hit ? 1 : 0;
    }
  }

  private void scoreBenchmark(double[] probabilities, int actual) {
    int above = 0;
    int tied = 1;
    for (int other = 0; other < probabilities.length; other++) {
      above += probabilities[other] > probabilities[actual] ? 1 : 0;
      tied += other != actual && probabilities[other] == probabilities[actual] ? 1 : 0;
    }
    for (int level = 0; level < benchmarkHits.length; level++) {
      benchmarkHits[level] += Math.max(0, Math.min(1, (level + 1.0 - above) / tied));
    }
  }
}
