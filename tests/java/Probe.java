import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import weka.classifiers.AbstractClassifier;
import weka.classifiers.meta.CascadeRanker;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SerializedObject;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;

/** Uses the classifier as a Java program would, and prints NAME, a tab, and what it saw. */
public class Probe {

  interface Question {
    Object ask() throws Exception;
  }

  /** Picks the row's own class whenever it can see it, and otherwise gives no pick. */
  public static class Cheat extends AbstractClassifier {
    @Override
    public void buildClassifier(Instances data) {}

    @Override
    public double classifyInstance(Instance row) {
      return row.classValue();
    }

    @Override
    public double[] distributionForInstance(Instance row) {
      return new double[] {0.1, 0, 0.3, 0.6, 0.3, 0, 0};
    }
  }

  /** J48 that fills a small heap after a few dozen models. */
  public static class HeavyJ48 extends J48 {
    private byte[] ballast;

    @Override
    public void buildClassifier(Instances data) throws Exception {
      ballast = new byte[500_000];
      super.buildClassifier(data);
    }
  }

  static void show(String name, Question question) {
    Object answer;
    try {
      answer = question.ask();
    } catch (Exception failure) {
      answer = "refused: " + failure.getMessage();
    }
    System.out.println(name + "\t" + String.valueOf(answer).trim().replace('\n', ' '));
  }

  static CascadeRanker configured(String options) throws Exception {
    CascadeRanker cascade = new CascadeRanker();
    cascade.setOptions(Utils.splitOptions(options));
    return cascade;
  }

  static CascadeRanker trained(String options, Instances data) throws Exception {
    CascadeRanker cascade = configured(options);
    cascade.buildClassifier(data);
    return cascade;
  }

  static List<String> lists(CascadeRanker cascade, Instances data) throws Exception {
    List<String> lists = new ArrayList<>();
    for (Instance row : data) {
      lists.add(Arrays.toString(cascade.rankingForInstance(row)));
    }
    return lists;
  }

  static Instances read(String file) throws Exception {
    Instances data = DataSource.read(file);
    data.setClassIndex(data.numAttributes() - 1);
    return data;
  }

  public static void main(String[] arguments) throws Exception {
    Instances glass = read(arguments[0]);
    Instances soybean = read(arguments[1]);
    for (String options : Arrays.copyOfRange(arguments, 2, arguments.length)) {
      show(options, () -> Utils.joinOptions(configured(options).getOptions()));
    }

    show("lists", () -> lists(trained("", glass), glass));
    for (String mode : new String[] {"", "-static"}) {
      show("restored" + mode, () ->
          lists((CascadeRanker) new SerializedObject(trained(mode, glass)).getObject(), glass));
    }
    show("after changes", () -> {
      Instances copy = new Instances(glass);
      CascadeRanker cascade = trained("", copy);
      copy.delete();
      ((J48) cascade.getClassifier()).setMinNumObj(50);
      cascade.setListLength(1);
      return lists(cascade, glass);
    });
    show("scores", () -> {
      CascadeRanker cascade = trained("", glass);
      List<String> scores = new ArrayList<>();
      for (Instance row : glass) {
        scores.add(Arrays.toString(cascade.distributionForInstance(row)));
      }
      return scores;
    });
    show("cheat", () -> {
      CascadeRanker cascade = configured("-K 4");
      cascade.setClassifier(new Cheat());
      cascade.buildClassifier(glass);
      return lists(cascade, glass);
    });
    show("too long", () -> lists(trained("-K 99", glass), glass));
    Instances tableware = new Instances(glass);
    tableware.removeIf(row -> !row.stringValue(glass.classIndex()).equals("tableware"));
    show("one class", () -> lists(trained("", tableware), glass));
    show("untrained", () -> lists(configured(""), glass));
    show("numeric class", () -> {
      Instances numeric = new Instances(glass);
      numeric.setClassIndex(0);
      return trained("-W weka.classifiers.lazy.IBk", numeric);
    });
    Set<Double> met = new HashSet<>();
    Instances onePerClass = new Instances(soybean, 0);
    soybean.stream().filter(row -> met.add(row.classValue())).forEach(onePerClass::add);
    String zeroR = " -static -W weka.classifiers.rules.ZeroR";
    show("under the limit", () ->
        trained("-K 5" + zeroR, onePerClass).getMeasure("measureNumModelsTrained"));
    show("over the limit", () -> trained("-K 6" + zeroR, onePerClass));
  }
}
