"""Tables 4.9–4.14 and 4.16 as batches, one for each protocol, so that they resume."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from wekarank.batch.results import BatchResults
from wekarank.batch.run_batch import run_batch
from wekarank.data.dataset import Dataset
from wekarank.data.generated import gaussians, generate
from wekarank.replications.thesis import design
from wekarank.replications.thesis.scores import METHODS, METRICS, PROTOCOLS, Scores
from wekarank.support.arrays import Floats
from wekarank.support.errors import RunError, WekarankWarning, counted
from wekarank.support.progress import Progress, part_of


def score_sets(
    sets: Mapping[str, Dataset],
    learners: Sequence[str],
    stem: Path,
    jobs: int | None,
    progress: Progress,
) -> Scores:
    """Every learner on every set. The batches are kept in ``STEM-thesis`` and ``STEM-weka``."""
    by_protocol: dict[str, Floats] = {}
    for index, protocol in enumerate(PROTOCOLS):
        with warnings.catch_warnings():
            _accept_small_classes(sets)
            results = run_batch(
                sets,
                [design.LEARNERS[name] for name in learners],
                stem.with_name(f"{stem.name}-{protocol}"),
                k=design.K,
                folds=design.FOLDS,
                seed=design.SEED,
                protocol=protocol,
                jobs=jobs,
                reports=False,
                progress=part_of(progress, index, len(PROTOCOLS)),
            )
        by_protocol[protocol] = _figures(results, len(sets), len(learners))
    return Scores(tuple(sets), tuple(learners), by_protocol)


def score_synthetic(
    samples: int, learners: Sequence[str], stem: Path, jobs: int | None, progress: Progress
) -> dict[str, Scores]:
    """For each of the nine Gaussian sets, the scores of its samples, drawn with seeds from 1."""
    seeds = range(1, samples + 1)
    drawn = [generate(kind, seed=seed) for kind in gaussians.KINDS for seed in seeds]
    scores = score_sets({data.relation: data for data in drawn}, learners, stem, jobs, progress)

    def part(rows: slice) -> Scores:
        figures = {protocol: array[rows] for protocol, array in scores.by_protocol.items()}
        return Scores(scores.sets[rows], scores.learners, figures)

    return {
        kind: part(slice(index * samples, (index + 1) * samples))
        for index, kind in enumerate(gaussians.KINDS)
    }


def _accept_small_classes(sets: Mapping[str, Dataset]) -> None:
    """The thesis chose its sets, and the user can do nothing about their rare classes."""
    for name in set(sets) & set(design.THESIS_SETS):
        pattern = f"{re.escape(sets[name].relation)}: .* fewer rows than"
        warnings.filterwarnings("ignore", pattern, WekarankWarning)


def _figures(results: BatchResults, n_sets: int, n_learners: int) -> Floats:
    if failures := results.failures:
        first = failures[0]
        raise RunError(
            f"{counted(len(failures), 'cross-validation')} failed, and a mean needs them all. "
            f"The first was {first['learner']} on {first['dataset']}: {first['cause']} "
            "The rest are kept, so running again repeats only what failed."
        )
    frame = results.to_frame()
    # Each method's rows come by data set, then by learner, then by level.
    figures = [frame.loc[frame["method"] == method, list(METRICS)] for method in METHODS]
    shape = len(METHODS), n_sets, n_learners, design.K, len(METRICS)
    return np.array(figures, dtype=float).reshape(shape).transpose(1, 2, 0, 4, 3)
