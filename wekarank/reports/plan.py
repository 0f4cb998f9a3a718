"""A plan as advice, tables and a plot."""

from statistics import fmean
from typing import TYPE_CHECKING

from wekarank.experiments.planning import DRAWS, Plan
from wekarank.ranking.planning import BOUND_LEVEL, FixedLengths, ListTrial
from wekarank.reports.document import Block, Facts, Heading, Paragraph, Plot, Report, Table, number
from wekarank.reports.evaluation import describe_test
from wekarank.reports.plots import BENCHMARK_COLOUR, CASCADE_COLOUR, GUIDE_COLOUR
from wekarank.support.errors import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LIST_NAMES = {
    "per_row": "Cascade, a length for each row",
    "one_k": "Cascade, one k for all rows",
    "plain_sets": "Plain model, conformal sets",
}


def plan_report(plan: Plan, relation: str) -> Report:
    settings, rows = plan.evaluation.settings, plan.evaluation.cascade.n_rows
    depth = counted(settings.k, "class", "classes")
    facts = [
        ("Scheme", settings.learner),
        (
            "Relation",
            f"{relation} ({counted(rows, 'row')}, {len(plan.evaluation.classes)} classes)",
        ),
        ("Target", f"the true class in {_target(plan)} of lists, of at most {depth}"),
        ("Test mode", describe_test(settings)),
    ]
    if plan.crew_cost is not None:
        facts.append(("Costs", f"{plan.crew_cost:g} a crew, {plan.miss_cost:g} a miss"))
    blocks: list[Block] = [
        Facts(facts),
        Heading("One k for all rows"),
        _fixed_table(plan),
        _plot(plan),
        Facts([(name, _advice(plan, lengths)) for name, lengths in _methods(plan)]),
        *_short_classes(plan),
    ]
    if plan.lists is not None:
        blocks += [Heading("A length for each row"), *_list_trials(plan.lists)]
    return Report("Plan", blocks)


def _plot(plan: Plan) -> Plot:
    has_costs = plan.cascade.cost is not None

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(1, 1 + has_costs, squeeze=False)[0]
        _draw_hit_rates(panels[0], plan)
        if has_costs:
            _draw_costs(panels[1], plan)
        for axes in panels:
            axes.set_xlabel("Classes checked (k)")
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
            axes.legend()

    return Plot("plan", draw, "Hit rate and cost against k.", (9.5 if has_costs else 6.0, 3.9))


def _methods(plan: Plan) -> list[tuple[str, FixedLengths]]:
    return [("Benchmark", plan.benchmark), ("Cascade", plan.cascade)]


def _target(plan: Plan) -> str:
    return f"{100 * plan.confidence:.10g}%"


def _fixed_table(plan: Plan) -> Table:
    names = ["Hit rate", "Lower bound", *(["Cost"] if plan.cascade.cost else [])]
    columns = [
        column
        for _, lengths in _methods(plan)
        for column in (lengths.hit_rate, lengths.lower_bound, lengths.cost)
        if column is not None
    ]
    rows = [[str(k), *map(number, row)] for k, row in enumerate(zip(*columns, strict=True), 1)]
    caption = f"Percentages. The bound is one-sided, at {BOUND_LEVEL:.0%} (Clopper-Pearson)."
    groups = [("", 1), *((name, len(names)) for name, _ in _methods(plan))]
    return Table(["k", *names, *names], rows, caption, groups)


def _advice(plan: Plan, lengths: FixedLengths) -> str:
    depth = len(lengths.hit_rate)
    if lengths.smallest_k is not None:
        advice = f"k = {lengths.smallest_k} is the smallest whose bound meets {_target(plan)}"
    elif depth < len(plan.evaluation.classes) and lengths.hit_rate[-1] < 100:
        advice = f"no k up to {depth} meets {_target(plan)}; try a larger -k"
    else:
        advice = f"no k up to {depth} meets {_target(plan)}: there are too few rows to show it"
    if lengths.cheapest_k is None:
        return advice
    may_fall_further = lengths.cheapest_k == depth < len(plan.evaluation.classes)
    return f"{advice}; k = {lengths.cheapest_k} is the cheapest{' tried' * may_fall_further}"


