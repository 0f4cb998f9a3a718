package wekarank.fast;

import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45ModelSelection;
import weka.classifiers.trees.j48.C45PruneableClassifierTree;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.ModelSelection;
import weka.core.Instances;

/** Makes the nodes of one J48 from Weka's own classes, as its training would have left them. */
final class StockTree {
  private final J48 options;
  private final Instances header;
  private final ModelSelection selection;

  StockTree(J48 options, Table table) {
    this.options = options;
    header = Rows.subset(table.instances, new int[0]);
    selection =
        new C45ModelSelection(
            options.getMinNumObj(),
            null,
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

  /** A leaf has null for its sons. */
  ClassifierTree node(ClassifierSplitModel split, ClassifierTree[] sons, boolean isEmpty)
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
    Object isEmpty = Fields.get(tree, Fields.named(ClassifierTree.class, "m_isEmpty"));
    return node(tree.getLocalModel(), sons, (Boolean) isEmpty);
  }
}
