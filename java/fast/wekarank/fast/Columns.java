package wekarank.fast;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import weka.classifiers.Classifier;
import weka.classifiers.SingleClassifierEnhancer;
import weka.classifiers.trees.j48.BinC45Split;
import weka.classifiers.trees.j48.C45Split;
import weka.core.Attribute;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.MultiFilter;

/** Follows a trained model's input columns through its filters. What is not listed reads all. */
public final class Columns {
  private static final List<String> DROPPING =
      names("RandomSubset Remove RemoveByName RemoveType RemoveUseless");
  /** No column of a predicted row has a say in another, or in whether the row passes. */
  private static final List<String> KEEPING_APART =
      names(
          "AllFilter Center ClassBalancer Discretize NonSparseToSparse Normalize NumericToNominal"
              + " PKIDiscretize Randomize RemoveDuplicates RemoveFolds RemovePercentage RemoveRange"
              + " ReplaceMissingValues Resample ReservoirSample SparseToNonSparse SpreadSubsample"
              + " Standardize StratifiedRemoveFolds StringToNominal");
  /** The same holds for the columns that these leave as they are. */
  private static final List<String> EXPANDING = names("NominalToBinary StringToWordVector");

  private static final List<String> FILTERED =
      names("FilteredClassifier RandomizableFilteredClassifier");
  private static final List<String> ENSEMBLES =
      names("AdaBoostM1 Bagging MultiClassClassifier RandomCommittee RandomSubSpace Vote");

  /** So few labels name kinds, not people, and they let new rows be checked for misspellings. */
  private static final int FEW_LABELS = 10;

  private Columns() {}

  /** The names of the input columns that cannot affect a prediction. */
  public static Set<String> unread(Classifier model) {
    Set<String> unread = null;
    for (Classifier member : members(model)) {
      if (unread == null) {
        unread = unread(member);
      } else if (!unread.isEmpty()) {
        unread.retainAll(unread(member));
      }
    }
    unread = unread == null ? untested(model) : unread;
    List<Filter> steps = steps(model);
    for (int at = steps.size() - 1; at >= 0; at--) {
      unread = unreadBefore(steps.get(at), unread);
    }
    return unread;
  }

  /** The columns of many labels, such as ids, that no node of a J48 tests. */
  private static Set<String> untested(Classifier model) {
    Set<String> names = new HashSet<>();
    Instances header = treeHeader(model);
    if (header == null) {
      return names;
    }
    for (Attribute column : Collections.list(header.enumerateAttributes())) {
      if (column.isNominal() && column.numValues() > FEW_LABELS) {
        names.add(column.name());
      }
    }
    List<Object> nodes = new ArrayList<>(Arrays.asList(Fields.get(model, "m_root")));
    while (!nodes.isEmpty() && !names.isEmpty()) {
      Object node = nodes.remove(nodes.size() - 1);
      Object[] sons = (Object[]) Fields.get(node, "m_sons");
      if (!(Boolean) Fields.get(node, "m_isLeaf")) {
        Object split = Fields.get(node, "m_localModel");
        boolean isBinary = split instanceof BinC45Split;
        int tested = isBinary ? ((BinC45Split) split).attIndex() : ((C45Split) split).attIndex();
        names.remove(header.attribute(tested).name());
        Collections.addAll(nodes, sons);
      }
    }
    return names;
  }

  /** Null for any other learner than J48. */
  private static Instances treeHeader(Classifier model) {
    Object root = Fields.wekaName(model).equals("J48") ? Fields.get(model, "m_root") : null;
    return root == null ? null : (Instances) Fields.get(root, "m_train");
  }

  /** What some unread columns reach, a filter or a tree, with its input and their names. */
  interface Visitor {
    void accept(Object part, Instances input, Set<String> names);
  }

  static void follow(Classifier model, Set<String> unread, Visitor visit) {
    Set<String> left = new HashSet<>(unread);
    if (treeHeader(model) != null) {
      visit.accept(model, treeHeader(model), left);
    }
    for (Filter step : steps(model)) {
      if (!left.isEmpty()) {
        visit.accept(step, step.getCopyOfInputFormat(), left);
        // A later filter may give the name to a column of its own, such as a word.
        left.retainAll(namesIn(step.getOutputFormat()));
      }
    }
    if (!left.isEmpty()) {
      members(model).forEach(member -> follow(member, left, visit));
    }
  }

