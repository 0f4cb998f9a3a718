"""A plan as advice, tables and a plot."""

import math
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wekarank.cascade.methods import METHODS
from wekarank.cascade.report import look_of
from wekarank.cascade.splits import column_splits
from wekarank.evaluation.list_choices import Choice
from wekarank.evaluation.list_lengths import BOUND_LEVEL, FixedLengths
from wekarank.evaluation.planning import Plan
from wekarank.ranker.coverage import WORST_SHOWN, coverage_table, percent
from wekarank.render.document import Block, Facts, Heading, Paragraph, Plot, Report, Table, number
from wekarank.render.plots import GUIDE_COLOUR
from wekarank.support.errors import argument, counted
from wekarank.support.run import spelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: More would not fit a terminal.
_METHODS_ACROSS = 3


def plan_report(plan: Plan, relation: str) -> Report:
    result, settings = plan.evaluation, plan.evaluation.settings
    depth = counted(settings.k, "class", "classes")
    tested = " tested" if settings.split_kind.is_ordered else ""
    size = f"{counted(result.rows_scored, 'row')}{tested}, {len(result.classes)} classes"
    facts = [
        ("Scheme", settings.learner),
        ("Relation", f"{relation} ({size})"),
        ("Target", f"the true class in {percent(plan.confidence)} of lists, of at most {depth}"),
        ("Test mode", settings.describe_split()),
    ]
    if plan.copies:
        copies = f"{plan.copies:,} more repeat a row; they train with it, and are not scored"
        facts.insert(2, ("Copies", copies))
    if plan.crew_cost is not None:
        facts.append(("Costs", f"{plan.crew_cost:g} a crew, {plan.miss_cost:g} a miss"))
    blocks: list[Block] = [
        Facts(facts),
        Heading("One k for all rows"),
        *_fixed_tables(plan),
        _plot(plan),
        _advice_facts(plan),
        *_short_classes(plan),
    ]
    if plan.choices:
        blocks += _choice_blocks(plan)
    return Report("Plan", blocks)


def notebook_report(plan: Plan) -> Report:
    choices = [_choices_table(plan)] if plan.choices else []
    return Report("Plan", [*_fixed_tables(plan), _advice_facts(plan), *choices])


def _plot(plan: Plan) -> Plot:
    has_costs = plan.crew_cost is not None

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(1, 1 + has_costs, squeeze=False)[0]
        draw_hit_rates(plan, panels[0])
        if has_costs:
            _draw_costs(plan, panels[1])

    return Plot("plan", draw, "Hit rate and cost against k.", (9.5 if has_costs else 6.0, 3.9))


def _fixed_tables(plan: Plan) -> Iterator[Table]:
    caption = (
        f"Percentages. The bound is one-sided, at {BOUND_LEVEL:.0%} (Clopper-Pearson)."
        if plan.evaluation.settings.split_kind.independent_rows
        else "Percentages. There is no bound, since with this split the rows are not independent "
        "draws."
    )
    for start in range(0, len(plan.methods), _METHODS_ACROSS):
        methods = list(plan.methods)[start : start + _METHODS_ACROSS]
        figures = [_figures(plan.methods[name]) for name in methods]
        columns = [column for each in figures for column in each.values()]
        rows = [[str(k), *map(number, row)] for k, row in enumerate(zip(*columns, strict=True), 1)]
        groups = [("", 1), *((METHODS[name].title, len(figures[0])) for name in methods)]
        header = ["k", *(name for each in figures for name in each)]
        yield Table(header, rows, "" if start else caption, groups)


def _figures(lengths: FixedLengths) -> dict[str, list[float]]:
    every = {"Hit rate": lengths.hit_rate, "Lower bound": lengths.lower_bound, "Cost": lengths.cost}
    return {name: column for name, column in every.items() if column is not None}


def _advice_facts(plan: Plan) -> Facts:
    return Facts(
        [(METHODS[name].title, _advice(plan, each)) for name, each in plan.methods.items()]
    )


def _advice(plan: Plan, lengths: FixedLengths) -> str:
    depth, target = len(lengths.hit_rate), percent(plan.confidence)
    if lengths.smallest_k is not None:
        figure = "bound" if lengths.lower_bound else "hit rate"
        advice = f"k = {lengths.smallest_k} is the smallest whose {figure} meets {target}"
    elif depth < len(plan.evaluation.classes) and lengths.hit_rate[-1] < 100:
        advice = f"no k up to {depth} meets {target}; try a larger {spelled(argument('k'))}"
    else:
        advice = f"no k up to {depth} meets {target}: there are too few rows to show it"
    if lengths.cheapest_k is None:
        return advice
    may_fall_further = lengths.cheapest_k == depth < len(plan.evaluation.classes)
    cheapest = "the cheapest tried" if may_fall_further else "the cheapest"
    return f"{advice}; k = {lengths.cheapest_k} is {cheapest}"


def _short_classes(plan: Plan) -> list[Block]:
    method, short = plan.evaluation.main_method, plan.short_classes
    k = plan.methods[method].smallest_k or plan.evaluation.settings.k
    heading = Heading(f"Classes below the target, with the {method} at k = {k}")
    if not short:
        return [heading, Paragraph("None.")]
    rows = [[each.label, f"{each.rows:,}", number(each.hit_rate)] for each in short[:WORST_SHOWN]]
    is_cut = len(short) > len(rows)
    caption = f"The worst {WORST_SHOWN} of {len(short):,}; --json has all." if is_cut else ""
    return [heading, Table(["Class", "Rows", "Hit rate"], rows, caption)]


