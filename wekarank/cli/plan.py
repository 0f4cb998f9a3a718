"""``wekarank plan``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.data_options import Reader, main_file, reading_options
from wekarank.cli.java_options import java_options
from wekarank.cli.learner_options import LearnerCommand, k_option, learner_option
from wekarank.cli.options import (
    folds_option,
    jobs_option,
    json_option,
    plot_option,
    seed_option,
)
from wekarank.cli.results import check_outputs, show
from wekarank.experiments.planning import DEFAULT_HALVES, plan
from wekarank.reports.plan import plan_report
from wekarank.support.progress import progress_bar


@click.command("plan", cls=LearnerCommand)
@main_file()
@learner_option
@click.option(
    "--confidence",
    type=float,
    default=0.95,
    show_default=True,
    metavar="SHARE",
    help="How often a list must hold the true class.",
)
@k_option("The depth limit.  [default: 6, or the number of classes]")
@click.option("--crew-cost", type=float, metavar="COST", help="The cost of checking one class.")
@click.option("--miss-cost", type=float, metavar="COST", help="The cost of missing the true one.")
@click.option(
    "--halves",
    type=int,
    default=DEFAULT_HALVES,
    show_default=True,
    metavar="N",
    help="Training halves on which to try a length for each row; 0 for none.",
)
@folds_option
@seed_option
@jobs_option
@json_option
@plot_option("Draw hit rate and cost against k.")
@reading_options
@java_options
def command(
    path: Path, reader: Reader, learner: str, as_json: bool, plot: str | None, **settings: Any
) -> None:
    """Find how many classes to check for a stated confidence, or at the least cost.

    \b
    wekarank plan -t soybean --confidence 0.95 --crew-cost 1 --miss-cost 40
    """
    check_outputs([path], plot=plot)
    data = reader.read(path)
    with progress_bar("Planning") as progress:
        found = plan(learner, data, progress=progress, **settings)
    show(plan_report(found, data.relation), found.to_dict, as_json=as_json, plot=plot)
