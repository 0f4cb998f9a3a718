"""Text for the cascade's learners: which of them get words, and which one ranks it by default."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import Any

from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.learner import Learner, choose_learner, weka_line
from wekarank.cascade.methods import ONE_MODEL
from wekarank.data.columns import ColumnFinder, ignore_option
from wekarank.data.dataset import Dataset
from wekarank.data.words import A_WORD, Words, mean_length, text_columns, texts_of
from wekarank.support.errors import InputError, either, shown

DEFAULT_LEARNER = "J48"
#: docs/text.md has the comparison that chose these. Filters need a learner of Weka's.
TEXT_LEARNER = "sklearn.LogisticRegression C=10 max_iter=1000"
FILTERED_TEXT_LEARNER = "SMO"

_ENOUGH_ROWS = 20


def with_defaults(
    learner: Any, methods: Any, data: Dataset, filters: Any, columns: Iterable[Any] = ()
) -> tuple[Any, Any]:
    """For a learner of None, one that suits the data; and then for no methods, those that suit it.

    ``columns`` are those of a split, which are no features.
    """
    if learner is not None:
        return learner, methods
    spared = ColumnFinder(data.names, data.source).present(filter(None, columns))
    if not set(text_columns(data)).difference(spared):
        return DEFAULT_LEARNER, methods
    if filters:
        tree = choose_learner(DEFAULT_LEARNER, filters=filters)
        if "WordVector" not in tree.command and tree.takes_text(data):
            return DEFAULT_LEARNER, methods  # The filters remove the text, or make labels of it.
    suited = FILTERED_TEXT_LEARNER if filters else TEXT_LEARNER
    return suited, [ONE_MODEL] if methods is None else methods


def as_matched_for(learner: Any, data: Dataset) -> Dataset:
    """The training data, so that a learner that takes values as they are written gets new ones."""
    if learner is None or weka_line(learner) is not None:
        return data

    from wekarank.cascade.sklearn_learner import OnFrame, starts_with_vectorizer

    changes: dict[str, Any]
    if isinstance(learner, OnFrame):
        changes = {"is_open": True}
    elif starts_with_vectorizer(learner):
        changes = {"kind": "string"}
    else:
        return data
    attributes = [
        replace(each, **changes) if each.kind == "nominal" and at != data.class_index else each
        for at, each in enumerate(data.attributes)
    ]
    return replace(data, attributes=tuple(attributes))


def needs_words(learner: Learner, data: Dataset) -> bool:
    return bool(text_columns(data)) and not learner.takes_text(data)


def fit_words(learners: Iterable[Learner], training: Dataset) -> Words:
    """For learners of which `needs_words` is true."""
    for at in text_columns(training):
        _refuse_ids(training, at)
    words = Words.fit(training, token_pattern=A_WORD.pattern, sublinear_tf=True)
    header = words.expand(training.take([]))
    if not header.feature_indices:
        raise InputError(
            "no word occurs in two training rows, so there is nothing to learn from. Add rows.",
            training.source,
        )
    by_text = {
        training.names[at]: list(compress(header.names, words.owners == at))
        for at in words.vectorizers
    }
    for learner in learners:
        if isinstance(learner, WekaLearner):
            learner.check_words(by_text, training)
            learner.check_columns(header, training.names, "making words of the text")
    return words


def _refuse_ids(data: Dataset, at: int) -> None:
    """The parts of a name such as cats/017.jpg would give the class away."""
    texts, name = texts_of(data, at), data.names[at]
    different = list(dict.fromkeys(texts))
    are_own = len(different) >= max(_ENOUGH_ROWS, 0.9 * sum(map(bool, texts)))
    if are_own and mean_length(different) < 1.1:
        raise InputError(
            f"nearly every row has its own {shown(name)}, of one word such as "
            f"{shown(max(different[:2]))}, and an id can give the class away. "
            f"{either('Read the file with', 'Use')} {ignore_option(name)} to leave it out. If it "
            "is text, put spaces between its words.",
            data.source,
        )
