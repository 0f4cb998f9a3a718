"""Reading data files."""

from collections.abc import Iterable
from typing import Any

from wekarank.data.arff_table import ArffTable
from wekarank.data.bundled import locate
from wekarank.data.columns import ColumnFinder
from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.data.text_source import open_text
from wekarank.support.files import PathLike


def read(
    path: PathLike,
    *,
    class_attribute: str | int | None = "last",
    ignore: Iterable[str | int] | str = (),
    encoding: str | None = None,
) -> Dataset:
    """Read a data file, or the bundled set of that name."""
    file = locate(path)
    with open_text(file, encoding) as source:
        table = ArffTable(source)
        ignored = ColumnFinder(table.names, source.name).many(ignore)
        kept = [index for index in range(len(table.names)) if index not in ignored]
        values, attributes, weights = table.read(kept)
    data = Dataset(values, tuple(attributes), None, weights, table.relation or file.stem, str(file))
    return data.with_class(class_attribute)


def read_matching(path: PathLike, header: Dataset, **options: Any) -> Dataset:
    """A second file, recoded by name to have exactly ``header``'s attributes and class."""
    return match(read(path, class_attribute=None, **options), header)
