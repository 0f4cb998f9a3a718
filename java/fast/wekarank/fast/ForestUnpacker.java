package wekarank.fast;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Random;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.trees.RandomForest;
import weka.classifiers.trees.RandomTree;
import weka.core.Instances;

/**
 * Fills Weka's own RandomForest from trees on arrays.
 *
 * <p>Weka also leaves class weights in some splits that have no empty branch. Nothing reads those,
 * so they are not kept.
 */
final class ForestUnpacker {
  private final Class<?> nodeClass;
  private final Constructor<?> newNode;
  private final Field attribute;
  private final Field cut;
  private final Field shares;
  private final Field branches;
  private final Field classWeights;

  private ForestTree tree;
  private RandomTree owner;

  ForestUnpacker() throws ReflectiveOperationException {
    nodeClass = Fields.named(RandomTree.class, "m_Tree").getType();
    newNode = nodeClass.getDeclaredConstructor(RandomTree.class);
    newNode.setAccessible(true);
    attribute = Fields.named(nodeClass, "m_Attribute");
    cut = Fields.named(nodeClass, "m_SplitPoint");
    shares = Fields.named(nodeClass, "m_Prop");
    branches = Fields.named(nodeClass, "m_Successors");
    classWeights = Fields.named(nodeClass, "m_ClassDistribution");
  }

  RandomForest unpack(RandomForest learner, Instances header, ForestTree[] trees) throws Exception {
    RandomForest forest = (RandomForest) AbstractClassifier.makeCopy(learner);
    Classifier[] members = new Classifier[trees.length];
    Random seeds = new Random(forest.getSeed());
    for (int i = 0; i < trees.length; i++) {
      Part.stopIfInterrupted();
      tree = trees[i];
      owner = Fields.copy((RandomTree) forest.getClassifier());
      owner.setSeed(seeds.nextInt());
      owner.setKValue(Grower.drawsPerNode(owner, header.numAttributes() - 1));
      Fields.set(owner, "m_Info", new Instances(header, 0));
      Fields.set(owner, "m_Tree", node(ForestDraft.ROOT));
      members[i] = owner;
    }
    Fields.set(forest, "m_Classifiers", members);
    Fields.set(forest, "m_random", seeds);
    Fields.set(forest, "m_data", new Instances(header, 0));
    return forest;
  }

  private Object node(int branch) throws ReflectiveOperationException {
    Object node = newNode.newInstance(owner);
    int link = tree.words[branch];
    if (link > 0) {
      split(node, link);
    } else if (~link >= tree.classes) {
      classWeights.set(node, weightsOf(~link - tree.classes));
    } else if (link != ForestTree.EMPTY) {
      double[] weights = new double[tree.classes];
      weights[~link] = tree.number(branch + 1);
      classWeights.set(node, weights);
    }
    return node;
  }

  private void split(Object node, int split) throws ReflectiveOperationException {
    attribute.setInt(node, tree.words[split]);
    if (tree.hasCut(split)) {
      cut.setDouble(node, tree.cut(split));
    } else if (tree.tallyOfEmpty(split) > 0) {
      classWeights.set(node, weightsOf(tree.tallyOfEmpty(split)));
    }
    double[] parts = new double[tree.branchCount(split)];
    double total = tree.total(ForestTree.branch(split, 0), parts.length);
    Object[] nodes = (Object[]) Array.newInstance(nodeClass, parts.length);
    for (int i = 0; i < parts.length; i++) {
      parts[i] = tree.number(ForestTree.branch(split, i) + 1) / total;
      nodes[i] = node(ForestTree.branch(split, i));
    }
    shares.set(node, parts);
    branches.set(node, nodes);
  }

  private double[] weightsOf(int tally) {
    double[] weights = new double[tree.classes];
    for (int i = 0; i < tree.words[tally]; i++) {
      weights[tree.words[tally + 1 + 2 * i]] = tree.number(tally + 2 + 2 * i);
    }
    return weights;
  }
}
