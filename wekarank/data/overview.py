"""What a data set holds: its attributes, missing values and classes."""

from itertools import accumulate
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.dates import date_pattern
from wekarank.render.document import ABSENT, Block, Facts, Heading, Paragraph, Report, Table, number
from wekarank.support.arrays import Floats
from wekarank.support.errors import counted

#: A longer table is cut short, unless all rows are asked for.
LONGEST_TABLE = 100
_VALUES_WIDTH = 44


def summarize(data: Dataset) -> dict[str, Any]:
    """The figures that ``wekarank info --json`` prints. Dates are in milliseconds since 1970."""
    by_column = data.values.tocsc() if data.is_sparse else None
    attributes = []
    for index, attribute in enumerate(data.attributes):
        if by_column is None:
            stored = data.column(index)
        else:
            stored = by_column.data[by_column.indptr[index] : by_column.indptr[index + 1]]
        attributes.append(_describe(attribute, stored, n_zeros=data.n_rows - len(stored)))
    return {
        "relation": data.relation,
        "rows": data.n_rows,
        "sparse": data.is_sparse,
        "total_weight": float(data.weights.sum()),
        "class": None if data.class_index is None else data.class_attribute.name,
        "class_counts": _class_counts(data),
        "attributes": attributes,
    }


def _describe(attribute: Attribute, stored: Floats, n_zeros: int) -> dict[str, Any]:
    """``n_zeros`` counts the entries that a sparse column does not store."""
    known = stored[~np.isnan(stored)]
    distinct = np.unique(np.append(known, 0.0) if n_zeros else known)
    entry: dict[str, Any] = {
        "name": attribute.name,
        "type": attribute.kind,
        "missing": len(stored) - len(known),
        "distinct": len(distinct),
    }
    if attribute.kind == "nominal":
        entry["labels"] = list(attribute.labels)
    elif attribute.kind != "string":
        count = len(known) + n_zeros
        figures = (distinct[0], distinct[-1], (known / count).sum()) if count else (None,) * 3
        for name, figure in zip(("min", "max", "mean"), figures, strict=True):
            entry[name] = None if figure is None else float(figure)
    if attribute.kind == "date":
        entry["date_format"] = attribute.date_format
    return entry


def _class_counts(data: Dataset) -> dict[str, int] | None:
    if data.class_index is None or data.class_attribute.kind != "nominal":
        return None
    return dict(zip(data.classes, data.class_counts.tolist(), strict=True))


def summary_report(data: Dataset, *, in_full: bool = False) -> Report:
    summary = summarize(data)
    limit = None if in_full else LONGEST_TABLE
    rows = [_attribute_row(at, entry) for at, entry in enumerate(summary["attributes"], 1)]
    blocks: list[Block] = [Facts(_facts(data, summary)), Heading("Attributes")]
    blocks += _table(["#", "Name", "Type", "Missing", "Distinct", "Values"], rows, limit)
    if summary["class_counts"] is not None:
        counts = list(summary["class_counts"].items())
        if unlabelled := int((data.y == NO_CLASS).sum()):
            counts.append(("(missing)", unlabelled))
        rows = [[label, f"{n:,}", number(100 * n / max(1, data.n_rows), 1)] for label, n in counts]
        blocks += [Heading("Classes"), *_table(["Class", "Rows", "%"], rows, limit)]
    return Report("Data", blocks)


def _facts(data: Dataset, summary: dict[str, Any]) -> list[tuple[str, str]]:
    kinds = [attribute.kind for attribute in data.attributes]
    by_kind = ", ".join(f"{kinds.count(kind):,} {kind}" for kind in dict.fromkeys(kinds))
    missing = sum(entry["missing"] for entry in summary["attributes"])
    share = 100 * missing / max(1, data.n_rows * data.n_attributes)
    target = "none"
    if data.class_index is not None:
        attribute = data.class_attribute
        nominal = attribute.kind == "nominal"
        detail = counted(len(attribute.labels), "label") if nominal else attribute.kind
        target = f"{attribute.name} ({detail})"
    facts = [
        ("Relation", data.relation),
        ("Rows", f"{data.n_rows:,}" + (" (sparse)" if data.is_sparse else "")),
        ("Attributes", f"{data.n_attributes:,} ({by_kind})"),
        ("Class", target),
        ("Missing values", f"{missing:,} ({share:.1f}%)" if missing else "none"),
    ]
    if (data.weights != 1).any():
        facts.append(("Total weight", f"{summary['total_weight']:,.10g}"))
    return facts


def _table(columns: list[str], rows: list[list[str]], limit: int | None) -> list[Block]:
    if limit is None or len(rows) <= limit:
        return [Table(columns, rows)]
    # The last row stays, since the class is usually there.
    kept = [*rows[: limit - 1], [""] * len(columns), rows[-1]]
    return [Table(columns, kept), Paragraph(f"{len(rows) - limit:,} more are listed with --all.")]


def _attribute_row(position: int, entry: dict[str, Any]) -> list[str]:
    counts = f"{entry['missing']:,}", f"{entry['distinct']:,}"
    return [str(position), entry["name"], entry["type"], *counts, _values(entry)]


def _values(entry: dict[str, Any]) -> str:
    if "labels" in entry:
        labels = entry["labels"]
        lengths = accumulate(len(label) + 2 for label in labels)
        fitting = max(1, sum(length <= _VALUES_WIDTH + 2 for length in lengths))
        more = f" and {len(labels) - fitting:,} more" if len(labels) > fitting else ""
        return "{" + ", ".join(label[:_VALUES_WIDTH] for label in labels[:fitting]) + more + "}"
    if entry.get("min") is None:
        return ABSENT
    if entry["type"] == "date":
        return " to ".join(_day(entry[end]) for end in ("min", "max"))
    return f"{entry['min']:.6g} to {entry['max']:.6g}, mean {entry['mean']:.4g}"


def _day(milliseconds: float) -> str:
    try:
        return date_pattern("yyyy-MM-dd").format(milliseconds)
    except ValueError:
        return f"{milliseconds:g} ms"
