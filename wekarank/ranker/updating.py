"""Adding rows to a trained ranker, which is trained again on them all with the same settings."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.bridge.learner import WekaLearner
from wekarank.data.copies import may_coincide, row_ids
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import read_joined
from wekarank.data.matching import match
from wekarank.data.numerals import label_text
from wekarank.ranker.fitted import Caller, Ranker, label_array, needs_rows
from wekarank.ranker.training import trained
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import InputError, either, shown

_RUN_ROWS = 20
_VARIED = 8


def with_more_rows(
    ranker: Ranker, tables: Sequence[Any], labels: Sequence[Any] = (), **options: Any
) -> tuple[Dataset, Caller]:
    """The ranker's own rows and then these, and its caller with any new classes.

    ``labels`` are the new rows' classes as the user wrote them, if they came apart from the rows.
    ``options`` are those of `read_joined`.
    """
    old = _own_rows(ranker)
    joined = read_joined([old, *tables], **options)
    if not (joined.y[old.n_rows :] >= 0).any():
        raise InputError(
            f"none of the new rows has a value of {shown(old.class_attribute.name)}, so there is "
            "nothing to learn from. Add them once their classes are known."
        )
    if repeated := _repeated_rows(joined, _starts(ranker)):
        count = joined.n_rows - old.n_rows
        which = "these rows" if repeated == count else f"{repeated:,} of these {count:,} rows"
        raise InputError(
            f"the model has {which} already, and they would count twice. Add only rows that are "
            "new to it.",
            ", ".join(str(each) for each in tables if isinstance(each, str | Path)) or None,
        )
    caller = ranker.caller
    is_sorted = not caller.takes_codes and caller.labels.tolist() == sorted(caller.labels.tolist())
    known = [*caller.labels.tolist(), *labels]
    joined, classes = _with_labels(joined, known, is_sorted=is_sorted)
    return joined, replace(caller, labels=label_array(classes))


def _starts(ranker: Ranker) -> tuple[int, ...]:
    """The rows at which each update began, and at which the next one will."""
    assert ranker.origin is not None
    return (*ranker.origin.updates, ranker.origin.data.n_rows)


def _repeated_rows(joined: Dataset, starts: Sequence[int]) -> int:
    """How many of the last part's rows came before, or 0 if chance could explain that.

    Single rows may well recur. An earlier file does not, nor a long run in the same order.
    """
    ids = row_ids(joined)
    *parts, new = np.split(ids, starts)
    old = ids[: starts[-1]]
    is_known = np.isin(new, old)
    if is_known.all():
        is_part = any(np.array_equal(np.sort(part), np.sort(new)) for part in parts)
        is_several = len(set(new.tolist())) > 1
        if (is_part and is_several) or ((is_part or is_several) and not may_coincide(joined, ids)):
            return len(new)
    size = min(len(new), _RUN_ROWS)
    runs = _varied_runs(new, size, is_known)
    return int(is_known.sum()) if runs & _varied_runs(old, size, np.isin(old, new)) else 0


def _varied_runs(ids: Ints, size: int, is_shared: Bools) -> set[tuple[int, ...]]:
    """The runs of ``size`` shared rows, but for those that equal rows in any sorted file make."""
    starts = np.flatnonzero(np.convolve(is_shared, np.ones(size, int), "valid") == size)
    listed = ids.tolist()
    runs = (tuple(listed[start : start + size]) for start in starts.tolist())
    return {run for run in runs if len(set(run)) >= _VARIED}


def _with_labels(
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
    ranker: Ranker,
    joined: Dataset,
    caller: Caller,
    calibration_data: Dataset | None = None,
    **changes: Any,
) -> Ranker:
    """A new ranker, from `with_more_rows`; the old one stays as it is.

    ``changes`` are to its `Recipe`.
    """
    how = ranker.splitting
    if how.split == "given" and not hasattr(how.splitter, "split"):
        raise InputError(
            "this model was calibrated on folds of your own, which say nothing of new rows. "
            "Fit it again from Python, on all the rows."
        )
    if calibration_data is None:
        calibration_data = _own_calibration_rows(ranker)
    if "calibration" in caller.parameters:
        # It was left to the default, which depends on whether rows are given.
        changes["calibration"] = None
    # A Weka learner may have come from a file that is gone. Any other must be told the new labels.
    learner = ranker.learner if isinstance(ranker.learner, WekaLearner) else None
    recipe = replace(ranker.recipe, **changes)
    new = trained(recipe, joined, caller, calibration_data, learner)
    new.was_read_with_rows, new.stamps = ranker.was_read_with_rows, dict(ranker.stamps)
    new.update_lock = ranker.update_lock
    new.origin = new.origin and replace(new.origin, updates=_starts(ranker))
    return new


def _own_rows(ranker: Ranker) -> Dataset:
    if ranker.digest is not None:
        raise needs_rows("be updated", ranker.file)
    if ranker.origin is None:
        raise InputError(
            "this model kept only what its reduction left of the rows, so it cannot be updated. "
            "Train it once on all the files" + either(".", ", with -t before each."),
            ranker.file,
        )
    return ranker.origin.data


def _own_calibration_rows(ranker: Ranker) -> Dataset | None:
    """The rows that the user gave for calibration, if any."""
    origin, calibration = ranker.origin, ranker.calibration
    if calibration is None or origin is None or origin.calibration_rows is not None:
        return None
    if ranker.recipe.reduce is not None or (calibration.data.y < 0).any():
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
