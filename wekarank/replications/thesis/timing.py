"""Table 4.8: milliseconds a fold for the plain classifier and the static and dynamic cascades."""

import hashlib
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.bridge.jvm import configure_java
from wekarank.bridge.launch import JavaSettings
from wekarank.data.dataset import Dataset
from wekarank.evaluation.result import Evaluation
from wekarank.evaluation.validation import cross_validate
from wekarank.replications.thesis import data_sets, design
from wekarank.support.errors import InputError, note
from wekarank.support.files import write_text
from wekarank.support.run import report_progress, unreported

#: In the order of Table 4.8.
CONFIGURATIONS = ("classifier", "static", "dynamic")

_HEADER = {"format": "wekarank-times", "format_version": 1}

#: Quick learners are the easiest to disturb, so rounds repeat until either limit is reached.
MAX_ROUNDS = 7
_SECONDS_FOR_ROUNDS = 15


@dataclass(frozen=True)
class Timing:
    """Means over the folds, for one learner in one of `CONFIGURATIONS`."""

    train_ms: float
    test_ms: float
    models: float
    #: A SHA-256 of all rows' lists, to tell whether two configurations ranked alike.
    lists: str

    @property
    def total_ms(self) -> float:
        return self.train_ms + self.test_ms


def rough_seconds(names: Iterable[str]) -> int:
    """How long these learners take to time. Stock Weka's forest needs minutes for one round."""
    return sum(80 if name == "RandomForest" else _SECONDS_FOR_ROUNDS for name in names)


def measure_times(
    learners: Mapping[str, str], versions: Mapping[str, str], store: Path
) -> dict[str, dict[str, Timing]]:
    """Time each learner, unless ``store`` has its times for this data and these versions."""
    data = data_sets.bundled(design.TIMED_SET)
    conditions = {"data": data.fingerprint, **versions}
    kept = _load_times(store, conditions)
    if reused := [name for name, line in learners.items() if line in kept]:
        note(f"the times of {', '.join(reused)} are from {store}. Delete it to measure again.")
    for done, line in enumerate(learners.values(), 1):
        if line not in kept:
            with _stock_weka(), unreported():
                kept[line] = _time_learner(line, data)
            content = {**_HEADER, "conditions": conditions, "times": kept}
            write_text(store, json.dumps(content, indent=1, default=asdict) + "\n")
        report_progress(rough_seconds(list(learners)[:done]), rough_seconds(learners))
    return {name: kept[line] for name, line in learners.items()}


@contextmanager
def _stock_weka() -> Iterator[None]:
    """The thesis timed Weka's own learners, and the fast parts shift the costs."""
    before = JavaSettings.from_environment().stock_weka
    configure_java(stock_weka=True)
    try:
        yield
    finally:
        configure_java(stock_weka=before)


def _time_learner(line: str, data: Dataset) -> dict[str, Timing]:
    # Java compiles a learner as it runs, which would slow whichever configuration came first.
    _run(line, data, "dynamic", folds=2)
    start = time.perf_counter()
    rounds: list[dict[str, Evaluation]] = []
    while not rounds or (
        len(rounds) < MAX_ROUNDS and time.perf_counter() - start < _SECONDS_FOR_ROUNDS
    ):
        rounds.append({name: _run(line, data, name, design.FOLDS) for name in CONFIGURATIONS})
    return {name: _fastest([results[name] for results in rounds]) for name in CONFIGURATIONS}


def _run(line: str, data: Dataset, configuration: str, folds: int) -> Evaluation:
    """One thread and whole lists, so that no model is skipped."""
    return cross_validate(
        line,
        data,
        1 if configuration == "classifier" else design.K,
        folds=folds,
        seed=design.SEED,
        protocol="thesis",
        mode="static" if configuration == "static" else "dynamic",
        rankings=True,
        jobs=1,
    )


def _fastest(rounds: list[Evaluation]) -> Timing:
    """Each fold counts with its fastest round, since other work on the machine only adds time."""
    seconds = [
        min(((record.cost.train_seconds, record.cost.predict_seconds) for record in fold), key=sum)
        for fold in zip(*(run.fold_records for run in rounds), strict=True)
    ]
    train_ms, test_ms = (1000 * np.mean(seconds, axis=0)).tolist()
    lists = hashlib.sha256(rounds[0].ranking.lists.astype("<i8").tobytes()).hexdigest()
    return Timing(train_ms, test_ms, rounds[0].models_trained / design.FOLDS, lists)


def _load_times(store: Path, conditions: Mapping[str, str]) -> dict[str, dict[str, Timing]]:
    """Times by learner's line. Those measured under other conditions do not count."""
    if not store.exists():
        return {}
    try:
        content = json.loads(store.read_bytes())
        if {key: content[key] for key in _HEADER} != _HEADER:
            raise ValueError("another format or version")
        if content["conditions"] != conditions:
            return {}
        return {
            line: {name: _timing(**timings[name]) for name in CONFIGURATIONS}
            for line, timings in content["times"].items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"this is not a file of times that this version can read ({error}). "
            "Move or delete it, and the times will be measured again.",
            store,
        ) from error


def _timing(lists: Any, **figures: Any) -> Timing:
    return Timing(**{name: float(value) for name, value in figures.items()}, lists=str(lists))
