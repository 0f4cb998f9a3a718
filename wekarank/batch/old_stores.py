"""What older releases stored. Nothing else knows their formats or definitions.

`entries` upgrades a store of format 1 as it is opened. Results keep their keys, which are digests
of the data among other things and cannot be renewed without it, so `find` looks for them there.
`renewed` brings one to today's definitions, as far as its counts allow.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np

from wekarank.batch.data_sets import DataFacts
from wekarank.batch.figures import COSTS, REVISION, StoredFigures, numbers_of
from wekarank.batch.job import Job
from wekarank.batch.plan import NO_REDUCTION, BatchPlan, Unit
from wekarank.bridge.dependencies import brings_code
from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.cascade.old_reductions import as_stored, from_stored
from wekarank.cascade.splits import SPLITS, choose_folds
from wekarank.data.dataset import Dataset
from wekarank.evaluation.settings import EvaluationSettings

#: What a row that is not as it was written can raise. Format 1 has no checksums.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)
#: Weka's classifiers that seed themselves from a row's text, or hold one that does or a filter.
_SEEDED_BY_A_ROW = re.compile(
    r"\bweka\.(filters\.|classifiers\.\w+\.(CostSensitiveClassifier|MultiClassClassifier|Vote|JRip|"
    r"RandomCommittee|RandomSubSpace|RandomTree|RandomForest))"
)


def plan_of(batch: dict[str, Any]) -> BatchPlan:
    """From the store's description of its latest batch."""
    plan = BatchPlan.from_json(batch["plan"])
    if "revision" in batch:
        return plan
    schemes = (replace(each, reduction=from_stored(each.reduction)) for each in plan.schemes)
    return replace(plan, schemes=tuple(schemes))


def find(job: Job, method: str, get: Callable[[str], Any]) -> StoredFigures | None:
    """This result as an older release stored it, if it can be trusted and wholly renewed."""
    settings, data = job.settings, job.data
    job = replace(
        job, settings=replace(settings, reduce=settings.reduce and as_stored(settings.reduce))
    )
    keys = [job.keys(2)[method]]
    keys += [] if may_have_raced(settings.learner, data) else _first_keys(job, method)
    if (old := next(filter(None, map(get, keys)), None)) is None:
        return None
    is_weighted = bool((data.weights != 1).any())
    new = _renewed(old, method, settings, data.class_counts.tolist(), is_weighted)
    return new if new["revision"] == REVISION else None


def renewed(
    stored: Any, plan: BatchPlan, unit: Unit, method: str, class_counts: list[int]
) -> StoredFigures:
    """A result of the latest batch, whose data is not at hand."""
    if "revision" in stored:
        return cast(StoredFigures, stored)
    new = _renewed(stored, method, plan.settings_of(unit, len(class_counts)), class_counts)
    # Behind filters, seeds were discarded.
    if plan.filters and "-S" in " ".join([plan.schemes[unit.scheme].text, *plan.filters]).split():
        new["revision"] = 2
    return new


def _renewed(
    old: Any,
    method: str,
    settings: EvaluationSettings,
    class_counts: list[int],
    is_weighted: bool | None = None,
) -> StoredFigures:
    """With today's `REVISION` only if every figure is now what it would be today.

    Before revision 3 each row counted once, macro averages were over all declared classes, a
    tied pair of scikit-learn's voted otherwise, and reductions chose among rows of weight 0 too.
    """
    figures, costs = dict(old["figures"]), _completed(old["costs"])
    if "correct" in figures:
        counts = np.nan_to_num([figures[name] for name in ("correct", "incorrect", "unclassified")])
        totals = counts.sum(axis=0)
        figures["percent_correct"] = (100 * counts[0] / np.where(totals, totals, np.nan)).tolist()
        costs["test_weight"] = totals[1:, 0].tolist()
        if is_weighted is None:
            fit = (totals[1:, 0] <= costs["test_rows"]).all() and totals[0, 0] == sum(class_counts)
            is_weighted = not fit or bool((counts % 1).any())
    is_exact = method != "pairwise" or settings.learner.startswith("weka.")
    is_exact = is_exact and not (settings.reduce and is_weighted)
    if settings.protocol != "thesis":
        present = [count for count in class_counts if count]
        for name in ("precision", "recall"):
            figures[name] = (np.array(figures[name]) * (len(class_counts) / len(present))).tolist()
        # Only Weka's folds are sure to share out each class.
        is_shared_out = settings.split_kind is SPLITS["folds"] and min(present) >= len(
            costs["models"]
        )
        is_exact = is_exact and is_shared_out and is_weighted is False
    revision = REVISION if is_exact else 2
    return StoredFigures(
        figures=figures, costs=costs, fast_parts=old["fast_parts"], revision=revision
    )


