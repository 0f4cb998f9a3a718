"""Recoding a table to another's header, by the names of attributes and labels."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import date_pattern
from wekarank.data.numerals import number_text, plain_number
from wekarank.data.wording import shown
from wekarank.support.arrays import Floats, Matrix
from wekarank.support.errors import InputError, counted, did_you_mean, note, some_of, warn


def match(data: Dataset, header: Dataset) -> Dataset:
    """``data`` with exactly the attributes and the class of ``header``, whose rows are not used.

    Attributes and labels may come in any order, and extra attributes are dropped. A class that is
    absent is missing in every row; any other absent attribute is an error. A label that the header
    does not declare counts as missing, with a warning. A string attribute keeps ``data``'s strings.
    """
    if data.attributes == header.attributes:
        return data.with_class_index(header.class_index)
    positions = find_attributes(data.names, header, data.source)
    by_column = data.values.tocsc() if data.is_sparse else data.values
    attributes = list(header.attributes)
    recoded: dict[int, Floats] = {}
    for index, (position, wanted) in enumerate(zip(positions, header.attributes, strict=True)):
        if position is None:
            recoded[index] = np.full(data.n_rows, np.nan)
        elif not _same_coding(found := data.attributes[position], wanted):
            column = (
                by_column[:, [position]].toarray() if data.is_sparse else by_column[:, position]
            )
            attributes[index], recoded[index] = recode(column.ravel(), found, wanted, data.source)
    values = assemble(by_column, [position or 0 for position in positions], recoded)
    return replace(
        data, values=values, attributes=tuple(attributes), class_index=header.class_index
    )


def find_attributes(names: Sequence[str], header: Dataset, source: str | None) -> list[int | None]:
    """Where each of the header's attributes is among ``names``. Only the class may be absent."""
    exact = {name: position for position, name in enumerate(names)}
    positions = [exact.get(name) for name in header.names]
    if None in positions:
        taken = set(header.names)
        spare = _unique_by(name_key, (name for name in names if name not in taken))
        for index, name in enumerate(header.names):
            if positions[index] is None and (near := spare.pop(name_key(name), None)) is not None:
                note(f"{_place(source)}the column {shown(near)} is taken for {shown(name)}.")
                positions[index] = exact[near]
    absent = [header.names[index] for index in header.feature_indices if positions[index] is None]
    if absent:
        hint = did_you_mean(absent[0], sorted(set(names) - set(header.names))[:1000])
        what = "attribute" if len(absent) == 1 else "attributes"
        raise InputError(
            f"the training data has the {what} {some_of(absent)}, but this data does not.{hint} "
            "Columns are matched by name: add or rename them, with ? for unknown values.",
            source,
        )
    return positions


def name_key(name: str) -> str:
    """What stays of a name when it is retyped: no case, and no kind of space."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(plain.replace("_", " ").split())


def recode(
    values: Floats, found: Attribute, wanted: Attribute, source: str | None
) -> tuple[Attribute, Floats]:
    """One column as ``wanted`` codes it, and its attribute: ``wanted``, or its own strings."""
    known = ~np.isnan(values)
    if not known.any():
        return wanted, values
    if found.has_labels:
        distinct, codes = np.unique(values[known].astype(np.intp), return_inverse=True)
        texts = [found.labels[code] for code in distinct]
    elif wanted.has_labels:
        numbers, codes = np.unique(values[known], return_inverse=True)
        spell = date_pattern(found.date_format).format if found.kind == "date" else number_text
        texts = [spell(number) for number in numbers.tolist()]
    else:
        raise _wrong_kind(found, wanted, "", source)

    if wanted.kind == "string":
        table = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        wanted, targets = replace(wanted, labels=tuple(table)), [float(table[t]) for t in texts]
    elif wanted.kind == "nominal":
        targets = _label_codes(texts, wanted.labels)
        _warn_of_unseen(texts, np.bincount(codes) * np.isnan(targets), wanted, source)
    else:
        targets = [_parse(text, found, wanted, source) for text in texts]
    recoded = np.full(len(values), np.nan)
    recoded[known] = np.array(targets)[codes]
    return wanted, recoded


def assemble(values: Matrix, positions: Sequence[int], recoded: dict[int, Floats]) -> Matrix:
    """The columns at ``positions``, with ``recoded`` in the place of some. Sparse stays sparse."""
    if isinstance(values, np.ndarray):
        result = values.take(positions, axis=1)
        for index, column in recoded.items():
            result[:, index] = column
        result.flags.writeable = False
        return result

    from scipy import sparse

    order = np.array(positions)
    order[list(recoded)] = values.shape[1] + np.arange(len(recoded))
    extra = [sparse.csc_array(column[:, None]) for column in recoded.values()]
    return sparse.hstack([values.tocsc(), *extra], format="csc")[:, order]


def _same_coding(found: Attribute, wanted: Attribute) -> bool:
    return found.kind == wanted.kind and found.labels == wanted.labels


def _label_codes(texts: Sequence[str], labels: Sequence[str]) -> list[float]:
    exact = {label: float(code) for code, label in enumerate(labels)}
    near = _unique_by(_label_key, labels) if any(text not in exact for text in texts) else {}
    found = [text if text in exact else near.get(_label_key(text)) for text in texts]
    return [np.nan if label is None else exact[label] for label in found]


def _label_key(label: str) -> Hashable:
    """What stays of a label when a spreadsheet saves it: 01 and 1.0 become 1, and true TRUE."""
    text = unicodedata.normalize("NFC", label.strip())
    # Past 15 digits, two different codes could be the same double.
    number = plain_number(re.sub(r",(?=\d\d?$)", ".", text)) if len(text) <= 15 else None
    if number is not None:
        return number
    return text.lower() if text.lower() in ("true", "false") else text


def _unique_by(key: Callable[[str], Hashable], texts: Iterable[str]) -> dict[Hashable, str | None]:
    """Each key's text, or None where several texts share the key."""
    table: dict[Hashable, str | None] = {}
    for text in texts:
        table[key(text)] = None if key(text) in table else text
    return table


def _warn_of_unseen(
    texts: Sequence[str], counts: Iterable[int], wanted: Attribute, source: str | None
) -> None:
    unseen = {text[:60]: int(count) for text, count in zip(texts, counts, strict=True) if count}
    if unseen:
        hint = did_you_mean(next(iter(unseen)), wanted.labels[:1000])
        warn(
            f"{_place(source)}{shown(wanted.name)} counts as missing in "
            f"{counted(int(sum(counts)), 'row')} whose label the training data does not have: "
            f"{some_of(list(unseen))}.{hint}"
        )


def _parse(text: str, found: Attribute, wanted: Attribute, source: str | None) -> float:
    try:
        if wanted.kind == "date":
            return date_pattern(wanted.date_format).parse(text)
        if (number := plain_number(text.strip())) is not None:
            return number
    except ValueError:
        pass
    raise _wrong_kind(found, wanted, f", with the value {shown(text)}", source)


def _wrong_kind(found: Attribute, wanted: Attribute, detail: str, source: str | None) -> InputError:
    return InputError(
        f"{shown(wanted.name)} must be {wanted.kind}, but here it is {found.kind}{detail}. "
        "Correct the values or the type.",
        source,
    )


def _place(source: str | None) -> str:
    return f"{source}: " if source else ""
