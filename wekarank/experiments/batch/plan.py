"""What a batch is to do, as plain data that the store keeps."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from wekarank.ranking.rules import MAX_CLASSES, Mode, Protocol

METHODS = ("benchmark", "cascade")
NO_REDUCTION = "none"
#: As k is cut to each data set's number of classes, this k lists them all.
ALL_CLASSES = MAX_CLASSES


@dataclass(frozen=True)
class Scheme:
    """A learner and how it is evaluated.

    ``learner`` is its short name in tables, ``text`` the line as given, and ``command`` the class
    with every option. ``jars`` is a digest of the user's own jars, if the learner comes from any.
    """

    learner: str
    text: str
    command: str
    jars: str
    k: int
    folds: int
    mode: Mode
    reduction: str = NO_REDUCTION

    @property
    def name(self) -> str:
        is_full = self.reduction == NO_REDUCTION
        return self.learner if is_full else f"{self.learner} + {self.reduction}"

    @property
    def class_name(self) -> str:
        """Without its package."""
        return self.command.split()[0].rpartition(".")[2]

    @property
    def k_text(self) -> str:
        return "all" if self.k >= ALL_CLASSES else str(self.k)


class Entry(NamedTuple):
    """One method of one scheme, on some data sets. The numbers are positions in the plan."""

    scheme: int
    method: str
    datasets: tuple[int, ...]


class Unit(NamedTuple):
    """One cross-validation: the least that is stored, retried or timed out. ``run`` is 1-based."""

    dataset: int
    scheme: int
    run: int
    methods: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """``from_original`` says that the original program's JSON file described it."""

    datasets: tuple[str, ...]
    schemes: tuple[Scheme, ...]
    entries: tuple[Entry, ...]
    runs: int
    seed: int
    protocol: Protocol
    from_original: bool = False

    @cached_property
    def units(self) -> list[Unit]:
        """By data set, scheme and run. The store numbers units in this order."""
        wanted: dict[tuple[int, int], set[str]] = {}
        for scheme, method, datasets in self.entries:
            for dataset in datasets:
                wanted.setdefault((dataset, scheme), set()).add(method)
        return [
            Unit(*pair, run, tuple(sorted(wanted[pair])))
            for pair in sorted(wanted)
            for run in range(1, self.runs + 1)
        ]

    def seed_of(self, run: int) -> int:
        return self.seed + run - 1

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Plan":
        entries = (Entry(scheme, method, tuple(on)) for scheme, method, on in content["entries"])
        parts: dict[str, Any] = {
            "datasets": tuple(content["datasets"]),
            "schemes": tuple(Scheme(**scheme) for scheme in content["schemes"]),
            "entries": tuple(entries),
        }
        return cls(**content | parts)
