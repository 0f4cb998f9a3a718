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
    print_json,
    seed_option,
)
from wekarank.experiments.planning import DEFAULT_HALVES, plan
from wekarank.reports.plan import plan_plot, plan_report
from wekarank.reports.plots import check_plot_path, save_plot
from wekarank.reports.text import render_text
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
    if plot is not None:
        check_plot_path(plot, [path])
    data = reader.read(path)
    with progress_bar("Planning") as progress:
        found = plan(learner, data, progress=progress, **settings)
    if plot is not None:
        save_plot(plan_plot(found), plot)
    if as_json:
        print_json(found.to_dict())
    else:
        click.echo(render_text(plan_report(found, data.relation)), nl=False)
