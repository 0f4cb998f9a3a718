package wekarank.fast;

import weka.classifiers.bayes.NaiveBayes;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.estimators.Estimator;

/** A trained NaiveBayes, whose estimators are asked about a value once for many rows. */
final class BayesModel extends QuickModel {
  /** No factor is less, and products are scaled up once they all are. */
  private static final double TINY = 1e-75;

  private static final double SCALE = 1e75;
  /** About how many numbers one call may remember. */
  private static final int MOST_NUMBERS = 1 << 20;

  private final NaiveBayes stock;
  private final double[] priors;
  /** By feature, the factors of a zero, which is most of a sparse row. */
  private final double[][] ofZero;
  /**
   * The factors last worked out, by feature and a hash of the value. Null but in the twin that
   * serves one call. Its threads need no lock: an entry never changes, and a lost one is made anew.
   */
  private final Factors[][] known;

  private static final class Factors {
    final double value;
    final double[] byClass;

    Factors(double value, double[] byClass) {
      this.value = value;
      this.byClass = byClass;
    }
  }

  private BayesModel(NaiveBayes stock) {
    this.stock = stock;
    known = null;
    priors = new double[stock.getHeader().numClasses()];
    for (int c = 0; c < priors.length; c++) {
      priors[c] = stock.getClassEstimator().getProbability(c);
    }
    ofZero = new double[stock.getConditionalEstimators().length][];
    for (int feature = 0; feature < ofZero.length; feature++) {
      ofZero[feature] = estimated(feature, 0);
    }
  }

  private BayesModel(BayesModel model, int slots) {
    stock = model.stock;
    priors = model.priors;
    ofZero = model.ofZero;
    known = new Factors[ofZero.length][slots];
  }

  static QuickModel of(NaiveBayes stock) {
    return BayesPart.of(stock) == null || stock.getHeader() == null ? null : new BayesModel(stock);
  }

  @Override
  public double[] answer(Instances rows, Job job) throws Exception {
    if (known != null) {
      return super.answer(rows, job);
    }
    // An entry's own bytes are as those of eight numbers. Spare slots keep values from colliding.
    int room = MOST_NUMBERS / (priors.length + 8) / Math.max(1, ofZero.length);
    return new BayesModel(this, 1 + (int) Math.min(4L * rows.size(), room)).answer(rows, job);
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    double[] values = Rows.valuesOf(row);
    int classIndex = row.classIndex();
    if (values.length != ofZero.length + 1 || classIndex != stock.getHeader().classIndex()) {
      return stock.distributionForInstance(row);
    }
    double[] products = priors.clone();
    int leader = 0;
    for (int feature = 0; feature < ofZero.length; feature++) {
      double value = values[feature < classIndex ? feature : feature + 1];
      if (!Double.isNaN(value)) {
        multiply(products, value == 0 ? ofZero[feature] : factors(feature, value));
        // While one product is large enough, the others need no look.
        if (products[leader] < TINY) {
          leader = rescale(products);
        }
      }
    }
    double total = Utils.sum(products);
    if (!(total > 0)) {
      // Weka fails, in its own words.
      return stock.distributionForInstance(row);
    }
    Utils.normalize(products, total);
    return products;
  }

  private static void multiply(double[] products, double[] factors) {
    for (int c = 0; c < products.length; c++) {
      products[c] *= factors[c];
    }
  }

  /** Scales them up if all are tiny, and gives the place of the largest. */
  private static int rescale(double[] products) {
    int leader = Utils.maxIndex(products);
    if (products[leader] < TINY) {
      for (int c = 0; c < products.length; c++) {
        products[c] *= SCALE;
      }
    }
    return leader;
  }

  private double[] factors(int feature, double value) {
    if (known == null) {
      return estimated(feature, value);
    }
    long bits = Double.doubleToRawLongBits(value);
    long hash = (bits ^ bits >>> 32) * 0x9E3779B97F4A7C15L >>> 32;
    Factors[] slots = known[feature];
    int slot = (int) (hash * slots.length >>> 32);
    Factors found = slots[slot];
    if (found == null || found.value != value) {
      slots[slot] = found = new Factors(value, estimated(feature, value));
    }
    return found.byClass;
  }

  private double[] estimated(int feature, double value) {
    Estimator[] estimators = stock.getConditionalEstimators()[feature];
    // As in Weka, a feature that follows the class has the weight of the attribute before it.
    double weight = stock.getHeader().attribute(feature).weight();
    double[] factors = new double[priors.length];
    for (int c = 0; c < factors.length; c++) {
      double density = estimators[c].getProbability(value);
      factors[c] = Math.max(TINY, weight == 1 ? density : Math.pow(density, weight));
    }
    return factors;
  }
}
