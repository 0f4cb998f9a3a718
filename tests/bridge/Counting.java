package mine;

import weka.classifiers.AbstractClassifier;
import weka.core.Instance;
import weka.core.Instances;

/** A classifier whose answer depends on how many rows it has seen. */
public class Counting extends AbstractClassifier {
  private int seen;

  @Override
  public void buildClassifier(Instances rows) {}

  @Override
  public double[] distributionForInstance(Instance row) {
    double[] answer = new double[row.numClasses()];
    answer[seen++ % answer.length] = 1;
    return answer;
  }
}
