"""Why a row's list is as it is: as data, as text and as JSON."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from wekarank.data.numerals import label_text

_WIDTH = 100
_INDENT = " " * 5
#: A longer rule starts with its strongest condition.
_SHORT_RULE = 3
_FILLER = "listed only to fill the list or to keep its promise"


@dataclass(frozen=True)
class Condition:
    """A test in the tree that is true of the row, whose own value is ``observed``.

    A text ``has`` or ``lacks`` the word in ``value``.
    ``lift`` is the factor by which it changes the class's share of the training rows on the path.
    """

    attribute: str
    operator: Literal["<=", ">", "=", "!=", "missing", "has", "lacks"]
    value: float | str | None
    observed: float | str | None
    lift: float

    def __str__(self) -> str:
        name = value_text(self.attribute)
        if self.operator in ("has", "lacks"):
            return f"{name} {self.operator} '{value_text(self.value)}'"
        if self.operator == "missing":
            return f"{name} is missing"
        own = "" if self.operator == "=" else f" ({value_text(self.observed)})"
        return f"{name} {self.operator} {value_text(self.value)}{own}"


@dataclass(frozen=True)
class Rule:
    """A path through a tree, and the weight of the training rows at its end.

    ``share`` is the part of the row that took it, which is under 1 only past a missing value.
    """

    conditions: tuple[Condition, ...]
    rows: float
    rows_of_class: float
    share: float

    @property
    def likeness(self) -> str:
        return f"like {_weight(self.rows_of_class)} of {_weight(self.rows)} training rows"


@dataclass(frozen=True)
class Influence:
    """An attribute without which the class's probability, and the log10 of its odds, are lower.

    Of a text, ``observed`` is one word.
    """

    attribute: str
    observed: float | str | None
    probability_without: float
    log10_odds_fall: float
    is_word: bool = False

    def __str__(self) -> str:
        fall = self.log10_odds_fall
        factor = f"{10**fall:.3g}" if fall < 2.99 else f"10^{fall:.0f}"
        odds = f" (odds {factor} times lower)" if self.probability_without >= 0.995 else ""
        name, value = value_text(self.attribute), value_text(self.observed)
        subject = f"{name} has '{value}'" if self.is_word else f"{name} = {value}"
        return f"{subject}: {self.probability_without:.0%} without it{odds}"


@dataclass(frozen=True)
class Reason:
    """What spoke for one listed class, among the classes not in ``without``.

    A J48 tree gives a ``rule``, and any other model ``attributes``. A class that was listed for
    want of any other has neither.
    """

    label: Any
    probability: float
    without: tuple[Any, ...]
    rule: Rule | None = None
    attributes: tuple[Influence, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The reason as JSON, where ``label`` is called ``class``."""
        rule, attributes = self.rule, self.attributes
        return {
            "class": self.label,
            "probability": self.probability,
            "without": list(self.without),
            "rule": rule and {**asdict(rule), "conditions": list(map(asdict, rule.conditions))},
            "attributes": None if attributes is None else list(map(asdict, attributes)),
        }

    @property
    def heading(self) -> str:
        others = " or ".join(map(value_text, self.without))
        return value_text(self.label) + (f", if not {others}" if self.without else "")

    @property
    def is_filler(self) -> bool:
        """Whether the path leads away from this class, and so would read as a false reason."""
        return self.rule is not None and not (self.probability and self.rule.rows_of_class)

    @property
    def grounds(self) -> str:
        """What spoke for the class, on one line."""
        if self.is_filler:
            return _FILLER
        if self.rule is not None:
            return " and ".join(map(str, self.rule.conditions)) or self.rule.likeness
        if self.attributes is None:
            return "there is no other to choose"
        return "; ".join(map(str, self.attributes)) or "no one attribute's removal lowers this"

    def __str__(self) -> str:
        head = f"{self.heading}: {self.probability:.0%}"
        if self.rule is not None:
            return f"{head}, {_FILLER if self.is_filler else _rule_text(self.rule)}"
        if self.attributes is None:
            return f"{self.heading}: {self.grounds}"
        return f"\n{_INDENT}".join([head, *map(str, self.attributes or [self.grounds])])


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why one row's list is as it is. Print it to read it.

    Attributes
    ----------
    reasons
        One for each listed class, in order. Each has the ``label``; its ``probability`` among the
        classes that are not in ``without``; and a ``rule`` from J48, or else ``attributes``. Their
        members are named as in `to_dict`.
    """

    reasons: tuple[Reason, ...]

    def to_dict(self) -> dict[str, Any]:
        """The explanation as ``wekarank rank --explain --json`` gives it.

        Returns
        -------
        dict
            ``reasons``: for each listed class its ``class``, ``probability``, ``without``,
            ``rule`` and ``attributes``.
        """
        return {"reasons": [reason.to_dict() for reason in self.reasons]}

    def to_frame(self) -> Any:
        """The explanation as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each listed class: its ``place`` from 1, ``class``, ``probability``, and
            ``reason`` as one line of text.
        """
        import pandas as pd

        rows = [
            (place, reason.label, reason.probability, reason.grounds)
            for place, reason in enumerate(self.reasons, start=1)
        ]
        return pd.DataFrame(rows, columns=["place", "class", "probability", "reason"])

    def __repr__(self) -> str:
        return "\n".join(f"{at:>3}. {reason}" for at, reason in enumerate(self.reasons, start=1))


def _rule_text(rule: Rule) -> str:
    lines = [rule.likeness]
    strongest = max(rule.conditions, key=lambda condition: condition.lift, default=None)
    if strongest and strongest.lift > 1 and len(rule.conditions) > _SHORT_RULE:
        lines[0] += f"; above all {strongest}"
    for at, condition in enumerate(rule.conditions):
        part = f"{'and' if at else 'if'} {condition}"
        if at and len(lines[-1]) + len(part) < _WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(_INDENT + part)
    if rule.share < 1:
        lines.append(f"{_INDENT}({rule.share:.0%} of the row goes this way, past what is missing)")
    return "\n".join(lines)


def _weight(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0")


def value_text(value: Any) -> str:
    text = label_text(value)
    return text if text.isprintable() else repr(text)
