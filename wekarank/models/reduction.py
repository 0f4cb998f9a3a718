"""Shrinking training data with a companion before the cascade sees it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Ints
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, did_you_mean
from wekarank.support.threads import check_cancelled

_EXAMPLES = 'as in "bireduct epsilon=0.2" or "select rows=25%"'


def _size(text: str) -> int | str:
    return f"{float(text[:-1]):g}%" if text.endswith("%") else int(text)


def _yes_or_no(text: str) -> bool:
    return ["false", "true"].index(text.lower()) == 1


_SETTINGS: dict[str, dict[str, Callable[[str], Any]]] = {
    "bireduct": {
        "method": str.lower,
        "similarity": str.lower,
        "epsilon": float,
        "ranking": str.lower,
        "particles": int,
        "iterations": int,
        "max-speed": int,
    },
    "select": {
        "rows": _size,
        "columns": _size,
        "function": str.lower,
        "optimizer": str.lower,
        "per-class": _yes_or_no,
    },
}


@dataclass(frozen=True)
class Reduction:
    """A companion and its settings, not yet fitted to anything."""

    kind: str
    settings: Mapping[str, Any]

    @property
    def text(self) -> str:
        """The same however the settings were spelt or ordered."""
        pairs = (f"{name}={str(value).lower()}" for name, value in sorted(self.settings.items()))
        return " ".join([self.kind, *pairs])

    def fit(self, training: Dataset, seed: int) -> tuple[Ints, list[int]]:
        """The rows and the columns to keep, the class among them, both in rising order."""
        arguments = {name.replace("-", "_"): value for name, value in self.settings.items()}
        arguments |= {"seed": seed % 2**63, "progress": lambda *_: check_cancelled()}
        kept: Any
        if self.kind == "bireduct":
            from wekarank.bireduct import find_bireduct

            kept = find_bireduct(training, **arguments)
        else:
            from wekarank.submodular import reduce_dataset

            if "columns" in arguments:
                _refuse_strings(training)
            kept = reduce_dataset(training, **arguments)
        assert training.class_index is not None
        return kept.rows, sorted({*kept.attributes.tolist(), training.class_index})


def parse_reduction(text: str) -> Reduction:
    """Read ``select rows=10%``, or the command's own spelling, ``select --rows 10%``."""
    if not isinstance(text, str) or not text.split():
        raise InputError(f"--reduce needs a method and its settings, {_EXAMPLES}.")
    kind, *words = re.sub(r"--([\w-]+)\s+(?!--)(?=\S)", r"\1=", text).replace(",", " ").split()
    known = _SETTINGS[one_of("the method of --reduce", kind, _SETTINGS)]
    settings = {}
    for word in words:
        name, has_value, value = word.removeprefix("--").partition("=")
        name = name.replace("_", "-")
        if name not in known:
            raise InputError(
                f"--reduce {kind} has no setting {name!r}.{did_you_mean(name, known)} "
                f"Its settings are {', '.join(known)}."
            )
        try:
            settings[name] = known[name](value if has_value else "true")
        except ValueError:
            raise InputError(f"--reduce cannot read {word!r}. Write it {_EXAMPLES}.") from None
    if kind == "select" and ("rows" in settings) == ("columns" in settings):
        raise InputError(f"--reduce select needs either rows or columns, {_EXAMPLES}.")
    return Reduction(kind, settings)


def _refuse_strings(data: Dataset) -> None:
    for attribute in data.attributes:
        if attribute.kind == "string":
            raise InputError(
                f"--reduce cannot select among the words of the string {attribute.name!r}. Leave "
                "it out with --ignore, or turn it into columns first with wekarank select.",
                data.source,
            )
