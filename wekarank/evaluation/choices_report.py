"""A plan's ways of setting each row's length, side by side, and which to train."""

import math
import shlex

from wekarank.cascade.splits import column_splits
from wekarank.evaluation.list_choices import Choice
from wekarank.evaluation.planning import Plan
from wekarank.ranker.coverage_report import coverage_table
from wekarank.render.document import Block, Facts, Heading, Table, number


def choice_blocks(plan: Plan) -> list[Block]:
    overall, by_class = _shortest(plan, per_class=False), _shortest(plan, per_class=True)
    advice = [
        ("Shortest overall", _advice(plan, overall, "no choice met the target; try a larger -k")),
        ("Shortest by class", _advice(plan, by_class, "too few rows, or no choice met the target")),
    ]
    blocks: list[Block] = [Heading("A length for each row"), choices_table(plan), Facts(advice)]
    if overall is not None:
        table = coverage_table(overall.coverage_by_class, plan.confidence)
        blocks += [Heading("Coverage by class with the shortest overall, worst first"), table]
    return blocks


def choices_table(plan: Plan) -> Table:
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


def _advice(plan: Plan, choice: Choice | None, otherwise: str) -> str:
    if choice is None:
        return otherwise
    settings = plan.evaluation.settings
    flags = ["--confidence", f"{plan.confidence:.10g}", "--method", choice.method]
    flags += ["-k", str(choice.k), *["--per-class"] * choice.per_class]
    if choice.calibration == "cv":
        # The default number of folds may be more than there are groups or times.
        flags += [
            "--calibration",
            "cv",
            *["-x", str(settings.folds)] * (settings.folds is not None),
        ]
    if settings.split in column_splits().values():
        flags += [f"--{settings.split}", str(settings.split_column)]
    return f"train {shlex.join(flags)}"
