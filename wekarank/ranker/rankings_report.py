"""New rows' rankings as CSV, JSON and text, and the summary that goes with them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wekarank.cascade.report import main_table
from wekarank.ranker.coverage import coverage_table, percent, pooled_facts
from wekarank.ranker.fitted import Ranker
from wekarank.ranker.ranked_rows import Question, RankedRows, Tally
from wekarank.ranker.rankings_file import (
    Columns,
    labels,
    probability_columns,
    rank_columns,
    with_ids,
)
from wekarank.render.document import Block, Facts, Heading, Report, one_line
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import counted

#: With fewer rows that have a class, one row moves a figure by over five points.
FEWEST_FOR_METRICS = 20


def csv_names(question: Question, ids: Sequence[str], *last: str) -> list[str]:
    """The names of the columns, which are known before any row is. ``last`` are more of ours."""
    model = question.model
    lists = np.zeros((0, len(model.classes) if model.recipe.per_class else model.k), np.intp)
    probabilities = np.zeros(lists.shape) if question.probabilities else None
    ours = _list_columns(model, [], lists, probabilities, [])
    return list(with_ids([], dict.fromkeys(ids, ()), {**ours, **dict.fromkeys(last, ())}))


def csv_rows(piece: RankedRows) -> Iterator[tuple[Any, ...]]:
    listing = piece.listing
    actual = labels(listing.data.y, listing.data.classes)
    probabilities = listing.probabilities if piece.probabilities else None
    ours = _list_columns(listing.model, actual, listing.lists, probabilities, listing.unfamiliar)
    return zip(piece.rows, *piece.ids.values(), *ours.values(), strict=True)


def _list_columns(
    model: Ranker,
    actual: Sequence[Any],
    lists: Ints,
    probabilities: Floats | None,
    unfamiliar: Iterable[Any],
) -> Columns:
    columns = {"actual": actual}
    if model.calibration is not None:
        columns["length"] = (lists >= 0).sum(axis=1).tolist()
    columns |= rank_columns(lists, model.classes)
    if probabilities is not None:
        columns |= probability_columns(probabilities)
    return columns | {"unfamiliar": ["true" if each else "false" for each in unfamiliar]}


def json_records(piece: RankedRows) -> Iterator[dict[str, Any]]:
    """One for each row."""
    listing, classes = piece.listing, piece.listing.data.classes
    parts = zip(piece.rows, labels(listing.data.y, classes), listing.lists.tolist(), strict=True)
    for at, (row, actual, listed) in enumerate(parts):
        ranking = [classes[label] for label in listed if label >= 0]
        ids = {name: cells[at] for name, cells in piece.ids.items()}
        record = {"row": row, "ids": ids, "actual": actual, "ranking": ranking}
        record["unfamiliar"] = bool(listing.unfamiliar[at])
        if piece.probabilities:
            record["probabilities"] = listing.probabilities[at, : len(ranking)].tolist()
        if piece.explanations is not None:
            record["explanation"] = piece.explanations[at].to_dict()
        yield record


def json_of_rows(records: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The part of ``wekarank rank --json`` that has an entry for each row."""
    names = {"ranking": "rankings", "explanation": "explanations"}
    names |= {name: name for name in ("unfamiliar", "probabilities")}
    first = records[0] if records else dict.fromkeys(["ranking", "unfamiliar", "ids"], ())
    return {
        **{names[key]: [record[key] for record in records] for key in names if key in first},
        "ids": {name: [record["ids"][name] for record in records] for name in first["ids"]},
    }


def explanation_texts(piece: RankedRows) -> Iterator[str]:
    """A paragraph for each row."""
    assert piece.explanations is not None
    actual = labels(piece.listing.data.y, piece.listing.data.classes)
    for at, (row, explanation) in enumerate(zip(piece.rows, piece.explanations, strict=True)):
        facts = [*((name, cells[at]) for name, cells in piece.ids.items()), ("actual", actual[at])]
        title = ", ".join([f"Row {row}", *(f"{name} {cell}" for name, cell in facts if cell)])
        title += ", unfamiliar" if piece.listing.unfamiliar[at] else ""
        yield f"{one_line(title)}\n{explanation}\n\n"


def ranking_report(tally: Tally) -> Report:
    model, confidence = tally.model, tally.model.recipe.confidence
    ranked = counted(tally.n_rows, "row")
    ranked += f", {tally.n_struck:,} with classes excluded" if tally.n_struck else ""
    ranked += f", {tally.n_unfamiliar:,} unfamiliar" if tally.n_unfamiliar else ""
    pairs = [("Scheme", model.learner.command), ("Ranked", ranked)]
    blocks: list[Block] = [Facts([*pairs, *_promise(tally)])]
    if tally.n_scored < FEWEST_FOR_METRICS:
        return Report("Rankings", blocks)
    if confidence is not None:
        table = coverage_table(tally.coverage_by_class, confidence)
        blocks += [Heading("Coverage by class, worst first"), table]
    if any(metrics.total for metrics in tally.methods.values()):
        uncut = "" if confidence is None else ", with every list at full length"
        blocks += [
            Heading(f"Summary, on the {counted(tally.n_scored, 'row')} with a class{uncut}"),
            main_table(tally.methods),
        ]
    return Report("Rankings", blocks)


def _promise(tally: Tally) -> list[tuple[str, str]]:
    if (calibration := tally.model.calibration) is None:
        return []
    pairs = [("Lists", f"{tally.mean_length:.2f} classes on average, at most {tally.longest}")]
    if tally.n_scored >= FEWEST_FOR_METRICS:
        target = percent(calibration.confidence) + (
            " in each class" if calibration.per_class else ""
        )
        pairs.append(("Coverage", f"{tally.coverage:.2f}%, for a target of {target}"))
    return pairs + pooled_facts(calibration.pooled_classes, calibration.confidence)
