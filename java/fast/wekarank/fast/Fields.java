package wekarank.fast;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import weka.core.Instances;

/** The fields of Weka's objects, for what no method of theirs gives. */
final class Fields {
  private static final ClassValue<List<Field>> BY_CLASS =
      new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> kind) {
          List<Field> fields = new ArrayList<>();
          for (; kind.getName().startsWith("weka."); kind = kind.getSuperclass()) {
            for (Field field : kind.getDeclaredFields()) {
              if ((field.getModifiers() & (Modifier.STATIC | Modifier.FINAL)) == 0) {
                field.setAccessible(true);
                fields.add(field);
              }
            }
          }
          return fields;
        }
      };

  private static final ClassValue<String> WEKA_NAMES =
      new ClassValue<String>() {
        @Override
        protected String computeValue(Class<?> kind) {
          String name = kind.getName();
          boolean isWekas = origin(kind).equals(origin(Instances.class));
          return isWekas ? name.substring(name.lastIndexOf('.') + 1) : "";
        }
      };

  private Fields() {}

  /** Those that can be set, inherited ones too. */
  static List<Field> of(Object owner) {
    return BY_CLASS.get(owner.getClass());
  }

  /** Null also if this release of Weka has no such field. */
  static Object get(Object owner, String name) {
    for (Field field : of(owner)) {
      if (field.getName().equals(name)) {
        return get(owner, field);
      }
    }
    return null;
  }

  static Object get(Object owner, Field field) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  /** The simple name of a class in weka.jar, and "" for any other, which may do anything. */
  static String wekaName(Object part) {
    return WEKA_NAMES.get(part.getClass());
  }

  private static String origin(Class<?> kind) {
    CodeSource source = kind.getProtectionDomain().getCodeSource();
    return source == null ? "" : String.valueOf(source.getLocation());
  }

  static boolean isOneOf(Object part, List<String> names) {
    return names.contains(wekaName(part));
  }
}
