"""A scikit-learn classifier as a line of text, such as ``sklearn.LogisticRegression C=20``.

Values are literals and are never evaluated, and only scikit-learn's own modules are imported.
"""

import ast
import importlib
import inspect
import re
import warnings
from collections.abc import Iterator
from typing import Any

from wekarank.support.errors import InputError, did_you_mean, either, shown

#: The usual ones. Any other name takes ``all_estimators``, which imports all of scikit-learn.
_HOMES = {
    "discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "ensemble": "ExtraTreesClassifier HistGradientBoostingClassifier RandomForestClassifier",
    "linear_model": "LogisticRegression LogisticRegressionCV RidgeClassifier SGDClassifier",
    "naive_bayes": "BernoulliNB ComplementNB GaussianNB MultinomialNB",
    "neighbors": "KNeighborsClassifier",
    "neural_network": "MLPClassifier",
    "svm": "LinearSVC SVC",
    "tree": "DecisionTreeClassifier ExtraTreeClassifier",
}
_EXAMPLE = "sklearn.LogisticRegression C=20 solver=saga"
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BARE_WORD = re.compile(r"[A-Za-z][\w-]*")
_CONSTANTS = {"True": True, "False": False, "None": None, "inf": float("inf")}


def is_sklearn_line(text: object) -> bool:
    """Also a sweep over classes. Not ``sklearn.x=J48``, which names a learner in a batch."""
    return isinstance(text, str) and bool(re.match(r"\s*\{?sklearn\.[^\s=]*+(?!\s*=)", text))


def refuse_without_prefix(line: str) -> None:
    """Weka has none of the usual classifiers' names but MLPClassifier, which is in a package."""
    name = next(iter(line.split()), "")
    if name != "MLPClassifier" and any(name in names.split() for names in _HOMES.values()):
        raise InputError(f"there is no Weka classifier {name!r}. Did you mean 'sklearn.{name}'?")


def estimator_of(line: str) -> Any:
    """The classifier that the line names, with settings that scikit-learn has checked."""
    kind, values = _parsed(line)
    # scikit-learn 1.10 renames C, and lines that are written down or stored should outlast that.
    is_renamed = kind.__name__ == "LogisticRegression" and "alpha" in _defaults(kind)
    strength = values.get("C")
    if is_renamed and "alpha" not in values and isinstance(strength, int | float) and strength > 0:
        values["alpha"] = 1 / values.pop("C")
    try:
        with warnings.catch_warnings(action="ignore"):  # Training gives them again.
            estimator = kind(**values)
        estimator._validate_params()
    except (ValueError, TypeError) as error:
        raise InputError(f"sklearn.{kind.__name__}: {error}{_nearest(kind, values)}") from None
    return estimator


def one_spelling(line: str) -> str:
    """With the settings in order, and without those that are the default."""
    kind, values = _parsed(line)
    words, defaults = [f"sklearn.{kind.__name__}"], _defaults(kind)
    for name, value in sorted(values.items()):
        # By their text, since max_features=1 is not max_features=1.0.
        if repr(value) != repr(defaults.get(name)):
            is_bare = isinstance(value, str) and _BARE_WORD.fullmatch(value) and not _meant(value)
            words.append(f"{name}={value if is_bare else repr(value)}")
    return " ".join(words)


def _parsed(line: str) -> tuple[Any, dict[str, Any]]:
    name, *settings = words_of(line)
    defaults = _defaults(kind := class_named(name))
    if inspect.Parameter.empty in defaults.values() or kind.__name__ == "SelfTrainingClassifier":
        way_out = either("Give it as an object", "Name that classifier itself, or use Python")
        raise InputError(f"{name} needs another classifier, which a line cannot hold. {way_out}.")
    values: dict[str, Any] = {}
    for word in settings:
        setting, text = _setting(word, name)
        if setting not in defaults and (kind.__name__, setting) != ("LogisticRegression", "C"):
            hint = did_you_mean(setting, defaults) or f" It has: {', '.join(defaults)}."
            raise InputError(f"{name} has no setting {shown(setting)}.{hint}")
        if setting in values:
            raise InputError(f"{name} is given {setting} twice. Leave one out.")
        values[setting] = _value(setting, text)
    return kind, values


def _defaults(kind: Any) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(kind).parameters.items()}


