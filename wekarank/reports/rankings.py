"""Rankings as the rows of a CSV file, and the summary that goes with new rows' rankings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from wekarank.experiments.result import Evaluation
from wekarank.reports.document import Block, Facts, Heading, Report
from wekarank.reports.evaluation import summary_table
from wekarank.support.arrays import Ints
from wekarank.support.errors import counted

if TYPE_CHECKING:
    from wekarank.experiments.ranked_rows import RankedRows


def evaluation_rows(result: Evaluation) -> Iterator[Sequence[Any]]:
    columns: dict[str, Sequence[Any]] = {"row": (result.rows + 1).tolist()}
    if result.settings.folds is not None:
        columns["fold"] = result.fold.tolist()
    columns["actual"] = _labels(result.actual, result.classes)
    return _rows(columns | _rank_columns(result.ranking.lists, result.classes))


def new_rows(ranked: "RankedRows", ids: Mapping[str, Sequence[str]]) -> Iterator[Sequence[Any]]:
    """An id column that has the name of one of ours gets ``id_`` before it."""
    data = ranked.data
    ours: dict[str, Sequence[Any]] = {"actual": _labels(data.y, data.classes)}
    if ranked.model.calibration is not None:
        ours["length"] = ranked.lengths.tolist()
    ours |= _rank_columns(ranked.lists, data.classes)
    leading: dict[str, Sequence[Any]] = {"row": range(1, data.n_rows + 1)}
    for name, cells in ids.items():
        while name in ours or name in leading:
            name = f"id_{name}"
        leading[name] = cells
    return _rows(leading | ours)


def ranking_report(ranked: "RankedRows") -> Report:
    model = ranked.model
    pairs = [("Scheme", model.learner.command), ("Ranked", counted(ranked.data.n_rows, "row"))]
    if model.calibration is not None:
        length = f"{ranked.lengths.mean():.2f} classes on average, at most {ranked.lengths.max()}"
        pairs.append(("Lists", length))
        if ranked.coverage is not None:
            target = f"{100 * model.calibration.confidence:.10g}%"
            pairs.append(("Coverage", f"{ranked.coverage:.2f}%, for a target of {target}"))
    blocks: list[Block] = [Facts(pairs)]
    if ranked.is_scored:
        cascade = ranked.cascade
        heading = Heading(f"Summary, on the {counted(cascade.n_rows, 'row')} with a class")
        blocks += [heading, summary_table(cascade, ranked.benchmark)]
    return Report("Rankings", blocks)


def _rows(columns: Mapping[str, Sequence[Any]]) -> Iterator[Sequence[Any]]:
    yield list(columns)
    yield from zip(*columns.values(), strict=True)


def _rank_columns(lists: Ints, classes: Sequence[str]) -> dict[str, Sequence[Any]]:
    return {f"rank_{at}": _labels(column, classes) for at, column in enumerate(lists.T, start=1)}


def _labels(indices: Ints, classes: Sequence[str]) -> list[str | None]:
    labels = [*classes, None]
    return [labels[index] for index in indices.tolist()]
