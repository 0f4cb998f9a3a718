"""A cost matrix, from an array or from a file in any of Weka's three layouts."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.data.io.text_source import open_text
from wekarank.metrics.scoring import are_positions, label_indices
from wekarank.support.errors import InputError, shown, some_of
from wekarank.support.files import PathLike
from wekarank.support.frames import as_pandas, is_frame

MAX_CHARACTERS = 2**26


def cost_matrix(given: Any, classes: Sequence[str]) -> tuple[tuple[float, ...], ...]:
    """Rows are actual classes and columns are picks, both in the order of ``classes``."""
    path = given if isinstance(given, str | os.PathLike) else None
    rows = as_pandas(given) if path is None else _read(path, len(classes))
    if is_frame(rows):
        rows = rows.iloc[_by_name(rows.index, classes), _by_name(rows.columns, classes)]
    try:
        matrix = np.array(rows, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("the costs must be rows of numbers, all of one length.", path) from None
    if matrix.shape != (len(classes),) * 2:
        size = " × ".join(map(str, matrix.shape)) or "one number"
        raise InputError(
            f"the cost matrix is {size}, but there are {len(classes)} classes. Give it a row and a "
            f"column for each of {some_of(classes)}, in that order.",
            path,
        )
    if not np.isfinite(matrix).all():
        raise InputError("every cost must be a finite number.", path)
    return tuple(map(tuple, matrix.tolist()))


def _by_name(axis: Any, classes: Sequence[str]) -> Any:
    """Each class's place on a frame's axis. One that was given no names stays as it is."""
    if are_positions(axis):
        return slice(None)
    places = label_indices(classes, list(axis))[0]
    lacking = [label for label, at in zip(classes, places, strict=True) if at >= len(axis)]
    if lacking or not axis.is_unique:
        fault = f"it lacks {some_of(lacking)}" if lacking else "it has a name twice"
        raise InputError(
            f"a frame of costs is matched by name, and {fault}. Name its rows and columns after "
            f"the classes, or give an array in the order {some_of(classes)}."
        )
    return places


def _read(path: PathLike, n_classes: int) -> Any:
    with open_text(Path(path)) as source:
        text = source.head(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a cost file may have at most {MAX_CHARACTERS:,} characters.", path)
    lines = [
        (number, _numbers(part, path, number))
        for number, line in enumerate(text.splitlines(), start=1)
        for part in line.partition("%")[0].split(";")
        if part.strip(" \t[],")
    ]
    if not lines:
        raise InputError("there are no costs here. Write the size, as in 2 2, then the rows.", path)
    (number, first), rows = lines[0], [row for _, row in lines]
    if "[" in re.sub("%.*", "", text):
        return rows
    if len(first) == 2:
        if [len(rows) - 1] * 2 != first:
            raise InputError(
                f"this line gives the size {first[0]:g} × {first[1]:g}, and {len(rows) - 1} rows "
                "follow. A cost file has its numbers of rows and columns, then its rows.",
                path,
                number,
            )
        return rows[1:]
    return _from_triples(lines, n_classes, path)


def _from_triples(lines: list[tuple[int, list[float]]], n_classes: int, path: PathLike) -> Any:
    """Weka's old layout: ``actual picked cost``, counted from 0. Any other mistake costs 1."""
    matrix = 1 - np.eye(n_classes)
    # Three rows of three with a diagonal of zeros are a matrix that lacks its size.
    is_square = len(lines) == n_classes and all(
        row[at : at + 1] == [0] for at, (_, row) in enumerate(lines)
    )
    for number, row in lines:
        if (
            is_square
            or len(row) != 3
            or not set(row[:2]) <= set(range(n_classes))
            or row[0] == row[1]
        ):
            raise InputError(
                f"a cost file starts with its size. Put the line {n_classes} {n_classes} above "
                "the rows, as Weka's editor does.",
                path,
                number,
            )
        matrix[int(row[0]), int(row[1])] = row[2]
    return matrix


def _numbers(text: str, path: PathLike, line: int) -> list[float]:
    numbers = []
    for word in re.findall(r"[^\s\[\]]+", text):
        try:
            numbers.append(float(word))
        except ValueError:
            raise InputError(
                f"{shown(word)} is not a number. Write costs such as 2.5, with spaces between "
                "them; expressions are not supported.",
                path,
                line,
            ) from None
    return numbers