def _completed(costs: dict[str, list[float]]) -> dict[str, list[float]]:
    tested = costs["test_rows"]
    return costs | {"test_weight": tested, "copied_rows": [float("nan")] * len(tested)}


def may_have_raced(command: str, data: Dataset) -> bool:
    """Whether version 0.1.0, whose threads shared each date's format, could have got this wrong."""
    has_dates = any(attribute.kind == "date" for attribute in data.attributes)
    return has_dates and (bool(_SEEDED_BY_A_ROW.search(command)) or brings_code(command))


def entries(connection: sqlite3.Connection) -> Iterator[tuple[str, Any]]:
    """All that the store holds, as the names and contents of format 2. None is for damage."""
    query = connection.execute
    for key, outcome in query("SELECT key, outcome FROM results"):
        for method in (BENCHMARK, CASCADE):
            if (stored := _or_none(_figures, outcome, method)) != {}:
                yield f"result/{key.decode(errors='replace')}/{method}", stored
    for description, versions in query("SELECT plan, versions FROM batch").fetchall():
        yield "batch/plan", (batch := _or_none(_batch, description, versions))
        units = BatchPlan.from_json(batch["plan"]).units if batch else []
        for at, facts in query("SELECT position, facts FROM datasets"):
            yield f"batch/data/{at}", _or_none(_facts, facts)
        for at, key, reused, cause in query("SELECT position, key, reused, cause FROM units"):
            with suppress(IndexError):
                yield f"batch/unit/{at}", _or_none(_unit, units[at].methods, key, reused, cause)


def _first_keys(job: Job, method: str) -> list[str]:
    settings = job.settings
    if settings.split != choose_folds(protocol=settings.protocol).split:
        return []
    learning = [settings.learner, job.outside, job.weka_version, settings.reduce or NO_REDUCTION]
    how = [settings.k, settings.folds, settings.seed, settings.protocol, settings.mode]
    texts = (
        json.dumps([1, job.data.fingerprint, *learning, *how, with_cascade])
        for with_cascade in (True, False)
    )
    return [f"{hashlib.sha256(text.encode()).hexdigest()}/{method}" for text in texts]


def _or_none(convert: Callable[..., Any], *row: Any) -> Any:
    with suppress(*_UNREADABLE):
        return convert(*row)
    return None


def _figures(text: bytes, method: str) -> dict[str, Any]:
    """Empty for a cascade that was not asked for."""
    outcome = json.loads(text)
    if method not in outcome["pooled"] and method == CASCADE:
        return {}
    costs, by_fold = outcome["costs"], outcome["by_fold"][method]
    folds = len(costs["models"])
    figures = {
        name: [levels, *by_fold.get(name, [[float("nan")] * len(levels)] * folds)]
        for name, levels in outcome["pooled"][method].items()
    }
    if method == BENCHMARK:
        costs["models"] = [min(1, count) for count in costs["models"]]
        costs |= {name: costs[f"first_{name}"] for name in ("train_seconds", "predict_seconds")}
    costs = _completed(costs)
    stored = {"figures": figures, "costs": {name: costs[name] for name in COSTS.values()}}
    # What cannot be read must fail now, before it gets a checksum.
    numbers_of(cast(StoredFigures, stored))
    return stored | {"fast_parts": []}


def _batch(description: bytes, versions: bytes) -> dict[str, Any]:
    plan, known = json.loads(description), json.loads(versions)
    for scheme in plan["schemes"]:
        scheme["outside"] = scheme.pop("jars")
    plan["split"] = choose_folds(protocol=plan["protocol"]).split
    checked = json.loads(json.dumps(asdict(BatchPlan.from_json(plan))))
    return {
        "plan": checked,
        "versions": {name: known[name] for name in ("wekarank", "weka", "java")},
    }


def _facts(text: bytes) -> dict[str, Any]:
    return vars(DataFacts(**json.loads(text)))


def _unit(methods: tuple[str, ...], key: Any, reused: int, cause: Any) -> dict[str, Any]:
    keys = {method: f"{key.decode()}/{method}" for method in methods} if key else {}
    return {"keys": keys, "reused": bool(reused), "cause": cause and json.loads(cause)}
