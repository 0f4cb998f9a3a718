package wekarank.fast;

import weka.classifiers.functions.SMO;
import weka.core.Instances;

/**
 * What Weka keeps of one pair of classes, but for the normal of its plane.
 *
 * <p>A new one has no rows. Only the offset has a say in a vote.
 */
final class Machine {
  double offset;
  /** The solver's last thresholds, and the rows that set them. A class without rows has -1. */
  double up = -1;

  double low = 1;
  int upRow = -1;
  int lowRow = -1;
  double weight;
  int evaluations = -1;
  int hits = -1;

  static Machine of(SMO.BinarySMO stock) {
    Machine machine = new Machine();
    machine.offset = (Double) Fields.get(stock, "m_b");
    machine.up = (Double) Fields.get(stock, "m_bUp");
    machine.low = (Double) Fields.get(stock, "m_bLow");
    machine.upRow = (Integer) Fields.get(stock, "m_iUp");
    machine.lowRow = (Integer) Fields.get(stock, "m_iLow");
    machine.weight = (Double) Fields.get(stock, "m_sumOfWeights");
    machine.evaluations = ((Long) Fields.get(stock, "m_nEvals")).intValue();
    machine.hits = (Integer) Fields.get(stock, "m_nCacheHits");
    return machine;
  }

  boolean votes() {
    return upRow >= 0 || lowRow >= 0;
  }

  SMO.BinarySMO unpacked(SMO owner, Sparse normal, Instances header) {
    SMO.BinarySMO stock = owner.new BinarySMO();
    if (upRow >= 0 && lowRow >= 0) {
      Fields.set(stock, "m_data", new Instances(header, 0));
    } else {
      // Weka lets go of a kernel only once it has used it.
      stock.setKernel(Fields.copy(owner.getKernel()));
    }
    if (votes()) {
      Fields.set(stock, "m_sparseIndices", normal.at.clone());
      Fields.set(stock, "m_sparseWeights", normal == Sparse.ZERO ? new double[0] : normal.values);
    }
    Fields.set(stock, "m_b", offset);
    Fields.set(stock, "m_bUp", up);
    Fields.set(stock, "m_bLow", low);
    Fields.set(stock, "m_iUp", upRow);
    Fields.set(stock, "m_iLow", lowRow);
    Fields.set(stock, "m_sumOfWeights", weight);
    Fields.set(stock, "m_nEvals", (long) evaluations);
    Fields.set(stock, "m_nCacheHits", hits);
    return stock;
  }
}
