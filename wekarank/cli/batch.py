"""``wekarank batch``."""

from typing import Any

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.java_options import java_options
from wekarank.cli.learner_options import (
    LearnerCommand,
    k_option,
    learners_option,
    mode_option,
    protocol_option,
)
from wekarank.cli.options import (
    PATH,
    folds_option,
    jobs_option,
    json_option,
    output_folder_option,
    print_json,
    seed_option,
)
from wekarank.support.progress import progress_bar
from wekarank.workflows.batch import run_batch


@click.command("batch", cls=LearnerCommand)
@click.argument("data", nargs=-1, type=PATH, metavar="FILE_OR_FOLDER...")
@learners_option('A Weka classifier, such as "IBk -K 5". Repeats.  [default: J48]')
@output_folder_option
@k_option("The lists' length, cut to each file's number of classes.  [default: 3]")
@folds_option
@click.option("--runs", type=int, default=1, show_default=True, metavar="N", help="Repeats.")
@seed_option
@protocol_option
@mode_option
@jobs_option
@click.option("--timeout", type=float, metavar="SECONDS", help="Limit for each cross-validation.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler.")
@json_option
@reading_options
@java_options
def command(
    data: tuple[str, ...], learners: tuple[str, ...], reader: Reader, as_json: bool, **settings: Any
) -> int:
    """Evaluate many files and learners, resumably."""
    with progress_bar("Evaluating") as progress:
        results = run_batch(
            data, learners or "J48", read_options=reader.settings, progress=progress, **settings
        )
    if as_json:
        print_json(results.to_dict())
    else:
        click.echo(repr(results))
    return 1 if results.failures else 0
