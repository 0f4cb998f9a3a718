"""Reports on an item response model: who is ablest, and which items are hard or suspect."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wekarank.experiments.responses import PanelResponses
from wekarank.irt import Estimates, Responses
from wekarank.irt._estimates import DIFFICULT, DISCRIMINATING, GUESSABLE
from wekarank.reports.document import ABSENT, Block, Facts, Paragraph, Report, Table, number
from wekarank.reports.irt_plot import items_plot
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import counted

#: Respondents and suspects are listed in full up to this many, whatever ``top`` is.
_LISTED = 50
_FEW_RESPONDENTS = 8
#: Below this discrimination, a difficulty needs a word of warning.
_FLAT = 0.3

_MODEL_NAMES = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL"}
_SHARE_RULES = {
    "difficult": f"b > {DIFFICULT:g}",
    "discriminating": f"a > {DISCRIMINATING:g}",
    "guessable": f"c > {GUESSABLE:g}",
}
#: The items' fields, by their key in JSON and CSV, that the text shows.
_ITEM_HEADINGS = {
    "row": "Row",
    "item": "Item",
    "name": "Name",
    "label": "Label",
    "vote": "Learners' vote",
    "percent_right": "Right %",
    "difficulty": "Difficulty",
    "discrimination": "Discrimination",
    "guessing": "Guessing",
}


def irt_report(fit: Estimates, top: int = 10) -> Report:
    """The ranking, the suspects, the ``top`` hardest of the other items, and a plot."""
    noun = "row" if isinstance(fit.responses, PanelResponses) else "item"
    blocks: list[Block] = [
        Facts(_facts(fit, noun)),
        _ranking_table(fit, max(top, _LISTED)),
        _suspects(fit, noun, max(top, _LISTED)),
        *_hardest(fit, noun, top),
        items_plot(fit, noun),
    ]
    return Report("Item response theory", blocks)


def irt_json(fit: Estimates, top: int = 10) -> dict[str, Any]:
    """Respondents and items are in the order given. The lists hold 1-based numbers."""
    respondents = {
        "name": fit.responses.respondents,
        "rank": np.argsort(fit.ranking) + 1,
        "ability": fit.abilities,
        "true_score": fit.true_scores,
        "fitness": fit.fitness,
        "accuracy": 100 * fit.responses.correct.mean(axis=1),
    }
    numbers = _item_numbers(fit.responses)
    return {
        "model": fit.model,
        "iterations": fit.iterations,
        "converged": fit.converged,
        "mean_difficulty": fit.mean_difficulty if fit.model == "rasch" else None,
        "shares": fit.shares,
        "hardest": numbers[fit.hardest[:top]],
        "suspects": numbers[fit.suspects],
        "respondents": _records(respondents),
        "items": _records(_item_fields(fit)),
    }


def item_rows(fit: Estimates) -> Iterator[Sequence[object]]:
    """A header and then each item's estimates, for a CSV file."""
    fields = _item_fields(fit)
    fields["suspect"] = fields["suspect"].astype(int)
    yield list(fields)
    yield from zip(*fields.values(), strict=True)


def response_rows(responses: Responses) -> Iterator[Sequence[object]]:
    """The matrix as `wekarank.irt.read_responses` takes it."""
    yield ["respondent", *(f"row {item}" for item in responses.items)]
    for name, answers in zip(responses.respondents, responses.correct, strict=True):
        yield [name, *answers.astype(int).tolist()]


def _item_numbers(responses: Responses) -> Ints:
    if isinstance(responses, PanelResponses):
        return np.array(responses.items).astype(np.intp)
    return np.arange(1, len(responses.items) + 1)


def _is_suspect(fit: Estimates) -> Bools:
    return np.isin(np.arange(len(fit.intercepts)), fit.suspects)


def _item_fields(fit: Estimates) -> dict[str, Any]:
    responses = fit.responses
    numbers = _item_numbers(responses)
    fields: dict[str, Any]
    if isinstance(responses, PanelResponses):
        fields = {"row": numbers, "label": responses.labels, "vote": responses.votes}
    else:
        fields = {"item": numbers, "name": responses.items}
    fields |= {"percent_right": 100 * fit.shares_right, "difficulty": fit.difficulties}
    if fit.model != "rasch":
        fields["discrimination"] = fit.discriminations
    if fit.model == "3pl":
        fields["guessing"] = fit.guessing
    return fields | {"suspect": _is_suspect(fit)}