  private static Set<String> unreadBefore(Filter step, Set<String> unreadAfter) {
    boolean drops = onlyDrops(step);
    boolean keepsApart = Fields.isOneOf(step, KEEPING_APART);
    boolean isKnown = drops || keepsApart || Fields.isOneOf(step, EXPANDING);
    Set<String> unread = new HashSet<>();
    if (!isKnown || !step.isOutputFormatDefined()) {
      return unread;
    }
    Instances input = step.getCopyOfInputFormat();
    Instances output = step.getOutputFormat().stringFreeStructure();
    boolean isOneToOne = drops || keepsApart && namesIn(input).equals(namesIn(output));
    for (Attribute column : Collections.list(input.enumerateAttributes())) {
      Attribute after = output.attribute(column.name());
      boolean passes = unreadAfter.contains(column.name()) && (isOneToOne || column.equals(after));
      if (after == null ? drops : passes) {
        unread.add(column.name());
      }
    }
    List<String> strings = stringsIn(output);
    if (strings.size() > 1 && reorders(step)) {
      // Weka may then give one string column another's texts.
      unread.removeAll(strings);
    }
    return unread;
  }

  private static boolean reorders(Filter step) {
    int[] chosen = (int[]) Fields.get(step, "m_SelectedAttributes");
    return chosen != null && !Arrays.equals(chosen, Arrays.stream(chosen).sorted().toArray());
  }

  private static boolean onlyDrops(Filter step) {
    switch (Fields.wekaName(step)) {
      case "AttributeSelection":
        return selection(Fields.get(step, "m_trainSelector")) != null;
      case "Reorder":
        int[] chosen = (int[]) Fields.get(step, "m_SelectedAttributes");
        return chosen != null && Arrays.stream(chosen).distinct().count() == chosen.length;
      default:
        return Fields.isOneOf(step, DROPPING);
    }
  }

  /** The filter that applies a choice of columns, or null if the evaluator transforms them. */
  private static Filter selection(Object selector) {
    boolean chooses = selector != null && Fields.get(selector, "m_transformer") == null;
    return chooses ? (Filter) Fields.get(selector, "m_attributeFilter") : null;
  }

  /** The filters that a row passes on its way to the members. */
  private static List<Filter> steps(Classifier model) {
    List<Filter> steps = new ArrayList<>();
    if (Fields.isOneOf(model, FILTERED)) {
      // Weka draws columns by their weights before and after a filter that has no use for them.
      for (String field : names("m_ReorderOriginal m_Filter m_ReorderFiltered")) {
        addSteps((Filter) Fields.get(model, field), steps);
      }
    } else if (Fields.wekaName(model).equals("AttributeSelectedClassifier")) {
      addSteps(selection(Fields.get(model, "m_AttributeSelection")), steps);
    }
    return steps;
  }

  private static void addSteps(Filter filter, List<Filter> steps) {
    if (filter != null && Fields.wekaName(filter).equals("MultiFilter")) {
      for (Filter step : ((MultiFilter) filter).getFilters()) {
        addSteps(step, steps);
      }
    } else if (filter != null) {
      steps.add(filter);
    }
  }

  /** The classifiers that get the rows, or none if the model may look at them itself. */
  private static List<Classifier> members(Classifier model) {
    List<Classifier> members = new ArrayList<>();
    if (!steps(model).isEmpty()) {
      members.add(((SingleClassifierEnhancer) model).getClassifier());
    } else if (Fields.isOneOf(model, ENSEMBLES)) {
      Classifier[] trained = (Classifier[]) Fields.get(model, "m_Classifiers");
      Collections.addAll(members, trained == null ? new Classifier[0] : trained);
      List<?> loaded = (List<?>) Fields.get(model, "m_preBuiltClassifiers");
      if (loaded != null) {
        loaded.forEach(member -> members.add((Classifier) member));
      }
      members.removeIf(Columns::isUntrained);
    }
    return members;
  }

  /** Boosting may stop early, and a pair of classes may have no rows. */
  private static boolean isUntrained(Classifier member) {
    return member == null
        || Fields.isOneOf(member, FILTERED)
            && !((Filter) Fields.get(member, "m_Filter")).isOutputFormatDefined();
  }

  private static Set<String> namesIn(Instances header) {
    Set<String> names = new HashSet<>();
    for (int at = 0; at < header.numAttributes(); at++) {
      names.add(header.attribute(at).name());
    }
    return names;
  }

  private static List<String> stringsIn(Instances header) {
    List<String> names = new ArrayList<>();
    for (int at = 0; at < header.numAttributes(); at++) {
      if (header.attribute(at).isString()) {
        names.add(header.attribute(at).name());
      }
    }
    return names;
  }

  private static List<String> names(String listed) {
    return Arrays.asList(listed.split(" "));
  }
}
