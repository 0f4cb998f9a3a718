"""Shrinking training data, by a companion or at random, before the cascade sees it."""

import math
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.splitting import stratified_sample
from wekarank.support.arrays import Ints
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, argument, did_you_mean, either, marked_cause
from wekarank.support.run import unreported

_EXAMPLES = 'as in "bireduct epsilon=0.2" or "select rows=25%"'
_SAMPLE = "sample"
#: A sweep's braces, where a setting's value starts.
SWEPT_VALUES = re.compile(r"""(?<=[\s=])\{([^{}"']*,[^{}"']*)\}(?=%?(?:[\s,]|$))""")

#: The rows and the columns to keep, the class among them, both in rising order.
_Kept: TypeAlias = tuple[Ints, list[int]]


def _size(text: str) -> int | str:
    return f"{float(text[:-1]):g}%" if text.endswith("%") else int(text)


def _yes_or_no(text: str) -> bool:
    return ["false", "true"].index(text.lower()) == 1


def _repeatable(text: str) -> tuple[str, ...]:
    return (text,)


def _bireduct(training: Dataset, arguments: dict[str, Any]) -> _Kept:
    from wekarank.bireduct import find_bireduct

    return _chosen(find_bireduct, training, arguments)


def _bireduct_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    from wekarank.bireduct import defaults

    searches = given.get("method") != "sfrifs"
    return {"ranking": defaults.RANKING, "local-search": defaults.LOCAL_SEARCH} if searches else {}


def _select_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    from wekarank.submodular.defaults import default_function, goes_by_class

    axis = "row" if "rows" in given else "column"
    by_class = goes_by_class(True, given.get("per-class"), axis, given.get("budget"))
    function = {"function": default_function(axis, by_class, given)}
    return function | {"per-class": by_class} if axis == "row" else function


def _select(training: Dataset, arguments: dict[str, Any]) -> _Kept:
    from wekarank.submodular import reduce_dataset

    if "columns" in arguments:
        _refuse_strings(training)
    return _chosen(reduce_dataset, training, _select_arguments(arguments))


def _chosen(companion: Callable[..., Any], training: Dataset, arguments: dict[str, Any]) -> _Kept:
    rows = np.flatnonzero(training.weights)
    # A row of weight 0 teaches nothing, and would take another's place.
    counting = training if len(rows) == training.n_rows else training.take(rows)
    if np.count_nonzero(counting.class_counts) < 2:
        # A fold may have nothing to tell apart, though the whole data has.
        return np.arange(training.n_rows), list(range(training.n_attributes))
    with unreported():
        kept = companion(counting, **arguments)
    assert training.class_index is not None
    return rows[kept.rows], sorted({*kept.attributes.tolist(), training.class_index})


def _sample(training: Dataset, arguments: dict[str, Any]) -> _Kept:
    size, total = arguments["rows"], training.n_rows
    if isinstance(size, str):
        size = max(1, math.floor(total * float(size[:-1]) / 100 + 0.5))
    if size > total:
        raise InputError(
            f"cannot draw {size:,} rows from {total:,}. Ask for fewer, or for a percentage."
        )
    rows = stratified_sample(training.y, size, arguments["seed"])
    return rows, list(range(training.n_attributes))


def _check_sample(given: dict[str, Any]) -> None:
    size = given.get("rows", 0)
    if not (0 < float(size[:-1]) <= 100 if isinstance(size, str) else size > 0):
        raise InputError(
            f'{_name()} sample needs a number of rows or a percentage up to 100, as in "sample '
            'rows=500" or "sample rows=25%".'
        )


def _select_arguments(given: dict[str, Any]) -> dict[str, Any]:
    if ("rows" in given) == ("columns" in given):
        raise InputError(f"{_name()} select needs either rows or columns, {_EXAMPLES}.")
    rest = dict(given)
    settings = {name: rest.pop(name, None) for name in _FUNCTION_SETTINGS}
    function = named_function([rest.pop("function")], settings)
    costs = named_costs(rest.pop("cost", ()))
    return rest | {"function": function, "costs": costs}


@dataclass(frozen=True)
class _Kind:
    """How each setting is read, and the call.

    ``defaults`` are those that have been others, for the settings that were given.
    ``check`` refuses what it can without the data.
    """

    settings: Mapping[str, Callable[[str], Any]]
    reduce: Callable[[Dataset, dict[str, Any]], _Kept]
    defaults: Callable[[Mapping[str, Any]], dict[str, Any]] = lambda _: {}
    check: Callable[[dict[str, Any]], object] = lambda _: None


_FUNCTION_SETTINGS: dict[str, Callable[[str], Any]] = {
    "concave": str.lower,
    "binarize": _yes_or_no,
    "similarity": str.lower,
    "neighbors": int,
    "alpha": float,
    "threshold": float,
}
_KINDS = {
    "bireduct": _Kind(
        {
            "method": str.lower,
            "similarity": str.lower,
            "epsilon": float,
            "ranking": str.lower,
            "local-search": _yes_or_no,
            "runs": int,
            "particles": int,
            "iterations": int,
            "max-speed": int,
        },
        _bireduct,
        _bireduct_defaults,
    ),
    "select": _Kind(
        {
            "rows": _size,
            "columns": _size,
            "function": str.lower,
            "optimizer": str.lower,
            "per-class": _yes_or_no,
            "budget": float,
            "cost": _repeatable,
            **_FUNCTION_SETTINGS,
        },
        _select,
        _select_defaults,
        _select_arguments,
    ),
    _SAMPLE: _Kind({"rows": _size}, _sample, check=_check_sample),
}


