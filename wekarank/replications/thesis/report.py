"""The thesis's replication: its result, and each table of chapter 4 beside ours."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.dataset import Dataset
from wekarank.render.document import ABSENT, Block, Facts, Paragraph, Table, number
from wekarank.replications.replication import Claim, Replication, deviation, grouped, legend_beside
from wekarank.replications.thesis import claims, plots
from wekarank.replications.thesis.data_sets import PublicSet
from wekarank.replications.thesis.design import MEANS_TABLES, WINS_TABLES
from wekarank.replications.thesis.scores import METHODS, METRICS, OUTCOMES, PROTOCOLS, ScoreGrid
from wekarank.replications.thesis.timing import CONFIGURATIONS, Timing
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, counted

_PROGRAMS = {"wekarank": "wekarank", "weka": "Weka", "java": "Java"}
_HOW_TO_READ = (
    "Published figures are copied from the thesis, and never enter ours. The thesis protocol gives "
    "the numbers of the original program, faults included. The corrected figures use the weka "
    "protocol: Weka's own shuffle of the training rows, no class twice in a list, and no tie "
    "fault. As in the thesis, both take their means over all the sets and all declared classes."
)
_TIE_FAULT = (
    "The tie fault: where the benchmark gives the true class and a later class the same "
    "probability, the original program turns a hit back into a miss in precision and recall. That "
    "mostly lowers the benchmark, and so inflates the cascade's gain."
)
_HOW_JUDGED = (
    "A claim holds if it is true under both protocols. A gain or loss counts as reproduced if ours "
    "has its sign and at least two thirds of its size. On simulated data, a mean within one "
    "standard error of that line is too close to call."
)
_BESIDE = ("Published", "Ours", "Difference")
_BESIDE_BOTH = ("Published", "Thesis protocol", "Difference", "Corrected")
_SIZES = ("Rows", "Attributes", "Classes")
_SHORT_METRICS = ("Acc.", "Prec.", "Rec.")

_LEVELS = [f"Level {j}" for j in "12345"]
_PREDICTED = [f"Predicted {label}" for label in "ABC"]
_BY_CLASS = [f"{metric}, level {j}" for metric in ("Precision", "Recall") for j in "12"]
#: Each worked example's caption, row names, column names and decimals.
_EXAMPLES = {
    "4.1": ("Accuracy of Figure 4.1's lists, in percent.", _LEVELS, ["Accuracy"], 2),
    "4.2": ("Figure 4.2's counts at level 1, by true class.", _PREDICTED, "ABC", 0),
    "4.3": ("Figure 4.2's counts at level 2, by true class.", _PREDICTED, "ABC", 0),
    "4.4": ("Figure 4.2's precision and recall by class, in percent.", _BY_CLASS, "ABC", 2),
    "4.5": ("Figure 4.2's macro averages.", _LEVELS[:2], ["Precision", "Recall"], 2),
}


@dataclass(frozen=True, eq=False, repr=False)
class ThesisReplication(Replication):
    """The parts of chapter 4 that were asked for. Any other part is empty.

    Attributes
    ----------
    claims
        The thesis's claims, each with a verdict.
    tables
        The tables and figures covered, such as ``"4.9"`` and ``"fig4.3"``.
    published
        The thesis's own figures.
    learners
        Weka's full line for each of the thesis's learners that was chosen.
    examples, times, public, synthetic
        Tables 4.1–4.5, 4.8, 4.9–4.14 and 4.16.
    """

    _TITLE = "Replication of Marques (2015), chapter 4"
    tables: tuple[str, ...]
    published: Mapping[str, Any]
    learners: Mapping[str, str]
    sources: Mapping[str, PublicSet]
    examples: Mapping[str, Floats]
    times: Mapping[str, Mapping[str, Timing]]
    public: ScoreGrid | None
    synthetic: Mapping[str, ScoreGrid]
    #: One sample of each Gaussian set, for Table 4.15 and the figures.
    clouds: Mapping[str, Dataset]
    versions: Mapping[str, str]

    def _judge(self) -> Iterator[Claim]:
        if self.examples:
            yield claims.examples_claim(self.examples, self.published)
        if self.times:
            yield from claims.time_claims(self.times)
        if self.public:
            yield from claims.public_claims(self.public, self.published, self.tables)
        if self.synthetic:
            yield from claims.synthetic_claims(self.synthetic, self.published)

    def _figures(self) -> dict[str, Any]:
        keys = ("train_ms", "test_ms", "total_ms", "models")
        return {
            "tables": list(self.tables),
            "learners": dict(self.learners),
            "data": {
                name: dict(zip(map(str.lower, _SIZES), _sizes(source.data), strict=True))
                | {"origin": source.origin}
                for name, source in self.sources.items()
            },
            "examples": {table: cells.tolist() for table, cells in self.examples.items()},
            "times": {
                learner: {name: {key: getattr(each[name], key) for key in keys} for name in each}
                for learner, each in self.times.items()
            },
            "public": None if self.public is None else self.public.to_dict(),
            "synthetic": {kind: scores.to_dict() for kind, scores in self.synthetic.items()},
            "versions": dict(self.versions),
            "published": dict(self.published),
        }

    def _method(self) -> Iterator[Block]:
        versions = (f"{_PROGRAMS[name]} {version}" for name, version in self.versions.items())
        facts = [("Versions", ", ".join(versions))]
        if self.public or self.synthetic or self.times:
            facts.append(("Test mode", "10-fold cross-validation, seed 1, lists of 3 classes"))
        yield Facts(facts)
        if self.public or self.synthetic:
            yield from map(Paragraph, (_HOW_TO_READ, _TIE_FAULT, _HOW_JUDGED))
        if self.public:
            yield Paragraph(
                f"The verdicts on Tables 4.9–4.14 rest on {counted(len(self.public.sets), 'set')}. "
                "The thesis's ten include the private Data-Zero and three samples whose rows are "
                "unknown. So compare the gaps between cascade and benchmark, not the figures; and "
                "a gain that does not show here may come from the data that we lack."
            )

    def _sections(self) -> dict[str, Iterable[Block]]:
        return {
            "Worked examples": _examples(self),
            "Learners and data": _set_up(self),
            "Times": [_times(self)] if self.times else [],
            "Means and wins on the public data": _public(self, self.public) if self.public else [],
            "Simulated data": _simulated(self),
            "Figures": plots.cloud_figures(self.tables, self.clouds),
        }

    def _draw(self, axes: Any) -> None:
        if self.public:
            plots.draw_gains(plots.public_gains(self.public, self.published, "accuracy", 2), axes)
        elif self.synthetic:
            plots.draw_gains(plots.synthetic_gains(self.synthetic, self.published, "recall"), axes)
        else:
            raise InputError("there are no gains to draw. Replicate Table 4.9 or 4.16.")
        axes.set_xlabel(plots.GAIN)
        legend_beside(axes)


def _beside(published: ArrayLike, *ours: ArrayLike, decimals: int = 2) -> list[str]:
    """Published, ours, the difference, and then any corrected figures."""
    first, *corrected = ours
    # The difference of the printed figures, so that a reader's subtraction agrees.
    difference = np.round(np.asarray(first), decimals) - np.asarray(published)
    return [
        *_cells(published, decimals),
        *_cells(first, decimals),
        *_cells(difference, decimals, signed=True),
        *_cells(np.array(corrected), decimals),
    ]


def _cells(values: ArrayLike, decimals: int, signed: bool = False) -> list[str]:
    return [number(value, decimals, signed=signed) for value in np.ravel(values).tolist()]


def _sizes(data: Dataset) -> tuple[int, int, int]:
    return data.n_rows, data.n_attributes, len(data.classes)


def _examples(result: ThesisReplication) -> Iterator[Block]:
    for table, ours in result.examples.items():
        caption, names, columns, decimals = _EXAMPLES[table]
        parts = zip(names, result.published["examples"][table], ours, strict=True)
        rows = ([name, *_beside(*figures, decimals=decimals)] for name, *figures in parts)
        yield grouped(f"Table {table}. {caption}", rows, [""], dict.fromkeys(_BESIDE, columns))


def _set_up(result: ThesisReplication) -> Iterator[Block]:
    if "4.6" in result.tables:
        shown = [_shortened(line) for line in result.learners.values()]
        yield Table(
            ["Learner", "Class and options, under weka.classifiers"],
            list(zip(result.learners, shown, strict=True)),
            "Table 4.6. The learners. As in the thesis, all options but IBk's K are defaults. "
            f"The thesis ran Weka 3.7.12, and this is Weka {result.versions['weka']}.",
        )
    if "4.7" in result.tables:
        names = dict.fromkeys([*result.published["data"], *result.sources])
        yield grouped(
            "Table 4.7. The data sets. The class counts as an attribute.",
            (_data_row(name, result.published["data"], result.sources.get(name)) for name in names),
            ["Data set"],
            {"Published": _SIZES, "Ours": _SIZES, "": ["Our copy"]},
        )


def _shortened(line: str) -> str:
    """Nested options would not fit on a page."""
    start, is_nested, _ = line.removeprefix("weka.classifiers.").partition(' "')
    return f"{start} ..." if is_nested else start


def _data_row(name: str, published: Any, source: PublicSet | None) -> list[str]:
    sizes = *published.get(name, [0] * 3), *(_sizes(source.data) if source else [0] * 3)
    reasons = {"data-zero": "none: private", "covtype-01percent": "none: add --download"}
    origin = source.origin if source else reasons.get(name, "left out")
    return [name, *(f"{size:,}" if size else ABSENT for size in sizes), origin]


def _times(result: ThesisReplication) -> Table:
    rows = []
    for learner, timings in result.times.items():
        for name in CONFIGURATIONS:
            published, ours = result.published["times"][learner][name], timings[name]
            figures = [*published, ours.train_ms, ours.test_ms, ours.total_ms, ours.models]
            difference = number(ours.total_ms - published[-1], 1, signed=True)
            rows.append([learner, name, *(number(value, 1) for value in figures), difference])
    parts = ("Train", "Test", "Total")
    return grouped(
        "Table 4.8. Milliseconds a fold on segment-challenge: one thread, whole lists, after a "
        "warm-up. Ours are that thread's CPU time in training and predicting. The thesis ran on "
        "another machine, so compare the order and not the times. Its dynamic test time includes "
        "training. The learners are stock Weka's, without wekarank's fast parts.",
        rows,
        ["Learner", "Configuration"],
        {"Published": parts, "Thesis protocol": [*parts, "Models"], "Difference": ["in total"]},
    )


def _public(result: ThesisReplication, scores: ScoreGrid) -> Iterator[Block]:
    names = (
        f"{name} (simulated)" if result.sources[name].origin.startswith("simulated") else name
        for name in scores.sets
    )
    covered = (
        f"Ours cover {counted(len(scores.sets), 'set')}: {', '.join(names)}. The published "
        "figures cover ten, and cannot be matched to the digit."
    )
    groups = dict.fromkeys(_BESIDE_BOTH, "123")
    for table in result.tables:
        metric = (MEANS_TABLES | WINS_TABLES).get(table, "")
        what = metric if metric == "accuracy" else f"macro {metric}"
        if table in MEANS_TABLES:
            rows = _means(scores, metric, result.published["means"][metric])
            caption = f"Table {table}. Mean {what} at levels 1 to 3, in percent. {covered}"
            yield grouped(caption, rows, ["Learner", "Method"], groups)
        elif table in WINS_TABLES:
            published = result.published["wins"][metric]
            ours = zip(OUTCOMES, *(scores.wins(each, metric) for each in PROTOCOLS), strict=True)
            rows = ([name, *_beside(published[name], *both, decimals=0)] for name, *both in ours)
            caption = (
                f"Table {table}. Wins in {what} at levels 1 to 3, one for each set and learner: "
                f"{sum(counts[0] for counts in published.values())} in the thesis, and "
                f"{len(scores.sets) * len(scores.learners)} here. {covered}"
            )
            yield grouped(caption, rows, ["Winner"], groups)
    if metrics := [metric for table, metric in MEANS_TABLES.items() if table in result.tables]:
        panel = partial(plots.public_gains, scores, result.published)
        gains = [[panel(metric, level) for metric in metrics] for level in (2, 3)]
        caption = f"The cascade's mean gain over the benchmark. {covered}"
        yield plots.gains_plot("4.9", gains, caption, 2 + 0.6 * len(scores.learners))


def _means(scores: ScoreGrid, metric: str, published: Any) -> Iterator[list[str]]:
    for learner in scores.learners:
        for method in METHODS:
            ours = (scores.of(name, learner, method, metric).mean(axis=0) for name in PROTOCOLS)
            yield [learner, method, *_beside(published[learner][method], *ours)]


def _simulated(result: ThesisReplication) -> Iterator[Block]:
    if "4.15" in result.tables:
        rows = []
        for balance, published in result.published["class_sizes"].items():
            data = result.clouds[f"{balance}-near"]
            ours = [data.class_counts[data.classes.index(colour)] for colour in published]
            rows.append([balance, *_beside(list(published.values()), ours, decimals=0)])
        caption = "Table 4.15. Rows of each class in the simulated sets."
        yield grouped(caption, rows, ["Data"], dict.fromkeys(_BESIDE, ("Green", "Blue", "Red")))
    if result.synthetic:
        yield from _table_4_16(result.synthetic, result.published["synthetic"])
        gains = [plots.synthetic_gains(result.synthetic, result.published, m) for m in METRICS]
        caption = (
            "The cascade's gain on the simulated near sets. Lines show one standard deviation."
        )
        yield plots.gains_plot("4.16", [gains], caption, 1.6 + 0.36 * len(gains[0].bars))


def _table_4_16(by_kind: Mapping[str, ScoreGrid], published: Any) -> Iterator[Block]:
    any_kind, names = next(iter(by_kind.values())), ["Learner", "Data"]
    samples = counted(len(any_kind.sets), "simulated sample")
    captions = {
        "gain": "Table 4.16. The cascade's gain at level 2, in points of accuracy, macro precision "
        f"and macro recall, on the three near sets. Ours are means of {samples}.",
        "cascade": "Table 4.16, continued. What the cascade reaches at level 2 on those sets, in "
        "percent.",
    }
    for what, caption in captions.items():
        rows = []
        for learner in any_kind.learners:
            for kind, figures in published[learner].items():
                ours = _at_level_2(by_kind[kind], learner, what).mean(axis=2)
                rows.append([learner, kind.removesuffix("-near"), *_beside(figures[what], *ours)])
        yield grouped(caption, rows, names, dict.fromkeys(_BESIDE_BOTH, _SHORT_METRICS))
    rows = [
        [learner, kind, *map(_with_spread, np.concatenate(_at_level_2(scores, learner, "gain")))]
        for learner in any_kind.learners
        for kind, scores in by_kind.items()
    ]
    caption = (
        "Table 4.16, extended. The gain at level 2 on all nine simulated sets: the mean and any "
        f"standard deviation of {samples}. The thesis prints only the near sets."
    )
    yield grouped(caption, rows, names, dict.fromkeys(_BESIDE_BOTH[1::2], _SHORT_METRICS))


def _at_level_2(scores: ScoreGrid, learner: str, what: str) -> Floats:
    """Protocols × metrics × samples: the ``gain``, or the ``cascade``'s own figure."""
    figures = [
        [
            scores.gains(p, learner, m) if what == "gain" else scores.of(p, learner, what, m)
            for m in METRICS
        ]
        for p in PROTOCOLS
    ]
    return np.array(figures)[..., 1]


def _with_spread(samples: Floats) -> str:
    mean, spread = number(float(samples.mean()), signed=True), deviation(samples)
    return mean if spread is None else f"{mean} ±{spread:.1f}"
