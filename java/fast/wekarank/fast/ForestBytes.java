package wekarank.fast;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The stored form of a {@link ForestTree}, which every later release must read.
 *
 * <p>A <em>count</em> has seven bits a byte, the lowest first, and the top bit set in all bytes but
 * the last. A <em>number</em> is a count of one more than it, or else a 0 and a big-endian double.
 * A <em>tally</em> is a count and so many pairs: a class as a count, and its weight as a number.
 *
 * <p>A tree is its root, and a node is its branch's weight as a number and then a count:
 *
 * <ul>
 *   <li>0: no training row came here;
 *   <li>1: a leaf, whose tally follows;
 *   <li>2 + class: a leaf in which that class has just the branch's weight;
 *   <li>2 + classes + attribute: a split. Its cut follows or, for labels, the tally that answers
 *       for empty branches, which has no pair if there are none. Then comes each branch's node.
 * </ul>
 *
 * <p>It has no links, so whatever can be read is a tree, and no larger than its bytes warrant.
 */
final class ForestBytes {
  private static final int EMPTY = 0;
  private static final int LEAF = 1;
  private static final int FIRST_CLASS = 2;

  private ForestBytes() {}

  static byte[] of(ForestTree tree) {
    Writer writer = new Writer(tree);
    writer.awaited.push(ForestDraft.ROOT);
    while (writer.awaited.size > 0) {
      writer.node(writer.awaited.pop());
    }
    return Arrays.copyOf(writer.out.array(), writer.out.position());
  }

  static void require(boolean isSound) {
    if (!isSound) {
      throw new IllegalArgumentException("The forest is damaged");
    }
  }

  /** In place of recursion, so that a tree that one thread could grow, any other can open. */
  private static final class Stack {
    private int[] items = new int[64];
    int size;

    void push(int item) {
      if (size == items.length) {
        items = Arrays.copyOf(items, 2 * size);
      }
      items[size++] = item;
    }

    int pop() {
      return items[--size];
    }
  }

  private static final class Writer {
    final Stack awaited = new Stack();
    private final ForestTree tree;
    private final int[] words;
    private final ByteBuffer out;

    Writer(ForestTree tree) {
      this.tree = tree;
      words = tree.words;
      out = ByteBuffer.allocate(Math.toIntExact(5L * words.length + 8L * tree.reals.length));
    }

    void node(int branch) {
      number(tree.number(branch + 1));
      int link = words[branch];
      if (link > 0) {
        count(FIRST_CLASS + tree.classes + words[link]);
        if (tree.hasCut(link)) {
          number(tree.cut(link));
        } else {
          tally(tree.tallyOfEmpty(link));
        }
        for (int i = tree.branchCount(link) - 1; i >= 0; i--) {
          awaited.push(ForestTree.branch(link, i));
        }
      } else if (link == ForestTree.EMPTY) {
        count(EMPTY);
      } else if (~link < tree.classes) {
        count(FIRST_CLASS + ~link);
      } else {
        count(LEAF);
        tally(~link - tree.classes);
      }
    }

    private void tally(int tally) {
      int pairs = tally == 0 ? 0 : words[tally];
      count(pairs);
      for (int i = 0; i < pairs; i++) {
        count(words[tally + 1 + 2 * i]);
        number(tree.number(tally + 2 + 2 * i));
      }
    }

    private void number(double number) {
      // This comparison tells -0.0 from 0, as Weka does when it prints a cut.
      if (number >= 0 && number < Integer.MAX_VALUE && Double.compare(number, (int) number) == 0) {
        count((int) number + 1);
      } else {
        out.put((byte) 0).putDouble(number);
      }
    }

    private void count(int count) {
      for (; count > 127; count >>= 7) {
        out.put((byte) (count | 128));
      }
      out.put((byte) count);
    }
  }

  /** Reads one tree after another. Damage ends in an unchecked exception. */
  static final class Reader {
    private final int[] labels;
    private final int classes;
    private final ForestDraft draft;
    /** The branches that are laid out but not read, as complements if they may be empty. */
    private final Stack awaited = new Stack();
    private final Stack splits = new Stack();
    private ByteBuffer in;

    Reader(int[] labels, int classes) {
      this.labels = labels;
      this.classes = classes;
      draft = new ForestDraft(labels, classes);
    }

    ForestTree read(byte[] bytes) {
      in = ByteBuffer.wrap(bytes);
      awaited.push(ForestDraft.ROOT);
      while (awaited.size > 0) {
        int branch = awaited.pop();
        node(branch < 0 ? ~branch : branch, branch < 0);
      }
      require(!in.hasRemaining());
      ForestTree tree = draft.finish();
      while (splits.size > 0) {
        int split = splits.pop();
        requireDivisor(tree.total(ForestTree.branch(split, 0), tree.branchCount(split)));
      }
      return tree;
    }

    private static void requireDivisor(double total) {
      require(total != 0 && Double.isFinite(total));
    }

    private void node(int branch, boolean mayBeEmpty) {
      double weight = number();
      draft.weigh(branch, weight);
      int kind = count();
      if (kind == EMPTY) {
        require(mayBeEmpty);
      } else if (kind == LEAF) {
        int tally = tally();
        require(tally != 0);
        draft.leaf(branch, tally);
      } else if (kind - FIRST_CLASS < classes) {
        requireDivisor(weight);
        draft.pureLeaf(branch, kind - FIRST_CLASS);
      } else {
        split(branch, kind - FIRST_CLASS - classes);
      }
    }

    private void split(int branch, int attribute) {
      require(attribute < labels.length && labels[attribute] >= 0);
      boolean hasCut = labels[attribute] == 0;
      int branches = hasCut ? 2 : labels[attribute];
      // Each needs bytes of its own, so a short stream cannot ask for much memory.
      require(branches <= in.remaining() - awaited.size);
      int tally = hasCut ? 0 : tally();
      int split =
          hasCut
              ? draft.splitAtCut(branch, attribute, number())
              : draft.splitByLabel(branch, attribute, tally);
      splits.push(split);
      for (int i = branches - 1; i >= 0; i--) {
        awaited.push(tally == 0 ? ForestTree.branch(split, i) : ~ForestTree.branch(split, i));
      }
    }

    /** Its place, or 0 if it has no pair. */
    private int tally() {
      int pairs = count();
      if (pairs == 0) {
        return 0;
      }
      int tally = draft.tally();
      double total = 0;
      for (int last = -1; pairs > 0; pairs--) {
        int c = count();
        require(c > last && c < classes);
        double weight = number();
        draft.count(tally, c, weight);
        total += weight;
        last = c;
      }
      requireDivisor(total);
      return tally;
    }

    private double number() {
      int count = count();
      double number = count > 0 ? count - 1 : in.getDouble();
      require(Double.isFinite(number));
      return number;
    }

    private int count() {
      long count = 0;
      for (int shift = 0; ; shift += 7) {
        int next = in.get();
        count |= (next & 127L) << shift;
        require(shift < 32 && count <= Integer.MAX_VALUE);
        if (next >= 0) {
          return (int) count;
        }
      }
    }
  }
}
