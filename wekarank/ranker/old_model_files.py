"""From the states in older model files to today's. Nothing else knows those formats.

Version 2 held the settings once they were settled, and version 1 also lacked the whole input.
"""

import math
from typing import Any

import numpy as np

from wekarank.cascade.old_reductions import from_stored
from wekarank.cascade.splits import column_splits
from wekarank.data.dataset import from_state, rows_state, with_rows
from wekarank.data.matching import join
from wekarank.ranker.recipe import DEFAULT_CALIBRATION_SHARE, LOST_FOLDS

_KEPT = ("versions", "k", "header", "models", "input", "answers")
_ROW_ARRAYS = ("rows", "weights", "values", "data", "indices", "indptr")


def upgraded(state: dict[str, Any], version: int) -> dict[str, Any]:
    """``state`` is a manifest with the file's arrays in their folders' entries."""
    return state if version >= 3 else _from_2(_completed(state))


def _completed(old: dict[str, Any]) -> dict[str, Any]:
    """Fill in what version 1 lacks. Such a model lacks it still when saved as version 2."""
    old = {"settings": {}, "trained_at": None, **old}
    calibration = old["calibration"]
    if "input" in old or "digest" in old:
        return old
    training, held_out = old["training"], calibration and calibration["weights"]
    header = from_state(old["header"]).select(training["columns"])
    parts = [with_rows(header, entry) for entry in (training, calibration) if entry]
    if calibration:
        given = (old["python"] or {}).get("calibration_share", DEFAULT_CALIBRATION_SHARE)
        stated = old["settings"].get("calibration_share", given)
        total = len(held_out) + int(parts[0].class_counts.sum())
        share = stated if old["reduce"] else _share(len(held_out), total, stated)
        old["settings"] = {**old["settings"], "calibration_share": share}
        if "answers" not in old:
            # Answers of no depth, which are worked out when another confidence needs them.
            nothing = np.zeros((len(held_out), 0))
            ranking = dict.fromkeys(("lists", "probabilities", "certainties"), nothing)
            old["answers"] = {**ranking, "actual": parts[1].y}
    if old["reduce"] is not None:
        return old
    joined, n_training = join(parts) if calibration else parts[0], parts[0].n_rows
    order = (
        _first_order(joined.y, n_training, old["seed"]) if calibration else np.arange(n_training)
    )
    places = np.argsort(order)
    return old | {
        "input": rows_state(joined.take(order)),
        "training": {"columns": training["columns"], "rows": places[:n_training]},
        "calibration": {**(calibration or {}), "rows": places[n_training:]},
    }


def _first_order(y: Any, n_training: int, seed: int) -> Any:
    """Of the training rows and then the held-out ones, by making the same draw again.

    Rows without a class, which no learner uses, come last.
    """
    labelled = np.flatnonzero(y >= 0)
    is_held_out = np.zeros(len(labelled), dtype=bool)
    drawn = np.random.default_rng(seed).choice(len(labelled), len(y) - n_training, replace=False)
    is_held_out[drawn] = True
    order = np.empty_like(labelled)
    order[np.argsort(is_held_out, kind="stable")] = labelled
    return np.concatenate([order, np.flatnonzero(y < 0)])


def _share(count: int, total: int, stated: float) -> float:
    """Version 1 may not say what share was held out. The shortest that fits is the likeliest."""
    rounded = (math.floor(count / total * 10**digits) / 10**digits for digits in range(1, 16))
    return next((each for each in (stated, *rounded) if math.ceil(each * total) == count), stated)


def _from_2(old: dict[str, Any]) -> dict[str, Any]:
    header, learner, python = old["header"], old["learner"], old["python"] or {}
    classes = header["attributes"][header["class_index"]]["labels"]
    calibration = old["calibration"] or {}
    state = {name: old[name] for name in _KEPT if name in old} | {
        "recipe": _recipe(old, calibration.get("confidence")),
        "learner": learner and {"text": learner["given"], "command": learner["command"]},
        "caller": {
            "labels": python.get("classes", classes),
            "takes_codes": python.get("takes_codes", True),
            "has_feature_names": python.get("has_feature_names", True),
        },
        "trained_at": old["trained_at"],
        "columns": old["training"]["columns"],
        "training": _row_arrays(old["training"]),
        "calibration": _row_arrays(calibration),
    }
    if "digest" in old:
        state["digest"] = _digest(old["digest"])
    if "threshold" in calibration:
        shared = [calibration["threshold"]] * len(classes)
        state["thresholds"] = calibration.get("class_thresholds") or shared
    return state


def _digest(old: dict[str, Any]) -> dict[str, Any]:
    """It has no distributions, nor limits for a row. Half of the columns is a safe one."""
    n_columns = len(old["low"])
    half, none = (n_columns - 1) // 2, np.zeros((n_columns, 0))
    limits, is_text = np.array([half, half, 1]), np.zeros(n_columns, dtype=bool)
    return old | {"edges": none, "at_most": none, "limits": limits, "is_text": is_text}


def _row_arrays(entry: dict[str, Any]) -> dict[str, Any]:
    """The manifest's own ``rows`` is a count."""
    return {name: entry[name] for name in _ROW_ARRAYS if isinstance(entry.get(name), np.ndarray)}


def _recipe(old: dict[str, Any], confidence: float | None) -> dict[str, Any]:
    """Filters lie inside the learner's line, and stay there."""
    settings = dict(old["settings"])
    how = settings.pop("splitting", {})
    # A splitter of the user's own could take only groups.
    split = "group" if how.get("split") == "given" else how.get("split")
    return {
        "learner": old["learner"] and old["learner"]["given"],
        "k": None if settings.pop("k_is_default", False) else old["k"],
        "mode": old["mode"],
        "confidence": confidence,
        "folds": LOST_FOLDS if how.get("split") == "given" else how.get("folds") or 10,
        "reduce": from_stored(old["reduce"]),
        "random_state": old["seed"],
        **{name: how["split_column"] for name, row in column_splits().items() if row == split},
        **old["eviction"],
        **settings,
    }
