"""Writing a Dataset in any format that has a writer."""

import gzip
from typing import IO, cast

from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import FORMATS, WRITTEN_BY_DEFAULT, format_by_name, writable_formats
from wekarank.data.io.text_source import is_packed, suffix_of
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, either, warn
from wekarank.support.files import PathLike, atomic_binary


def write(data: Dataset, path: PathLike, *, format: str | None = None) -> None:
    """Write a table in the format that the name's suffix says, and gzip it if that ends in ``.gz``.

    The file keeps every bit of every number, and appears whole or not at all. Text is UTF-8. A
    warning tells of values and types that the format cannot hold.

    Parameters
    ----------
    data
        The table.
    path
        The file. Without a suffix, it is ARFF.
    format
        ``arff``, ``csv``, ``tsv``, ``xrff`` or ``parquet``, for a name that does not say, such as
        ``-`` for standard output.

    Raises
    ------
    InputError
        If the format or the place cannot be written, or the table has no attributes.
    RunError
        If the writing fails. An earlier file of that name is then unchanged.
    """
    writer = FORMATS[output_format(path, format)].write
    assert writer is not None
    if not isinstance(data, Dataset):
        raise InputError(f"data must be a Dataset, not {type(data).__name__}.", path)
    if not data.n_attributes:
        raise InputError("there are no attributes to write.", path)
    with atomic_binary(path) as stream:
        if is_packed(path):
            # Without a name and a time, equal data gives equal bytes.
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as packed:
                losses = writer(data, cast("IO[bytes]", packed))
        else:
            losses = writer(data, stream)
    for loss in losses:
        warn(f"{path}: {loss}")


def output_format(path: PathLike, stated: str | None = None) -> str:
    """The format that `write` would use."""
    writable = writable_formats()
    by_name = named if (named := format_by_name(path)) in writable else None
    if stated is not None:
        if one_of("the format", stated, writable) != (by_name or stated):
            raise InputError(f"the name says {by_name}, but the format is set to {stated}.", path)
        return stated
    if by_name is None and (suffix := suffix_of(path)):
        suffixes = ", ".join(FORMATS[name].suffixes[0] for name in writable)
        way_out = f"End the name in one of {suffixes}{either(', or set format', '')}."
        raise InputError(f"{suffix} files cannot be written. {way_out}", path)
    return by_name or WRITTEN_BY_DEFAULT
