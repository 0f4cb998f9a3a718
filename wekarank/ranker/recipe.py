"""Every setting with which a ranker is trained, apart from its learner and data."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from wekarank.cascade.methods import CASCADE, METHODS, Method, method_named
from wekarank.cascade.model_cache import Eviction, check_static_size
from wekarank.cascade.reductions import parse_reduction
from wekarank.cascade.splits import Splitting
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import DEFAULT_K, MODES, Mode, list_length
from wekarank.ranker import conformal
from wekarank.support.checks import one_of, share
from wekarank.support.errors import InputError, argument

CalibrationKind: TypeAlias = Literal["holdout", "cv"]

CALIBRATIONS = ("holdout", "cv")
DEFAULT_CALIBRATION_SHARE = 0.25


@dataclass(frozen=True)
class Recipe:
    """See `wekarank.CascadeRanker`. Old pickles lack what follows ``seed``, and get the defaults.

    ``splitting`` says which rows stay together in calibration, and names a column that is no
    feature. With ``k_is_default``, `suited_to` chooses ``k``.
    """

    k: int
    mode: Mode = "dynamic"
    eviction: Eviction = field(default_factory=Eviction)
    reduce: str | None = None
    seed: int = 1
    k_is_default: bool = False
    method: str = CASCADE
    confidence: float | None = None
    per_class: bool = False
    calibration: CalibrationKind = "holdout"
    calibration_share: float = DEFAULT_CALIBRATION_SHARE
    splitting: Splitting = Splitting(folds=10, seed=1)  # noqa: RUF009
    warm: bool = False

    @property
    def method_kind(self) -> Method:
        return METHODS[self.method]

    @property
    def depth(self) -> int:
        """How many levels of models the lists need."""
        return self.method_kind.depth(self.k)

    def suited_to(self, data: Dataset) -> "Recipe":
        """The settings once checked, with ``k`` and the split's column settled for this data."""
        one_of(argument("mode"), self.mode, MODES)
        method = method_named(self.method)
        data.require_two_classes()
        default = default_depth(self.per_class) if self.confidence is not None else DEFAULT_K
        given = None if self.k_is_default else self.k
        k = list_length(given, len(data.classes), data.source, default)
        if self.mode == "static":
            check_static_size(len(data.classes), method.depth(k))
        if self.warm and (self.mode == "static" or not method.is_deep):
            raise InputError(
                f"{argument('warm')} applies only to a dynamic cascade. A static one, and "
                "every other method, has all its models already."
            )
        reduce = None if self.reduce is None else parse_reduction(self.reduce).text
        splitting = self.splitting
        for name in set(data.names) - set(splitting.features(data).names):
            splitting = replace(splitting, split_column=name)
        return replace(self._with_checked_promise(), k=k, reduce=reduce, splitting=splitting)

    def _with_checked_promise(self) -> "Recipe":
        confidence = argument("confidence")
        calibration = argument("calibration")
        one_of(calibration, self.calibration, CALIBRATIONS)
        if self.splitting.splitter is not None and self.calibration != "cv":
            raise InputError("folds applies only with calibration='cv'.")
        if self.confidence is None:
            if self.per_class or self.calibration == "cv":
                idle = argument("per_class") if self.per_class else calibration
                raise InputError(f"{idle} applies only with {confidence}.")
            return self
        part = argument("calibration_share")
        return replace(
            self,
            confidence=share(confidence, self.confidence),
            per_class=bool(self.per_class),
            calibration_share=share(part, self.calibration_share),
        )


def default_depth(per_class: bool) -> int:
    """Lists by class go on past the limit, and one low threshold takes every row down to it."""
    return DEFAULT_K if per_class else conformal.DEFAULT_DEPTH
