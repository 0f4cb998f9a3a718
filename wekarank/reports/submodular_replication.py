"""The tables and figures of Bartalis (2021), as measured here and as published."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from wekarank.reports.document import (
    ABSENT,
    Block,
    Facts,
    Heading,
    Paragraph,
    Plot,
    Report,
    Table,
    number,
)
from wekarank.reports.plots import GUIDE_COLOUR
from wekarank.support.errors import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PAPER_SIZES = (1, 5, 10, 25, 50)

#: Table 1: apricot's running times on Disaster Tweets, at `PAPER_SIZES`.
PUBLISHED_TIMES = {
    "naive": (8.79, 21.41, 49.76, 216.48, 783.08),
    "lazy": (5.85, 8.65, 24.38, 166.21, 670.32),
    "two-stage": (6.71, 24.62, 50.72, 238.43, 827.12),
    "approximate-lazy": (9.87, 38.29, 85.97, 318.35, 838.84),
    "stochastic": (8.07, 18.83, 43.26, 217.42, 785.12),
    "sample": (12.15, 47.94, 96.67, 257.53, 870.33),
}
#: Table 2: the concave function and optimiser with the best AUC on Disaster Tweets.
PUBLISHED_BEST = {
    1: ("log", "lazy"),
    5: ("log", "approximate-lazy"),
    10: ("sqrt", "approximate-lazy"),
    25: ("log", "approximate-lazy"),
    50: ("log", "lazy"),
}
_MARKERS = "osD^vPX*"


@dataclass(frozen=True)
class Score:
    """One method at one size, averaged over splits and seeds."""

    columns: float
    auc: float
    reduction_seconds: float
    training_seconds: float


#: A score for each size, by the method's name.
Rows: TypeAlias = Mapping[str, Sequence[Score]]


@dataclass(frozen=True)
class Replication:
    """``settings`` holds feature-based selection's scores by concave function and optimiser."""

    source: str
    test_source: str | None
    splits: int
    seed: int
    repeats: int
    train_rows: int
    test_rows: int
    sizes: tuple[int, ...]
    full: Score
    settings: Mapping[tuple[str, str], Sequence[Score]]
    methods: Rows

    @property
    def optimizers(self) -> Rows:
        return {name: row for (concave, name), row in self.settings.items() if concave == "sqrt"}

    @property
    def best_settings(self) -> list[tuple[str, str, Score]]:
        """For each size, the highest test AUC. Ties go to the default, then to the first."""
        ordered = sorted(self.settings.items(), key=lambda entry: entry[0] != ("sqrt", "lazy"))
        by_size = zip(*([(*key, score) for score in row] for key, row in ordered), strict=True)
        return [max(entries, key=lambda entry: round(entry[2].auc, 12)) for entries in by_size]


def replication_json(result: Replication) -> dict[str, Any]:
    def plain(rows: Rows) -> dict[str, Any]:
        return {name: [asdict(score) for score in row] for name, row in rows.items()}

    return {
        "sizes": result.sizes,
        "train_rows": result.train_rows,
        "test_rows": result.test_rows,
        "splits": result.splits,
        "seed": result.seed,
        "optimizers": plain(result.optimizers),
        "best_settings": [
            {"concave": concave, "optimizer": optimizer, **asdict(score)}
            for concave, optimizer, score in result.best_settings
        ],
        "methods": plain(result.methods),
        "full": asdict(result.full),
    }


def replication_report(result: Replication) -> Report:
    blocks = [*_setting(result), *_optimizers(result), *_best(result), *_comparison(result)]
    return Report("Bartalis: submodular column selection", blocks)


def _setting(result: Replication) -> list[Block]:
    tested_on = result.test_source or f"30% of the rows, in {counted(result.splits, 'split')}"
    facts = [
        ("Data", result.source),
        ("Tested on", tested_on),
        ("Rows", f"{result.train_rows:,} for training, {result.test_rows:,} for testing"),
        ("Words", f"{result.full.columns:,.0f} tf-idf columns"),
        ("Seed", str(result.seed)),
    ]
    method = (
        "Each method keeps a share of the columns, going by the training rows alone. Logistic "
        "regression (L2, C = 1) is then trained on them and scored by its test AUC. Times are CPU "
        f"seconds on one thread. Random methods are averaged over {result.repeats} seeds."
    )
    return [Facts(facts), Paragraph(method)]


