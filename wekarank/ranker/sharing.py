"""Whether a model file holds the training rows, and the static cascade that does without them."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.bridge.learner import WekaLearner, WekaModel
from wekarank.bridge.shareable import holds_rows, shareable_bytes, unread_columns
from wekarank.cascade.learner import choose_learner
from wekarank.cascade.model_cache import MAX_STATIC_MODELS, count_models, models_text
from wekarank.cascade.sklearn_storage import model_bytes, row_holder
from wekarank.cascade.text import fit_words, needs_words
from wekarank.data.dataset import Dataset
from wekarank.ranker.fitted import Digest, Ranker
from wekarank.ranker.recipe import Recipe
from wekarank.support.errors import InputError, LearnerBalked, argument, either
from wekarank.support.files import PathLike

#: The largest static cascade that is made without being asked for.
MODEST_MODELS = 1_000
MODEST_BYTES = 2 * 2**30

_TRIAL_ROWS = 100
_KEEP = either("data=True", argument("keep_data"))
_LEAVE_OUT = either("data=False", "--no-data")


def check_before_training(recipe: Recipe, data: Dataset, keep: bool | None) -> None:
    """Refuse at once what `for_file` would refuse for the settings or the number of models."""
    if _by_settings(recipe, keep):
        return
    refusal = _too_many_models(recipe, len(data.classes), recipe.length_for(data))
    if refusal and (keep is False or not _learner_holds_rows(recipe, data)):
        raise refusal


def for_file(ranker: Ranker, keep: bool | None, path: PathLike) -> Ranker:
    """The ranker as it is to be saved there. ``keep`` is the user's word on the rows, if any."""
    if ranker.digest is not None:
        return ranker
    if ranker.was_read_with_rows or Path(path).resolve() in ranker.stamps:
        # A model file may be the only place that has these rows, so they never go unasked.
        is_asked = keep is not False
    else:
        is_asked = _by_settings(ranker.recipe, keep)
    if is_asked:
        return ranker
    first = ranker.of_first_model(partial(_shareable, ranker.learner)) or b""
    if isinstance(first, str):
        if keep is None:
            return ranker
        raise _holding_error(ranker, first)
    if refusal := _too_many_models(ranker.recipe, len(ranker.classes), ranker.k, len(first)):
        raise refusal
    return _without_rows(ranker)


def _by_settings(recipe: Recipe, keep: bool | None) -> bool:
    """Whether the user has asked for the rows, in so many words or by the mode."""
    is_dynamic = recipe.method_kind.is_deep and (recipe.mode == "dynamic" or recipe.warm)
    if is_dynamic and keep is False:
        raise InputError(
            f"a dynamic cascade trains on its rows while it ranks, so {_LEAVE_OUT} needs "
            f"{argument('mode', 'static')}, without {argument('warm')}."
        )
    return is_dynamic or bool(keep)


def _too_many_models(recipe: Recipe, n_classes: int, k: int, size: int = 0) -> InputError | None:
    """``size`` is that of one model, in bytes."""

    def is_modest(length: int) -> bool:
        count = count_models(n_classes, recipe.method_kind.depth(length))
        return count == 1 or (count <= MODEST_MODELS and count * size <= MODEST_BYTES)

    if recipe.mode == "static" or is_modest(k):
        return None
    count = count_models(n_classes, k)
    if count > MODEST_MODELS:
        excess = f"{models_text(count)}, past {MODEST_MODELS:,}"
    else:
        excess = f"{count:,} models of about {size >> 20:,} MiB, past {MODEST_BYTES >> 30} GiB"
    longest = next(length for length in range(1, k) if not is_modest(length + 1))
    ways = [
        f"{_KEEP}, which keeps the rows and trains models as they are needed",
        f"{argument('method', 'prior')}, which needs one model",
    ]
    if longest > 1:
        ways.append(argument("k", longest))
    if MODEST_MODELS < count <= MAX_STATIC_MODELS:
        ways.append(f"{argument('mode', 'static')}, to train them all")
    return InputError(
        f"without its rows, a saved cascade for {n_classes} classes and k = {k} needs {excess}. "
        f"Use {'; '.join(ways[:-1])}; or {ways[-1]}."
    )


def _learner_holds_rows(recipe: Recipe, data: Dataset) -> bool:
    """By a model of a few rows."""
    learner = choose_learner(recipe.learner, filters=recipe.filters)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(data.y >= 0))[:_TRIAL_ROWS]
    few = recipe.splitting_of(data).features(data.take(rows))
    if needs_words(learner, few):
        few = fit_words([learner], few).expand(few)
    try:
        model: Any = learner.train(learner.load(few), np.arange(len(rows)))
    except LearnerBalked:
        return False
    return isinstance(_shareable(learner, model), str)


def _shareable(learner: Any, model: Any, unread: Collection[str] = ()) -> bytes | str:
    """The model's bytes without rows, or else the name of what keeps them in it."""
    if not isinstance(model, WekaModel):
        return row_holder(model) or model_bytes(model)
    content = shareable_bytes(model, unread)
    return str(learner.name) if holds_rows(content) else content


def _without_rows(ranker: Ranker) -> Ranker:
    if ranker.calibration is not None and ranker.calibration.answers.depth < ranker.depth:
        # Without the rows, these answers could never be worked out.
        ranker.calibrate(ranker.calibration.data)
    of_each = partial(ranker.models.train_all, len(ranker.classes), ranker.depth)
    is_wekas = isinstance(ranker.learner, WekaLearner)
    unread = (ranker.of_first_model(unread_columns) if is_wekas else None) or set()
    if unread:
        unread.intersection_update(*of_each(action=unread_columns).values())
    stored = of_each(action=partial(_shareable, ranker.learner, unread=unread))
    if holders := [each for each in stored.values() if isinstance(each, str)]:
        raise _holding_error(ranker, min(holders))

    header = _without_texts(ranker.header, set(ranker.data.names) - unread)
    data = header.select(map(header.index_of, ranker.data.names))
    digest = Digest(ranker.data.class_counts, ranker.class_weights, ranker.usual_values)
    calibration = ranker.calibration and replace(
        ranker.calibration, data=data, answers=ranker.calibration.answers.blurred()
    )
    return replace(
        ranker,
        header=header,
        data=data,
        origin=None,
        calibration=calibration,
        digest=digest,
        stored=stored,
    )


def _without_texts(header: Dataset, read: Collection[str]) -> Dataset:
    """A header lists every string of the rows, and the labels of columns that no model reads."""
    attributes = tuple(
        replace(attribute, kind="string", labels=())
        if attribute.kind == "string" or (attribute.labels and attribute.name not in read)
        else attribute
        for attribute in header.attributes
    )
    return replace(header, attributes=attributes)


def _holding_error(ranker: Ranker, holder: str) -> InputError:
    is_wekas = isinstance(ranker.learner, WekaLearner)
    others = "J48, NaiveBayes or RandomForest" if is_wekas else "sklearn.LogisticRegression"
    return InputError(
        f"this {holder} keeps training rows inside its models, so they cannot be left "
        f"out. Use {_KEEP}, or choose another learner, such as {others}."
    )
