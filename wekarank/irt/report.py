"""A fitted model's reports and plots: who is ablest, and which items are hard or suspect."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wekarank.irt._estimates import DIFFICULT, DISCRIMINATING, FLAT, GUESSABLE, Estimates
from wekarank.irt._responses import Responses
from wekarank.irt.panel_responses import PanelResponses
from wekarank.render.document import ABSENT, Block, Facts, Paragraph, Plot, Report, Table, number
from wekarank.render.plots import GUIDE_COLOUR, PALETTE, shortened
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import counted, either, some_of
from wekarank.support.run import spelled

#: Respondents and suspects are listed in full up to this many, whatever ``top`` is.
_LISTED = 50
_FEW_RESPONDENTS = 8
#: Abilities lie within this distance of 0, so beyond it only a difficulty's side is known.
_REACH = 6
#: The usual bounds of a productive item's infit, and the RMSD past which PISA doubts an item.
_INFIT, _RMSD = (0.7, 1.3), 0.12
#: With fewer respondents than this, those bounds are passed by chance.
_ENOUGH_FOR_FIT = 200

_ORDINARY, _SUSPECT = PALETTE[:2]
_MOST_CURVES = 40

_MODEL_NAMES = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL"}
_ESTIMATES = ("percent_right", "difficulty", "discrimination", "guessing")
_SHARE_RULES = {
    "difficult": f"b > {DIFFICULT:g}",
    "discriminating": f"a > {DISCRIMINATING:g}",
    "guessable": f"c > {GUESSABLE:g}",
}
_ERRORS = {
    "difficulty_error": "difficulties",
    "discrimination_error": "discriminations",
    "guessing_error": "guessing",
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
    "mislabel_score": "Score",
    "infit": "Infit",
    "outfit": "Outfit",
    "rmsd": "RMSD",
}


def irt_report(fit: Estimates, top: int = 10) -> Report:
    """The ranking, the suspects, the ``top`` hardest of the other items, and a plot."""
    noun, limit = _item_noun(fit.responses), max(top, _LISTED)
    blocks: list[Block] = [
        Facts(_facts(fit, noun)),
        *_ranking(fit, noun, limit),
        _suspects(fit, noun, limit),
        *_classes_not_found(fit),
        *_hardest(fit, noun, top),
        *_misfits(fit, noun, top),
        _items_plot(fit, noun),
    ]
    return Report("Item response theory", blocks)


def short_report(fit: Estimates) -> Report:
    noun = _item_noun(fit.responses)
    facts = [*_facts(fit, noun), ("Likely mislabelled", counted(len(fit.suspects), noun))]
    return Report("Item response theory", [Facts(facts), *_ranking(fit, noun, 10)])


def responses_report(responses: Responses) -> Report:
    return Report("Responses", [Facts(_response_facts(responses))])


def irt_json(fit: Estimates, top: int = 10) -> dict[str, Any]:
    """Respondents and items are in the order given. The lists hold 1-based numbers."""
    numbers = _item_numbers(fit.responses)
    figures = ("log_likelihood", "n_parameters", "aic", "bic", "reliability")
    return {
        "model": fit.model,
        "iterations": fit.iterations,
        "converged": fit.converged,
        **{name: getattr(fit, name) for name in figures},
        "mean_difficulty": fit.mean_difficulty if fit.model == "rasch" else None,
        "shares": fit.shares,
        "hardest": numbers[fit.hardest[:top]],
        "suspects": numbers[fit.suspects],
        "respondents": _records(_respondent_fields(fit)),
        "items": _records(_item_fields(fit)),
    }


def estimates_frame(fit: Estimates, of: str) -> Any:
    import pandas as pd

    if of == "respondents":
        return pd.DataFrame(_respondent_fields(fit))
    frame = pd.DataFrame(_item_fields(fit))
    frame.loc[~fit.discriminates, ["difficulty", "difficulty_error"]] = np.nan
    return frame


def item_rows(fit: Estimates) -> Iterator[Sequence[object]]:
    """A header and then each item's estimates, for a CSV file."""
    fields = _item_fields(fit)
    fields |= {name: fields[name].astype(int) for name in ("suspect", "discriminates")}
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


