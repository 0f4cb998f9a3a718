package wekarank.fast;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.meta.FilteredClassifier;
import weka.core.Instances;

/** Weka's own FilteredClassifier, which hands the filtered rows to its learner's part. */
final class FilteredPart extends Part {
  private final FilteredClassifier stock;

  private FilteredPart(FilteredClassifier stock) {
    super(stock);
    this.stock = stock;
  }

  static Part of(FilteredClassifier stock) {
    boolean isCovered =
        !stock.getDoNotCheckForModifiedClassAttribute() && Part.of(stock.getClassifier()) != null;
    return isCovered ? new FilteredPart(stock) : null;
  }

  @Override
  Classifier build(Table table, int[] rows, Job job) throws Exception {
    FilteredClassifier model = (FilteredClassifier) AbstractClassifier.makeCopy(stock);
    Classifier learner = model.getClassifier();
    Instances[] filtered = new Instances[1];
    // Weka asks what the learner can do, and seeds it. Only the training is held back.
    InvocationHandler standIn =
        (proxy, method, arguments) -> {
          if (method.getName().equals("buildClassifier")) {
            filtered[0] = (Instances) arguments[0];
            return null;
          }
          try {
            return method.invoke(learner, arguments);
          } catch (InvocationTargetException failure) {
            throw failure.getCause();
          }
        };
    ClassLoader loader = Classifier.class.getClassLoader();
    model.setClassifier((Classifier) Proxy.newProxyInstance(loader, roles(learner), standIn));
    model.buildClassifier(Rows.subset(table.instances, rows));
    model.setClassifier(trained(learner, filtered[0], job));
    return model;
  }

  private static Class<?>[] roles(Classifier learner) {
    List<Class<?>> roles = new ArrayList<>();
    for (Class<?> kind = learner.getClass(); kind != null; kind = kind.getSuperclass()) {
      roles.addAll(Arrays.asList(kind.getInterfaces()));
    }
    return roles.stream().distinct().toArray(Class<?>[]::new);
  }
}