def _optimizers(result: Replication) -> list[Block]:
    rows = result.optimizers
    published = Table(
        ["Optimizer", *(f"{size}%" for size in PAPER_SIZES)],
        [[name, *map(number, times)] for name, times in PUBLISHED_TIMES.items()],
        "Published times (Table 1): apricot on Disaster Tweets.",
    )
    return [
        Heading("Optimizers"),
        _table(
            result, "Optimizer", rows, _reduction_time, "Seconds to select (feature-based, sqrt)."
        ),
        published,
        _table(result, "Optimizer", rows, _auc, "Test AUC."),
        Plot(
            "optimizers",
            partial(_draw, result, rows),
            "Time and AUC by optimizer (Figure 1). Naive, lazy and two-stage pick the same "
            "columns, so their AUCs coincide.",
            size=(9.5, 4.6),
        ),
    ]


def _best(result: Replication) -> list[Block]:
    entries = zip(result.sizes, result.best_settings, result.methods["feature-based"], strict=True)
    rows = [
        [
            f"{size}%",
            f"{concave}, {optimizer}",
            _auc(score),
            _auc(default),
            ", ".join(PUBLISHED_BEST.get(size, [ABSENT])),
        ]
        for size, (concave, optimizer, score), default in entries
    ]
    caption = (
        "The feature-based settings with the highest AUC (Table 2). They are chosen on the test "
        "rows, so their AUC is optimistic."
    )
    columns = ["Size", "Best here", "AUC", "AUC of sqrt, lazy", "Published best (Disaster Tweets)"]
    return [Heading("Best settings"), Table(columns, rows, caption)]


def _comparison(result: Replication) -> list[Block]:
    reductions = {"feature-based": result.methods["feature-based"]}
    reductions["feature-based, best"] = [score for _, _, score in result.best_settings]
    reductions |= result.methods
    rows = reductions | {"full data": [result.full] * len(result.sizes)}
    return [
        Heading("Against other reductions"),
        _table(result, "Method", rows, _auc, "Test AUC."),
        *([Paragraph(_verdict(result))] if "PCA" in rows else []),
        Plot(
            "comparison",
            partial(_draw, result, result.methods),
            "Time and AUC by method (Figure 2).",
            size=(9.5, 4.6),
        ),
        _table(
            result,
            "Method",
            reductions,
            _reduction_time,
            "Seconds to reduce. PCA makes one full decomposition, whatever the size.",
        ),
        _table(
            result, "Method", rows, lambda s: number(s.training_seconds, 3), "Seconds to train."
        ),
        _table(
            result,
            "Method",
            {name: rows[name] for name in ("feature-based", "two-phase", "PCA") if name in rows},
            lambda score: f"{score.columns:,.0f}",
            "Columns kept. Two-phase can run out of columns, and PCA stops at the rank. The other "
            "methods keep as many as feature-based.",
        ),
    ]


def _verdict(result: Replication) -> str:
    pairs = zip(result.methods["feature-based"], result.methods["PCA"], strict=True)
    leads = [ours.auc - theirs.auc for ours, theirs in pairs]
    ahead = sum(round(lead, 3) > 0 for lead in leads)
    outcome = "does not reproduce here" if ahead <= len(leads) / 2 else "holds in direction here"
    return (
        "The report finds that feature-based selection has a far higher AUC than PCA. "
        f"That {outcome}: it is ahead at {ahead} of {counted(len(leads), 'size')}, and its AUC "
        f"minus PCA's runs from {number(min(leads), 3, signed=True)} to "
        f"{number(max(leads), 3, signed=True)}."
    )


def _auc(score: Score) -> str:
    return number(score.auc, 3)


def _reduction_time(score: Score) -> str:
    return number(score.reduction_seconds, 3)


def _table(
    result: Replication, kind: str, rows: Rows, cell: Callable[[Score], str], caption: str
) -> Table:
    columns = [kind, *(f"{size}%" for size in result.sizes)]
    return Table(columns, [[name, *map(cell, row)] for name, row in rows.items()], caption)


def _draw(result: Replication, rows: Rows, figure: "Figure") -> None:
    times, aucs = figure.subplots(1, 2)
    for (name, row), marker in zip(rows.items(), _MARKERS, strict=False):
        # A clock's tick can be longer than the work, and zero has no place on a log axis.
        seconds = [max(score.reduction_seconds, 1e-4) for score in row]
        times.plot(result.sizes, seconds, marker=marker, markersize=5)
        aucs.plot(
            result.sizes,
            [s.auc for s in row],
            marker=marker,
            markersize=5,
            label=name,
        )
    aucs.axhline(result.full.auc, color=GUIDE_COLOUR, linestyle="--", label="full data")
    times.set(title="Seconds to reduce", yscale="log")
    aucs.set(title="Test AUC")
    for axes in (times, aucs):
        _size_axis(axes, result.sizes)
    figure.legend(loc="outside lower center", ncols=5)


def _size_axis(axes: "Axes", sizes: Sequence[int]) -> None:
    axes.set(xscale="log", xlabel="Share of the columns kept")
    axes.set_xticks(sizes, [f"{size}%" for size in sizes])
    axes.set_xticks([], minor=True)