def _hardest_unsuspected(fit: Estimates) -> Ints:
    return fit.hardest[~np.isin(fit.hardest, fit.suspects)]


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
    fields |= {"suspect": _is_suspect(fit), "mislabel_score": fit.mislabel_scores}
    errors = {
        key: fit.standard_errors[of] for key, of in _ERRORS.items() if of in fit.standard_errors
    }
    return fields | {"discriminates": fit.discriminates} | errors | fit.item_fit


def _respondent_fields(fit: Estimates) -> dict[str, Any]:
    return {
        "name": fit.responses.respondents,
        "rank": np.argsort(fit.ranking) + 1,
        "ability": fit.abilities,
        "ability_error": fit.standard_errors["abilities"],
        "true_score": fit.true_scores,
        "fitness": fit.fitness,
        "accuracy": fit.responses.accuracies,
    }


def _records(fields: dict[str, Any]) -> list[dict[str, Any]]:
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def _response_facts(responses: Responses) -> list[tuple[str, str]]:
    references = int(responses.is_reference.sum())
    who = "learner" if isinstance(responses, PanelResponses) else "respondent"
    size = counted(len(responses.respondents) - references, who)
    size += f" and {counted(references, 'reference')}" if references else ""
    size += f" × {counted(len(responses.items), _item_noun(responses))}"
    if missing := int(np.count_nonzero(~responses.answered)):
        size += f", {counted(missing, 'answer')} missing"
    if not isinstance(responses, PanelResponses):
        return [("Responses", size)]
    test = f"{responses.folds}-fold stratified cross-validation, seed {responses.seed}"
    return [("Relation", responses.relation), ("Test mode", test), ("Responses", size)]


def _facts(fit: Estimates, noun: str) -> list[tuple[str, str]]:
    model = _MODEL_NAMES[fit.model]
    if fit.iterations:
        ending = "converged after" if fit.converged else "stopped at the limit of"
        model += f", {ending} {counted(fit.iterations, 'iteration')}"
    criteria = f"{counted(fit.n_parameters, 'parameter')}; AIC {fit.aic:.1f}, BIC {fit.bic:.1f}"
    return [
        *_response_facts(fit.responses),
        ("Model", model),
        ("Log-likelihood", f"{fit.log_likelihood:.2f} ({criteria})"),
        ("Reliability", number(fit.reliability)),
        *(
            (name.capitalize(), f"{number(share, 1)}% of {noun}s ({_SHARE_RULES[name]})")
            for name, share in fit.shares.items()
        ),
    ]


def _ranking(fit: Estimates, noun: str, limit: int) -> Iterator[Block]:
    fields = _respondent_fields(fit)
    names = fields["name"]
    # The name comes last, since a learner's line can be very long.
    keys = ("rank", "true_score", "ability", "accuracy", "name")
    rows = [[_cell(fields, key, index) for key in keys] for index in fit.ranking[:limit]]
    who = "Learner" if isinstance(fit.responses, PanelResponses) else "Respondent"
    caption = (
        f"{who}s by true score, the number of right answers that the model expects. Figures "
        f"after ± are standard errors.{_part_text(limit, len(names))}"
    )
    yield Table(["Rank", "True score", "Ability", "Accuracy %", who], rows, caption)
    perfect = np.asarray(fit.responses.correct.all(axis=1))[fit.ranking]
    if perfect.any() and not perfect[0]:
        backwards = counted(int((fit.discriminations < 0).sum()), noun)
        yield Paragraph(
            f"{names[fit.ranking[perfect.argmax()]]} has every answer right, but is not first. "
            f"The model found {backwards} on which the weaker do better (a < 0), and there it "
            "takes a right answer for a sign of low ability, and expects the ablest to fail. "
            f"{spelled(either('The Rasch model', '--model rasch'))} ranks by right answers alone."
        )


