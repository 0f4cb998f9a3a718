"""A batch's learners: their names and sweeps, and what tells one's results from another's."""

import inspect
import itertools
import math
import os
import pickle
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wekarank.batch.plan import Scheme
from wekarank.bridge.dependencies import outside_digest
from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.learner import choose_learner, weka_line
from wekarank.cascade.model_cache import Mode
from wekarank.support.errors import InputError, either, shown

MAX_SWEEP = 1_000

_NAMED = re.compile(r"""\s*((?:(?!\s-)[^="'])+?)\s*=\s*(\S.*)""", re.DOTALL)
#: Only a whole word, so that the braces of a regular expression or a list of delimiters stay.
_CHOICES = re.compile(r"""(?<![^\s"'])\{([^{}"']*,[^{}"']*)\}(?![^\s"'\\])""")


@dataclass(frozen=True)
class GivenLearner:
    """One learner before it is checked: a Weka line, or a scikit-learn classifier."""

    given: Any
    name: str | None = None
    sweep: str = ""
    swept: dict[str, str] = field(default_factory=dict)

    def checked(
        self, k: int, folds: int | None, mode: Mode, filters: Sequence[str] = ()
    ) -> tuple[Scheme, Any]:
        """Its scheme on the full data, and the learner in the form that a job carries."""
        plain = choose_learner(self.given)
        learner = choose_learner(self.given, filters=filters) if filters else plain
        if isinstance(plain, WekaLearner) and isinstance(learner, WekaLearner):
            name, text, carried = self.name or plain.short_text, plain.text, learner.text
            learner.check_parts()
            outside = outside_digest(learner.command)
        else:
            name, text, carried = self.name or plain.command, plain.command, self.given
            outside = _python_digest(self.given)
        scheme = Scheme(name, text, learner.command, outside, k, folds, mode)
        is_weka = isinstance(carried, str)
        return replace(scheme, is_weka=is_weka, sweep=self.sweep, swept=self.swept), carried


def listed(given: Any) -> list[Any]:
    """One thing or several. An ensemble or a pipeline is one, though it can be iterated."""
    is_one = weka_line(given) is not None or hasattr(given, "fit")
    return [given] if is_one or not isinstance(given, Iterable) else list(given)


def given_learners(learners: Any) -> list[GivenLearner]:
    """With names taken off and sweeps expanded. A mapping's keys are names. Needs no Java."""
    found: list[GivenLearner] = []
    for entry in [learners] if isinstance(learners, Mapping) else listed(learners):
        pairs = entry.items() if isinstance(entry, Mapping) else [_split_name(entry)]
        for name, given in pairs:
            found += _expanded(given, None if name is None else str(name))
    if not found:
        example = either('["J48", "IBk -K 5"]', '-W J48 -W "IBk -K 5"')
        raise InputError(f"a batch needs a learner, as in: {example}")
    return found


def require_distinct(schemes: Sequence[Scheme]) -> None:
    """Refuse the same learner twice, and two under one name."""
    by_work: dict[tuple[str, str], Scheme] = {}
    by_name: dict[str, Scheme] = {}
    for scheme in schemes:
        if (other := by_work.setdefault((scheme.command, scheme.outside), scheme)) is not scheme:
            raise InputError(
                f"{other.text!r} and {scheme.text!r} are the same learner with the same options. "
                "Leave one out."
            )
        if by_name.setdefault(scheme.learner, scheme) is not scheme:
            example = either("learners={'one': ..., 'other': ...}", '-W "pruned=J48 -C 0.1"')
            raise InputError(
                f"two learners are called {shown(scheme.learner)}. Give each its own name, as in: "
                f"{example}"
            )


def check_portable(learner: Any) -> None:
    """Another process rebuilds a classifier by importing its classes and functions."""
    try:
        is_portable = isinstance(learner, str) or b"__main__" not in pickle.dumps(learner)
    except (pickle.PicklingError, AttributeError, TypeError):
        is_portable = False
    if not is_portable:
        raise InputError(
            f"{type(learner).__name__} cannot be sent to another process. Move its classes and "
            "functions into a module that can be imported, or leave out timeout and scheduler."
        )


def _split_name(entry: Any) -> tuple[str | None, Any]:
    is_line = isinstance(entry, str) and not os.path.isfile(entry)  # noqa: PTH113
    named = _NAMED.fullmatch(entry) if is_line else None
    return (None, entry) if named is None else (named[1], named[2])


def _expanded(given: Any, name: str | None) -> Iterator[GivenLearner]:
    line = weka_line(given)
    if line is None or not (groups := list(_CHOICES.finditer(line))):
        yield GivenLearner(given if line is None else line, name)
        return
    choices = [[value.strip() for value in group[1].split(",")] for group in groups]
    if (size := math.prod(map(len, choices))) > MAX_SWEEP:
        raise InputError(
            f"the sweep {shown(line)} has {size:,} combinations, past the limit of {MAX_SWEEP:,}. "
            "Give fewer values."
        )
    flags = [_flag_before(line, group.start()) for group in groups]
    labels = [
        flag if flag and flags.count(flag) == 1 else f"{flag} (choice {at})".strip()
        for at, flag in enumerate(flags, start=1)
    ]
    between = _CHOICES.split(line)[::2]
    for values in itertools.product(*choices):
        text = "".join(itertools.chain(*zip(between, [*values, ""], strict=True))).strip()
        own = (f"{flag} {value}" for flag, value in zip(flags, values, strict=True) if value)
        title = " ".join((text if name is None else " ".join([name, *own])).split())
        swept = dict(zip(labels, values, strict=True))
        yield GivenLearner(text, title, name or line.strip(), swept)


def _flag_before(line: str, place: int) -> str:
    """The option whose value stands there, or nothing where the choices are options themselves."""
    found = re.search(r"(?<!\S)(-[A-Za-z][\w-]*)\s+[\"']?$", line[:place])
    return found[1] if found and not re.match(r"\{[\s,]*-[A-Za-z]", line[place:]) else ""


def _python_digest(estimator: Any) -> str:
    """Its settings and its code. Where those cannot be told, its results are never reused."""
    import joblib  # type: ignore[import-untyped]
    import sklearn

    parts = [estimator, *estimator.get_params().values()]
    kinds = (
        part if inspect.isclass(part) or inspect.isroutine(part) else type(part) for part in parts
    )
    try:
        code = [_code_of(name) for name in sorted({kind.__module__ for kind in kinds})]
        return str(joblib.hash([sklearn.clone(estimator), sklearn.__version__, code]))
    except (pickle.PicklingError, AttributeError, TypeError, LookupError, OSError):
        return os.urandom(16).hex()


def _code_of(module: str) -> object:
    """Its package's version, and the file itself, which the user may be editing."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return None
    file = Path(inspect.getfile(sys.modules[module]))
    return getattr(sys.modules[package], "__version__", None), file.read_bytes()
