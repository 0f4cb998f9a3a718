"""Writing ARFF and CSV files."""

import gzip
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.csv_output import cell_text
from wekarank.data.dataset import Dataset
from wekarank.data.dates import EXACT_DATE_FORMAT, date_pattern
from wekarank.data.formats import format_by_name, is_packed
from wekarank.data.losses import arff_losses, csv_losses
from wekarank.data.spelling import dense_rows, spellers
from wekarank.data.wording import shown
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, warn
from wekarank.support.files import PathLike, atomic_binary

FORMATS = ("arff", "csv", "tsv")

_CHUNK_CHARACTERS = 2**18
#: Whoever reads a CSV file has to guess its dates' pattern, and these leave no doubt.
_CSV_DATE_FORMATS = ("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd HH:mm:ss.SSS")


def write(data: Dataset, path: PathLike, *, format: str | None = None) -> None:
    """Write ARFF, CSV or TSV, as the name's suffix says, and gzip it if that ends in ``.gz``.

    The file is UTF-8, keeps every bit of every number, and appears whole or not at all. A warning
    tells of whatever the format cannot hold.

    Parameters
    ----------
    format
        ``arff``, ``csv`` or ``tsv``, for a name that does not say, such as ``/dev/stdout``.
    """
    chosen = output_format(path, format)
    if not data.n_attributes:
        raise InputError("there are no attributes to write.", path)
    attributes = tuple(_with_fitting_pattern(data, at, chosen) for at in range(data.n_attributes))
    data = data if attributes == data.attributes else replace(data, attributes=attributes)
    if chosen == "arff":
        from wekarank.data.arff_output import arff_lines

        lines, losses = arff_lines(data), arff_losses(data)
    else:
        lines, losses = _csv_lines(data, "," if chosen == "csv" else "\t"), csv_losses(data)
    with atomic_binary(path) as stream:
        if is_packed(path):
            # Without a name and a time, equal data gives equal bytes.
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as packed:
                packed.writelines(_chunks(lines))
        else:
            stream.writelines(_chunks(lines))
    for loss in losses:
        warn(f"{path}: {loss}")


def output_format(path: PathLike, stated: str | None = None) -> str:
    """The format that `write` would use. A name without a suffix gets ARFF."""
    by_name = format_by_name(path)
    if stated is not None:
        if one_of("the format", stated, FORMATS) != (by_name or stated):
            raise InputError(f"the name says {by_name}, but the format is set to {stated}.", path)
        return stated
    suffix = Path(Path(path).stem if is_packed(path) else path).suffix
    if by_name is None and suffix:
        raise InputError(
            f"{suffix} files cannot be written. End the name in .arff, .csv or .tsv, or set the "
            "format.",
            path,
        )
    return by_name or "arff"


def _with_fitting_pattern(data: Dataset, index: int, chosen: str) -> Attribute:
    """A date attribute gets the first pattern that holds all its dates."""
    attribute = data.attributes[index]
    if attribute.kind != "date":
        return attribute
    column = data.column(index)
    dates = np.unique(column[~np.isnan(column)]).tolist()
    own = (attribute.date_format, EXACT_DATE_FORMAT)
    for pattern in own if chosen == "arff" else _CSV_DATE_FORMATS:
        try:
            if all(map(date_pattern(pattern).keeps, dates)):
                return replace(attribute, date_format=pattern)
        except ValueError:
            continue  # A pattern that Weka or the user set may be one that we cannot write.
    raise InputError(
        f"{shown(attribute.name)} has dates outside the years 1 to 9999, which cannot be written. "
        "A date is in milliseconds since 1970.",
        data.source,
    )


def _csv_lines(data: Dataset, separator: str) -> Iterator[str]:
    yield separator.join(map(cell_text, data.names)) + "\n"
    for cells in dense_rows(data, spellers(data.attributes, cell_text, missing="")):
        # A row of empty cells would be taken for a blank line.
        yield separator.join(cells if any(cells) else "?" * len(cells)) + "\n"


def _chunks(lines: Iterator[str]) -> Iterator[bytes]:
    held, size = [], 0
    for line in lines:
        held.append(line)
        size += len(line)
        if size > _CHUNK_CHARACTERS:
            yield "".join(held).encode(errors="backslashreplace")
            held, size = [], 0
    yield "".join(held).encode(errors="backslashreplace")