def words_of(line: str) -> list[str]:
    """Split at the spaces outside brackets and quotes. What followed ``--`` may be quoted whole."""
    words: list[str] = []
    for word in filter(None, _split(line, " \t\r\n")):
        if word[0] == '"' and re.fullmatch(_QUOTED, word):
            words += filter(None, _split(re.sub(r"\\(.)", r"\1", word[1:-1]), " \t\r\n"))
        elif word != "--":
            words.append(word)
    return words


def choices_in(line: str) -> Iterator[tuple[int, int, list[str]]]:
    """Where each sweep's braces start and end, and its values. A dict is no sweep."""
    opened = []
    for at, character, _ in _marks(line):
        if character == "{":
            opened.append(at)
        elif character == "}" and opened:
            inside = line[(start := opened.pop()) + 1 : at]
            if len(values := _split(inside, ",")) > 1 and len(_split(inside, ":")) == 1:
                if any(choices_in(inside)):
                    raise InputError(f"{shown(line)} has a sweep inside a sweep. Write it out.")
                yield start, at + 1, values


def _marks(text: str) -> Iterator[tuple[int, str, int]]:
    """Each character outside quotes, with its place and the number of brackets around it."""
    depth = 0
    for found in re.finditer(f"{_QUOTED}|(.)", text, re.DOTALL):
        if character := found[1]:
            depth += (character in "([{") - (character in ")]}")
            yield found.start(), character, depth


def _split(text: str, separators: str) -> list[str]:
    cuts = [at for at, character, depth in _marks(text) if character in separators and depth <= 0]
    return [text[a + 1 : b].strip() for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def class_named(name: str) -> Any:
    if "{" in name:
        raise InputError(f"{shown(name)} is a sweep, which only a batch takes. Name one class.")
    module, _, short = name.rpartition(".")
    home = next((home for home, names in _HOMES.items() if short in names.split()), None)
    if home is None:
        kind = _any_classifier(short, name)
    else:
        kind = getattr(importlib.import_module(f"sklearn.{home}"), short)
    if module not in ("sklearn", ".".join(kind.__module__.split(".")[:2])):
        raise InputError(f"there is no {shown(name)}. Did you mean 'sklearn.{short}'?")
    return kind


def _any_classifier(short: str, name: str) -> Any:
    from sklearn.utils import all_estimators

    if short in (classifiers := dict(all_estimators("classifier"))):
        return classifiers[short]
    if short in dict(all_estimators()):
        hint = did_you_mean(short.replace("Regressor", "Classifier"), classifiers)
        raise InputError(f"{name} is no classifier.{hint or f' Name one, as in: {_EXAMPLE}'}")
    hint = did_you_mean(short, classifiers) or f" Name one, as in: {_EXAMPLE}"
    raise InputError(f"scikit-learn has no classifier {shown(short)}.{hint}")


def _setting(word: str, name: str) -> tuple[str, str]:
    if found := re.fullmatch(r"(\w+)=(.+)", word, re.DOTALL):
        return found[1], found[2]
    what = "is in the style of Weka's options" if word[0] == "-" else "is no setting"
    raise InputError(
        f"{shown(word)} {what}. {name} takes name=value, with no space around the =, as in: "
        f"{_EXAMPLE}"
    )


def _meant(word: str) -> str | None:
    """The constant that this word is, in any case."""
    return next((name for name in _CONSTANTS if name.lower() == word.lower()), None)


def _value(setting: str, text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if constant := _meant(text):
        raise InputError(f"{setting}={text} is not Python's spelling. Write {setting}={constant}.")
    if _BARE_WORD.fullmatch(text):
        return text
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if not any(choices_in(text)):
            raise InputError(
                f"cannot read {setting}={shown(text)}. A value is a number, a word, True, False, "
                "None, or a tuple, list or dict of them with its words in quotes. Nothing is "
                "evaluated."
            ) from None
        value = set()
    if isinstance(value, set):
        raise InputError(
            f"{setting}={shown(text)} is a sweep, which needs a batch and at least two values. "
            "Give one value, without braces."
        )
    return value


def _nearest(kind: Any, values: dict[str, Any]) -> str:
    for setting, value in values.items():
        rules = getattr(kind, "_parameter_constraints", {}).get(setting, ())
        options = [str(each) for rule in rules for each in getattr(rule, "options", ())]
        if isinstance(value, str) and options and value not in options:
            return did_you_mean(value, options)
    return ""