def _suspects(fit: Estimates, noun: str, limit: int) -> Block:
    count = len(fit.suspects)
    if not count:
        return Paragraph(f"No {noun} looks mislabelled.")
    keys: Sequence[str]
    if noun == "row":
        rule = "with a score above 0.5, which estimates the chance of a wrong label"
        keys = ("percent_right", "mislabel_score")
    else:
        rule = "that the abler half all get wrong, or on which the weaker do better"
        keys = _ESTIMATES
    caption = f"Likely mislabelled: {counted(count, noun)} {rule}.{_part_text(limit, count)}"
    if np.count_nonzero(~fit.responses.is_reference) < _FEW_RESPONDENTS:
        caption += " With so few respondents, many may be merely hard."
    return _item_table(fit, fit.suspects[:limit], keys, caption)


def _classes_not_found(fit: Estimates) -> Iterator[Block]:
    if isinstance(fit.responses, PanelResponses):
        pairs = zip(fit.responses.labels, fit.responses.votes, strict=True)
        found = {label for label, vote in pairs if label == vote}
        if lost := [label for label in dict.fromkeys(fit.responses.labels) if label not in found]:
            yield Paragraph(
                f"The vote is right for no row of {counted(len(lost), 'class', 'classes')}: "
                f"{some_of(lost)}. Such a class is too rare or too like the others to learn, or "
                "its name is a slip. Being missed does not make its rows suspects."
            )


def _hardest(fit: Estimates, noun: str, top: int) -> Iterator[Block]:
    """The suspects have just been listed, and would otherwise fill this table too."""
    others = _hardest_unsuspected(fit)[:top]
    which = f"other {noun}s" if len(fit.suspects) else f"{noun}s"
    if len(others):
        yield _item_table(fit, others, _ESTIMATES, f"Hardest {which}: those that fewest get right.")
    if not fit.discriminates[[*(fit.suspects if noun == "item" else ()), *others]].all():
        yield Paragraph(f"Any {noun} whose discrimination is within {FLAT} of 0 has no difficulty.")


def _misfits(fit: Estimates, noun: str, top: int) -> Iterator[Block]:
    infit, _, rmsd = fit.item_fit.values()
    judged = fit.responses.answered.sum(axis=0) >= _ENOUGH_FOR_FIT
    poor = np.flatnonzero(judged & ((infit < _INFIT[0]) | (infit > _INFIT[1]) | (rmsd > _RMSD)))
    rule = f"an infit outside {_INFIT[0]}–{_INFIT[1]} or an RMSD above {_RMSD}"
    if len(poor):
        caption = f"Poor fit: {counted(len(poor), noun)} with {rule}.{_part_text(top, len(poor))}"
        yield _item_table(fit, poor[np.argsort(-rmsd[poor])][:top], list(fit.item_fit), caption)
    elif judged.all():
        yield Paragraph(f"Every {noun} fits: none has {rule}.")


def _part_text(limit: int, count: int) -> str:
    if count <= limit:
        return ""
    more = spelled(either("to_frame()", "--top"))
    return f" These are the first {limit:,} of {count:,}; {more} shows more."


def _item_table(fit: Estimates, items: Ints, figures: Sequence[str], caption: str) -> Table:
    fields = _item_fields(fit)
    if "name" in fields and list(fields["name"]) == [str(item) for item in fields["item"]]:
        del fields["name"]
    keys = [key for key in ("row", "item", "name", "label", "vote", *figures) if key in fields]
    rows = [[_cell(fields, key, item) for key in keys] for item in items]
    return Table([_ITEM_HEADINGS[key] for key in keys], rows, caption)


def _cell(fields: dict[str, Any], key: str, index: int) -> str:
    """One item's or respondent's figure, with its error if it has one."""
    value = fields[key][index]
    if value is None or (key == "difficulty" and not fields["discriminates"][index]):
        return ABSENT
    if key == "difficulty" and abs(value) > _REACH:
        return f"{_REACH} or more" if value > 0 else f"-{_REACH} or less"
    if f"{key}_error" in fields and not np.isnan(error := fields[f"{key}_error"][index]):
        return f"{number(value)} ± {number(error)}"
    return number(value) if isinstance(value, float) else str(value)


def _item_noun(responses: Responses) -> str:
    return "row" if isinstance(responses, PanelResponses) else "item"


