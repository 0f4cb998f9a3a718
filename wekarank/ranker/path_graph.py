"""A row's path through each place's tree, side by side, with the other branches folded."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.bridge.tree_graphs import Outline, outline, tree_graph
from wekarank.bridge.tree_paths import TreePath, is_tree, tree_paths
from wekarank.data.dataset import Dataset
from wekarank.ranker.explanation import value_text
from wekarank.ranker.listing import Listing
from wekarank.ranker.reasons import Explainer, Pick, plain_value
from wekarank.render.graph import Graph, escaped, literal
from wekarank.render.plots import GUIDE_COLOUR, PALETTE
from wekarank.support.errors import InputError, counted

#: Past this many, the branches that a row does not take at a node become one.
_MOST_OTHERS = 2
_TITLE_WIDTH = 40
_TAKEN = f'color="{PALETTE[0]}" penwidth=2'
_END = f'shape=box style=filled fillcolor="{PALETTE[0]}" fontcolor=white {_TAKEN}'
_PASSED = f'color=gray70 fontcolor="{GUIDE_COLOUR}" fontsize=11'
_FOLDED = f"shape=box style=dashed {_PASSED}"


def path_graph(listing: Listing) -> Graph:
    """For a listing of one row."""
    if listing.data.n_rows != 1:
        given = counted(listing.data.n_rows, "row")
        raise InputError(f"path_of has {given}. Give one, as with X[:1] or data.take([0]).")

    def trace(model: Any, table: Any, picks: list[Pick]) -> list[tuple[Outline, TreePath]]:
        if not is_tree(model):
            raise InputError(
                "a row's path is known only for J48, with no filters and no two-class models. "
                "Train that, or use explain, which works for any learner."
            )
        tree, rows = outline(tree_graph(model)), np.zeros(len(picks), dtype=np.intp)
        return [(tree, path) for path in tree_paths(model, table, rows, [p.label for p in picks])]

    explainer = Explainer(listing, listing.model.caller.labels.tolist())
    picks, traces = explainer.picks, explainer.answers(trace)
    (explanation,) = explainer.explanations()
    lines = ["digraph Paths {", "rankdir=TB ranksep=0.25 color=gray70 style=rounded"]
    for place, (pick, reason) in enumerate(zip(picks, explanation.reasons, strict=True), start=1):
        title = textwrap.fill(f"{place}. {reason.heading}", _TITLE_WIDTH, break_on_hyphens=False)
        title += f": {reason.probability:.0%}"
        lines += [f"subgraph cluster_{place} {{", f'label="{_label(title)}"']
        if reason.rule is None or reason.is_filler:
            excuse = textwrap.fill(reason.grounds, 30)
            lines.append(f'P{place} [label="{_label(excuse)}" shape=plaintext {_PASSED}]')
        else:
            # A leaf is named after its largest class, which need not be the listed one.
            counts = traces[pick][1].counts
            remark = "" if counts.argmax() == pick.label else f"\n{reason.rule.likeness}"
            lines += _Place(f"P{place}", explainer.learnt, *traces[pick]).lines(remark)
        lines.append("}")
    return Graph("\n".join([*lines, "}\n"]), str(explanation))


@dataclass(frozen=True)
class _Place:
    """``prefix`` sets its nodes apart from those of other places, which may share a tree."""

    prefix: str
    row: Dataset
    tree: Outline
    path: TreePath

    def lines(self, remark: str) -> Iterator[str]:
        node, path, own = next(iter(self.tree.labels)), self.path, self.row.dense()[0]
        for at, step in enumerate(filter(None, [*path.steps, path.step_to_no_rows])):
            yield self._node(node, self.tree.labels[node], _TAKEN)
            branches, attribute = self.tree.branches[node], self.row.attributes[step.attribute]
            if step.operator in ("<=", ">"):
                # Weka rounds a threshold to six decimals, and gives a date in milliseconds.
                limit = _label(value_text(plain_value(attribute, step.value)))
                branches = [(f"<= {limit}", branches[0][1]), (f"> {limit}", branches[1][1])]
            test, taken = branches[step.branch]
            if step.operator == "missing":
                share = path.trail[at + 1].sum() / path.trail[at].sum()
                test += f" \\n (missing: {share:.0%} goes here)"
            elif step.operator != "=":
                value = plain_value(attribute, own[step.attribute])
                test += _label(f" \n ({value_text(value)})")
            # The weight keeps the path straight.
            yield self._edge(node, taken, test, f"{_TAKEN} weight=100")
            yield from self._others(node, [*branches[: step.branch], *branches[step.branch + 1 :]])
            node = taken
        yield self._node(node, self.tree.labels[node] + _label(remark), _END)

    def _others(self, node: str, branches: list[tuple[str, str]]) -> Iterator[str]:
        if len(branches) > _MOST_OTHERS:
            leaves = sum(self._leaves(child) for _, child in branches)
            yield self._edge(node, f"{node}_rest", f"{len(branches):,} others", _PASSED)
            yield self._node(f"{node}_rest", f"{leaves:,} leaves", _FOLDED)
            return
        for test, child in branches:
            yield self._edge(node, child, test, _PASSED)
            if self.tree.branches[child]:
                yield self._node(child, f"{self._leaves(child):,} leaves", _FOLDED)
            else:
                yield self._node(child, self.tree.labels[child], f"shape=box {_PASSED}")

    def _leaves(self, node: str) -> int:
        count, pending = 0, [node]
        while pending:
            children = self.tree.branches[pending.pop()]
            count += not children
            pending += (child for _, child in children)
        return count

    def _node(self, node: str, label: str, style: str) -> str:
        return f'{self.prefix}{node} [label="{label}" {style}]'

    def _edge(self, node: str, child: str, label: str, style: str) -> str:
        return f'{self.prefix}{node}->{self.prefix}{child} [label=" {label} " {style}]'


def _label(text: str) -> str:
    return escaped(literal(text))
