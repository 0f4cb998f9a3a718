package wekarank.fast;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.functions.SMO;
import weka.classifiers.functions.supportVector.PolyKernel;
import weka.core.Attribute;

/** SMO with its linear kernel: a machine for each pair of classes, which then vote. */
final class SmoPart extends Part {
  private final SMO stock;

  private SmoPart(SMO stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(SMO stock) {
    return isLinear(stock) && cacheSize(stock) <= Lookups.LARGEST_CACHE ? new SmoPart(stock) : null;
  }

  /** Whether it normalises its rows, and then takes a vote of planes. */
  static boolean isLinear(SMO stock) {
    if (stock.getKernel().getClass() != PolyKernel.class) {
      return false;
    }
    PolyKernel kernel = (PolyKernel) stock.getKernel();
    return kernel.getExponent() == 1
        && !kernel.getUseLowerOrder()
        && stock.getFilterType().getSelectedTag().getID() == SMO.FILTER_NORMALIZE
        && !stock.getBuildCalibrationModels()
        && !stock.getChecksTurnedOff();
  }

  static int cacheSize(SMO stock) {
    return ((PolyKernel) stock.getKernel()).getCacheSize();
  }

  @Override
  Classifier build(Table table, int[] given, Job job) throws Exception {
    if (table.instances.checkForAttributeType(Attribute.DATE)) {
      // Stock SMO refuses dates, and must get to say so.
      throw new NotCovered();
    }
    int[] rows = weighted(table, table.labelled(given));
    Scaling scaling = new Scaling(table, rows);
    Training training = new Training(table, rows, new Points(scaling, table.instances, rows));
    job.each(training.machines.length, () -> unused -> training.doNextPair());
    return new Ballot(stock, scaling, training.machines, training.normals);
  }

  private int[] weighted(Table table, int[] rows) throws NotCovered {
    int count = 0;
    for (int row : rows) {
      if (table.weights[row] > 0) {
        double bound = stock.getC() * table.weights[row];
        if (!(bound >= 1 / Table.LARGEST && bound <= Table.LARGEST)) {
          throw new NotCovered();
        }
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

  /** One model's pairs, which any number of threads may work through. */
  private final class Training {
    final Machine[] machines;
    final Sparse[] normals;

    private final Table table;
    private final int[] rows;
    private final Points points;
    private final int[][] members;
    private final int[][] pairs;
    /** One generator shuffles every pair in turn, also those with an absent class. */
    private final Dice dice = new Dice(stock.getRandomSeed());

    private int next;

    Training(Table table, int[] rows, Points points) {
      this.table = table;
      this.rows = rows;
      this.points = points;
      members = Table.byClass(table.y, rows, table.classes);
      pairs = TwoClassPart.pairs(table.classes);
      machines = new Machine[pairs.length];
      normals = new Sparse[pairs.length];
    }

    void doNextPair() throws Exception {
      int index;
      int[] order;
      synchronized (this) {
        index = next++;
        order = shuffled(members[pairs[index][0]], members[pairs[index][1]], dice);
      }
      Machine machine = new Machine();
      int[] y = new int[order.length];
      double[] bounds = new double[order.length];
      for (int i = 0; i < order.length; i++) {
        int row = rows[order[i]];
        y[i] = table.y[row];
        bounds[i] = stock.getC() * table.weights[row];
        machine.weight += table.weights[row];
        if (y[i] == pairs[index][1]) {
          machine.upRow = i;
        } else {
          machine.lowRow = i;
        }
      }
      machines[index] = machine;
      if (machine.upRow >= 0 && machine.lowRow >= 0) {
        normals[index] = new Solver(stock, new Pair(points, order), y, bounds, machine).solve();
      } else {
        // The class that is present gets the vote.
        machine.offset = Integer.signum(machine.lowRow - machine.upRow);
        normals[index] = Sparse.ZERO;
      }
    }
  }
}
