"""``wekarank plan``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cascade.learner import check_ignoring
from wekarank.cascade.splits import column_splits
from wekarank.cascade.text import with_defaults
from wekarank.cli.options.common import (
    folds_option,
    jobs_option,
    json_option,
    plot_option,
    seed_option,
)
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.options.learner import LearnerCommand, learner_option
from wekarank.cli.options.ranking import confidence_option, k_option, methods_option, split_options
from wekarank.cli.outputs import check_outputs, show
from wekarank.cli.progress_bar import progress_bar
from wekarank.evaluation.plan_report import plan_report
from wekarank.evaluation.planning import DEFAULT_CONFIDENCE, DEFAULT_HALVES, plan


@click.command("plan", cls=LearnerCommand)
@main_file()
@learner_option
@methods_option
@confidence_option(default=DEFAULT_CONFIDENCE, show_default=True)
@k_option("The longest list to try.  [default: 6, or the number of classes]")
@click.option("--crew-cost", type=float, metavar="COST", help="The cost of checking one class.")
@click.option("--miss-cost", type=float, metavar="COST", help="The cost of missing the true one.")
@click.option(
    "--halves",
    type=int,
    default=DEFAULT_HALVES,
    show_default=True,
    metavar="N",
    help="Training halves to calibrate lists on; 0 tries only one k for all rows.",
)
@folds_option
@split_options
@seed_option
@jobs_option
@json_option
@plot_option("Draw hit rate and cost against k.")
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    learner: str | None,
    as_json: bool,
    plot: str | None,
    **settings: Any,
) -> None:
    """Find how many classes to check for a stated confidence, or at the least cost.

    \b
    wekarank plan -t soybean --confidence 0.95 --crew-cost 1 --miss-cost 40
    wekarank plan -t car --method cascade --method prior --method pairwise
    """
    check_outputs([path], plot=plot)
    columns = [settings[name] for name in column_splits() if settings[name]]
    data = reader.read(path, not_ids=columns)
    learner, settings["methods"] = with_defaults(
        learner, settings["methods"], data, settings["filters"], columns
    )
    check_ignoring(learner, settings["filters"], data, path, reader.settings)
    with progress_bar("Planning", advises=True):
        found = plan(learner, data, **settings)
    show(plan_report(found, data.relation), found.to_dict, as_json=as_json, plot=plot)
