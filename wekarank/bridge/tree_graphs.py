"""A trained tree in DOT: Weka's own, but mended where that would show something else."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.jvm import is_a, java_class, private_field
from wekarank.bridge.learner import WekaModel, learner_name
from wekarank.render.graph import Graph, escaped, literal
from wekarank.support.errors import InputError, LearnerError, either

#: All that a line may say. A label that ends its own quotes cannot add a link or an image.
_LINE = re.compile(
    r"digraph \w+ ?\{|\}||(?P<node>\w+)(?:->(?P<child>\w+))? ?\["
    r'(?:label="(?P<label>(?:[^"\\]|\\.)*+)")?(?: ?(?:shape|style|color|dir)=\w+)* ?\]'
)
#: J48 -L adds each node's training rows, for Weka's viewer. They are no DOT.
_ROWS = re.compile(r"data =\n.*?\n,\n(?=\]\n)", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "u001E": "\x1e"}
_AS_TEXT = either("", " --show prints this model as text.")


class Outline(NamedTuple):
    """By a node's name, its label and its branches' labels and nodes. Labels are still escaped."""

    labels: dict[str, str]
    branches: dict[str, list[tuple[str, str]]]


def tree_graph(model: WekaModel, lacking: Collection[str] = ()) -> Graph:
    """``lacking`` are the classes that it was trained without. The model stays as it is."""
    tree = model.classifier
    while is_a(tree, "core.Drawable") and is_a(tree, "classifiers.SingleClassifierEnhancer"):
        tree = tree.getClassifier()
    name = learner_name(tree)
    if not is_a(tree, "core.Drawable") or tree.graphType() != java_class("weka.core.Drawable").TREE:
        raise no_tree(name, _AS_TEXT)
    # Drawing numbers the nodes, which would change the bytes that are saved.
    with java_call(_failure):
        tree = java_class("weka.classifiers.AbstractClassifier").makeCopy(tree)
        dot, text = _wekas_dot(tree, lacking), str(tree.toString())
    lines = [line for line in map(_LINE.fullmatch, dot.split("\n")) if line]
    if len(lines) <= dot.count("\n"):
        raise InputError(
            f"{name} writes more than plain labelled nodes into its graph, perhaps from quotes in "
            f"a name or a label. Rename those, or train J48.{_AS_TEXT}"
        )
    return Graph("\n".join(map(_mended, lines)), text.strip())


def no_tree(what: str, more: str = "") -> InputError:
    return InputError(
        f"{what} has no single tree to draw. Train J48, REPTree, RandomTree, LMT or HoeffdingTree."
        + more
    )


def _failure(error: Any) -> LearnerError:
    """As when a filter has left no attribute to split on."""
    return LearnerError(f"Weka drew no tree ({cause_of(error)}). Check the filters, or train J48.")


def outline(graph: Graph) -> Outline:
    found = Outline({}, defaultdict(list))
    for line in map(_LINE.fullmatch, graph.dot.split("\n")):
        if line and line["child"]:
            found.branches[line["node"]].append((line["label"], line["child"]))
        elif line and line["label"] is not None:
            found.labels[line["node"]] = line["label"]
    return found


def _wekas_dot(tree: Any, lacking: Collection[str]) -> str:
    if is_a(tree, "classifiers.trees.HoeffdingTree"):
        return f"digraph HoeffdingTree {{\n{''.join(_hoeffding_lines(tree))}}}\n"
    dot = str(tree.graph())
    if is_a(tree, "classifiers.trees.J48"):
        return _ROWS.sub("", dot)
    if is_a(tree, "classifiers.trees.RandomTree"):
        # A leaf without rows names the first class, though the node above it answers.
        for label in map(java_class("weka.core.Utils").backQuoteChars, lacking):
            dot = re.sub(rf'(\[label="\d+ : ){re.escape(label)} (?=\(0/0\)")', r"\1", dot)
        return _numbered(dot)
    return _numbered(dot) if is_a(tree, "classifiers.trees.REPTree") else dot


def _numbered(dot: str) -> str:
    """In place of names from hash codes, which differ each time. A child follows its edge."""
    names: dict[str, int] = {}
    latest = 0

    def renamed(found: re.Match[str]) -> str:
        nonlocal latest
        if found[2]:
            return f"N{names[found[1]]}->N{latest + 1}"
        latest = names[found[1]] = latest + 1
        return f"N{latest}"

    return re.sub(r"^(N\w+)(->N\w+)?", renamed, dot, flags=re.MULTILINE)


def _hoeffding_lines(tree: Any) -> Iterator[str]:
    """Weka escapes nothing here, and cuts a test at any ``<`` or ``=`` in a name or a label."""
    pending = [_field(tree, "HoeffdingTree", "m_root")]
    pending[0].installNodeNums(0)
    while pending:
        node = pending.pop()
        number = _field(node, "ht.HNode", "m_nodeNum")
        if node.isLeaf():
            node.graphTree(line := java_class("java.lang.StringBuffer")())
            label = str(line).partition('"')[2].rpartition('"')[0]
            yield f'N{number} [label="{escaped(label)}" shape=box style=filled]\n'
            continue
        split = _field(node, "ht.SplitNode", "m_split")
        children = _field(node, "ht.SplitNode", "m_children")
        name = str(split.splitAttributes()[0])
        yield f'N{number} [label="{escaped(name)}"]\n'
        for branch, child in children.items():
            test = escaped(str(split.conditionForBranch(branch)).removeprefix(name).strip())
            yield f'N{number}->N{_field(child, "ht.HNode", "m_nodeNum")}[label="{test}"]\n\n'
        pending += reversed(list(children.values()))


def _field(owner: Any, kind: str, name: str) -> Any:
    return private_field(f"classifiers.trees.{kind}", name).get(owner)


def _mended(line: re.Match[str]) -> str:
    """Weka escapes for ARFF. Graphviz reads that alike, but for entities and control characters."""
    label = line["label"] or ""
    text = re.sub(r"\\(u001E|.)", lambda found: _ESCAPES.get(found[1], found[1]), label)
    if literal(text) == text and not re.search("[\t\r]", text):
        return line[0]
    return line[0].replace(f'"{label}"', f'"{escaped(literal(text))}"')
