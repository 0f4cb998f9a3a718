"""A batch's learners: their names and sweeps, and what tells one's results from another's."""

import inspect
import itertools
import os
import pickle
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wekarank.batch.plan import Scheme
from wekarank.batch.sweeps import Variant, check_size, variants
from wekarank.bridge.dependencies import outside_digest
from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.learner import choose_learner, weka_line
from wekarank.cascade.model_cache import Mode
from wekarank.cascade.sklearn_lines import estimator_of, is_sklearn_line
from wekarank.evaluation.settings import short_name
from wekarank.support.errors import InputError, either, shown

_NAMED = re.compile(r"""\s*((?:(?!\s-)[^="'])+?)\s*=\s*(\S.*)""", re.DOTALL)


@dataclass(frozen=True)
class GivenLearner:
    """One learner before it is checked: a line, or a scikit-learn classifier."""

    given: Any
    name: str | None = None
    sweep: str = ""
    swept: dict[str, str] = field(default_factory=dict)

    def checked(
        self, k: int, folds: int | None, mode: Mode, filters: "GivenFilters | None" = None
    ) -> tuple[Scheme, Any]:
        """Its scheme on the full data, and the learner in the form that a job carries."""
        plain = learner = choose_learner(self.given)
        if filters and filters.lines:
            learner = choose_learner(self.given, filters=filters.lines)
        if isinstance(plain, WekaLearner) and isinstance(learner, WekaLearner):
            name, text, carried = self.name or plain.short_text, plain.text, learner.text
            learner.check_parts()
            outside = outside_digest(learner.command)
        else:
            name, text, carried = self.name or plain.command, plain.command, self.given
            outside = _python_digest(estimator_of(text) if is_sklearn_line(text) else self.given)
        scheme = Scheme(name, text, learner.command, outside, k, folds, mode)
        scheme = replace(
            scheme, is_weka=isinstance(plain, WekaLearner), sweep=self.sweep, swept=self.swept
        )
        return filters.named(scheme) if filters else scheme, carried


@dataclass(frozen=True)
class GivenFilters:
    """The batch's filters as they were ``typed``, and one variant of each."""

    typed: Sequence[str]
    chosen: Sequence[Variant]

    @property
    def lines(self) -> list[str]:
        """An empty choice, as in ``{,Normalize}``, stands for no filter."""
        return [each.text for each in self.chosen if each.text or not each.choices]

    def named(self, scheme: Scheme) -> Scheme:
        """With the swept filters in its name, as those tell it from the others."""
        for line, each in zip(self.typed, self.chosen, strict=True):
            if each.choices:
                scheme = replace(
                    scheme,
                    learner=" + ".join(filter(None, [scheme.learner, " ".join(each.text.split())])),
                    sweep=f"{scheme.sweep or scheme.learner} + {line}",
                    swept=scheme.swept | each.swept(short_name(line)),
                    filters=self.lines,
                )
        return scheme


def given_filters(filters: Any) -> list[GivenFilters]:
    """Each combination of their sweeps. Without any there is one."""
    typed = [] if filters is None else [weka_line(one) or one for one in listed(filters)]
    each = list(map(variants, typed))
    check_size(list(map(len, each)), "; ".join(map(str, typed)))
    return [GivenFilters(typed, chosen) for chosen in itertools.product(*each)]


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
            one, two = (
                each.text if each.filters is None else each.learner for each in (other, scheme)
            )
            raise InputError(
                f"{one!r} and {two!r} are the same learner with the same options. Leave one out."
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
    named = _NAMED.fullmatch(entry) if is_line and not is_sklearn_line(entry) else None
    return (None, entry) if named is None else (named[1], named[2])


def _expanded(given: Any, name: str | None) -> Iterator[GivenLearner]:
    if (line := weka_line(given)) is None:
        yield GivenLearner(given, name)
        return
    for each in variants(line):
        if not each.choices:
            yield GivenLearner(line, name)
            continue
        own = (
            f"{option}{'=' if option.isidentifier() else ' '}{value}"
            for _, option, value in each.choices
            if value
        )
        title = " ".join((each.text if name is None else " ".join([name, *own])).split())
        yield GivenLearner(each.text, title, name or line.strip(), each.swept())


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
