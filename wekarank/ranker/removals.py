"""Which attributes and words speak for a class: those whose removal most lowers its probability."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.dataset import Dataset
from wekarank.data.typing.column import code_table
from wekarank.data.words import A_WORD, text_columns, texts_of
from wekarank.support.arrays import Bools, Floats, Ints, slices

TYPICAL_SHARES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_SAMPLE_ROWS = 1000
_BLOCK_CELLS = 2**20
#: Of a longer text, the most frequent are tried.
_MOST_WORDS = 500
_TINY = 1e-300
#: A smaller fall in the log odds is rounding.
_LEAST_FALL = 1e-6


class Removal(NamedTuple):
    """The class's probability without an attribute or its word, and the fall in the log odds."""

    attribute: int
    word: str | None
    probability: float
    fall: float


def typical_values(data: Dataset, rows: Ints) -> Floats:
    """Five values of each attribute, spread as in these rows; missing where they have none."""
    typical = np.full((len(TYPICAL_SHARES), data.n_attributes), np.nan)
    if not len(rows):
        return typical
    sample = data.take(np.random.default_rng(0).permutation(rows)[:_SAMPLE_ROWS])
    for block in slices(data.n_attributes, _BLOCK_CELLS // sample.n_rows):
        values = sample.values[:, block]
        # Missing values sort last.
        ordered = np.sort(values.toarray() if data.is_sparse else values, axis=0)
        places = (TYPICAL_SHARES[:, None] * (~np.isnan(ordered)).sum(axis=0)).astype(np.intp)
        typical[:, block] = np.take_along_axis(ordered, places, axis=0)
    return typical


def removals(
    predict: Callable[[Dataset], Floats], row: Dataset, label: int, rivals: Bools, typical: Floats
) -> list[Removal]:
    """The attributes of one row that speak for ``label`` against ``rivals``, strongest first.

    They are ordered by odds, which still tell them apart where all probabilities round to 1.
    """

    def sides(rows: Dataset) -> Floats:
        probabilities = predict(rows)
        return np.column_stack([probabilities[:, label], probabilities[:, rivals].sum(axis=1)])

    before = sides(row)
    parts: list[Any] = [(at, None) for at in range(row.n_attributes)]
    results = [_with_typical_values(sides, row, before, typical)]
    for at in text_columns(row):
        for words, rows in _without_each_word(row, at):
            parts += [(at, word) for word in words]
            results.append(sides(rows))
    after = np.vstack(results)
    falls = _log_odds(before) - _log_odds(after)
    shares = after[:, 0] / np.maximum(after.sum(axis=1), _TINY)
    order = np.argsort(-falls, kind="stable")[: np.count_nonzero(falls > _LEAST_FALL)]
    return [Removal._make([*parts[at], shares[at].item(), falls[at].item()]) for at in order]


def _with_typical_values(
    sides: Callable[[Dataset], Floats], row: Dataset, before: Floats, typical: Floats
) -> Floats:
    """For each attribute, the mean of ``sides`` with those in its place."""
    own = row.dense()[0]
    differs = (typical != own) & ~np.isnan(own)
    differs[:, [row.class_index, *text_columns(row)]] = False
    trials, columns = np.nonzero(differs)
    # Typical values repeat, and each change need be tried once.
    values = np.nan_to_num(typical[trials, columns], nan=np.inf)
    changes, repeats = np.unique(np.column_stack([columns, values]), axis=0, return_counts=True)
    columns, values = changes[:, 0].astype(np.intp), np.nan_to_num(changes[:, 1], posinf=np.nan)
    after = (len(typical) - differs.sum(axis=0))[:, None] * before
    for block in slices(len(columns), _BLOCK_CELLS // row.n_attributes):
        changed = sides(_changed(row, columns[block], values[block]))
        np.add.at(after, columns[block], repeats[block, None] * changed)
    return np.asarray(after / len(typical))


def _without_each_word(row: Dataset, at: int) -> Iterator[tuple[list[str], Dataset]]:
    """Some of a text's words, as it first spells them, and the row without each of them."""
    # Every second piece is a word.
    pieces = re.split(f"({A_WORD.pattern})", texts_of(row, at)[0])
    places = defaultdict(list)
    for place in range(1, len(pieces), 2):
        places[pieces[place].lower()].append(place)
    tried = sorted(places.values(), key=len, reverse=True)[:_MOST_WORDS]
    for block in slices(len(tried), _BLOCK_CELLS // max(len(pieces), row.n_attributes)):
        texts = code_table()
        codes = [texts[_joined_without(pieces, each)] for each in tried[block]]
        attributes = list(row.attributes)
        attributes[at] = replace(attributes[at], labels=tuple(texts))
        rows = _changed(row._derived(attributes=attributes), np.full(len(codes), at), codes)
        yield [pieces[each[0]] for each in tried[block]], rows


def _joined_without(pieces: list[str], places: list[int]) -> str:
    left = pieces.copy()
    for place in places:
        left[place] = ""
    return "".join(left)


def _log_odds(sides: Floats) -> Floats:
    logs = np.log(np.maximum(sides, _TINY))
    return np.asarray(logs[:, 0] - logs[:, 1])


def _changed(row: Dataset, columns: Ints, values: ArrayLike) -> Dataset:
    """Copies of the row, each with one value replaced."""
    copies = np.repeat(row.dense(), len(columns), axis=0)
    copies[np.arange(len(columns)), columns] = values
    matrix = type(row.values)(copies) if row.is_sparse else copies
    return replace(row, values=matrix, weights=np.repeat(row.weights, len(columns)))
