"""Free text: telling it from labels, and turning it into a column for each word."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.data.attribute import WORD, Attribute, unused_name
from wekarank.support.arrays import Bools, Floats, Ints, Matrix
from wekarank.support.errors import place_of, shown, warn

if TYPE_CHECKING:
    from wekarank.data.dataset import Dataset

#: A word must occur in this many rows to become a column. That also keeps one row's name or
#: account number out of a model.
LEAST_ROWS = 2

#: Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff"
)
#: Accents, and the vowel signs of Hebrew, Arabic and India's scripts, which are no \w.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
#: A run of letters and digits, or one character of a script without spaces.
A_WORD = re.compile(f"(?:[^\\W{_UNSPACED}]+|[{_MARKS}]+)+|[{_UNSPACED}]")

_AN_UNSPACED = re.compile(f"[{_UNSPACED}]")
_SETTINGS = ("token_pattern", "sublinear_tf")


def mean_length(texts: Sequence[str]) -> float:
    """In words, of some of these. Two characters of a script without spaces count as one."""
    some = [text[:200] for text in texts[:: max(1, len(texts) // 200)]]
    count = sum(max(len(text.split()), len(_AN_UNSPACED.findall(text)) / 2) for text in some)
    return count / max(1, len(some))


def is_free_text(texts: Sequence[str], codes: Floats, gaps: Collection[str] = ()) -> bool:
    """Whether these are sentences, and not long labels. ``codes`` give each row's place in them."""
    if len(texts) < 3 or (length := mean_length([each for each in texts[:5000] if each])) < 4:
        return False
    counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(texts))
    counts = counts[(counts > 0) & [text not in gaps for text in texts]]
    count, once = len(counts), np.count_nonzero(counts == 1)
    is_varied = count > 8 and (count > counts.sum() / 4 or once > 50 or length >= 8)
    return bool(is_varied or once == count > 2)


def text_columns(data: "Dataset") -> list[int]:
    return [at for at in data.feature_indices if data.attributes[at].kind == "string"]


def has_words(data: "Dataset") -> bool:
    return any(attribute.unit == WORD for attribute in data.attributes)


def texts_of(data: "Dataset", index: int) -> list[str]:
    """Each row's, with one form of each accent. A missing one is empty."""
    labels, codes = data.attributes[index].labels, data.column(index).tolist()
    texts = ("" if code != code else labels[int(code)] for code in codes)
    return [unicodedata.normalize("NFC", text) for text in texts]


@dataclass(frozen=True, eq=False)
class Words:
    """Replaces each string attribute, in place, by the tf-idf of each of its words.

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
    def fit(cls, data: "Dataset", **settings: Any) -> "Words":
        """``settings`` are the vectorizer's ``token_pattern`` and ``sublinear_tf``."""
        return cls._of(data, {at: _fitted(data, at, settings) for at in text_columns(data)})

    @classmethod
    def _of(cls, header: "Dataset", vectorizers: dict[int, Any]) -> "Words":
        attributes: list[Attribute] = []
        owners: list[int] = []
        names = set(header.names)
        for index, attribute in enumerate(header.attributes):
            if index not in vectorizers:
                attributes.append(attribute)
            for word in _vocabulary(vectorizers.get(index)):
                names.add(name := unused_name(f"{attribute.name}:{word}", names))
                attributes.append(Attribute(name, unit=WORD))
            owners += [index] * (len(attributes) - len(owners))
        return cls(vectorizers, tuple(attributes), np.array(owners, dtype=np.intp))

    def to_state(self) -> list[dict[str, Any]]:
        """Plain values. They say how texts were split, so that no later default changes that."""
        return [{"column": at, **_state(each)} for at, each in self.vectorizers.items()]

    @classmethod
    def from_state(cls, state: Sequence[Mapping[str, Any]], header: "Dataset") -> "Words":
        return cls._of(header, {entry["column"]: _restored(entry) for entry in state})

    @cached_property
    def is_word(self) -> Bools:
        return np.isin(self.owners, list(self.vectorizers))

    def expand(self, data: "Dataset") -> "Dataset":
        """Data with the fitted header, made sparse if it has strings, and else left as it is."""
        if not self.vectorizers:
            return data

        from scipy import sparse

        plain, target = np.flatnonzero(~self.is_word), data.class_index
        parts = [sparse.csr_array(data.values[:, self.owners[plain]])]
        parts += [self._tf_idf(data, at) for at, each in self.vectorizers.items() if each]
        places = np.concatenate([plain, np.flatnonzero(self.is_word)])
        # The other attributes are the data's own, as a test set's class can have more labels.
        attributes = list(self.attributes)
        for at in plain.tolist():
            attributes[at] = data.attributes[self.owners[at]]
        return data._derived(
            values=sparse.hstack(parts, format="csr")[:, np.argsort(places)],
            attributes=attributes,
            class_index=None if target is None else int(np.searchsorted(self.owners, target)),
        )

    def are_known(self, data: "Dataset", index: int) -> Bools:
        """Which rows have any of the vocabulary's words in this string attribute."""
        if not self.vectorizers[index]:
            return np.zeros(data.n_rows, dtype=bool)
        return np.asarray(np.diff(self._tf_idf(data, index).indptr) > 0)

    def _tf_idf(self, data: "Dataset", index: int) -> Matrix:
        from scipy import sparse

        vectorizer = self.vectorizers[index]
        if not data.n_rows:
            return sparse.csr_array((0, len(vectorizer.vocabulary_)))
        return sparse.csr_array(vectorizer.transform(texts_of(data, index)))


def _fitted(data: "Dataset", index: int, settings: Mapping[str, Any]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        return TfidfVectorizer(min_df=LEAST_ROWS, **settings).fit(texts_of(data, index))
    except ValueError:
        warn(
            f"{place_of(data.source)}no word of the string attribute {shown(data.names[index])} "
            "occurs in two rows, so it plays no part."
        )
        return None


def _state(vectorizer: Any) -> dict[str, Any]:
    if vectorizer is None:
        return {"words": []}
    settings = {name: getattr(vectorizer, name) for name in _SETTINGS}
    return {"words": _vocabulary(vectorizer), **settings, "idf": vectorizer.idf_.tolist()}


def _restored(entry: Mapping[str, Any]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not entry["words"]:
        return None
    settings = {name: entry[name] for name in _SETTINGS}
    vectorizer = TfidfVectorizer(vocabulary=entry["words"], **settings)
    vectorizer.idf_ = np.array(entry["idf"], dtype=np.float64)
    return vectorizer


def _vocabulary(vectorizer: Any) -> list[str]:
    return [] if vectorizer is None else list(vectorizer.get_feature_names_out().tolist())
