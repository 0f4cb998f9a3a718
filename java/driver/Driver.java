import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import weka.classifiers.AbstractClassifier;
import weka.classifiers.meta.CascadeRanker;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Cross-validates the cascade and the plain learner, for every file and learner, in one JVM.
 * Prints one line of JSON for each pair. It serves the tests and the benchmark, and is no part of
 * the Weka package.
 */
public final class Driver {

  private static final String USAGE = "Usage: Driver [-k 3] [-x 10] [-s 1] [-c INDEX] [-static] "
      + "[-lists] -W \"CLASS OPTIONS\" [-W ...] FILE.arff...";

  private final List<String> learners = new ArrayList<>();
  private final List<String> files = new ArrayList<>();
  private final int listLength;
  private final int numFolds;
  private final long seed;
  private final int classColumn;
  private final boolean staticMode;
  private final boolean printLists;

  private Driver(String[] arguments) throws Exception {
    listLength = Integer.parseInt(option('k', "3", arguments));
    numFolds = Integer.parseInt(option('x', "10", arguments));
    seed = Long.parseLong(option('s', "1", arguments));
    classColumn = Integer.parseInt(option('c', "0", arguments));
    staticMode = Utils.getFlag("static", arguments);
    printLists = Utils.getFlag("lists", arguments);
    while (Utils.getOptionPos('W', arguments) >= 0) {
      learners.add(Utils.getOption('W', arguments));
    }
    // Weka blanks the arguments that it has read.
    for (String argument : arguments) {
      if (argument.startsWith("-")) {
        throw new IllegalArgumentException("Unknown option " + argument + ".");
      } else if (!argument.isEmpty()) {
        files.add(argument);
      }
    }
    if (learners.isEmpty() || files.isEmpty()) {
      throw new IllegalArgumentException("Give at least one learner and one file.");
    }
  }

  private static String option(char flag, String fallback, String[] arguments) throws Exception {
    String value = Utils.getOption(flag, arguments);
    return value.isEmpty() ? fallback : value;
  }

  private void run() throws Exception {
    for (String file : files) {
      Instances data = read(file);
      for (String learner : learners) {
        try {
          print(file, learner, new CrossValidation(cascadeOf(learner), data, numFolds, seed));
        } catch (Exception cause) {
          throw new Exception(file + ", " + learner + ": " + cause.getMessage(), cause);
        }
      }
    }
  }

  private Instances read(String file) throws IOException {
    try (Reader reader = Files.newBufferedReader(Paths.get(file), StandardCharsets.UTF_8)) {
      Instances data = new Instances(reader);
      data.setClassIndex((classColumn == 0 ? data.numAttributes() : classColumn) - 1);
      if (!data.classAttribute().isNominal()) {
        throw new IOException("the class is not nominal. Choose another with -c.");
      }
      return data;
    } catch (NoSuchFileException cause) {
      throw new IOException(file + ": no such file.", cause);
    } catch (IOException | IllegalArgumentException cause) {
      throw new IOException(file + ": " + cause.getMessage(), cause);
    }
  }

  private CascadeRanker cascadeOf(String learner) throws Exception {
    String[] words = Utils.splitOptions(learner);
    CascadeRanker cascade = new CascadeRanker();
    cascade.setClassifier(
        AbstractClassifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length)));
    cascade.setListLength(listLength);
    cascade.setStaticMode(staticMode);
    return cascade;
  }

  private void print(String file, String learner, CrossValidation result) {
    String lists = !printLists ? "" : ", \"folds\": " + Arrays.toString(result.folds)
        + ", \"lists\": " + Arrays.deepToString(result.lists);
    System.out.println("{\"file\": " + quoted(file)
        + ", \"learner\": " + quoted(learner)
        + ", \"rows_scored\": " + result.rowsScored
        + ", \"cascade_hits\": " + Arrays.toString(result.cascadeHits)
        + ", \"benchmark_hits\": " + Arrays.toString(result.benchmarkHits)
        + ", \"cascade_models\": " + result.cascadeModels
        + ", \"benchmark_models\": " + result.benchmarkModels + lists + "}");
  }

  /** A JSON string in plain ASCII, whatever the locale. */
  private static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char letter : text.toCharArray()) {
      boolean plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
      json.append(plain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
    }
    return json.append('"').toString();
  }

  public static void main(String[] arguments) {
    Driver driver = null;
    try {
      driver = new Driver(arguments);
      driver.run();
    } catch (Exception failure) {
      boolean badUsage = driver == null;
      System.err.println(failure.getMessage() + (badUsage ? "\n" + USAGE : ""));
      System.exit(badUsage ? 2 : 1);
    }
  }
}
