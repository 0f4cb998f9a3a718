package wekarank.fast;

import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.functions.SMO;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** A trained linear SMO: a plane between each pair of classes, and their vote. */
final class Ballot extends Packed {
  /** The learner, or the trained model whose quick form this is. */
  private final SMO stock;

  private final Scaling scaling;
  /** In the order of {@link TwoClassPart#pairs}. */
  private final Machine[] machines;
  /** The planes' normals by column, so that a row meets only the weights of its own values. */
  private final Sparse[] weights;

  Ballot(SMO stock, Scaling scaling, Machine[] machines, Sparse[] normals) {
    this.stock = stock;
    this.scaling = scaling;
    this.machines = machines;
    weights = Sparse.transposed(normals, scaling.width);
  }

  static QuickModel of(SMO stock) {
    SMO.BinarySMO[][] trained = (SMO.BinarySMO[][]) Fields.get(stock, "m_classifiers");
    if (trained == null || trained.length < 2 || !SmoPart.isLinear(stock)) {
      return null;
    }
    int[][] pairs = TwoClassPart.pairs(trained.length);
    Machine[] machines = new Machine[pairs.length];
    Sparse[] normals = new Sparse[pairs.length];
    for (int i = 0; i < pairs.length; i++) {
      SMO.BinarySMO each = trained[pairs[i][0]][pairs[i][1]];
      machines[i] = Machine.of(each);
      double[] values = (double[]) Fields.get(each, "m_sparseWeights");
      int[] at = (int[]) Fields.get(each, "m_sparseIndices");
      normals[i] = values == null ? Sparse.ZERO : new Sparse(at, values);
      if (!Scaling.areFinite(normals[i].values)) {
        // A zero in a row would count.
        return null;
      }
    }
    Scaling scaling = Scaling.of(stock);
    return scaling == null ? null : new Ballot(stock, scaling, machines, normals);
  }

  @Override
  public String learner() {
    return "SMO";
  }

  @Override
  Classifier unpacked() throws Exception {
    SMO model = (SMO) AbstractClassifier.makeCopy(stock);
    Instances header = scaling.unpackInto(model);
    Sparse[] normals = Sparse.transposed(weights, machines.length);
    SMO.BinarySMO[][] trained = new SMO.BinarySMO[scaling.classes][scaling.classes];
    int[][] pairs = TwoClassPart.pairs(scaling.classes);
    for (int i = 0; i < pairs.length; i++) {
      trained[pairs[i][0]][pairs[i][1]] = machines[i].unpacked(model, normals[i], header);
    }
    Fields.set(model, "m_classifiers", trained);
    Fields.set(model, "m_classIndex", header.classIndex());
    Fields.set(model, "m_classAttribute", header.classAttribute());
    Fields.set(model, "m_KernelIsLinear", true);
    return model;
  }

  @Override
  public double[] distributionForInstance(Instance row) {
    double[] sums = scaling.apply(row).dots(weights, machines.length);
    double[] votes = new double[scaling.classes];
    for (int first = 0, i = 0; first < votes.length; first++) {
      for (int second = first + 1; second < votes.length; second++, i++) {
        if (machines[i].votes()) {
          votes[sums[i] - machines[i].offset > 0 ? second : first]++;
        }
      }
    }
    Utils.normalize(votes);
    return votes;
  }
}
