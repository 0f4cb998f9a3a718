"""From a user's settings to a checked plan."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.settings import JavaSettings
from wekarank.experiments.batch.plan import METHODS, NO_REDUCTION, Entry, Plan, Scheme
from wekarank.experiments.batch.sources import Source
from wekarank.models.learners import as_text_if_wrapped
from wekarank.models.reduction import parse_reduction
from wekarank.ranking.rules import DEFAULT_K, MODES, PROTOCOLS, Mode, Protocol
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError

MAX_RUNS = 10_000
MAX_UNITS = 1_000_000


def plan_grid(
    sources: Sequence[Source],
    learners: Any,
    reductions: str | Iterable[str | None] | None,
    *,
    k: int | None,
    folds: int,
    runs: int,
    seed: int,
    protocol: Protocol,
    mode: Mode,
) -> Plan:
    """Every learner with every reduction on every data set."""
    length = DEFAULT_K if k is None else whole_number("k", k, 1)
    folds = whole_number("folds (-x)", folds, 2)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    seed = whole_number("seed", seed, -(2**63), 2**63 - runs)
    one_of("protocol", protocol, PROTOCOLS)
    one_of("mode", mode, MODES)
    ways, given = _reductions(reductions), _listed(learners)
    if (count := len(sources) * len(given) * len(ways) * runs) > MAX_UNITS:
        raise InputError(
            f"this batch has {count:,} cross-validations, past the limit of {MAX_UNITS:,}. "
            "Split it, or use fewer runs."
        )
    schemes = tuple(
        scheme_of(learner, length, folds, mode, way) for learner in _learners(given) for way in ways
    )
    if len({scheme.name for scheme in schemes}) < len(schemes):
        # Classes of one name in different packages.
        schemes = tuple(replace(scheme, learner=scheme.command) for scheme in schemes)
    everywhere = tuple(range(len(sources)))
    entries = (Entry(at, method, everywhere) for at in range(len(schemes)) for method in METHODS)
    names = tuple(source.name for source in sources)
    return Plan(names, schemes, tuple(entries), runs, seed, protocol)


def scheme_of(
    learner: WekaLearner, k: int, folds: int, mode: Mode, reduction: str = NO_REDUCTION
) -> Scheme:
    names = _short_text(learner), learner.text, learner.command
    return Scheme(*names, _jars_digest(learner.command), k, folds, mode, reduction)


def _jars_digest(command: str) -> str:
    """Whoever is writing a learner rebuilds its jar, and its old results must not be reused."""
    classes = [f"{name.replace('.', '/')}.class" for name in re.findall(r"[\w.$]+", command)]
    digests = []
    for jar in map(Path, JavaSettings.from_environment().jars):
        if jar.is_dir():
            is_used = any(os.path.isfile(jar / name) for name in classes)  # noqa: PTH113
            files = sorted(jar.rglob("*.class")) if is_used else []
        else:
            with zipfile.ZipFile(jar) as archive:
                files = [jar] if set(classes) & set(archive.namelist()) else []
        digests += [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return hashlib.sha256("".join(digests).encode()).hexdigest() if digests else ""


def _short_text(learner: WekaLearner) -> str:
    """The line as given, without package names, and without options that are all the defaults."""
    if learner.command == WekaLearner(learner.class_name).command:
        return learner.name
    _, *options = learner.text.removeprefix("Scheme:").split()
    return re.sub(r"\bweka\.(?:[a-z]\w*\.)+", "", " ".join([learner.name, *options]))


def _listed(given: Any) -> list[Any]:
    given = as_text_if_wrapped(given)
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if is_many and not hasattr(given, "fit") else [given]


def _learners(given: Sequence[Any]) -> list[WekaLearner]:
    if not given:
        raise InputError('a batch needs a learner, as in: -W J48 -W "IBk -K 5"')
    learners: dict[str, WekaLearner] = {}
    for text in map(as_text_if_wrapped, given):
        if not isinstance(text, str):
            raise InputError(
                f"a batch's learners are Weka lines such as 'IBk -K 5', not {text!r}. "
                "For a scikit-learn classifier, call cross_validate."
            )
        learner = WekaLearner(text)
        if learner.command in learners:
            raise InputError(
                f"{learners[learner.command].text!r} and {text!r} are the same learner with the "
                "same options. Leave one out."
            )
        learners[learner.command] = learner
    return list(learners.values())


def _reductions(given: str | Iterable[str | None] | None) -> list[str]:
    ways = [_canonical(text) for text in _listed(given)] or [NO_REDUCTION]
    for way in ways:
        if ways.count(way) > 1:
            raise InputError(f"the reduction {way!r} is given twice. Leave one out.")
    return ways


def _canonical(text: str | None) -> str:
    if text is None or str(text).strip().lower() == NO_REDUCTION:
        return NO_REDUCTION
    return parse_reduction(text).text