def _short_classes(plan: Plan) -> list[Block]:
    k = plan.cascade.smallest_k or plan.evaluation.settings.k
    heading = Heading(f"Classes below the target, with the cascade at k = {k}")
    if not plan.short_classes:
        return [heading, Paragraph("None.")]
    rows = [[each.label, f"{each.rows:,}", number(each.hit_rate)] for each in plan.short_classes]
    return [heading, Table(["Class", "Rows", "Hit rate"], rows)]


def _list_trials(trials: dict[str, ListTrial]) -> list[Block]:
    columns = ["Lists", "Coverage", "Mean length", "Out of reach"]
    rows = [
        [_LIST_NAMES[name], *map(number, (trial.coverage, trial.mean_length, trial.out_of_reach))]
        for name, trial in trials.items()
    ]
    groups = []
    by_half = {name: trial.mean_length_by_half for name, trial in trials.items()}
    if (halves := len(by_half["per_row"])) > 1:
        columns += ["Mean", "Range"]
        groups = [("", 1), ("First training half", 3), (f"Length, {halves} halves", 2)]
        for row, lengths in zip(rows, by_half.values(), strict=True):
            row += [number(fmean(lengths)), f"{min(lengths):.2f} to {max(lengths):.2f}"]
    caption = (
        f"Half the rows train. In each of {DRAWS} draws, a quarter calibrate and a quarter test. "
        "Out of reach is the percentage of draws in which only listing every class met the target."
    )
    return [Table(columns, rows, caption, groups), Paragraph(_list_advice(trials))]


def _list_advice(trials: dict[str, ListTrial]) -> str:
    lengths = {name: round(fmean(trial.mean_length_by_half), 2) for name, trial in trials.items()}
    best = [name for name, length in lengths.items() if length == min(lengths.values())]
    advice = f"Shortest on average: {'; '.join(_LIST_NAMES[name].lower() for name in best)}."
    if trials["per_row"].out_of_reach >= 50:
        advice = "" if len(best) == len(trials) else f"{advice} "
        return (
            advice + "For the cascade's lists this target is mostly out of reach; try a larger -k."
        )
    return advice + " Get the cascade's with train --confidence." * ("per_row" in best)


def _curves(plan: Plan) -> list[tuple[str, FixedLengths, str, str]]:
    return [
        ("Cascade", plan.cascade, CASCADE_COLOUR, "o-"),
        ("Benchmark", plan.benchmark, BENCHMARK_COLOUR, "s--"),
    ]


def _draw_hit_rates(axes: "Axes", plan: Plan) -> None:
    levels = range(1, len(plan.cascade.hit_rate) + 1)
    for name, lengths, colour, style in _curves(plan):
        axes.plot(levels, lengths.hit_rate, style, color=colour, label=name)
        axes.fill_between(
            levels, lengths.lower_bound, lengths.hit_rate, color=colour, alpha=0.18, linewidth=0
        )
    axes.axhline(100 * plan.confidence, color=GUIDE_COLOUR, linestyle=":", label="Target")
    axes.set(ylabel="True class among them (%)", title="Hit rate, shaded down to its lower bound")


def _draw_costs(axes: "Axes", plan: Plan) -> None:
    for name, lengths, colour, style in _curves(plan):
        assert lengths.cost is not None
        assert lengths.cheapest_k is not None
        axes.plot(range(1, len(lengths.cost) + 1), lengths.cost, style, color=colour, label=name)
        cheapest = lengths.cheapest_k, min(lengths.cost)
        axes.plot(*cheapest, "o", markersize=14, markerfacecolor="none", color=colour)
    axes.set(ylabel="Expected cost a row", title="Cost, with the cheapest k ringed")
