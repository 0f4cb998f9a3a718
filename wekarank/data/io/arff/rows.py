"""The rows of an ARFF file and their values, read line by line: the reference for `blocks`."""

import math
import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dates import date_pattern, zones_in
from wekarank.data.io.arff.tokens import LineError, Mark, Token, token_text
from wekarank.data.numerals import PLAIN_NUMBER, plain_number
from wekarank.data.typing.labels import as_printed, unique_by
from wekarank.support.arrays import Floats, Matrix
from wekarank.support.errors import InputError, argument, counted, did_you_mean, shown

_JAVA_HEX = re.compile(r"[+-]?0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[+-]?[0-9]{1,4}")


class ColumnReader:
    """Reads the values of the file's ``position``-th attribute as ``attribute``.

    A string attribute is open: it takes any text and gives each new one the next code. ``zero`` is
    the text that a sparse row means by leaving it out, where the file declares another type.
    """

    def __init__(
        self,
        position: int,
        attribute: Attribute,
        zero: str | None = None,
        *,
        is_open: bool = False,
        null: str | None = None,
    ) -> None:
        self.position = position
        self.attribute = attribute
        self.zero = zero
        self.is_open = is_open or attribute.kind == "string"
        self._null = null
        self._a_date = ""
        self._is_numeric = attribute.kind == "numeric"
        self._codes = {label: float(code) for code, label in enumerate(attribute.labels)}

    def finished(self) -> Attribute:
        if self.is_open:
            return replace(self.attribute, labels=tuple(self._codes))
        # A zone after the pattern's end has been counted, so these are no clock times.
        has_zone = self._a_date and zones_in([self._a_date])
        return replace(self.attribute, zone="UTC") if has_zone else self.attribute

    def forget_strings(self) -> None:
        """Start the codes again, so that a file read in pieces does not pile up its strings."""
        if self.is_open:
            self._codes.clear()

    def value(self, token: Token) -> float:
        if not isinstance(token, str):
            return self._mark(token)
        if self._is_numeric:
            try:
                value = float(token)
                if value - value == 0 and "_" not in token:
                    return value
            except ValueError:
                pass
            return math.nan if token == self._null else _rare_number(token, self.attribute.name)
        if self.is_open:
            return self._codes.setdefault(token, float(len(self._codes)))
        if token in self._codes:
            return self._codes[token]
        if token == self._null:
            return math.nan
        return self._date(token) if self.attribute.kind == "date" else self._near_label(token)

    def _mark(self, mark: Mark) -> float:
        if mark is Mark.MISSING:
            return math.nan
        name = shown(self.attribute.name)
        if mark is Mark.EMPTY:
            raise LineError(f"the value of {name} is empty. Write ? for a missing value.")
        raise LineError(f"the value of {name} has a brace. Put the value in quotes.")

    def _date(self, text: str) -> float:
        self._a_date = text
        try:
            return date_pattern(self.attribute.date_format).parse(text)
        except ValueError:
            raise LineError(
                f"{shown(text)} is not a date in the pattern {self.attribute.date_format!r} of "
                f"{shown(self.attribute.name)}. Correct the value or the pattern."
            ) from None

    def _near_label(self, text: str) -> float:
        """Accents and spaces can be stored in several ways that look the same."""
        if (same := unique_by(as_printed, self.attribute.labels).get(as_printed(text))) is not None:
            return self._codes.setdefault(text, self._codes[same])
        hint = did_you_mean(text[:100], self.attribute.labels[:1000])
        raise LineError(
            f"{shown(text)} is not a declared label of {shown(self.attribute.name)}.{hint} "
            "Correct it, declare it, or write ? for a missing value."
        )


def _rare_number(text: str, name: str) -> float:
    """Java's other spellings of a number, and NaN, which Weka takes for a missing value."""
    bare = text.strip().replace("−", "-").lower()
    if bare.lstrip("+-") == "nan":
        return math.nan
    digits = bare[:-1] if bare.endswith(("d", "f")) else bare
    value = math.inf
    if PLAIN_NUMBER.fullmatch(digits):
        value = float(digits)
    elif len(digits) < 100 and _JAVA_HEX.fullmatch(digits):
        with suppress(OverflowError):
            value = float.fromhex(digits)
    elif bare.lstrip("+-") not in ("inf", "infinity"):
        raise LineError(
            f"{shown(name)} is numeric, but {shown(text)} is not a number. "
            "Correct it, or write ? for a missing value."
        )
    if math.isinf(value):
        raise LineError(
            f"the value {shown(text)} of {shown(name)} is not finite. "
            "Write a number, or ? for a missing value."
        )
    return value


class RowBlock(NamedTuple):
    """A run of rows."""

    values: Matrix
    weights: Floats