def _records(fields: dict[str, Any]) -> list[dict[str, Any]]:
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def _facts(fit: Estimates, noun: str) -> list[tuple[str, str]]:
    responses = fit.responses
    references = int(responses.is_reference.sum())
    who = "learner" if isinstance(responses, PanelResponses) else "respondent"
    size = counted(len(responses.respondents) - references, who)
    size += f" and {counted(references, 'reference')}" if references else ""
    facts = [("Responses", f"{size} × {counted(len(responses.items), noun)}")]
    if isinstance(responses, PanelResponses):
        test = f"{responses.folds}-fold stratified cross-validation, seed {responses.seed}"
        facts[:0] = [("Relation", responses.relation), ("Test mode", test)]
    model = _MODEL_NAMES[fit.model]
    if fit.iterations:
        ending = "converged after" if fit.converged else "stopped at the limit of"
        model += f", {ending} {counted(fit.iterations, 'iteration')}"
    shares = [
        (name.capitalize(), f"{number(share, 1)}% of {noun}s ({_SHARE_RULES[name]})")
        for name, share in fit.shares.items()
    ]
    return [*facts, ("Model", model), *shares]


def _ranking_table(fit: Estimates, limit: int) -> Table:
    accuracies = 100 * fit.responses.correct.mean(axis=1)
    # The name comes last, since a learner's line can be very long.
    rows = [
        [
            str(rank),
            *(number(figures[index]) for figures in (fit.true_scores, fit.abilities, accuracies)),
            fit.responses.respondents[index],
        ]
        for rank, index in enumerate(fit.ranking[:limit], 1)
    ]
    who = "Learner" if isinstance(fit.responses, PanelResponses) else "Respondent"
    part = _part_text(limit, len(accuracies))
    caption = f"{who}s by true score, the number of right answers that the model expects.{part}"
    return Table(["Rank", "True score", "Ability", "Accuracy %", who], rows, caption)


def _suspects(fit: Estimates, noun: str, limit: int) -> Block:
    count = len(fit.suspects)
    if not count:
        return Paragraph(f"No {noun} looks mislabelled.")
    caption = (
        f"Likely mislabelled: {counted(count, noun)} that the abler half all get wrong, or on "
        f"which the weaker do better.{_part_text(limit, count)}"
    )
    if np.count_nonzero(~fit.responses.is_reference) < _FEW_RESPONDENTS:
        caption += " With so few respondents, many may be merely hard."
    return _item_table(fit, fit.suspects[:limit], caption)


def _hardest(fit: Estimates, noun: str, top: int) -> list[Block]:
    """The suspects have just been listed, and would otherwise fill this table too."""
    others = fit.hardest[~_is_suspect(fit)[fit.hardest]][:top]
    which = f"other {noun}s" if len(fit.suspects) else f"{noun}s"
    caption = f"Hardest {which}: those that fewest get right."
    blocks: list[Block] = [_item_table(fit, others, caption)] if len(others) else []
    if (fit.discriminations[[*fit.suspects, *others]] < _FLAT).any():
        blocks.append(Paragraph("Difficulty means little where discrimination is near or below 0."))
    return blocks


def _part_text(limit: int, count: int) -> str:
    return f" These are the first {limit:,} of {count:,}; --top shows more." * (limit < count)


def _item_table(fit: Estimates, items: Ints, caption: str) -> Table:
    fields = {key: values for key, values in _item_fields(fit).items() if key in _ITEM_HEADINGS}
    if "name" in fields and list(fields["name"]) == [str(item) for item in fields["item"]]:
        del fields["name"]
    rows = [[_cell(values[item]) for values in fields.values()] for item in items]
    return Table([_ITEM_HEADINGS[key] for key in fields], rows, caption)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return number(value)
    return ABSENT if value is None else str(value)
