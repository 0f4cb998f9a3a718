package mine;

import java.util.concurrent.atomic.AtomicBoolean;
import weka.classifiers.AbstractClassifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** A classifier that goes wrong in the way that its option -how names. */
public class Odd extends AbstractClassifier {
  private static final AtomicBoolean HAS_FAILED = new AtomicBoolean();
  private String how = "";

  @Override
  public void setOptions(String[] options) throws Exception {
    how = Utils.getOption("how", options);
  }

  @Override
  public String[] getOptions() {
    return new String[] {"-how", how};
  }

  @Override
  public void buildClassifier(Instances rows) throws Exception {
    if (how.equals("exit")) {
      System.exit(0);
    }
    if (rows.attributeStats(rows.classIndex()).distinctCount < rows.numClasses()) {
      if (how.equals("refuse")) {
        throw new Exception("too few classes");
      }
      if (how.equals("crash") || (how.equals("crash-once") && !HAS_FAILED.getAndSet(true))) {
        throw new ArrayIndexOutOfBoundsException(7);
      }
      if (how.equals("link")) {
        throw new NoClassDefFoundError("mine/Helper");
      }
    }
  }

  @Override
  public double[] distributionForInstance(Instance row) {
    String now = how.endsWith("-at-times") && row.value(0) < 6 ? "" : how.replace("-at-times", "");
    switch (now) {
      case "nan":
        return new double[] {Double.NaN, 0.5, 0.5};
      case "null":
        return null;
      case "few":
        return new double[] {1};
      default:
        return new double[] {0.5, 0.3, 0.2};
    }
  }

  /** Leaves a mark when it is initialised. */
  public static class Marking implements java.io.Serializable {
    static {
      System.setProperty("initialised", "yes");
    }
  }

  /** The same, with a pick of its own. */
  public static class Picky extends Odd {
    @Override
    public double classifyInstance(Instance row) {
      return super.how.equals("pick") ? 3 : 0;
    }
  }
}
