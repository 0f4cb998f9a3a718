package wekarank.fast;

import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.NaiveBayes;
import weka.classifiers.functions.SMO;
import weka.classifiers.lazy.IBk;
import weka.classifiers.meta.FilteredClassifier;
import weka.classifiers.meta.MultiClassClassifier;
import weka.classifiers.trees.J48;
import weka.core.Capabilities;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/**
 * A quicker way to a trained model's answers, equal to Weka 3.9.7's in every bit.
 *
 * <p>It serves a model from a part, from Weka or from a file alike. It has no state of its own:
 * what predicting changes, it changes in the model, just as Weka would.
 */
public abstract class QuickModel implements Classifier {
  private static final int ROWS_PER_TASK = 64;

  /** Null if there is none for this model. */
  public static QuickModel of(Classifier model) throws Exception {
    if (model instanceof QuickModel) {
      return (QuickModel) model;
    }
    switch (Fields.wekaName(model)) {
      case "SMO":
        return Ballot.of((SMO) model);
      case "IBk":
        return IbkModel.of((IBk) model);
      case "J48":
        return J48Model.of((J48) model);
      case "NaiveBayes":
        return BayesModel.of((NaiveBayes) model);
      case "FilteredClassifier":
        return FilteredModel.of((FilteredClassifier) model);
      case "MultiClassClassifier":
        return TwoClassModel.of((MultiClassClassifier) model);
      default:
        return null;
    }
  }

  /** For each row in turn its class probabilities, and then the pick, or -1 for none. */
  public double[] answer(Instances rows, Job job) throws Exception {
    int classes = rows.numClasses();
    double[] answers = new double[rows.size() * (classes + 1)];
    int step = changes() ? Math.max(1, rows.size()) : ROWS_PER_TASK;
    Job.Task block =
        index -> {
          for (int i = index * step; i < Math.min(rows.size(), (index + 1) * step); i++) {
            Part.stopIfInterrupted();
            double[] probabilities = distributionForInstance(rows.get(i));
            System.arraycopy(probabilities, 0, answers, i * (classes + 1), classes);
            answers[i * (classes + 1) + classes] = pick(rows.get(i), probabilities);
          }
        };
    return job.run(
        () -> {
          job.each((rows.size() + step - 1) / step, () -> block);
          return answers;
        });
  }

  /** Whether predicting leaves a trace. If not, any number of threads may predict at once. */
  public boolean changes() {
    return false;
  }

  /** What it will take of the heap beside its model, where that grows with the training rows. */
  long extraBytes() {
    return 0;
  }

  /** For one that {@link #changes}: its model in the same state, to be changed apart from it. */
  public Classifier copy() throws Exception {
    throw new UnsupportedOperationException("It never changes");
  }

  /** The same for a wrapper's member, given as it is asked: in its quick form, if it has one. */
  static Classifier copyOf(Classifier member, Classifier asked) throws Exception {
    if (!(asked instanceof QuickModel)) {
      return AbstractClassifier.makeCopy(member);
    }
    return ((QuickModel) asked).changes() ? ((QuickModel) asked).copy() : member;
  }

  /** What Weka's {@code classifyInstance} would say, without predicting a second time. */
  double pick(Instance row, double[] probabilities) throws Exception {
    int best = Utils.maxIndex(probabilities);
    return probabilities[best] > 0 ? best : -1;
  }

  @Override
  public final double classifyInstance(Instance row) throws Exception {
    double pick = pick(row, distributionForInstance(row));
    return pick < 0 ? Utils.missingValue() : pick;
  }

  @Override
  public final void buildClassifier(Instances data) {
    throw new UnsupportedOperationException("Use Part.train");
  }

  @Override
  public final Capabilities getCapabilities() {
    throw new UnsupportedOperationException("Ask the stock learner");
  }
}
