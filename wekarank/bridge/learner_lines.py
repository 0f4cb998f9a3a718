"""From the line of a classifier or a filter, however it is written, to its Java object."""

import functools
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.jvm import class_name, is_a, java_class
from wekarank.bridge.launch import pww3_jvm
from wekarank.support.errors import InputError, argument, did_you_mean, either


@dataclass(frozen=True)
class Family:
    """A family of Weka's classes, all below the package ``root``, and most in its ``areas``."""

    noun: str
    root: str
    base: str
    areas: tuple[str, ...] = ()
    examples: str = ""


CLASSIFIER = Family(
    "classifier",
    "weka.classifiers",
    "weka.classifiers.Classifier",
    ("trees", "bayes", "functions", "lazy", "meta", "rules", "misc"),
    "J48, SMO, IBk, NaiveBayes or RandomForest",
)
FILTER = Family(
    "filter",
    "weka.filters",
    "weka.filters.Filter",
    tuple(f"{un}supervised.{part}" for un in ("", "un") for part in ("attribute", "instance")),
    "Normalize, ReplaceMissingValues, AttributeSelection or SpreadSubsample",
)
#: Whatever an option may name: a kernel, a search, a tokenizer.
ANY_CLASS = Family("class", "weka", "java.lang.Object")


def from_line(line: str, family: Family) -> tuple[Any, list[str]]:
    """A new classifier or filter as the line describes it, and the line's options."""
    name, *options = split_line(line)
    return _configured(_find_class(name, family), options), options


def _find_class(name: str, family: Family) -> Any:
    """The ``java.lang.Class`` for ``J48``, ``j48``, ``trees.J48``, ``.J48`` or the full name."""
    short = name.lstrip(".")
    for guess in (short, f"{family.root}.{short}"):
        if (found := _class_of(guess, family)) is not None:
            return found
    usual = (f"{family.root}.{area}.{short}" for area in family.areas)
    # Listing the class path is slow, so it comes last.
    candidates = [full for full in usual if _class_of(full, family)] or _names_below(family.root)
    return _class_of(_full_name(name, family, candidates), family)


def _full_name(name: str, family: Family, candidates: Iterable[str]) -> str:
    """The one candidate whose last parts are ``name``.

    Weka compares letters, and so takes ``unsupervised`` for a match of ``supervised``.
    """
    ending = f".{name.lstrip('.').lower()}"
    matches = [
        full
        for full in candidates
        if f".{full.lower()}".endswith(ending) and _class_of(full, family)
    ]
    if not matches:
        raise InputError(f"there is no Weka {family.noun} {name!r}.{_advice(name, family)}")
    if len(matches) > 1:
        choices = " or ".join(full.split(".", 2)[-1] for full in sorted(matches))
        raise InputError(f"{name!r} could be {choices}. Give one of those names.")
    return matches[0]


def class_named(name: str) -> Any:
    """The ``java.lang.Class`` of this full name, or None. Its static initialiser does not run."""
    try:
        return java_class("weka.core.WekaPackageClassLoaderManager").forName(name, False)
    except sys.modules["jpype"].JException:
        return None


def _class_of(name: str, family: Family) -> Any:
    if (found := class_named(name)) is None:
        return None
    is_abstract = java_class("java.lang.reflect.Modifier").isAbstract(found.getModifiers())
    is_member = java_class(family.base).class_.isAssignableFrom(found)
    return found if is_member and not is_abstract else None


@functools.cache
def _names_below(root: str) -> list[str]:
    # Unlike ClassDiscovery, a cache of our own does not depend on what was looked up before.
    names = {str(name) for name in java_class("weka.core.ClassCache")().find(root)}
    # Weka's windows and its flow steps repeat the names of the classes that they stand for.
    skipped = ("weka.gui.", "weka.knowledgeflow.")
    return sorted(name for name in names if "$" not in name and not name.startswith(skipped))


def _advice(name: str, family: Family) -> str:
    simple = name.rpartition(".")[2]
    packages = either("configure_java(packages=True)", "--packages")
    if package := _package_with(simple, family):
        return (
            f" It is in the Weka package {package}: install that with Weka's package manager or "
            f"with 'pww-packages install {package}', and add {packages}."
        )
    known = _names_below(family.root)
    if family.examples:
        known = [full for full in known if _class_of(full, family)]
    if nearest := did_you_mean(simple, (full.rpartition(".")[2] for full in known)):
        return nearest
    examples = f" Try {family.examples}." if family.examples else ""
    jar = either("configure_java(jars=...)", "--jar")
    return f"{examples} For one that does not come with Weka, add {packages} or {jar}."


def _package_with(simple_name: str, family: Family) -> str | None:
    listing = Path(pww3_jvm().lib_dir()) / "pkg_suggestions.csv"
    lines = listing.read_text(errors="replace").splitlines() if listing.exists() else []
    for package, _, full in (line.partition(",") for line in lines):
        if full.startswith(family.root) and full.lower().endswith(f".{simple_name.lower()}"):
            return package
    return None


def join_options(words: Sequence[str]) -> str:
    """Separate words as one line, quoted in Weka's way."""

    def quoted(word: str) -> str:
        if word and not re.search(r"[\s\"]|^'", word):
            return word
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return " ".join(map(quoted, words))


