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

  @Override
  public double[] distributionForInstance(Instance row) {
    double[] values = Rows.valuesOf(row);
    double[] votes = new double[header.numClasses()];
    for (ForestTree tree : trees) {
      tree.vote(tree.words[ForestDraft.ROOT], values, votes, 0);
    }
    return normalized(votes);
  }

  private static double[] normalized(double[] votes) {
    if (!Utils.eq(Utils.sum(votes), 0)) {
      Utils.normalize(votes);
    }
    return votes;
  }
}
