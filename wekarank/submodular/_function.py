"""Naming a set function and its settings."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from wekarank.submodular._entry_sums import INCREMENTS
from wekarank.submodular._objective import SetFunction
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument
from wekarank.support.pickling import Pickled


class Traits(NamedTuple):
    """A built-in function's settings, and what it asks of the data and of the optimiser."""

    settings: tuple[str, ...] = ()
    similarity: str | None = None
    needs_class: bool = False
    non_negative: bool = False
    submodular: bool = True


FUNCTIONS = {
    "feature-based": Traits(("concave", "weights"), non_negative=True),
    "max-coverage": Traits(("binarize",), non_negative=True),
    "facility-location": Traits(("similarity", "neighbors"), "euclidean"),
    "saturated-coverage": Traits(("similarity",), "euclidean"),
    "graph-cut": Traits(("similarity", "alpha"), "euclidean"),
    "sum-redundancy": Traits(("similarity",), "euclidean"),
    "log-determinant": Traits(("similarity", "alpha"), "gaussian"),
    "herding": Traits(("similarity",), "gaussian", submodular=False),
    "jmi": Traits(needs_class=True, submodular=False),
    "cmim": Traits(needs_class=True),
    "mutual-information": Traits(needs_class=True, submodular=False),
    "two-phase": Traits(("threshold",), needs_class=True, submodular=False),
}
METRICS = ("euclidean", "cosine", "correlation", "gaussian")


@dataclass(frozen=True, eq=False, repr=False)
class Function(Pickled):
    """A built-in set function with settings. Its name alone stands for the defaults.

    Parameters
    ----------
    name
        ``feature-based``, ``max-coverage``, ``facility-location``, ``saturated-coverage``,
        ``graph-cut``, ``sum-redundancy``, ``log-determinant``, ``herding``, ``jmi``,
        ``cmim``, ``mutual-information`` or ``two-phase``.
    concave
        Feature-based: ``sqrt`` (the default), ``log`` for ln(1 + c), ``sigmoid`` for c/(1 + c).
    weights
        Feature-based: a non-negative weight for each feature.
    binarize
        Max coverage: count every non-zero value as 1.
    similarity
        ``euclidean``, ``gaussian``, ``cosine``, ``correlation``, a symmetric non-negative matrix,
        or ``precomputed`` if the data is that matrix. The default is ``gaussian`` for
        log-determinant and herding, and else ``euclidean``.
    neighbors
        Facility location: approximate, with this many candidates for each point, such as 50.
    alpha
        Graph cut: the weight of coverage against redundancy. Log-determinant: the scale of the
        similarities. 1 by default.
    threshold
        Two-phase: the information, in bits, that a column must exceed; 0 by default.

    Raises
    ------
    InputError
        If the name is unknown, or a setting is out of range or not for this function.

    Examples
    --------
    >>> Function("graph-cut", similarity="cosine", alpha=2)
    Function('graph-cut', similarity='cosine', alpha=2)
    """

    _public_name = "wekarank.submodular.Function"

    name: str
    _: KW_ONLY
    concave: str | None = None
    weights: ArrayLike | None = None
    binarize: bool | None = None
    similarity: Any = None
    neighbors: int | None = None
    alpha: float | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        one_of("the function", self.name, FUNCTIONS)
        for setting in _given_settings(self):
            if setting not in FUNCTIONS[self.name].settings:
                owners = ", ".join(n for n, row in FUNCTIONS.items() if setting in row.settings)
                raise InputError(f"{setting} has no effect on {self.name}. It is for {owners}.")
        if self.concave is not None:
            one_of("concave", self.concave, INCREMENTS)
        if isinstance(self.similarity, str):
            one_of("similarity", self.similarity, (*METRICS, "precomputed"))
            if (self.name, self.similarity) == ("log-determinant", "euclidean"):
                raise InputError(
                    "log-determinant needs a similarity with no negative eigenvalue, which "
                    "euclidean is not. Use gaussian, cosine or correlation."
                )
        if self.neighbors is not None:
            whole_number(argument("neighbors"), self.neighbors, 2, 1000)
        for setting in ("alpha", "threshold"):
            if getattr(self, setting) is not None:
                _check_non_negative(argument(setting), getattr(self, setting))

    def __repr__(self) -> str:
        settings = (f", {name}={value!r}" for name, value in _given_settings(self).items())
        return f"Function({self.name!r}{''.join(settings)})"


