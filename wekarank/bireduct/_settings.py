"""Checking a reduction's settings, and filling in those left out."""

from dataclasses import dataclass
from numbers import Real

from wekarank.bireduct._distance import SIMILARITIES
from wekarank.bireduct._ranking import RANKINGS
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, warn

METHODS = ("psobr", "hsfsbr", "sfrifs")

MAX_PARTICLES = 10_000
MAX_ITERATIONS = 100_000
MAX_RUNS = 1_000


@dataclass(frozen=True)
class Settings:
    """The arguments of `find_bireduct`. None is "not given", and after `checked`, "not used"."""

    method: str = "psobr"
    similarity: str = "sim3"
    epsilon: float | None = None
    ranking: str | None = None
    particles: int | None = None
    iterations: int | None = None
    max_speed: int | None = None
    seed: int | None = 1
    local_search: bool | None = None
    runs: int | None = None

    def checked(self, n_features: int) -> "Settings":
        method = one_of(argument("method"), self.method, METHODS)
        similarity = one_of(argument("similarity"), self.similarity, SIMILARITIES)
        epsilon = _checked_epsilon(0.2 if self.epsilon is None else self.epsilon)
        seed = whole_number(argument("seed"), self.seed, 0)
        if method == "sfrifs":
            self._refuse("ranking", "particles", "iterations", "max_speed", "local_search", "runs")
            if self.epsilon is not None:
                warn("sfrifs ignores epsilon. To choose how many rows may go, use psobr or hsfsbr.")
            return Settings(method, similarity, seed=None)
        max_speed = None
        if method == "psobr":
            max_speed = self._count("max_speed", max(1, n_features // 3), n_features)
        else:
            self._refuse("max_speed")
        ranking = "fitness" if self.ranking is None else self.ranking
        return Settings(
            method,
            similarity,
            epsilon,
            one_of(argument("ranking"), ranking, RANKINGS),
            self._count("particles", 20, MAX_PARTICLES),
            self._count("iterations", 20, MAX_ITERATIONS),
            max_speed,
            seed,
            True if self.local_search else None,
            None if self.runs is None else self._count("runs", 1, MAX_RUNS),
        )

    def expected_steps(self, n_features: int) -> int:
        """The subsets that a run judges. A feature adds about one, or ten in a local search."""
        searched = (self.particles or 0) * ((self.iterations or 0) + 1)
        return searched + n_features * (10 if self.local_search else 1)

    def _count(self, name: str, default: int, high: int) -> int:
        value = getattr(self, name)
        return default if value is None else whole_number(argument(name), value, 1, high)

    def _refuse(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise InputError(
                    f"{argument(name)} would do nothing with the method {self.method}. "
                    "Leave it out, or use psobr."
                )


def _checked_epsilon(value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < 1:
        return float(value)
    raise InputError(
        f"{argument('epsilon')} must be at least 0 and below 1, not {value!r}. "
        "It is the share of rows that may be dropped, as in 0.2 for a fifth."
    )
