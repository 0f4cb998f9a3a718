package wekarank.fast;

import weka.classifiers.Classifier;

/** The part of a learner that holds another, whose own part judges the rows that reach it. */
abstract class WrapperPart extends Part {

  WrapperPart(Classifier stock) {
    super(stock);
  }

  @Override
  final Classifier attempt(Table table, int[] rows, Job job) throws Exception {
    try {
      return build(table, rows, job);
    } catch (InterruptedException stop) {
      throw stop;
    } catch (Exception | StackOverflowError refusal) {
      // Stock Weka meets it again, and says so in its own words.
      return null;
    }
  }
}