def split_line(text: str) -> list[str]:
    """Split a line. The Explorer's ``Scheme:`` label, and a shell's single quotes, may come too."""
    line = re.sub(r"^Scheme:\s*", "", text)
    if not line:
        example = either("'J48'", "-W J48")
        raise InputError(f"the learner is empty. Name a Weka classifier, as in: {example}")
    if re.search(r"\s'", line) and '"' not in line and line.count("'") % 2 == 0:
        return shlex.split(line)
    with java_call(lambda error: InputError(f"cannot read {text!r}: {cause_of(error)}.")):
        return [str(word) for word in java_class("weka.core.Utils").splitOptions(line)]


def with_filters(line: str, filters: str | Sequence[str] | None) -> str:
    """The line of Weka's ``FilteredClassifier`` that applies these filters, then this learner.

    Without filters it is ``line`` itself.
    """
    texts = [filters] if isinstance(filters, str) else list(filters or ())
    if not texts:
        return line
    for text in texts:
        if not (isinstance(text, str) and re.match(r"\s*[.A-Za-z]", text)):
            raise InputError(
                f"{argument('filters')} takes Weka filters such as 'Remove -R 1', not {text!r}."
                + either("", " A learner's own -F goes last, after --.")
            )
    # Alone, a fault is blamed on the right class.
    parts = [from_line(text.strip(), FILTER) for text in texts]
    chain = [join_options([class_name(made), *options]) for made, options in parts]
    steps = [word for text in chain for word in ("-F", text)]
    if len(chain) > 1:
        steps = ["-F", join_options(["weka.filters.MultiFilter", *steps])]
    learner, options = from_line(line.strip(), CLASSIFIER)
    if (seed := _one_seed([learner, *(made for made, _ in parts)])) != 1:
        steps += ["-S", str(seed)]
    inner = ["-W", class_name(learner), *(["--", *options] if options else [])]
    return join_options(["weka.classifiers.meta.FilteredClassifier", *steps, *inner])


def _one_seed(parts: Iterable[Any]) -> int:
    """For ``FilteredClassifier``, which replaces the seeds of these parts by draws from its own.

    It is Weka's default of 1 while all have their defaults, and changes with any one of them.
    """
    seed = 1 + sum(shift * 1_000_003**at for at, shift in enumerate(_seed_shifts(parts)))
    return int((seed + 2**31) % 2**32 - 2**31)


def _seed_shifts(parts: Iterable[Any]) -> Iterator[int]:
    for part in parts:
        if is_a(part, "core.Randomizable"):
            yield int(part.getSeed()) - int(_configured(part.getClass(), []).getSeed())
        if is_a(part, "filters.MultiFilter"):
            yield from _seed_shifts(part.getFilters())


def _configured(java_type: Any, options: Sequence[str]) -> Any:
    """A new classifier or filter with these options."""
    name = java_type.getSimpleName()
    with java_call(lambda error: InputError(f"{name} cannot be created: {cause_of(error)}.")):
        made = java_type.getConstructor().newInstance()
    try:
        with java_call():
            # Weka blanks the entries that it has understood.
            words = java_class("java.lang.String")[:](options)
            if isinstance(made, java_class("weka.core.OptionHandler")):
                made.setOptions(words)
            java_class("weka.core.Utils").checkForRemainingOptions(words)
    except java_class("java.lang.Throwable") as error:
        if (spelt_out := _with_full_name(options, error)) != list(options):
            return _configured(java_type, spelt_out)
        cause = cause_of(error).replace("NumberFormatException: For input string:", "not a number:")
        raise InputError(
            f"{name} does not accept {join_options(options)!r} ({cause}). "
            f"Its options are: {_flags_of(made)}."
        ) from error
    return made


def _with_full_name(options: Sequence[str], error: Any) -> list[str]:
    """Only Weka knows which words are class names, so we spell out the one that it stumbled on."""
    message = str(error.getMessage())
    if ambiguous := re.match(r"More than one possibility matched '(.+)':", message):
        short = ambiguous[1]
        full = _full_name(short, ANY_CLASS, message[ambiguous.end() :].split())
    elif isinstance(error, java_class("java.lang.ClassNotFoundException")):
        if " " in message:
            raise InputError(
                f"{message!r} stands where Weka takes a name alone. The options of an inner -W go "
                "last, after --, as in: Bagging -W J48 -- -C 0.1"
            ) from error
        short, full = message, str(_find_class(message, ANY_CLASS).getName())
    else:
        return list(options)
    return [renamed(word, short, full) for word in options]


def renamed(text: str, old: str, new: str) -> str:
    """``text`` with a class's name replaced wherever it stands whole."""
    return re.sub(rf"(?<![\w.]){re.escape(old)}(?![\w.])", new, text)


def options_of(classifier: Any) -> str:
    if not isinstance(classifier, java_class("weka.core.OptionHandler")):
        return ""
    return str(java_class("weka.core.Utils").joinOptions(classifier.getOptions()))


def _flags_of(classifier: Any) -> str:
    if not isinstance(classifier, java_class("weka.core.OptionHandler")):
        return "none"
    flags = []
    for described in java_class("java.util.Collections").list(classifier.listOptions()):
        synopsis = str(described.synopsis()).strip()
        if not synopsis.startswith("-"):
            # What follows belongs to a nested classifier or kernel.
            break
        flags.append(synopsis.split()[0])
    return " ".join(dict.fromkeys(flags))
