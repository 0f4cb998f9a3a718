package wekarank.fast;

import weka.classifiers.Classifier;
import weka.core.Capabilities;
import weka.core.Instance;
import weka.core.Instances;

/** A model that a part has built on arrays. It gives probabilities, and never changes. */
abstract class TrainedModel implements Classifier {

  @Override
  public final void buildClassifier(Instances data) {
    throw new UnsupportedOperationException("Use Part.train");
  }

  @Override
  public final double classifyInstance(Instance row) {
    throw new UnsupportedOperationException("Use Part.answer");
  }

  @Override
  public final Capabilities getCapabilities() {
    throw new UnsupportedOperationException("Ask the stock learner");
  }
}
