package wekarank.fast;

import java.util.HashSet;
import java.util.Set;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.trees.RandomForest;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** A trained RandomForest. Its pack is the learner, the header, and each tree's bytes. */
final class Forest extends Packed {
  /** A block of rows has at most so many, and so many cells. */
  private static final int MOST_ROWS = 1024;
  private static final int MOST_CELLS = 1 << 20;

  private final RandomForest learner;
  private final Instances header;
  private final ForestTree[] trees;

  Forest(RandomForest learner, Instances header, ForestTree[] trees) {
    this.learner = learner;
    this.header = header;
    this.trees = trees;
  }

  static Forest of(Object[] pack) {
    RandomForest learner = (RandomForest) pack[0];
    Instances header = (Instances) pack[1];
    byte[][] stored = (byte[][]) pack[2];
    ForestBytes.require(
        pack.length == 3
            && ForestPart.hasPlainTrees(learner)
            && learner.getNumIterations() == stored.length
            && header.classAttribute().isNominal());
    // No split may use an attribute that has -1 here.
    int[] labels = new int[header.numAttributes()];
    for (int i = 0; i < labels.length; i++) {
      Attribute attribute = header.attribute(i);
      boolean hasLabels = attribute.isNominal() && attribute.numValues() > 0;
      labels[i] = hasLabels ? attribute.numValues() : attribute.isNumeric() ? 0 : -1;
    }
    labels[header.classIndex()] = -1;
    ForestBytes.Reader reader = new ForestBytes.Reader(labels, header.numClasses());
    ForestTree[] trees = new ForestTree[stored.length];
    // A stream can name one array any number of times, for a few bytes each.
    Set<byte[]> seen = new HashSet<>();
    for (int i = 0; i < trees.length; i++) {
      ForestBytes.require(seen.add(stored[i]));
      trees[i] = reader.read(stored[i]);
    }
    return new Forest(learner, header, trees);
  }

  @Override
  Object[] pack() throws Exception {
    byte[][] stored = new byte[trees.length][];
    for (int i = 0; i < trees.length; i++) {
      Part.stopIfInterrupted();
      stored[i] = ForestBytes.of(trees[i]);
    }
    return new Object[] {AbstractClassifier.makeCopy(learner), header, stored};
  }

  @Override
  public String learner() {
    return "RandomForest";
  }

  @Override
  Classifier unpacked() throws Exception {
    return new ForestUnpacker().unpack(learner, header, trees);
  }

  /** The trees take their steps in turn, as a block's rows do in {@link ForestTree#voteForAll}. */
  @Override
  public double[] distributionForInstance(Instance row) {
    double[] values = Rows.valuesOf(row);
    int[] links = new int[trees.length];
    for (int t = 0; t < links.length; t++) {
      links[t] = trees[t].root();
    }
    for (int moved = 1; moved != 0; ) {
      moved = 0;
      for (int t = 0; t < links.length; t++) {
        int link = links[t];
        if (link > 0) {
          links[t] = trees[t].follow(link, values);
          moved |= links[t] ^ link;
        }
      }
    }
    double[] votes = new double[header.numClasses()];
    for (int t = 0; t < links.length; t++) {
      trees[t].vote(links[t], values, votes);
    }
    normalize(votes);
    return votes;
  }

  @Override
  public double[] answer(Instances rows, Job job) throws Exception {
    int classes = rows.numClasses();
    ForestBytes.require(classes == header.numClasses());
    double[] answers = new double[rows.size() * (classes + 1)];
    int step = Math.max(1, Math.min(MOST_ROWS, MOST_CELLS / rows.numAttributes()));
    Job.Task block =
        index -> {
          int first = index * step;
          double[][] values = new double[Math.min(step, rows.size() - first)][];
          for (int i = 0; i < values.length; i++) {
            values[i] = Rows.valuesOf(rows.get(first + i));
          }
          double[][] votes = votes(values);
          for (int i = 0, at = first * (classes + 1); i < votes.length; i++, at += classes + 1) {
            System.arraycopy(votes[i], 0, answers, at, classes);
            answers[at + classes] = pick(rows.get(first + i), votes[i]);
          }
        };
    return job.run(
        () -> {
          job.each((rows.size() + step - 1) / step, () -> block);
          return answers;
        });
  }

  /** Each row's probabilities. One tree serves them all while it is in the processor's caches. */
  private double[][] votes(double[][] rows) throws InterruptedException {
    double[][] votes = new double[rows.length][header.numClasses()];
    int[] walkers = new int[rows.length];
    int[] links = new int[rows.length];
    for (ForestTree tree : trees) {
      Part.stopIfInterrupted();
      tree.voteForAll(rows, votes, walkers, links);
    }
    for (double[] each : votes) {
      normalize(each);
    }
    return votes;
  }

  private static void normalize(double[] votes) {
    if (!Utils.eq(Utils.sum(votes), 0)) {
      Utils.normalize(votes);
    }
  }
}
