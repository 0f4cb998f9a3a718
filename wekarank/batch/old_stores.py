"""Stores of format 1, which version 0.1.0 wrote. Nothing else knows that format.

`entries` upgrades one as it is opened. Its results keep their keys, which are digests of the data
among other things and cannot be renewed without it, so `find` looks for them there.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from wekarank.batch.data_sets import DataFacts
from wekarank.batch.figures import COSTS, StoredFigures, numbers_of
from wekarank.batch.job import Job
from wekarank.batch.plan import NO_REDUCTION, BatchPlan
from wekarank.bridge.dependencies import brings_code
from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.cascade.splits import choose_folds
from wekarank.data.dataset import Dataset
from wekarank.support.errors import note

#: What a row that is not as it was written can raise. Format 1 has no checksums.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)
#: Weka's classifiers that seed themselves from a row's text, or hold one that does or a filter.
_SEEDED_BY_A_ROW = re.compile(
    r"\bweka\.(filters\.|classifiers\.\w+\.(CostSensitiveClassifier|MultiClassClassifier|Vote|JRip|"
    r"RandomCommittee|RandomSubSpace|RandomTree|RandomForest))"
)


def find(job: Job, method: str, is_stored: Callable[[str], bool]) -> str | None:
    """The key under which an upgraded store has this result, if that result can be trusted."""
    for key in filter(is_stored, _keys(job, method)):
        if not may_have_raced(job.settings.learner, job.data):
            return key
        note(
            f"{job.data.relation}: version 0.1.0 could get some learners' results wrong on "
            "data with dates, so those are to do again."
        )
    return None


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


def _keys(job: Job, method: str) -> list[str]:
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
    kept = {name: costs[name] for name in COSTS.values()}
    stored = StoredFigures(figures=figures, costs=kept, fast_parts=[])
    # What cannot be read must fail now, before it gets a checksum.
    numbers_of(stored)
    return dict(stored)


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
