"""From the name of a classifier or a filter, however it is written, to its Java class."""

import functools
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekarank.bridge.jvm import java_class
from wekarank.bridge.launch import pww3_jvm
from wekarank.support.errors import InputError, did_you_mean, either


@dataclass(frozen=True)
class Kind:
    """A family of Weka's classes, all below the package ``root``, and most in its ``areas``."""

    noun: str
    root: str
    base: str
    areas: tuple[str, ...] = ()
    examples: str = ""


CLASSIFIER = Kind(
    "classifier",
    "weka.classifiers",
    "weka.classifiers.Classifier",
    ("trees", "bayes", "functions", "lazy", "meta", "rules", "misc"),
    "J48, SMO, IBk, NaiveBayes or RandomForest",
)
FILTER = Kind(
    "filter",
    "weka.filters",
    "weka.filters.Filter",
    tuple(f"{un}supervised.{part}" for un in ("", "un") for part in ("attribute", "instance")),
    "Normalize, ReplaceMissingValues, AttributeSelection or SpreadSubsample",
)
#: Whatever an option may name: a kernel, a search, a tokenizer.
ANY_CLASS = Kind("class", "weka", "java.lang.Object")


def find_class(name: str, kind: Kind) -> Any:
    """The ``java.lang.Class`` for ``J48``, ``j48``, ``trees.J48``, ``.J48`` or the full name."""
    short = name.lstrip(".")
    for guess in (short, f"{kind.root}.{short}"):
        if (found := _class_of(guess, kind)) is not None:
            return found
    usual = (f"{kind.root}.{area}.{short}" for area in kind.areas)
    # Listing the class path is slow, so it comes last.
    candidates = [full for full in usual if _class_of(full, kind)] or _names_below(kind.root)
    return _class_of(full_name(name, kind, candidates), kind)


def full_name(name: str, kind: Kind, candidates: Iterable[str]) -> str:
    """The one candidate whose last parts are ``name``.

    Weka compares letters, and so takes ``unsupervised`` for a match of ``supervised``.
    """
    ending = f".{name.lstrip('.').lower()}"
    matches = [
        full for full in candidates if f".{full.lower()}".endswith(ending) and _class_of(full, kind)
    ]
    if not matches:
        raise InputError(f"there is no Weka {kind.noun} {name!r}.{_advice(name, kind)}")
    if len(matches) > 1:
        choices = " or ".join(full.split(".", 2)[-1] for full in sorted(matches))
        raise InputError(f"{name!r} could be {choices}. Give one of those names.")
    return matches[0]


def known_classes(kind: Kind) -> list[str]:
    """The full names of all that can be created."""
    return [name for name in _names_below(kind.root) if _class_of(name, kind)]


def _class_of(name: str, kind: Kind) -> Any:
    try:
        found = java_class("weka.core.WekaPackageClassLoaderManager").forName(name, False)
    except sys.modules["jpype"].JException:
        return None
    is_abstract = java_class("java.lang.reflect.Modifier").isAbstract(found.getModifiers())
    is_of_kind = java_class(kind.base).class_.isAssignableFrom(found)
    return found if is_of_kind and not is_abstract else None


@functools.cache
def _names_below(root: str) -> list[str]:
    # Unlike ClassDiscovery, a cache of our own does not depend on what was looked up before.
    names = {str(name) for name in java_class("weka.core.ClassCache")().find(root)}
    # Weka's windows and its flow steps repeat the names of the classes that they stand for.
    skipped = ("weka.gui.", "weka.knowledgeflow.")
    return sorted(name for name in names if "$" not in name and not name.startswith(skipped))


def _advice(name: str, kind: Kind) -> str:
    simple = name.rpartition(".")[2]
    packages = either("configure_java(packages=True)", "--packages")
    if package := _package_with(simple, kind):
        return (
            f" It is in the Weka package {package}: install that with Weka's package manager or "
            f"with 'pww-packages install {package}', and add {packages}."
        )
    known = known_classes(kind) if kind.examples else _names_below(kind.root)
    if nearest := did_you_mean(simple, (full.rpartition(".")[2] for full in known)):
        return nearest
    examples = f" Try {kind.examples}." if kind.examples else ""
    jar = either("configure_java(jars=...)", "--jar")
    return f"{examples} For one that does not come with Weka, add {packages} or {jar}."


def _package_with(simple_name: str, kind: Kind) -> str | None:
    listing = Path(pww3_jvm().lib_dir()) / "pkg_suggestions.csv"
    lines = listing.read_text(errors="replace").splitlines() if listing.exists() else []
    for package, _, full in (line.partition(",") for line in lines):
        if full.startswith(kind.root) and full.lower().endswith(f".{simple_name.lower()}"):
            return package
    return None
