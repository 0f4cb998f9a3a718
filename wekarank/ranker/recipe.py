"""Every setting with which a ranker is trained, as the user gave it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

from wekarank.cascade.learner import unwrapped
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import CASCADE, METHODS, Method, checked_length, method_named
from wekarank.cascade.model_cache import MODES, Eviction, Mode
from wekarank.cascade.reductions import parse_reduction
from wekarank.cascade.splits import Splitting, choose_folds, column_splits
from wekarank.cascade.text import DEFAULT_LEARNER, with_defaults
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import DEFAULT_K, cut_length
from wekarank.ranker.thresholds import DEFAULT_DEPTH, Rated, among_the_rest, rate, struck_out
from wekarank.support.arrays import Bools, Floats
from wekarank.support.checks import one_of, share, whole_number
from wekarank.support.errors import InputError, argument

CalibrationKind: TypeAlias = Literal["holdout", "cv"]

CALIBRATIONS = ("holdout", "cv")
DEFAULT_CALIBRATION_SHARE = 0.25
DEFAULT_FOLDS = 10
#: Stands for ``folds`` that a model file could not hold, so that no others are taken for them.
LOST_FOLDS = "your own, which a model file does not keep"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The parameters of `wekarank.CascadeRanker`, checked as far as they can be without data.

    ``columns`` holds ``group``, ``time`` and the like, and ``random_state`` is always a number.
    Training settles a ``calibration`` of None, and saving a ``mode`` of None.
    """

    learner: Any = DEFAULT_LEARNER
    k: int | None = None
    method: str = CASCADE
    filters: Any = None
    mode: Mode | None = None
    warm: bool = False
    confidence: float | None = None
    per_class: bool = False
    calibration: CalibrationKind | None = None
    calibration_share: float = DEFAULT_CALIBRATION_SHARE
    folds: Any = DEFAULT_FOLDS
    columns: Mapping[str, Any] = field(default_factory=dict)
    reduce: str | None = None
    heap_threshold: float = Eviction.heap_threshold
    drop_share: float = Eviction.drop_share
    max_models: int | None = None
    random_state: int = 1

    @classmethod
    def of(cls, **parameters: Any) -> Self:
        """From flat `parameters`. What the user may change later is copied."""
        for name in ("learner", "method"):
            if name in parameters and parameters[name] is None:
                del parameters[name]
        columns = {name: parameters.pop(name, None) for name in column_splits()}
        for name in parameters.keys() & {"learner", "filters"}:
            parameters[name] = _copied(parameters[name])
        if isinstance(parameters.get("folds"), Iterator):
            parameters["folds"] = list(parameters["folds"])
        given = {name: column for name, column in columns.items() if column is not None}
        return cls(**parameters, columns=given)

    def with_default_learner(self, data: Dataset, method: str | None) -> Self:
        """For a user who named no learner, and this ``method``. Only a cascade can be warm."""
        methods = None if method is None and not self.warm else [self.method]
        learner, methods = with_defaults(None, methods, data, self.filters, self.columns.values())
        return replace(self, learner=learner, method=methods[0] if methods else self.method)

    def parameters(self) -> dict[str, Any]:
        """As `of` and `wekarank.CascadeRanker` take them."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        columns = own.pop("columns")
        return {**own, **columns}

    def __post_init__(self) -> None:
        seed = whole_number(argument("random_state"), self.random_state, 0)
        vars(self).update(random_state=seed, warm=bool(self.warm), per_class=bool(self.per_class))
        if self.mode is not None:
            one_of(argument("mode"), self.mode, MODES)
        is_deep = method_named(self.method).is_deep
        if self.warm and (self.mode == "static" or not is_deep):
            raise InputError(
                f"{argument('warm')} applies only to a dynamic cascade. A static one, and "
                "every other method, has all its models already."
            )
        self._check_promise()
        # Each of these checks its own settings.
        _ = self.eviction, self.reduction

    def _check_promise(self) -> None:
        kind = one_of(argument("calibration"), self.calibration_kind, CALIBRATIONS)
        if self._splitting.splitter is not None and kind != "cv":
            raise InputError("folds applies only with calibration='cv'.")
        if self.confidence is not None:
            for name in ("confidence", "calibration_share"):
                vars(self)[name] = share(argument(name), getattr(self, name))
        elif self.per_class or self.calibration == "cv":
            idle = argument("per_class" if self.per_class else "calibration")
            raise InputError(f"{idle} applies only with {argument('confidence')}.")

    @property
    def calibration_kind(self) -> CalibrationKind:
        """Held-out rows are too few for rare classes, and in time they are the most useful ones."""
        if self.calibration is not None:
            return self.calibration
        may_choose = self.confidence and self.calibration_share == DEFAULT_CALIBRATION_SHARE
        needs_folds = self.per_class or self._splitting.split_kind.is_ordered
        return "cv" if may_choose and needs_folds else "holdout"

    @property
    def method_kind(self) -> Method:
        return METHODS[self.method]

    @cached_property
    def eviction(self) -> Eviction:
        return Eviction(self.heap_threshold, self.drop_share, self.max_models)

    @cached_property
    def reduction(self) -> str | None:
        """``reduce`` in its one spelling."""
        return None if self.reduce is None else parse_reduction(self.reduce).text

    @cached_property
    def _splitting(self) -> Splitting:
        is_lost = isinstance(self.folds, str) and self.folds == LOST_FOLDS
        seed = self.random_state % 2**63
        how = choose_folds(DEFAULT_FOLDS if is_lost else self.folds, seed, columns=self.columns)
        return replace(how, split="given", folds=None) if is_lost else how

    def splitting_of(self, header: Dataset) -> Splitting:
        """Which rows stay together in calibration. Any column is named, and is no feature."""
        how = self._splitting
        dropped = set(header.names) - set(how.features(header).names)
        return replace(how, split_column=dropped.pop()) if dropped else how

    def rated(
        self, ranking: Ranking, class_weights: Floats, k: int, excluded: Bools | None = None
    ) -> Rated:
        """Each row's classes that are not ``excluded``, rated as the promise needs."""
        ranking = among_the_rest(ranking, excluded)
        rated = rate(self.method_kind, ranking, class_weights, k, past_limit=self.per_class)
        return replace(rated, order=struck_out(rated.order, excluded))

    def length_for(self, data: Dataset) -> int:
        """``k`` once checked, or the default, cut to this data's number of classes."""
        data.require_two_classes()
        default = DEFAULT_K if self.confidence is None else default_depth(self.per_class)
        k = cut_length(self.k, len(data.classes))
        return checked_length(k, data, self.mode, [self.method], default)


def default_depth(per_class: bool) -> int:
    """Lists by class go on past the limit, and one low threshold takes every row down to it."""
    return DEFAULT_K if per_class else DEFAULT_DEPTH


def _copied(given: Any) -> Any:
    if type(given) in (list, tuple):
        return type(given)(map(_copied, given))
    if hasattr(given, "__sklearn_clone__") and not isinstance(given, type):
        return given.__sklearn_clone__()
    return unwrapped(given)
