"""From a Dataset to the items of a selection: strings as tf-idf columns, and the rest coded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.coding import Coder
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import by_column, column_of
from wekarank.submodular._function import Terms
from wekarank.submodular._information import quantile_bins
from wekarank.submodular._inputs import LARGEST_VALUE, Items, first_where, transposed
from wekarank.support.arrays import Bools, Floats, Ints, Matrix
from wekarank.support.errors import InputError, warn

#: A word must occur in this many rows to become a column.
LEAST_DOCUMENTS = 2
#: One-hot columns of more cells than this are held sparse, if they are mostly zero.
_DENSE_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Words:
    """Replaces each string attribute, in place, by one numeric attribute for each of its words.

    A word is a lower-case run of two or more word characters. Its value is its count times
    1 + ln((1 + n) / (1 + rows that hold it)), and each text is then scaled to unit length.

    Attributes
    ----------
    vectorizers
        For each string attribute's index, its fitted ``TfidfVectorizer``, or None if no word
        recurs.
    attributes
        The header once expanded. A word is named ``attribute:word``.
    owners
        For each of those, the original attribute that it came from.
    """

    vectorizers: dict[int, Any]
    attributes: tuple[Attribute, ...]
    owners: Ints

    @classmethod
    def fit(cls, data: Dataset) -> "Words":
        vectorizers = {}
        attributes: list[Attribute] = []
        owners: list[int] = []
        names = set(data.names)
        for index, attribute in enumerate(data.attributes):
            columns = [attribute]
            if attribute.kind == "string" and index != data.class_index:
                vectorizer = vectorizers[index] = _fit_vectorizer(data, index)
                words = [] if vectorizer is None else vectorizer.get_feature_names_out()
                columns = [Attribute(_unused(f"{attribute.name}:{word}", names)) for word in words]
            attributes += columns
            owners += [index] * len(columns)
        return cls(vectorizers, tuple(attributes), np.array(owners, dtype=np.intp))

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"attributes": [attribute.to_json() for attribute in self.attributes]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Words":
        attributes = tuple(Attribute(**entry) for entry in state["attributes"])
        return cls(state["vectorizers"], attributes, state["owners"])

    @property
    def is_word(self) -> Bools:
        return np.isin(self.owners, list(self.vectorizers))

    def expand(self, data: Dataset) -> Dataset:
        """Data with the fitted header, made sparse if it has strings, and else left as it is."""
        if not self.vectorizers:
            return data

        from scipy import sparse

        plain = self.owners[~self.is_word]
        parts = [sparse.csr_array(data.values[:, plain])]
        parts += [
            _tf_idf(vectorizer, _texts(data, index))
            for index, vectorizer in self.vectorizers.items()
            if vectorizer is not None
        ]
        places = np.concatenate([np.flatnonzero(~self.is_word), np.flatnonzero(self.is_word)])
        target = data.class_index
        # The other attributes are the data's own, as a test set's class can have more labels.
        attributes = tuple(
            word if is_word else data.attributes[owner]
            for word, is_word, owner in zip(self.attributes, self.is_word, self.owners, strict=True)
        )
        return replace(
            data,
            values=sparse.hstack(parts, format="csr")[:, np.argsort(places)],
            attributes=attributes,
            class_index=None if target is None else int(np.searchsorted(self.owners, target)),
        )


def _fit_vectorizer(data: Dataset, index: int) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        return TfidfVectorizer(min_df=LEAST_DOCUMENTS).fit(_texts(data, index))
    except ValueError:
        warn(
            f"no word of the string attribute {data.names[index]!r} occurs in two rows, "
            "so it plays no part in the selection."
        )
        return None


def _tf_idf(vectorizer: Any, texts: list[str]) -> Matrix:
    from scipy import sparse

    if not texts:
        return sparse.csr_array((0, len(vectorizer.vocabulary_)))
    return sparse.csr_array(vectorizer.transform(texts))


def _texts(data: Dataset, index: int) -> list[str]:
    labels = data.attributes[index].labels
    return ["" if code != code else labels[int(code)] for code in data.column(index).tolist()]


def _unused(name: str, names: set[str]) -> str:
    while name in names:
        name += "_"
    names.add(name)
    return name


class CodedItems:
    """``data`` has its words spelt out. ``sparse_source`` is how the user's data was stored."""

    def __init__(self, source: Dataset) -> None:
        self.words = Words.fit(source)
        self.data, self.is_word = self.words.expand(source), self.words.is_word
        self.sparse_source = source.is_sparse
        if not self.data.feature_indices:
            raise InputError("there is no attribute to go by, other than the class.", source.source)

    def row_items(self, terms: Terms, *, scale: bool) -> Items:
        return Items(self._coded(terms, scale=scale, by_rarity=False)[0], "row")

    def column_items(self, terms: Terms, *, scale: bool) -> Items:
        """One item for each attribute but the class, however many coded columns it has."""
        by_rarity = scale and terms.forbidding_negatives is not None
        matrix, owners = self._coded(terms, scale=scale, by_rarity=by_rarity)
        features = self.data.feature_indices
        starts = np.append(np.searchsorted(owners, features), len(owners))
        items = Items(
            transposed(matrix), "column", None if (np.diff(starts) == 1).all() else starts
        )
        if not terms.needs_class:
            return items
        self.data.require_two_classes()
        return replace(items, y=self.data.y, codes=self._discrete_codes())

    def _coded(self, terms: Terms, *, scale: bool, by_rarity: bool) -> tuple[Matrix, Ints]:
        """Rows × coded columns, and each column's attribute, in rising order."""
        scale = scale and terms.reads_magnitudes
        self._check_values(None if scale else terms.forbidding_negatives)
        positions = np.flatnonzero(~self.is_word)
        plain = self._stored_compactly(self.data.select(positions.tolist()))
        coder = self._coder(plain, scale, shift=terms.forbidding_negatives is not None)
        if by_rarity:
            # Plain indicators would give every nominal attribute the same 1 in every row.
            rarity = np.where(coder.labels < 0, 1, 1 - coder.means)
            coder = replace(coder, factors=coder.factors * rarity)
        matrix, owners = coder.transform(plain), positions[coder.owners]
        if self.is_word.any():
            matrix, owners = self._with_words(matrix, owners)
        if not len(owners):
            raise InputError("no attribute but the class has any values.", self.data.source)
        return matrix, owners

    def _stored_compactly(self, plain: Dataset) -> Dataset:
        from scipy import sparse

        width = sum(max(1, len(attribute.labels)) for attribute in plain.attributes)
        wide = width > 20 * plain.n_attributes and width * plain.n_rows > _DENSE_CELLS
        if self.sparse_source or wide:
            return replace(plain, values=sparse.csr_array(plain.values))
        return replace(plain, values=plain.dense())

    def _coder(self, plain: Dataset, scale: bool, *, shift: bool) -> Coder:
        with np.errstate(over="ignore"):
            coder = Coder.fit(plain, "unit" if scale else "none")
        # A range too narrow to divide by counts as none.
        coder = replace(coder, factors=np.nan_to_num(coder.factors, posinf=0))
        kept = (coder.labels < 0) | (coder.means > 0)
        if self.sparse_source:
            # A column for the implied first label, or a shift, would fill in the zeros.
            kept &= coder.labels != 0
            if not shift:
                coder = replace(coder, offsets=np.zeros_like(coder.offsets))
        return Coder(**{name: column[kept] for name, column in vars(coder).items()})

    def _with_words(self, matrix: Matrix, owners: Ints) -> tuple[Matrix, Ints]:
        from scipy import sparse

        words = np.flatnonzero(self.is_word)
        joined = sparse.hstack([sparse.csr_array(matrix), self.data.values[:, words]], format="csr")
        owners = np.concatenate([owners, words])
        order = np.argsort(owners, kind="stable")
        return joined[:, order].sorted_indices(), owners[order]

    def _check_values(self, forbidding_negatives: str | None) -> None:
        features = self.data.feature_indices
        values = self.data.values[:, features]
        found = first_where(values, lambda x: np.abs(x) > LARGEST_VALUE)
        cause = f"values must lie within ±{LARGEST_VALUE:g}. Correct it, or mark it as missing."
        if not found and forbidding_negatives:
            found = first_where(values, lambda x: x < 0)
            cause = (
                f"{forbidding_negatives} needs non-negative values. "
                "Leave scaling on, or use facility-location."
            )
        if found:
            row, column, value = found
            name = self.data.names[features[column]]
            raise InputError(
                f"{name!r} is {value:g} in row {row + 1:,}, and {cause}", self.data.source
            )

    def _discrete_codes(self) -> Matrix:
        """Attributes × rows: labels as they are, presence where sparse, and else quantile bins."""
        from scipy import sparse

        data = self.data
        columns = by_column(data.values)
        rows, codes = [], []
        for index in data.feature_indices:
            values = column_of(columns, index)
            if data.attributes[index].kind == "nominal":
                coded = _with_mode(values)
            elif self.sparse_source or self.is_word[index]:
                coded = (_with_mean(values) != 0).astype(np.intp)
            else:
                coded = quantile_bins(_with_mean(values))
            rows.append(np.flatnonzero(coded))
            codes.append(coded[rows[-1]])
        starts = np.cumsum([0, *map(len, rows)])
        entries = (np.concatenate(codes), np.concatenate(rows), starts)
        return sparse.csr_array(entries, shape=(len(rows), data.n_rows))


def _with_mean(values: Floats) -> Floats:
    missing = np.isnan(values)
    if not missing.any():
        return values
    known = values[~missing]
    # Clipped, since a rounded mean could make a constant column vary.
    return np.where(
        missing, known.mean().clip(known.min(), known.max()) if known.size else 0, values
    )


def _with_mode(values: Floats) -> Ints:
    missing = np.isnan(values)
    mode = np.bincount(values[~missing].astype(np.intp), minlength=1).argmax()
    return np.where(missing, mode, values).astype(np.intp)
