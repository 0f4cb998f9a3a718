package wekarank.fast;

import java.util.Arrays;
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
    boolean isCovered =
        hasPlainTrees(stock)
            && stock.getBagSizePercent() > 0
            && stock.getBagSizePercent() <= 100
            && stock.getNumExecutionSlots() >= 0
            && ((RandomTree) stock.getClassifier()).getNumFolds() <= 0;
    return isCovered ? new ForestPart(stock) : null;
  }

  /** Whether a {@link Forest} holds all that this learner's model prints and answers by. */
  static boolean hasPlainTrees(RandomForest stock) {
    return Fields.wekaName(stock.getClassifier()).equals("RandomTree")
        && stock.getNumIterations() > 0
        && !stock.getCalcOutOfBag()
        && !stock.getComputeAttributeImportance()
        && !((RandomTree) stock.getClassifier()).getAllowUnclassifiedInstances();
  }

  @Override
  Classifier build(Table table, int[] rows, Job job) throws Exception {
    Job.Work<Grower> growers = growers(table, rows, job);
    Bag first = new Bag(table, rows, stock.getBagSizePercent());
    ForestTree[] trees = new ForestTree[stock.getNumIterations()];
    Dice treeSeeds = new Dice(stock.getSeed());
    int[] seeds = new int[trees.length];
    Arrays.setAll(seeds, i -> treeSeeds.nextInt());
    job.each(
        trees.length,
        () -> {
          Bag bag = new Bag(first);
          Grower grower = growers.get();
          return i -> {
            bag.draw(new Dice(stock.getSeed() + i));
            int row = bag.rows[new Dice(seeds[i]).nextInt(bag.size)];
            trees[i] = grower.grow(bag, new Dice((long) table.textHash(row) + seeds[i]));
          };
        });
    return new Forest(stock, Rows.subset(table.instances, new int[0]), trees);
  }

  private Job.Work<Grower> growers(Table table, int[] rows, Job job) throws Exception {
    RandomTree options = (RandomTree) stock.getClassifier();
    boolean hasGaps = table.hasGaps(rows);
    if (!table.suitsColumns && !hasGaps) {
      int[] inOrder = Arrays.stream(rows).sorted().distinct().toArray();
      SparseColumns sparse = new SparseColumns(table, inOrder);
      return () -> new SparseGrower(table, options, rows.length, sparse);
    }
    table.needColumns();
    Column[] columns = table.columns(job);
    return () ->
        hasGaps
            ? new FractionGrower(table, options, columns)
            : new DenseGrower(table, options, rows.length, columns);
  }
}