def _items_plot(fit: Estimates, noun: str) -> Plot:
    def draw(figure: Any) -> None:
        curves, histogram = figure.subplots(1, 2)
        _draw_curves(curves, fit, noun)
        _draw_difficulties(histogram, fit, noun)
        figure.legend(loc="outside lower center", ncols=3)

    caption = f"The curves of a spread of {noun}s from easiest to hardest, and the difficulties."
    return Plot("items", draw, caption, size=(9.0, 4.2))


def draw_curves(fit: Estimates, axes: Any) -> None:
    _draw_curves(axes, fit, _item_noun(fit.responses))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3)


def draw_responses(responses: Responses, axes: Any) -> None:
    """The most accurate respondents at the top, and the easiest items at the left."""
    cells = np.where(responses.answered, responses.correct, np.nan)
    order = np.argsort(-responses.accuracies, kind="stable")
    cells = cells[order][:, np.argsort(-np.nanmean(cells, axis=0), kind="stable")]
    # Both axes count places from 1.
    extent = (0.5, cells.shape[1] + 0.5, len(cells) + 0.5, 0.5)
    axes.imshow(
        cells, "Blues", vmin=-0.3, vmax=1.3, aspect="auto", interpolation="nearest", extent=extent
    )
    axes.locator_params(integer=True, min_n_ticks=1)
    if len(order) <= _MOST_CURVES:
        axes.set_yticks(
            range(1, len(order) + 1), [shortened(responses.respondents[at], 30) for at in order]
        )
    noun = _item_noun(responses).title()
    axes.set(title="Right answers (dark) and wrong ones", xlabel=f"{noun}s, easiest first")
    axes.grid(False)


def _draw_curves(axes: Any, fit: Estimates, noun: str) -> None:
    reach = max(4.0, float(np.abs(fit.abilities).max()) + 0.3)
    abilities = np.linspace(-reach, reach, 161)
    groups = [
        (_hardest_unsuspected(fit), _ORDINARY, f"{noun.title()}s"),
        (fit.suspects, _SUSPECT, "Likely mislabelled"),
    ]
    for items, colour, label in groups:
        if len(items):
            shown = _spread_of(fit, items)
            alpha = 0.9 if len(shown) <= 10 else 0.45
            chances = fit.probabilities(abilities, shown)
            lines = axes.plot(abilities, chances, color=colour, linewidth=1, alpha=alpha)
            lines[0].set_label(f"{label} ({len(items):,})")
    marks = np.full(len(fit.abilities), -0.04)
    axes.plot(fit.abilities, marks, "|", color=GUIDE_COLOUR, label="Respondents' abilities")
    axes.set(title="Item curves", xlabel="Ability", ylabel="Chance of a right answer")
    axes.set_ylim(-0.08, 1.03)


def _spread_of(fit: Estimates, items: Any) -> Any:
    """Evenly spaced items, among those whose curves differ."""
    parameters = np.column_stack([fit.intercepts[items], fit.discriminations[items]])
    distinct = items[np.sort(np.unique(parameters, axis=0, return_index=True)[1])]
    places = np.linspace(0, len(distinct) - 1, min(len(distinct), _MOST_CURVES))
    return distinct[places.round().astype(int)]


def _draw_difficulties(axes: Any, fit: Estimates, noun: str) -> None:
    difficulties = np.nan_to_num(fit.difficulties).clip(-_REACH, _REACH)
    suspect = _is_suspect(fit)
    edges = np.arange(-_REACH - 0.25, _REACH + 0.5, 0.5)
    parts = [difficulties[fit.discriminates & part] for part in (~suspect, suspect)]
    axes.hist(parts, edges, stacked=True, color=[_ORDINARY, _SUSPECT], rwidth=0.9)
    axes.set(
        title=f"Difficulty, where {noun}s discriminate",
        xlabel="Difficulty",
        ylabel=f"{noun.title()}s",
    )
    axes.set_xticks(range(-6, 7, 2), ["≤ −6", "−4", "−2", "0", "2", "4", "≥ 6"])
    axes.yaxis.get_major_locator().set_params(integer=True)
