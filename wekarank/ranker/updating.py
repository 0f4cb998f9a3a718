"""Adding rows to a trained ranker, which is trained again on them all with the same settings."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from wekarank.cascade.learner import Learner
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import read_joined
from wekarank.data.matching import match
from wekarank.data.numerals import label_text
from wekarank.ranker.calibration_rows import rejoined
from wekarank.ranker.digest import needs_rows
from wekarank.ranker.fitted import FittedCascade
from wekarank.ranker.recipe import Recipe
from wekarank.ranker.training import follow_recipe
from wekarank.support.errors import InputError, counted, either, shown, warn
from wekarank.support.progress import Progress, no_progress


def with_more_rows(cascade: FittedCascade, tables: Sequence[Any], **options: Any) -> Dataset:
    """The cascade's own rows and then these. ``options`` are those of `read_joined`."""
    old = _own_rows(cascade)
    joined = read_joined([old, *tables], **options)
    count = joined.n_rows - old.n_rows
    if not (joined.y[old.n_rows :] >= 0).any():
        raise InputError(
            f"none of the new rows has a value of {shown(old.class_attribute.name)}, so there is "
            "nothing to learn from. Add them once their classes are known."
        )
    if 1 < count <= old.n_rows:
        last, new = (joined.take(np.arange(count) + at) for at in (old.n_rows - count, old.n_rows))
        if last.fingerprint == new.fingerprint:
            warn(
                f"the model's last {counted(count, 'row')} are these already, and now count twice."
            )
    return joined


def with_labels(
    joined: Dataset, known: Sequence[Any], *, is_sorted: bool
) -> tuple[Dataset, list[Any]]:
    """The data, and its classes as values of the kind that the user wrote in ``known``.

    With ``is_sorted`` they are put in order, as fitting on ``X`` and ``y`` does.
    """
    by_text = {label_text(label): label for label in known}
    labels = [
        by_text[text] if text in by_text else _like(text, known[0]) for text in joined.classes
    ]
    if not is_sorted or labels == sorted(labels):
        return joined, labels
    order = sorted(range(len(labels)), key=labels.__getitem__)
    target = replace(joined.class_attribute, labels=tuple(joined.classes[at] for at in order))
    attributes = (target if each.name == target.name else each for each in joined.attributes)
    return match(joined, replace(joined.take([]), attributes=tuple(attributes))), sorted(labels)


def retrained(
    cascade: FittedCascade,
    joined: Dataset,
    learner: Learner | None = None,
    calibration_data: Dataset | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
    **changes: Any,
) -> FittedCascade:
    """A new cascade; the old one stays as it is. ``changes`` are to its `Recipe`."""
    recipe = replace(_own_recipe(cascade), **changes).suited_to(joined)
    if calibration_data is None:
        calibration_data = _own_calibration_rows(cascade)
    return follow_recipe(
        learner or cascade.learner, joined, recipe, calibration_data, jobs, progress
    )


def _own_rows(cascade: FittedCascade) -> Dataset:
    if cascade.digest is not None:
        raise needs_rows("be updated")
    if cascade.origin is not None:
        return cascade.origin.data
    if cascade.recipe.reduce is not None:
        raise InputError(
            "this model is of format 1, and kept only what its reduction left of the rows, so it "
            "cannot be updated. Train it once on all the files"
            + either(".", ", with -t before each.")
        )
    if cascade.calibration is None:
        return cascade.data
    return rejoined(cascade.data, cascade.calibration.data, cascade.recipe.seed)


def _own_recipe(cascade: FittedCascade) -> Recipe:
    recipe, how = cascade.recipe, cascade.recipe.splitting
    if how.split == "given" and not hasattr(how.splitter, "split"):
        raise InputError(
            "this model was calibrated on folds of your own, which say nothing of new rows and "
            "are not in a model file. Fit it again from Python, on all the rows."
        )
    if cascade.origin is not None or cascade.calibration is None:
        return recipe
    # Format 1 may not say what share was held out. The shortest that fits is the likeliest.
    count = cascade.calibration.data.n_rows
    total = count + int(cascade.data.class_counts.sum())
    rounded = (math.floor(count / total * 10**digits) / 10**digits for digits in range(1, 16))
    fitting = (s for s in (recipe.calibration_share, *rounded) if math.ceil(s * total) == count)
    return replace(recipe, calibration_share=next(fitting, recipe.calibration_share))


def _own_calibration_rows(cascade: FittedCascade) -> Dataset | None:
    """The rows that the user gave for calibration, if any."""
    origin, calibration = cascade.origin, cascade.calibration
    if calibration is None or origin is None or origin.calibration_rows is not None:
        return None
    if cascade.recipe.reduce is not None or (calibration.data.y < 0).any():
        raise InputError(
            "this model was calibrated on rows of your own, and kept only the columns and classes "
            "that it knew. Give them again, from Python: update(..., calibration_data=...)."
        )
    return calibration.data


def _like(text: str, example: Any) -> Any:
    if isinstance(example, str):
        return text
    with suppress(ValueError):
        if isinstance(number := json.loads(text), int | float):
            return number
    raise InputError(
        f"the new class {shown(text)} is not of the kind of the model's classes, such as "
        f"{example!r}. Correct it."
    )