@dataclass(frozen=True)
class Reducer:
    """A kind of reduction and its settings, not yet fitted to anything."""

    kind: str
    settings: Mapping[str, Any]

    @property
    def text(self) -> str:
        """The same however the settings were spelt or ordered. Stored batches are keyed by it."""
        pairs = (
            f"{name}={spelt}"
            for name, value in sorted(self.settings.items())
            for spelt in (map(_quoted, value) if isinstance(value, tuple) else [str(value).lower()])
        )
        return " ".join([self.kind, *pairs])

    @property
    def with_defaults(self) -> dict[str, Any]:
        return _KINDS[self.kind].defaults(self.settings) | dict(self.settings)

    @property
    def arguments(self) -> dict[str, Any]:
        return {name.replace("-", "_"): value for name, value in self.with_defaults.items()}

    def fit(self, training: Dataset, seed: int) -> _Kept:
        try:
            return _KINDS[self.kind].reduce(training, self.arguments | {"seed": seed % 2**63})
        except InputError as error:
            message = f'in {_name()} "{self.text}": {marked_cause(error)}'
            if marked_cause(error) != error.message:
                message += " Its settings go inside the quotes."
            raise InputError(message, error.path, error.line) from error


def parse_reduction(text: str) -> Reducer:
    """Read ``select rows=10%``, or the command's own spelling, ``select --rows 10%``."""
    reduction = unchecked_reduction(text)
    _KINDS[reduction.kind].check(reduction.arguments)
    return reduction


def is_sample(text: str) -> bool:
    """Whether a reduction's `Reducer.text` draws rows at random, as for a learning curve."""
    return text.split()[0] == _SAMPLE


def unchecked_reduction(text: str) -> Reducer:
    if not isinstance(text, str) or not (found := _words(text)):
        raise InputError(f"{_name()} needs a method and its settings, {_EXAMPLES}.")
    if SWEPT_VALUES.search(text):
        raise InputError(
            f"{_name()} takes one value of each setting here. "
            f"{either('run_batch', 'wekarank batch')} runs a sweep."
        )
    kind, *words = found
    known = _KINDS[one_of(f"the method of {_name()}", kind, _KINDS)].settings
    settings: dict[str, Any] = {}
    for word in words:
        name, has_value, spelt = word.removeprefix("--").partition("=")
        name = name.replace("_", "-")
        if not has_value and known.get(name.removeprefix("no-")) is _yes_or_no:
            name, spelt = name.removeprefix("no-"), str(name in known)
        if name not in known:
            raise InputError(
                f"{_name()} {kind} has no setting {name!r}.{did_you_mean(name, known)} "
                f"Its settings are {', '.join(known)}."
            )
        try:
            value = known[name](spelt)
        except ValueError:
            raise InputError(f"{_name()} cannot read {word!r}. Write it {_EXAMPLES}.") from None
        repeats = isinstance(value, tuple)
        settings[name] = tuple(sorted(settings.get(name, ()) + value)) if repeats else value
    return Reducer(kind, settings)


def _words(text: str) -> list[str]:
    """Split at spaces and commas outside quotes."""
    lexer = shlex.shlex(re.sub(r"--([\w-]+)\s+(?!--)(?=\S)", r"\1=", text), posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.whitespace += ",\xa0"
    try:
        return list(lexer)
    except ValueError:
        raise InputError(f"{_name()} has a quote that is not closed: {text!r}.") from None


def _quoted(text: str) -> str:
    return (
        text if re.fullmatch(r"[\w.=+-]+", text) else '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
    )


def _name() -> str:
    return argument("reduce")


def named_function(texts: Sequence[str], settings: Mapping[str, Any]) -> Any:
    """The function of texts such as ``jmi`` or ``graph-cut=2``.

    Each setting goes to every named function that takes it.
    """
    from wekarank.submodular import CHOICES, Function

    functions, flag = CHOICES["function"], argument("function")
    given = {name: value for name, value in settings.items() if value is not None}
    weights: dict[str, float] = {}
    for text in texts:
        name, has_weight, weight = text.partition("=")
        if one_of(flag, name, functions) in weights:
            raise InputError(f"{flag} names {name} twice. Name it once, with a weight.")
        try:
            weights[name] = float(weight) if has_weight else 1.0
        except ValueError:
            raise InputError(f"a weight is a number, as in {name}=0.5, not {weight!r}.") from None
    for setting in given:
        owners = [name for name, taken in functions.items() if setting in taken]
        if not weights.keys() & owners:
            raise InputError(
                f"{argument(setting)} does nothing with {' or '.join(weights)}. "
                f"It is for {flag} {', '.join(owners)}."
            )
    mixture = {
        Function(name, **{key: given[key] for key in functions[name] if key in given}): weight
        for name, weight in weights.items()
    }
    return next(iter(mixture)) if list(weights.values()) == [1] else mixture


def named_costs(texts: Sequence[str]) -> str | dict[str, float] | None:
    """The attribute that holds the rows' costs, or columns' costs from texts such as ``age=2``."""
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    costs: dict[str, float] = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        if name in costs:
            raise InputError(f"{argument('cost')} names {name!r} twice. Name it once.")
        try:
            costs[name] = float(number)
        except ValueError:
            raise InputError(f"a column's cost is written as in age=2, not {text!r}.") from None
    return costs or None


def _refuse_strings(data: Dataset) -> None:
    for attribute in data.attributes:
        if attribute.kind == "string":
            raise InputError(
                f"{_name()} cannot select among the words of the string {attribute.name!r}. "
                f"{either('Drop it', 'Leave it out with --ignore')}, or select words with a "
                f"Weka learner and {argument('filters', 'AttributeSelection')}.",
                data.source,
            )