Single: TypeAlias = str | Function | SetFunction
#: A name, a `Function`, a custom function, or a mixture that maps those to their weights.
FunctionLike: TypeAlias = Single | Mapping[Any, float]


@dataclass(frozen=True)
class Terms:
    """A function as a sum with positive weights."""

    parts: tuple[tuple[float, Function | SetFunction], ...]

    @classmethod
    def of(cls, function: FunctionLike) -> "Terms":
        if not isinstance(function, Mapping):
            return cls(((1.0, _single(function)),))
        for weight in function.values():
            _check_non_negative("a mixture's weight", weight)
        every = [(float(weight), _single(part)) for part, weight in function.items()]
        terms = cls(tuple(part for part in every if part[0] > 0))
        if not terms.parts:
            raise InputError("a mixture needs at least one function with a weight above 0.")
        if terms.has("two-phase"):
            raise InputError("two-phase is a filter with no objective, so it cannot be mixed.")
        return terms

    def __str__(self) -> str:
        return " + ".join(
            ("" if weight == 1 else f"{weight:g} × ") + _describe(part)
            for weight, part in self.parts
        )

    @property
    def built_in(self) -> list[Function]:
        return [part for _, part in self.parts if isinstance(part, Function)]

    def has(self, *names: str) -> bool:
        return any(part.name in names for part in self.built_in)

    def is_only(self, *names: str) -> bool:
        return len(self.parts) == 1 and self.has(*names)

    @property
    def needs_class(self) -> bool:
        return any(FUNCTIONS[part.name].needs_class for part in self.built_in)

    @property
    def not_submodular(self) -> str | None:
        """The name of a part whose gains can grow, if there is one."""
        names = (part.name for part in self.built_in if not FUNCTIONS[part.name].submodular)
        return next(names, None)

    @property
    def forbidding_negatives(self) -> str | None:
        """The name of a part that needs non-negative values, if there is one."""
        parts = (part for part in self.built_in if FUNCTIONS[part.name].non_negative)
        return next((part.name for part in parts if not part.binarize), None)

    @property
    def reads_magnitudes(self) -> bool:
        """Whether rescaling a column could change the result."""
        blind = [
            part for part in self.built_in if FUNCTIONS[part.name].needs_class or part.binarize
        ]
        return len(blind) < len(self.parts)


def _given_settings(function: Function) -> dict[str, Any]:
    values = {field.name: getattr(function, field.name) for field in fields(function)[1:]}
    return {name: value for name, value in values.items() if value is not None}


def _describe(part: Function | SetFunction) -> str:
    if not isinstance(part, Function):
        return getattr(part, "__name__", "custom")
    settings = ", ".join(
        f"{name}={value}" if value is not True and isinstance(value, str | Real) else name
        for name, value in _given_settings(part).items()
    )
    return f"{part.name} ({settings})" if settings else part.name


def _single(function: object) -> Function | SetFunction:
    if isinstance(function, str):
        return Function(function)
    if isinstance(function, Function) or callable(function):
        return function
    raise InputError(
        "function must be a name, a Function, a callable, or a dict from those to weights, "
        f"not {function!r}."
    )


def _check_non_negative(name: str, value: object) -> None:
    if not (isinstance(value, Real) and math.isfinite(value) and 0 <= float(value) <= 1e30):
        raise InputError(f"{name} must be a number from 0 to 1e30, not {value!r}.")
