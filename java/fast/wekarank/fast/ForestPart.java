package wekarank.fast;

import weka.classifiers.Classifier;
import weka.classifiers.trees.RandomForest;
import weka.classifiers.trees.RandomTree;

/** RandomForest, with its bags drawn and its trees grown on arrays. */
final class ForestPart extends Part {
  private final RandomForest stock;

  private ForestPart(RandomForest stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(RandomForest stock) {
    RandomTree tree = (RandomTree) stock.getClassifier();
    boolean isCovered =
        stock.getNumIterations() > 0
            && stock.getBagSizePercent() > 0
            && stock.getBagSizePercent() <= 100
            && !stock.getCalcOutOfBag()
            && tree.getNumFolds() <= 0
            && !tree.getAllowUnclassifiedInstances();
    return isCovered ? new ForestPart(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] rows, Job job) throws Exception {
    table.needColumns();
    RandomTree options = (RandomTree) stock.getClassifier();
    Grower grower =
        table.hasGaps(rows)
            ? new FractionGrower(table, options)
            : new WholeGrower(table, options, rows.length);
    Bag bag = new Bag(table, rows, stock.getBagSizePercent());
    Dice treeSeeds = new Dice(stock.getSeed());
    Node[] trees = new Node[stock.getNumIterations()];
    for (int i = 0; i < trees.length; i++) {
      bag.draw(new Dice(stock.getSeed() + i));
      long seed = treeSeeds.nextInt();
      int row = bag.rows[new Dice(seed).nextInt(bag.size)];
      trees[i] = grower.grow(bag, new Dice(table.textHash(row) + seed));
    }
    return new Forest(trees);
  }
}
