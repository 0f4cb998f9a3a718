"""String attributes as tf-idf columns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Bools, Ints, Matrix
from wekarank.support.errors import warn

#: A word must occur in this many rows to become a column.
LEAST_DOCUMENTS = 2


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
