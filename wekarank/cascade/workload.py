"""How much of a cascade's work is done. It paces the progress, and changes no result.

Levels differ a hundredfold, in models and in rows, and learners differ in which of the two costs
more. So both are forecast, and priced by the seconds that the same learner has spent so far.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wekarank.cascade.model_cache import ModelSource

#: What a model costs beside its learner's own time, which a coarse clock may give as 0.
_OVERHEAD_SECONDS = 0.0002


@dataclass
class _Level:
    """One learner's models and rows at a level, over all of its folds."""

    number: int = 0
    models: int = 0
    rows: int = 0
    models_done: int = 0
    rows_done: int = 0
    rows_going_on: int = 0


class _Forecast:
    """The work of one learner."""

    def __init__(self, n_classes: int, n_folds: int, n_levels: int) -> None:
        self._n_classes, self._n_folds, self._n_levels = n_classes, n_folds, n_levels
        self.level = _Level()
        self.models = self.rows = 0
        self.train_seconds = self.predict_seconds = 0.0

    def seconds_left(self) -> float:
        level = self.level
        models, rows = self._later_levels()
        models += level.models - level.models_done
        rows += level.rows - level.rows_done
        return models * self.train_seconds / self.models + rows * self.predict_seconds / self.rows

    def _later_levels(self) -> tuple[float, float]:
        """Their models and rows, by rules of thumb."""
        level, n_classes = self.level, self._n_classes
        models, rows = level.models / self._n_folds, level.rows / self._n_folds
        # Until some of this level's rows have shown otherwise, they all go on.
        going_on = (level.rows_going_on + 1) / (level.rows_done + 1)
        all_models = all_rows = 0.0
        for number in range(level.number + 1, self._n_levels):
            rows *= going_on
            # The rows that go on are the hard ones.
            going_on **= 0.5
            if number == 1:
                models = n_classes * -math.expm1(-rows / n_classes)
            else:
                # A model's rows part ways, but mostly among a few classes that are alike.
                sets = math.comb(n_classes, min(number, n_classes - number, 6))
                models = min(rows, models**0.6 * rows**0.4, sets)
            all_models += models
            all_rows += rows
        return all_models * self._n_folds, all_rows * self._n_folds


class Workload:
    """The work of these sources, each with its number of levels. ``share`` is done, and rises."""

    def __init__(self, sources: Sequence[tuple[ModelSource, int]], n_classes: int) -> None:
        self.share = self._spent = 0.0
        folds = Counter((id(source.learner), levels) for source, levels in sources)
        by_learner = {key: _Forecast(n_classes, count, key[1]) for key, count in folds.items()}
        self._forecasts = {each: by_learner[id(each.learner), levels] for each, levels in sources}
        self._seen = {source: _seconds(source) for source, _ in sources}
        self._left: dict[_Forecast, float] = {}
        self._n_learners = len(by_learner)

    def begin_level(self, number: int, models: Iterable[tuple[ModelSource, int]]) -> None:
        """``models`` has the source of each, and the number of rows that it is to answer."""
        for forecast in self._forecasts.values():
            forecast.level = _Level(number)
        for source, rows in models:
            level = self._forecasts[source].level
            level.models += 1
            level.rows += rows
        self._left = {forecast: forecast.seconds_left() for forecast in self._left}

    def add(self, source: ModelSource, rows: int, going_on: int) -> None:
        """A model has answered ``rows``, and some of them go on to the next level."""
        forecast, before = self._forecasts[source], self._seen[source]
        now = self._seen[source] = _seconds(source)
        train, predict = now[0] - before[0] + _OVERHEAD_SECONDS, now[1] - before[1]
        self._spent += train + predict
        forecast.train_seconds += train
        forecast.predict_seconds += predict
        forecast.models += 1
        forecast.rows += rows
        forecast.level.models_done += 1
        forecast.level.rows_done += rows
        forecast.level.rows_going_on += going_on
        self._left[forecast] = forecast.seconds_left()
        # One learner's time says nothing of another's.
        if len(self._left) == self._n_learners:
            left, step = sum(self._left.values()), train + predict
            # After too low a forecast, the share goes on at the pace that ends with the work.
            paced = self.share + (1 - self.share) * step / (step + left)
            self.share = min(1.0, max(paced, self._spent / (self._spent + left)))


def _seconds(source: ModelSource) -> tuple[float, float]:
    return source.cost.train_seconds, source.cost.predict_seconds
