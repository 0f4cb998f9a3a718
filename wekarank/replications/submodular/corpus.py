"""Finding and preparing the labelled texts for the submodular replication."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.bundled import locate
from wekarank.data.columns import type_option
from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import format_by_name
from wekarank.data.io.reading import as_matching, read, read_joined
from wekarank.data.splitting import stratified_split
from wekarank.data.typing.step import retyped
from wekarank.data.words import text_columns
from wekarank.support.arrays import Ints, Matrix
from wekarank.support.errors import InputError, counted, note, some_of
from wekarank.support.files import PathLike

WHERE_TO_GET = (
    "The report uses train.csv of Kaggle's Disaster Tweets competition (nlp-getting-started), "
    "which may not be redistributed. Any ARFF file with a string attribute and a class works "
    "too, such as ReutersCorn-train.arff in Weka's data folder."
)

_TEST_SHARE = 0.3
_TWEET_COLUMNS = {"id", "keyword", "location", "text", "target"}


@dataclass(frozen=True, eq=False)
class WordMatrices:
    """Tf-idf columns, whose words and weights come from the training rows alone."""

    train: Matrix
    train_y: Ints
    test: Matrix
    test_y: Ints


def find_files(data: PathLike) -> tuple[Path, Path | None]:
    """The data file, and for a folder that holds ReutersCorn, its test file too."""
    folder = Path(data)
    if not folder.is_dir():
        return locate(data), None
    if (folder / "train.csv").is_file():
        return folder / "train.csv", None
    train, test = folder / "ReutersCorn-train.arff", folder / "ReutersCorn-test.arff"
    if not train.is_file():
        raise InputError(f"this folder has no train.csv or {train.name}. {WHERE_TO_GET}", data)
    return train, test if test.is_file() else None


def read_texts(path: Path, **options: Any) -> Dataset:
    """`wekarank.read`, except that Kaggle's tweets come as just their text and class."""
    if format_by_name(path) != "arff" and path.is_file():
        # The tweets' class is known by its name. Without one, their unused ids raise no doubt.
        classless: dict[str, Any] = {**options, "class_attribute": None}
        table = read(path, **classless)
        if _are_tweets(table):
            return _tweets(table)
    return read_joined([path], purpose="convert", **options)


def word_matrices(
    data: Dataset, test: Dataset | None, count: int, seed: int
) -> Iterator[WordMatrices]:
    """One split if there is a ``test`` set, or else ``count`` stratified ones."""
    texts = _labelled_texts(data)
    if test is not None:
        yield _vectorized(texts, _with_a_class(as_matching(test, texts), "test row"))
        return
    for index in range(count):
        yield _vectorized(*map(texts.take, stratified_split(texts.y, _TEST_SHARE, seed + index)))


def _labelled_texts(data: Dataset) -> Dataset:
    """The string attributes and the class, in the rows that have one."""
    if _are_tweets(data):
        data = _tweets(data)
    texts = text_columns(data)
    if not texts:
        way = type_option("NAME", "string")
        raise InputError(
            "there is no string attribute to take words from. If a column holds texts, read it "
            f"with {way}. {WHERE_TO_GET}",
            data.source,
        )
    data.require_two_classes()
    assert data.class_index is not None
    if others := [data.names[index] for index in data.feature_indices if index not in texts]:
        note(f"only the texts are used, and not {some_of(others)}.")
    return _with_a_class(data.select([*texts, data.class_index]), "row")


def _with_a_class(data: Dataset, noun: str) -> Dataset:
    if unlabelled := int((data.y < 0).sum()):
        note(f"{counted(unlabelled, noun)} without a class left out.")
    return data.take(data.y >= 0)


def _are_tweets(data: Dataset) -> bool:
    names = {name.casefold() for name in data.names}
    return names >= {"keyword", "location", "text"} or {"text", "target"} <= names <= _TWEET_COLUMNS


def _tweets(data: Dataset) -> Dataset:
    """The tweet and its 0 or 1, whatever types a CSV reader took them for."""
    positions = {name.casefold(): index for index, name in enumerate(data.names)}
    if "target" not in positions:
        raise InputError(
            "these tweets have no 'target' column, as in Kaggle's test.csv. Use train.csv.",
            data.source,
        )
    columns = []
    for wanted in (Attribute("text", "string"), Attribute("target", "nominal")):
        index = positions[wanted.name]
        columns.append(retyped(data.attributes[index], data.column(index), wanted, data.source))
    attributes, values = zip(*columns, strict=True)
    return replace(data, values=np.column_stack(values), attributes=attributes, class_index=1)


def _vectorized(train: Dataset, test: Dataset) -> WordMatrices:
    """Both tables come from `_labelled_texts`, so the class is last."""
    from scipy import sparse

    if len(np.intersect1d(train.y, test.y)) < 2:
        raise InputError(
            "AUC needs two classes that have both training and test rows. Add more rows.",
            test.source,
        )
    parts = [_tf_idf(_texts(train, index), _texts(test, index)) for index in train.feature_indices]
    found = [part for part in parts if part is not None]
    if not found:
        raise InputError("there are no words to select from. Add more texts.", train.source)
    known, new = (sparse.csr_array(sparse.hstack(side)) for side in zip(*found, strict=True))
    return WordMatrices(known, train.y, new, test.y)


def _texts(data: Dataset, index: int) -> list[str]:
    labels = (*data.attributes[index].labels, "")
    return [labels[code] for code in np.nan_to_num(data.column(index), nan=-1).astype(int)]


def _tf_idf(train: list[str], test: list[str]) -> tuple[Matrix, Matrix] | None:
    """The words that occur in two training texts; None if none does."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        words = TfidfVectorizer(min_df=2).fit(train)
    except ValueError:
        return None
    return words.transform(train), words.transform(test)
