"""New rows ranked by a fitted cascade, a piece at a time, and scored where classes are known."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wekarank.cascade.methods import BENCHMARK, CASCADE, METHODS
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import Metrics, metrics_of_probabilities
from wekarank.metrics.scoring import metrics_of_short_lists
from wekarank.ranker.coverage import ClassCoverage, coverage_of_counts
from wekarank.ranker.drift import DriftWatch
from wekarank.ranker.exclusions import marks_by_row, marks_of
from wekarank.ranker.explanation import Explanation
from wekarank.ranker.fitted import Ranker
from wekarank.ranker.listing import Listing
from wekarank.ranker.reasons import Explainer
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import InputError, argument, marked_cause
from wekarank.support.run import stage


@dataclass(frozen=True, eq=False)
class RankedRows:
    """Consecutive rows with all that was asked of them. ``rows`` are their numbers, from 1."""

    rows: range
    ids: Mapping[str, Sequence[str]]
    listing: Listing
    probabilities: bool
    explanations: list[Explanation] | None


@dataclass(frozen=True, eq=False)
class Question:
    """What ``wekarank rank`` asks of every row."""

    model: Ranker
    ids: Sequence[str] = ()
    exclude: Sequence[str] = ()
    exclude_column: str | None = None
    probabilities: bool = False
    explain: bool = False

    def __post_init__(self) -> None:
        # A fault here is not the first row's.
        marks_of(self.exclude, self.model.classes, argument("exclude"))

    @property
    def text_columns(self) -> list[str]:
        """The columns to read as text."""
        return [*self.ids] if self.exclude_column is None else [self.exclude_column, *self.ids]

    def id_names(self, text_names: Sequence[str]) -> Sequence[str]:
        """Those of `text_columns`, as the file names them, that go into the answers."""
        asked = {*self.ids, *(name.strip() for entry in self.ids for name in entry.split(","))}
        is_spare = self.exclude_column is not None and not asked & {self.exclude_column}
        return text_names[1:] if is_spare else text_names

    def answer(
        self,
        data: Dataset,
        texts: Mapping[str, Sequence[str]],
        first_row: int,
        *,
        until_hit: bool = False,
    ) -> RankedRows:
        """``texts`` are the `text_columns` of ``data``'s rows."""
        steps, excluded = 1 + self.explain, self._excluded(data, texts, first_row)
        with stage(0, steps):
            listing = Listing.of(self.model, data, excluded, until_hit=until_hit)
        with stage(1, steps):
            explanations = Explainer(listing).explanations() if self.explain else None
        return RankedRows(
            range(first_row, first_row + data.n_rows),
            {name: texts[name] for name in self.id_names(list(texts))},
            listing,
            self.probabilities,
            explanations,
        )

    def _excluded(
        self, data: Dataset, texts: Mapping[str, Sequence[str]], first_row: int
    ) -> Bools | None:
        classes = self.model.classes
        if self.exclude_column is not None:
            name, cells = next(iter(texts.items()))
            try:
                return marks_by_row(cells, classes, f"the column {name!r}", self.exclude, first_row)
            except InputError as error:
                raise InputError(marked_cause(error), data.source) from None
        if not self.exclude:
            return None
        return np.tile(marks_of(self.exclude, classes, argument("exclude")), (data.n_rows, 1))


