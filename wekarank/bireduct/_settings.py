"""Checking a reduction's settings, and filling in those left out."""

from dataclasses import dataclass
from numbers import Real

from wekarank.bireduct._distance import SIMILARITIES
from wekarank.bireduct._ranking import RANKINGS
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, warn

METHODS = ("psobr", "hsfsbr", "sfrifs")

MAX_PARTICLES = 10_000
MAX_ITERATIONS = 100_000


@dataclass(frozen=True)
class Settings:
    """The arguments of `find_bireduct`. None is "not given", and after `checked`, "not used"."""

    method: str
    similarity: str
    epsilon: float | None = None
    ranking: str | None = None
    particles: int | None = None
    iterations: int | None = None
    max_speed: int | None = None
    seed: int | None = 1

    def checked(self, n_features: int) -> "Settings":
        method = one_of("method", self.method, METHODS)
        similarity = one_of("similarity", self.similarity, SIMILARITIES)
        epsilon = _checked_epsilon(0.2 if self.epsilon is None else self.epsilon)
        seed = whole_number("seed", self.seed, 0)
        if method == "sfrifs":
            self._refuse("ranking", "particles", "iterations", "max_speed")
            if self.epsilon is not None:
                warn("sfrifs ignores epsilon. To choose how many rows may go, use psobr or hsfsbr.")
            return Settings(method, similarity, seed=None)
        max_speed = None
        if method == "psobr":
            max_speed = self._count("max_speed", max(1, n_features // 3), n_features)
        else:
            self._refuse("max_speed")
        return Settings(
            method,
            similarity,
            epsilon,
            one_of("ranking", "fitness" if self.ranking is None else self.ranking, RANKINGS),
            self._count("particles", 20, MAX_PARTICLES),
            self._count("iterations", 20, MAX_ITERATIONS),
            max_speed,
            seed,
        )

    def _count(self, name: str, default: int, high: int) -> int:
        value = getattr(self, name)
        return default if value is None else whole_number(_spelled(name), value, 1, high)

    def _refuse(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(
                    f"{_spelled(name)} would do nothing with the method {self.method}. "
                    "Leave it out, or use psobr."
                )


def _spelled(name: str) -> str:
    """A setting's name, and its flag where the command line spells it differently."""
    return f"{name} (--{name.replace('_', '-')})" if "_" in name else name


def _checked_epsilon(value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < 1:
        return float(value)
    raise InputError(
        f"epsilon must be at least 0 and below 1, not {value!r}. "
        "It is the share of rows that may be dropped, as in 0.2 for a fifth."
    )
