"""Stores of format 1: what their tables say, and the keys under which their results stay."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from wekarank.batch.figures import DataFacts, Scores
from wekarank.batch.job import Job
from wekarank.batch.plan import NO_REDUCTION, BatchPlan
from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.cascade.splits import choose_folds

#: What a row that is not as it was written can raise. Format 1 has no checksums.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def old_keys(job: Job, method: str) -> list[str]:
    """Where that format may have this result. Its keys are digests, so they cannot be renewed."""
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


def entries(connection: sqlite3.Connection) -> Iterator[tuple[str, Any]]:
    """All that the store holds, as the names and contents of format 2. None is for damage."""
    query = connection.execute
    for key, outcome in query("SELECT key, outcome FROM results"):
        for method in (BENCHMARK, CASCADE):
            if (scores := _or_none(_scores, outcome, method)) != {}:
                yield f"result/{key.decode(errors='replace')}/{method}", scores
    for description, versions in query("SELECT plan, versions FROM batch").fetchall():
        yield "batch/plan", (batch := _or_none(_batch, description, versions))
        units = BatchPlan.from_json(batch["plan"]).units if batch else []
        for at, facts in query("SELECT position, facts FROM datasets"):
            yield f"batch/data/{at}", _or_none(_facts, facts)
        for at, key, reused, cause in query("SELECT position, key, reused, cause FROM units"):
            with suppress(IndexError):
                yield f"batch/unit/{at}", _or_none(_unit, units[at].methods, key, reused, cause)


def _or_none(convert: Callable[..., Any], *row: Any) -> Any:
    with suppress(*UNREADABLE):
        return convert(*row)
    return None


def _scores(text: bytes, method: str) -> dict[str, Any]:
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
    return Scores.from_json({"figures": figures, "costs": costs, "fast_parts": []}).to_json()


def _batch(description: bytes, versions: bytes) -> dict[str, Any]:
    plan, known = json.loads(description), json.loads(versions)
    for scheme in plan["schemes"]:
        scheme["outside"] = scheme.pop("jars")
    plan["split"] = choose_folds(protocol=plan["protocol"]).split
    checked = json.loads(json.dumps(BatchPlan.from_json(plan).to_json()))
    return {
        "plan": checked,
        "versions": {name: known[name] for name in ("wekarank", "weka", "java")},
    }


def _facts(text: bytes) -> dict[str, Any]:
    return vars(DataFacts(**json.loads(text)))


def _unit(methods: tuple[str, ...], key: Any, reused: int, cause: Any) -> dict[str, Any]:
    keys = {method: f"{key.decode()}/{method}" for method in methods} if key else {}
    return {"keys": keys, "reused": bool(reused), "cause": cause and json.loads(cause)}
