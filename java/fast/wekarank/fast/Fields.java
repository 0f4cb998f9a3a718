package wekarank.fast;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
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

  /** Null if this release of Weka has no such field. */
  static Field named(Class<?> kind, String name) {
    for (Field field : BY_CLASS.get(kind)) {
      if (field.getName().equals(name)) {
        return field;
      }
    }
    return null;
  }

  /** Null also if there is no such field. */
  static Object get(Object owner, String name) {
    Field field = named(owner.getClass(), name);
    return field == null ? null : get(owner, field);
  }

  static void set(Object owner, String name, Object value) {
    try {
      named(owner.getClass(), name).set(owner, value);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  /** A new object whose fields hold the very same things. */
  @SuppressWarnings("unchecked")
  static <Kind> Kind copy(Kind original) {
    try {
      Kind copy = (Kind) original.getClass().getConstructor().newInstance();
      for (Field field : of(original)) {
        field.set(copy, field.get(original));
      }
      return copy;
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Arrays of objects or of doubles are copied to any depth. Anything else is itself. */
  static Object copied(Object value) {
    if (value instanceof Object[]) {
      Object[] copy = ((Object[]) value).clone();
      Arrays.setAll(copy, at -> copied(copy[at]));
      return copy;
    }
    return value instanceof double[] ? ((double[]) value).clone() : value;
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
