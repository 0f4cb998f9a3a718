"""Sweeps: a learner's, a filter's or a reduction's line with choices in braces."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from wekarank.cascade.sklearn_lines import choices_in, is_sklearn_line, words_of
from wekarank.support.errors import InputError, shown

MAX_SWEEP = 1_000

#: Only a whole word, so that the braces of a regular expression or a list of delimiters stay.
WEKA_CHOICES = re.compile(r"""(?<![^\s"'])\{([^{}"']*,[^{}"']*)\}(?![^\s"'\\])""")


class Choice(NamedTuple):
    """``label`` tells it from the line's other choices, which ``option`` may not."""

    label: str
    option: str
    value: str


class Variant(NamedTuple):
    """A line with each of its choices made. A line that is no sweep has one, with none."""

    text: str
    choices: tuple[Choice, ...] = ()

    def swept(self, prefix: str = "") -> dict[str, str]:
        return {f"{prefix} {choice.label}".strip(): choice.value for choice in self.choices}


def variants(line: Any, braces: re.Pattern[str] = WEKA_CHOICES) -> list[Variant]:
    """What is no text stays as it is, for whoever uses it to refuse."""
    if not isinstance(line, str):
        return [Variant(line)]
    if is_sklearn_line(line):
        groups = list(choices_in(line := " ".join(words_of(line))))
    else:
        groups = [(*group.span(), group[1].split(",")) for group in braces.finditer(line)]
    values = [[value.strip() for value in each] for _, _, each in groups]
    check_size([len(each) for each in values], line)
    options = [_option_before(line, start) for start, _, _ in groups]
    labels = [
        option if option and options.count(option) == 1 else f"{option} (choice {at})".strip()
        for at, option in enumerate(options, start=1)
    ]
    cuts = [0, *(at for group in groups for at in group[:2]), len(line)]
    between = [line[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    return [
        Variant(
            "".join(itertools.chain(*zip(between, [*chosen, ""], strict=True))).strip(),
            tuple(map(Choice, labels, options, chosen)),
        )
        for chosen in itertools.product(*values)
    ]


def check_size(counts: Sequence[int], line: str) -> None:
    if (size := math.prod(counts)) > MAX_SWEEP:
        raise InputError(
            f"the sweep {shown(line)} has {size:,} combinations, past the limit of {MAX_SWEEP:,}. "
            "Give fewer values."
        )


def _option_before(line: str, place: int) -> str:
    """The option whose value stands there, or nothing where the choices are options themselves."""
    found = re.search(r"(?<!\S)(?:(--?[A-Za-z][\w-]*)\s+[\"']?|([\w-]+)=)$", line[:place])
    is_value = found and not re.match(r"\{[\s,]*-[A-Za-z]", line[place:])
    return found[1] or found[2] if found and is_value else ""
