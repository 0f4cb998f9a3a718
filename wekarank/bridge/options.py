"""The line of a classifier or a filter: splitting and joining it, and setting its options."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.catalogue import ANY_CLASS, CLASSIFIER, FILTER, Kind, find_class, full_name
from wekarank.bridge.jvm import java_class
from wekarank.support.errors import InputError, argument, either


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
    chain = [join_options(_checked(text.strip(), FILTER)) for text in texts]
    steps = [word for text in chain for word in ("-F", text)]
    if len(chain) > 1:
        steps = ["-F", join_options(["weka.filters.MultiFilter", *steps])]
    name, *options = _checked(line.strip(), CLASSIFIER)
    inner = ["-W", name, *(["--", *options] if options else [])]
    return join_options(["weka.classifiers.meta.FilteredClassifier", *steps, *inner])


def _checked(line: str, kind: Kind) -> list[str]:
    """The line's words, with the full name first. Alone, a fault is blamed on the right class."""
    name, *options = split_line(line)
    found = find_class(name, kind)
    configured(found, options)
    return [str(found.getName()), *options]


def configured(java_type: Any, options: Sequence[str]) -> Any:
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
            return configured(java_type, spelt_out)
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
        full = full_name(short, ANY_CLASS, message[ambiguous.end() :].split())
    elif isinstance(error, java_class("java.lang.ClassNotFoundException")):
        if " " in message:
            raise InputError(
                f"{message!r} stands where Weka takes a name alone. The options of an inner -W go "
                "last, after --, as in: Bagging -W J48 -- -C 0.1"
            ) from error
        short, full = message, str(find_class(message, ANY_CLASS).getName())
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