class RowReader:
    """Reads ``columns`` from rows that have a value for each of ``names``."""

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[ColumnReader],
        path: str,
        split: Callable[[Any], list[Token]],
    ) -> None:
        self._path, self._split = path, split
        self.names = names
        self.columns = columns
        self._converters = [(column.position, column.value) for column in columns]
        # For each attribute of the file, the columns that it goes to: mostly one.
        self._outputs: list[list[tuple[int, Callable[[Token], float]]]] = [[] for _ in names]
        for output, column in enumerate(columns):
            self._outputs[column.position].append((output, column.value))
        # Where a sparse row leaves out an open column, it still needs a code for its zero.
        self._open = [column for column in columns if column.is_open]

    def read(self, first_line: int, text: str) -> RowBlock:
        return self.read_numbered(enumerate(text.split("\n"), first_line))

    def read_numbered(self, lines: Iterable[tuple[int, Any]]) -> RowBlock:
        rows = _Rows(len(self.columns))
        for number, line in lines:
            try:
                if tokens := self._split(line):
                    self._add(tokens, rows)
            except LineError as error:
                if not str(line).isspace():
                    raise InputError(str(error), self._path, number) from None
        return RowBlock(rows.matrix(), np.array(rows.weights))

    def _add(self, tokens: list[Token], rows: "_Rows") -> None:
        tokens, weight = split_weight(tokens)
        is_sparse = tokens[0] is Mark.OPEN
        if (is_sparse or len(tokens) > len(self.names)) and Mark.EMPTY in tokens:
            filled: list[Token] = [token for token in tokens if token is not Mark.EMPTY]
            if is_sparse or len(filled) == len(self.names):
                tokens = filled
        if is_sparse:
            rows.add_sparse(self._sparse(tokens), weight)
            return
        if len(tokens) != len(self.names):
            raise self._wrong_length(tokens)
        rows.add_dense([value(tokens[position]) for position, value in self._converters], weight)

    def _wrong_length(self, tokens: list[Token]) -> LineError:
        if token_text(tokens[0]).startswith("@"):
            return LineError("a declaration follows @data. A file holds one header and one table.")
        way_out = (
            "Write ? for a missing value, and check that the file is complete."
            if len(tokens) < len(self.names)
            else "Quote values that have spaces or commas, and write decimals with a point."
        )
        found, wanted = counted(len(tokens), "value"), counted(len(self.names), "attribute")
        return LineError(f"the row has {found}, but the header declares {wanted}. {way_out}")

    def _sparse(self, tokens: list[Token]) -> dict[int, float]:
        if tokens[-1] is not Mark.CLOSE:
            raise LineError("the sparse row does not end with }. Check that the file is complete.")
        pairs = tokens[1:-1]
        if len(pairs) % 2:
            raise LineError(
                "a sparse row needs pairs of an index and a value, as in {0 1.5, 3 oak}. "
                "Quote values that have spaces or commas."
            )
        try:
            indices = [self._indices[token] for token in pairs[0::2]]
        except KeyError:
            indices = [self._index(token) for token in pairs[0::2]]
        given = dict(zip(indices, pairs[1::2], strict=True))
        if 2 * len(given) != len(pairs):
            raise LineError("the sparse row gives one index twice. Remove one of the two.")
        for column in self._open:
            if column.position not in given:
                given[column.position] = self._omitted(column)
        return {
            output: value(token)
            for position, token in given.items()
            for output, value in self._outputs[position]
        }

    def _omitted(self, column: ColumnReader) -> str:
        if column.zero is None:
            raise LineError(
                f"the sparse row leaves out the string attribute {shown(column.attribute.name)}, "
                "which has no zero. Give its value or ?, or leave it out with "
                f"{argument('ignore')}."
            )
        return column.zero

    @cached_property
    def _indices(self) -> dict[Token, int]:
        return {str(index): index for index in range(len(self.names))}

    def _index(self, token: Token) -> int:
        text = token_text(token)
        if text.isdecimal() and len(text) < 10 and (index := int(text)) < len(self.names):
            return index
        raise LineError(
            f"{shown(text)} is not an index from 0 to {len(self.names) - 1}. "
            "A sparse row counts attributes from 0, as in {0 1.5, 3 oak}."
        )


def split_weight(tokens: list[Token]) -> tuple[list[Token], float]:
    """A row without its closing ``{weight}``, and that weight or 1."""
    if len(tokens) < 4 or tokens[-1] is not Mark.CLOSE or tokens[-3] is not Mark.OPEN:
        return tokens, 1.0
    weight = plain_number(token_text(tokens[-2]))
    if weight is None or weight < 0:
        raise LineError(
            f"the weight {shown(token_text(tokens[-2]))} must be a finite number, 0 or more."
        )
    return tokens[:-3], weight


class _Rows:
    """Rows as they arrive. They are kept dense until the first sparse one."""

    def __init__(self, width: int) -> None:
        self.weights = array("d")
        self._width = width
        self._values = array("d")
        self._indices = array("i")
        self._ends = array("q", [0])
        self._is_sparse = False

    def add_dense(self, values: list[float], weight: float) -> None:
        if self._is_sparse:
            self._indices.extend(range(self._width))
        self._values.fromlist(values)
        self._end_row(weight)

    def add_sparse(self, values: dict[int, float], weight: float) -> None:
        if not self._is_sparse:
            self._indices = array("i", range(self._width)) * len(self.weights)
            self._is_sparse = True
        self._indices.extend(values)
        self._values.extend(values.values())
        self._end_row(weight)

    def _end_row(self, weight: float) -> None:
        self._ends.append(len(self._values))
        self.weights.append(weight)

    def matrix(self) -> Matrix:
        shape = len(self.weights), self._width
        if not self._is_sparse:
            return np.array(self._values).reshape(shape)

        from scipy import sparse

        ends = np.array(self._ends, dtype=np.int32)
        return sparse.csr_array((np.array(self._values), np.array(self._indices), ends), shape)
