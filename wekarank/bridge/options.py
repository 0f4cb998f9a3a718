"""A classifier's line: splitting and joining it, and setting its options."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.jvm import java_class
from wekarank.support.errors import InputError


def join_options(words: Sequence[str]) -> str:
    """Separate words as one line, quoted in Weka's way."""

    def quoted(word: str) -> str:
        if word and not re.search(r'[\s"]', word):
            return word
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return " ".join(map(quoted, words))


def split_line(text: str) -> list[str]:
    """Split a line. The Explorer's ``Scheme:`` label, and a shell's single quotes, may come too."""
    line = re.sub(r"^Scheme:\s*", "", text)
    if not line:
        raise InputError("the learner is empty. Name a Weka classifier, as in: -W J48")
    if re.search(r"\s'", line) and '"' not in line and line.count("'") % 2 == 0:
        return shlex.split(line)
    with java_call(lambda error: InputError(f"cannot read {text!r}: {cause_of(error)}.")):
        return [str(word) for word in java_class("weka.core.Utils").splitOptions(line)]


def configured(classifier_class: Any, options: Sequence[str]) -> Any:
    """A new classifier with these options."""
    name = classifier_class.getSimpleName()
    with java_call(lambda error: InputError(f"{name} cannot be created: {cause_of(error)}.")):
        classifier = classifier_class.getConstructor().newInstance()
    try:
        with java_call():
            # Weka blanks the entries that it has understood.
            words = java_class("java.lang.String")[:](options)
            if isinstance(classifier, java_class("weka.core.OptionHandler")):
                classifier.setOptions(words)
            java_class("weka.core.Utils").checkForRemainingOptions(words)
    except java_class("java.lang.Throwable") as error:
        if (spelt_out := _with_exact_match(options, str(error.getMessage()))) != list(options):
            return configured(classifier_class, spelt_out)
        cause = cause_of(error).replace("NumberFormatException: For input string:", "not a number:")
        raise InputError(
            f"{name} does not accept {join_options(options)!r} ({cause}). "
            f"Its options are: {_flags_of(classifier)}."
        ) from error
    return classifier


def _with_exact_match(options: Sequence[str], message: str) -> list[str]:
    """Weka finds ``PolyKernel`` ambiguous, as ``NormalizedPolyKernel`` ends the same. We do not."""
    ambiguous = re.match(r"More than one possibility matched '(\w+)'", message)
    short = ambiguous[1] if ambiguous else ""
    exact = [word for word in message.split() if word.endswith(f".{short}")]
    if not short or len(exact) != 1:
        return list(options)
    return [re.sub(rf"(?<![\w.]){short}\b", exact[0], option) for option in options]


def options_of(classifier: Any) -> str:
    if not isinstance(classifier, java_class("weka.core.OptionHandler")):
        return ""
    return str(java_class("weka.core.Utils").joinOptions(classifier.getOptions()))


def _flags_of(classifier: Any) -> str:
    if not isinstance(classifier, java_class("weka.core.OptionHandler")):
        return "none"
    flags = []
    for option in java_class("java.util.Collections").list(classifier.listOptions()):
        synopsis = str(option.synopsis()).strip()
        if not synopsis.startswith("-"):
            # What follows belongs to a nested classifier or kernel.
            break
        flags.append(synopsis.split()[0])
    return " ".join(dict.fromkeys(flags))
