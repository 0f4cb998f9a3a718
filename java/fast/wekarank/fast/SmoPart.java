package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.functions.SMO;
import weka.classifiers.functions.supportVector.PolyKernel;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Utils;

/** SMO with its linear kernel: a machine for each pair of classes, which then vote. */
final class SmoPart extends Part {
  private final SMO stock;

  private SmoPart(SMO stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(SMO stock) {
    if (stock.getKernel().getClass() != PolyKernel.class) {
      return null;
    }
    PolyKernel kernel = (PolyKernel) stock.getKernel();
    boolean isCovered =
        kernel.getExponent() == 1
            && !kernel.getUseLowerOrder()
            && stock.getFilterType().getSelectedTag().getID() == SMO.FILTER_NORMALIZE
            && !stock.getBuildCalibrationModels()
            && !stock.getChecksTurnedOff();
    return isCovered ? new SmoPart(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] given, Job job) throws Exception {
    table.needColumns();
    if (table.instances.checkForAttributeType(Attribute.DATE)) {
      // Stock SMO refuses dates, and must get to say so.
      throw new NotCovered();
    }
    int[] rows = weighted(table, table.labelled(given));
    double[] bounds = bounds(table, rows);
    Scaling scaling = new Scaling(table, rows);
    Points points = new Points(scaling, table.values(), rows);
    int[][] members = Table.byClass(table.y, rows, table.classes);
    // One generator shuffles every pair in turn, also those with an absent class.
    Dice dice = new Dice(stock.getRandomSeed());
    Machine[][] machines = new Machine[table.classes][table.classes];
    for (int first = 0; first < table.classes; first++) {
      for (int second = first + 1; second < table.classes; second++) {
        int[] pair = shuffled(members[first], members[second], dice);
        if (members[first].length > 0 && members[second].length > 0) {
          double[] signs = signs(table, rows, pair, second);
          machines[first][second] = new Solver(stock, points, pair, signs, bounds).solve();
        } else if (pair.length > 0) {
          machines[first][second] = new Machine(new double[0], members[first].length > 0 ? 1 : -1);
        }
      }
    }
    return new Ballot(scaling, machines);
  }

  /** The most that each row's multiplier may be. */
  private double[] bounds(Table table, int[] rows) throws NotCovered {
    double[] bounds = new double[rows.length];
    for (int i = 0; i < rows.length; i++) {
      bounds[i] = stock.getC() * table.weights[rows[i]];
      if (!(bounds[i] >= 1 / Table.LARGEST && bounds[i] <= Table.LARGEST)) {
        throw new NotCovered();
      }
    }
    return bounds;
  }

  private static double[] signs(Table table, int[] rows, int[] pair, int positiveClass) {
    double[] signs = new double[pair.length];
    for (int i = 0; i < pair.length; i++) {
      signs[i] = table.y[rows[pair[i]]] == positiveClass ? 1 : -1;
    }
    return signs;
  }

  private static int[] weighted(Table table, int[] rows) throws NotCovered {
    int count = 0;
    for (int row : rows) {
      if (table.weights[row] > 0) {
        rows[count++] = row;
      }
    }
    if (count == 0) {
      throw new NotCovered();
    }
    return Arrays.copyOf(rows, count);
  }

  private static int[] shuffled(int[] first, int[] second, Dice dice) {
    int[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    for (int last = both.length - 1; last > 0; last--) {
      int other = dice.nextInt(last + 1);
      int moved = both[other];
      both[other] = both[last];
      both[last] = moved;
    }
    return both;
  }

  /** A plane between two classes. */
  static final class Machine {
    private final double[] normal;
    private final double offset;

    Machine(double[] normal, double offset) {
      this.normal = normal;
      this.offset = offset;
    }

    boolean choosesSecond(double[] point) {
      double sum = 0;
      for (int i = 0; i < normal.length; i++) {
        // Scaling can make a test row's value infinite, and that times zero is NaN.
        if (normal[i] != 0) {
          sum += point[i] * normal[i];
        }
      }
      return sum - offset > 0;
    }
  }

  private static final class Ballot extends Packed {
    private final Scaling scaling;
    /** Null for two absent classes, which give no vote. */
    private final Machine[][] machines;

    Ballot(Scaling scaling, Machine[][] machines) {
      this.scaling = scaling;
      this.machines = machines;
    }

    @Override
    public String learner() {
      return "SMO";
    }

    @Override
    Classifier unpacked() {
      throw new UnsupportedOperationException();
    }

    @Override
    public double[] distributionForInstance(Instance row) {
      double[] point = new double[scaling.width];
      scaling.apply(Rows.valuesOf(row), point);
      double[] votes = new double[machines.length];
      for (int first = 0; first < votes.length; first++) {
        for (int second = first + 1; second < votes.length; second++) {
          Machine machine = machines[first][second];
          if (machine != null) {
            votes[machine.choosesSecond(point) ? second : first]++;
          }
        }
      }
      Utils.normalize(votes);
      return votes;
    }
  }
}
