"""Comparing with recorded output of the thesis's own program (Weka 3.9.7, 10 folds, seed 1).

A data set's file has ``k``, each row's ``fold``, and for each learner its ``lists`` and metrics.
``weka-protocol`` has metrics alone, from a second implementation of that protocol.
"""

import gzip
import json
from pathlib import Path

import numpy as np

import wekarank as wr

FOLDER = Path(__file__).parent / "evaluation" / "fixtures" / "parity"
TOLERANCE = 1e-6


def recorded(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def learner_line(name):
    return name.replace("IBk", "IBk -K ")


def metric_faults(result, expected):
    return [
        f"{method} {name}"
        for method in ("benchmark", "cascade")
        for name, values in expected[method].items()
        if not np.allclose(getattr(getattr(result, method), name), values, 0, TOLERANCE)
    ]


def thesis_faults(data, record, learner, *, rankings, jobs):
    """What differs from the original program; nothing, if all is well."""
    options = {"protocol": "thesis", "rankings": rankings, "jobs": jobs}
    result = wr.cross_validate(learner_line(learner), data, record["k"], **options)
    expected = record["learners"][learner]
    faults = metric_faults(result, expected)
    if result.fold.tolist() != record["fold"]:
        faults.append("folds")
    if rankings and result.ranking.lists.tolist() != expected["lists"]:
        faults.append("lists")
    return faults


def weka_faults(data, expected, learner, **options):
    k = len(expected["cascade"]["accuracy"])
    result = wr.cross_validate(learner_line(learner), data, k, **options)
    # The record's macro averages are over all declared classes.
    factor = len(result.classes) / len(set(result.actual))
    over_present = {
        method: {
            name: np.multiply(values, factor if name in ("precision", "recall") else 1)
            for name, values in expected[method].items()
        }
        for method in ("benchmark", "cascade")
    }
    return metric_faults(result, over_present)