class Tally:
    """The counts behind a summary, which take no more room for more rows.

    Attributes
    ----------
    classes
        The model's, and then any new ones in the rows. Those are misses.
    methods
        The metrics of the model's method, uncut, after the benchmark's if that comes free.
    n_struck
        The number of rows that had classes excluded.
    """

    def __init__(self, model: Ranker) -> None:
        self.model = model
        self.classes = model.classes
        self.methods: dict[str, Metrics] = {}
        self.watch = DriftWatch(model)
        self.n_rows = self.n_struck = self.n_unfamiliar = self.longest = self._n_listed = 0
        self._scored: Ints = np.zeros(0, dtype=np.intp)
        self._hits: Ints = np.zeros(0, dtype=np.intp)

    def add(self, listing: Listing) -> None:
        data, lengths, excluded = listing.data, listing.lengths, listing.excluded
        self.watch.see(data, listing.lists, excluded)
        self.classes = data.classes
        self.n_rows += data.n_rows
        self.n_struck += 0 if excluded is None else int(excluded.any(axis=1).sum())
        self.n_unfamiliar += int(listing.unfamiliar.sum())
        self.longest = max(self.longest, int(lengths.max(initial=0)))
        self._n_listed += int(lengths.sum())
        if (is_scored := data.y >= 0).any():
            is_hit = (listing.lists == data.y[:, None]).any(axis=1)
            self._scored = self._counted(self._scored, data.y[is_scored])
            self._hits = self._counted(self._hits, data.y[is_scored & is_hit])
            for name, metrics in _metrics(listing).items():
                self.methods[name] = _together(self.methods.get(name), metrics)
        if self.n_struck and self.model.recipe.method != BENCHMARK:
            # It would be scored on classes that the model's own method could not list.
            self.methods.pop(BENCHMARK, None)

    def _counted(self, earlier: Ints, actual: Ints) -> Ints:
        counts = np.bincount(actual, minlength=len(self.classes))
        counts[: len(earlier)] += earlier
        return counts

    @property
    def n_scored(self) -> int:
        return int(self._scored.sum())

    @property
    def mean_length(self) -> float:
        return self._n_listed / max(1, self.n_rows)

    @property
    def coverage(self) -> float | None:
        """The percentage of scored rows whose list, at its own length, holds their class."""
        return float(100 * (self._hits.sum() / self.n_scored)) if self.n_scored else None

    @property
    def coverage_by_class(self) -> list[ClassCoverage]:
        return coverage_of_counts(self._hits, self._scored, self.classes[: len(self._scored)])

    def to_dict(self) -> dict[str, Any]:
        """The part of ``wekarank rank --json`` that is about all rows together."""
        recipe, calibration = self.model.recipe, self.model.calibration
        methods = {
            name: metrics.to_dict() for name, metrics in self.methods.items() if metrics.total
        }
        return {
            **{name: methods.get(name) for name in (BENCHMARK, CASCADE)},
            "method": recipe.method,
            "methods": methods,
            "classes": list(self.classes),
            "confidence": recipe.confidence,
            "per_class": recipe.per_class,
            "pooled_classes": calibration.pooled_classes if calibration else [],
            "coverage": self.coverage,
            "coverage_by_class": [asdict(entry) for entry in self.coverage_by_class],
            "mean_length": self.mean_length,
            "drift": list(self.watch.findings().values()),
            "rows_scored": self.n_scored,
            "rows_with_exclusions": self.n_struck,
            "models_trained": self.model.models.cost.models,
            "evictions": self.model.models.evictions,
        }


def _metrics(listing: Listing) -> dict[str, Metrics]:
    recipe, actual, classes = listing.model.recipe, listing.data.y, listing.data.classes
    weights, ranking = listing.data.weights, listing.ranking
    own = {recipe.method: metrics_of_short_lists(actual, ranking.lists, classes, weights)}
    if recipe.method_kind.wrap is not METHODS[BENCHMARK].wrap:
        return own
    k = listing.model.k
    plain = metrics_of_probabilities(actual, ranking.probabilities, classes, k, weights)
    return {BENCHMARK: plain} | own


def _together(earlier: Metrics | None, later: Metrics) -> Metrics:
    """Later rows may have brought more classes."""
    if earlier is None:
        return later
    more = (0, len(later.classes) - len(earlier.classes))
    return Metrics(
        later.classes,
        np.pad(earlier.confusion, ((0, 0), more, more)) + later.confusion,
        earlier.hits + later.hits,
        np.pad(earlier.class_counts, more) + later.class_counts,
        np.pad(earlier.class_weights, more) + later.class_weights,
    )