def draw_hit_rates(plan: Plan, axes: "Axes") -> None:
    title = "Hit rate"
    for name, lengths in plan.methods.items():
        levels = _draw_curve(axes, name, lengths.hit_rate)
        if lengths.lower_bound is not None:
            band, colour = (lengths.lower_bound, lengths.hit_rate), look_of(name).colour
            axes.fill_between(levels, *band, color=colour, alpha=0.18, linewidth=0)
            title = "Hit rate, shaded down to its lower bound"
    axes.axhline(100 * plan.confidence, color=GUIDE_COLOUR, linestyle=":", label="Target")
    _label(axes, "True class among them (%)", title, "lower right")


def _draw_costs(plan: Plan, axes: "Axes") -> None:
    for name, lengths in plan.methods.items():
        assert lengths.cost is not None
        assert lengths.cheapest_k is not None
        _draw_curve(axes, name, lengths.cost)
        cheapest = lengths.cheapest_k, min(lengths.cost)
        axes.plot(*cheapest, "o", markersize=14, markerfacecolor="none", color=look_of(name).colour)
    _label(axes, "Expected cost a row", "Cost, with the cheapest k ringed")


def _draw_curve(axes: "Axes", method: str, values: list[float]) -> range:
    levels, look = range(1, len(values) + 1), look_of(method)
    # Dashes go on top, so that equal curves both show.
    layer, title = 2 + ("--" in look.style), METHODS[method].title
    axes.plot(levels, values, look.style, color=look.colour, label=title, zorder=layer)
    return levels


def _label(axes: "Axes", quantity: str, title: str, legend_at: Any = "best") -> None:
    axes.set(xlabel="Classes checked (k)", ylabel=quantity, title=title)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.legend(loc=legend_at)


def _choice_blocks(plan: Plan) -> list[Block]:
    overall, by_class = _shortest(plan, per_class=False), _shortest(plan, per_class=True)
    any_class = _training(plan, overall, "no choice met the target; try a larger -k")
    each_class = _training(plan, by_class, "too few rows, or no choice met the target")
    advice = Facts([("Shortest overall", any_class), ("Shortest by class", each_class)])
    blocks: list[Block] = [Heading("A length for each row"), _choices_table(plan), advice]
    if overall is not None:
        table = coverage_table(overall.coverage_by_class, plan.confidence)
        blocks += [Heading("Coverage by class with the shortest overall, worst first"), table]
    return blocks


def _choices_table(plan: Plan) -> Table:
    columns = ["Promise", "Calibration", "Method", "Length", "Coverage", "Worst class", "Note"]
    rows = [
        [
            "by class" if choice.per_class else "overall",
            choice.calibration,
            choice.method,
            *map(number, (choice.mean_length, choice.coverage)),
            number(choice.coverage_by_class[0].coverage),
            _note(choice),
        ]
        for choice in plan.choices
    ]
    caption = (
        "Mean lengths, and percentages. For holdout, half the rows train, a quarter calibrate and "
        "a quarter test, so train's lists tend to be shorter. For cv, other folds calibrate each "
        "fold. Pooled classes have too few rows for a promise of their own. A trial that is out of "
        "reach counts as listing every class."
    )
    return Table(columns, rows, caption)


def _note(choice: Choice) -> str:
    if choice.out_of_reach:
        return f"{math.ceil(choice.out_of_reach)}% out of reach"
    return f"{math.ceil(choice.pooled_classes)} pooled" if choice.pooled_classes else ""


def _shortest(plan: Plan, *, per_class: bool) -> Choice | None:
    """Of equally short ones the first, so that held-out rows and their exact guarantee win."""
    usable = [c for c in plan.choices if c.per_class == per_class and _is_usable(plan, c)]
    return min(usable, key=lambda choice: round(choice.mean_length, 2), default=None)


def _is_usable(plan: Plan, choice: Choice) -> bool:
    """Lists that are short because they miss the target, as after drift, are no advice."""
    rows = sum(entry.rows for entry in choice.coverage_by_class)
    # Both the calibration rows and the test rows add to the error.
    error = math.sqrt(2 * plan.confidence * (1 - plan.confidence) / rows)
    all_pooled = (choice.pooled_classes or 0) > len(plan.evaluation.classes) - 1
    is_met = choice.coverage / 100 >= plan.confidence - 2 * error
    return is_met and choice.out_of_reach < 50 and not all_pooled


def _training(plan: Plan, choice: Choice | None, otherwise: str) -> str:
    if choice is None:
        return otherwise
    settings = plan.evaluation.settings
    flags = ["--confidence", f"{plan.confidence:.10g}", "--method", choice.method]
    flags += ["-k", str(choice.k)]
    flags += ["--per-class"] if choice.per_class else []
    if choice.calibration == "cv":
        flags += ["--calibration", "cv"]
        # The default number of folds may be more than there are groups or times.
        flags += [] if settings.folds is None else ["-x", str(settings.folds)]
    if settings.split in column_splits().values():
        flags += [f"--{settings.split}", str(settings.split_column)]
    return f"train {shlex.join(flags)}"
