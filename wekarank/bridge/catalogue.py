"""From a classifier's name, however it is written, to its Java class."""

import sys
from pathlib import Path
from typing import Any

from wekarank.bridge.jvm import java_class
from wekarank.bridge.launch import pww3_jvm
from wekarank.support.errors import InputError, did_you_mean

_ROOT = "weka.classifiers"
_USUAL_PACKAGES = ("trees", "bayes", "functions", "lazy", "meta", "rules", "misc")


def find_classifier(name: str) -> Any:
    """The ``java.lang.Class`` for ``J48``, ``trees.J48``, ``.J48`` or the full name."""
    short = name.lstrip(".")
    guesses = [short, f"{_ROOT}.{short}", *(f"{_ROOT}.{area}.{short}" for area in _USUAL_PACKAGES)]
    for guess in guesses:
        if (found := _classifier_class(guess)) is not None:
            return found

    # Listing the class path is slow, so it comes last.
    known = known_classifiers()
    matches = [full for full in known if full.lower().endswith(f".{short.lower()}")]
    if len(matches) == 1:
        return _classifier_class(matches[0])
    if matches:
        raise InputError(f"{name!r} could be {' or '.join(matches)}. Give the full name.")
    raise InputError(f"there is no Weka classifier {name!r}.{_advice(short, known)}")


def _classifier_class(name: str) -> Any:
    try:
        found = java_class("weka.core.WekaPackageClassLoaderManager").forName(name)
    except sys.modules["jpype"].JException:
        return None
    is_abstract = java_class("java.lang.reflect.Modifier").isAbstract(found.getModifiers())
    is_classifier = java_class(f"{_ROOT}.Classifier").class_.isAssignableFrom(found)
    return found if is_classifier and not is_abstract else None


def known_classifiers() -> list[str]:
    # Unlike ClassDiscovery, a cache of our own does not depend on what was looked up before.
    names = {str(name) for name in java_class("weka.core.ClassCache")().find(_ROOT)}
    return sorted(name for name in names if "$" not in name and _classifier_class(name))


def _advice(name: str, known: list[str]) -> str:
    simple = name.rpartition(".")[2]
    if package := _package_with(simple):
        return (
            f" It is in the Weka package {package}: install that with Weka's package manager, "
            "and add --packages."
        )
    return did_you_mean(simple, (full.rpartition(".")[2] for full in known)) or (
        " Try J48, SMO, IBk, NaiveBayes or RandomForest; for others add --packages or --jar."
    )


def _package_with(simple_name: str) -> str | None:
    listing = Path(pww3_jvm().lib_dir()) / "pkg_suggestions.csv"
    lines = listing.read_text(errors="replace").splitlines() if listing.exists() else []
    for package, _, full in (line.partition(",") for line in lines):
        if full.startswith(_ROOT) and full.endswith(f".{simple_name}"):
            return package
    return None
