"""``wekarank train``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.data_options import Reader, main_file, reading_options
from wekarank.cli.java_options import java_options
from wekarank.cli.learner_options import (
    LearnerCommand,
    k_option,
    learner_option,
    mode_option,
    reduction_option,
)
from wekarank.cli.memory_options import memory_options
from wekarank.cli.options import PATH, jobs_option, json_option, seed_option, was_given
from wekarank.cli.results import check_outputs, show
from wekarank.models.model_file import save_cascade
from wekarank.models.training import DEFAULT_CALIBRATION_SHARE, train_cascade
from wekarank.ranking.sources import Eviction
from wekarank.reports.model import model_report, model_summary
from wekarank.support.progress import progress_bar


@click.command("train", cls=LearnerCommand)
@main_file()
@click.option(
    "-d", "--save", "model", type=PATH, required=True, metavar="MODEL", help="The file to write."
)
@learner_option
@k_option("The lists' length.  [default: 3; with --confidence, a limit of 6]")
@mode_option
@click.option(
    "--confidence",
    type=float,
    metavar="SHARE",
    help="Give each row a list just long enough to hold its class this often, such as 0.95.",
)
@click.option(
    "--calibration-share",
    type=float,
    default=DEFAULT_CALIBRATION_SHARE,
    show_default=True,
    metavar="SHARE",
    help="The share of rows held out for that.",
)
@reduction_option
@seed_option
@jobs_option
@json_option
@memory_options
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    model: str,
    learner: str,
    eviction: dict[str, Any],
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a cascade and save it. The file holds the training data too.

    \b
    wekarank train -t segment-challenge -d segment.model -k 3 -W J48
    """
    if was_given("calibration_share") and settings["confidence"] is None:
        raise click.UsageError("--calibration-share applies only with --confidence.")
    check_outputs([path], model=model)
    data = reader.read(path)
    with progress_bar("Training") as progress:
        cascade = train_cascade(
            learner, data, eviction=Eviction(**eviction), progress=progress, **settings
        )
        manifest = save_cascade(cascade, model)
    show(model_report(manifest, model), lambda: model_summary(manifest), as_json=as_json)
