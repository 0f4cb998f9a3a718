package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45ModelSelection;
import weka.classifiers.trees.j48.C45PruneableClassifierTree;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.Distribution;
import weka.classifiers.trees.j48.GainRatioSplitCrit;
import weka.classifiers.trees.j48.InfoGainSplitCrit;
import weka.classifiers.trees.j48.ModelSelection;
import weka.classifiers.trees.j48.NoSplit;
import weka.core.Instances;
import weka.core.Utils;

/** Makes the nodes of one J48 from Weka's own classes, as its training would have left them. */
final class StockTree {
  private final J48 options;
  private final Instances header;
  private final ModelSelection selection;

  StockTree(J48 options, Table table) {
    this.options = options;
    header = Rows.subset(table.instances, new int[0]);
    selection = selection(options, null);
  }

  static ModelSelection selection(J48 options, Instances training) {
    return new C45ModelSelection(
        options.getMinNumObj(),
        training,
        options.getUseMDLcorrection(),
        options.getDoNotMakeSplitPointActualValue());
  }

  static ClassifierTree untrained(J48 options, ModelSelection selection) throws Exception {
    return new C45PruneableClassifierTree(
        selection,
        !options.getUnpruned(),
        options.getConfidenceFactor(),
        options.getSubtreeRaising(),
        true,
        options.getCollapseTree());
  }

  static boolean isEmpty(ClassifierTree node) {
    return (Boolean) Fields.get(node, "m_isEmpty");
  }

  /** A leaf has null for its sons. */
  private ClassifierTree node(ClassifierSplitModel split, ClassifierTree[] sons, boolean isEmpty)
      throws Exception {
    ClassifierTree node = untrained(options, selection);
    Fields.set(node, "m_localModel", split);
    Fields.set(node, "m_sons", sons);
    Fields.set(node, "m_isLeaf", sons == null);
    Fields.set(node, "m_isEmpty", isEmpty);
    Fields.set(node, "m_train", header);
    return node;
  }

  /** The same tree, without the selection of ours that each of its nodes points to. */
  ClassifierTree copyOf(ClassifierTree tree) throws Exception {
    ClassifierTree[] sons = tree.getSons();
    for (int i = 0; sons != null && i < sons.length; i++) {
      sons[i] = copyOf(sons[i]);
    }
    return node(tree.getLocalModel(), sons, isEmpty(tree));
  }

  ClassifierTree of(Twig twig, Selection points) throws Exception {
    if (twig.sons == null) {
      return node(new NoSplit(distribution(twig.counts)), null, twig.size == 0);
    }
    ClassifierTree[] sons = new ClassifierTree[twig.sons.length];
    for (int i = 0; i < sons.length; i++) {
      sons[i] = of(twig.sons[i], points);
    }
    return node(split(twig, points), sons, false);
  }

  /** A raised split has new counts, but keeps the figures for which it was chosen. */
  private C45Split split(Twig twig, Selection points) throws InterruptedException {
    boolean isNominal = header.attribute(twig.attribute).isNominal();
    Distribution first = distribution(twig.firstCounts);
    double weight = first.total();
    double gain = new InfoGainSplitCrit().splitCritValue(first, weight);
    if (!isNominal && options.getUseMDLcorrection()) {
      gain -= Utils.log2(twig.cuts) / weight;
    }
    C45Split split =
        new C45Split(twig.attribute, options.getMinNumObj(), weight, options.getUseMDLcorrection());
    split.setDistribution(twig.size == weight ? first : distribution(twig.countsBySon()));
    double point = isNominal ? Double.MAX_VALUE : points.splitPoint(twig.attribute, twig.point);
    Fields.set(split, "m_splitPoint", point);
    Fields.set(split, "m_numSubsets", twig.sons.length);
    Fields.set(split, "m_complexityIndex", twig.sons.length);
    Fields.set(split, "m_index", isNominal ? twig.sons.length : twig.cuts);
    Fields.set(split, "m_infoGain", gain);
    Fields.set(split, "m_gainRatio", new GainRatioSplitCrit().splitCritValue(first, weight, gain));
    return split;
  }

  private static Distribution distribution(int[]... counts) {
    double[][] cells = new double[counts.length][counts[0].length];
    for (int branch = 0; branch < cells.length; branch++) {
      for (int c = 0; c < cells[branch].length; c++) {
        cells[branch][c] = counts[branch][c];
      }
    }
    return new Distribution(cells);
  }
}
