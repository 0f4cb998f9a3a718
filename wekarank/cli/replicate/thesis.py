"""``wekarank replicate thesis``."""

from typing import Any

import click

from wekarank.cli.options.common import jobs_option, json_option, output_folder_option
from wekarank.cli.options.data import Reader, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.replicate.options import data_option, show_replication
from wekarank.replications.thesis.experiment import DEFAULT_SAMPLES, replicate_thesis


@click.command("thesis")
@click.argument("tables", nargs=-1, metavar="[TABLE]...")
@output_folder_option
@data_option(
    "A file that replaces the set of its name, or adds one. A folder gives its files that are "
    "named after the thesis's sets. Repeats.",
    multiple=True,
)
@click.option("--download", is_flag=True, help="Add the Covertype sample, through scikit-learn.")
@click.option("--sets", multiple=True, metavar="NAMES", help="Only these sets, as in iris,glass.")
@click.option(
    "--learners",
    multiple=True,
    metavar="NAMES",
    help="Only these of J48, NaiveBayes, SMO, RandomForest, IBk5, IBk7 and IBk9.",
)
@click.option(
    "--samples",
    type=int,
    metavar="N",
    help=f"Samples of each set in Table 4.16.  [default: {DEFAULT_SAMPLES}]",
)
@jobs_option
@json_option
@reading_options
@java_options
def command(
    tables: tuple[str, ...], output: str, as_json: bool, reader: Reader, **settings: Any
) -> None:
    """Rebuild chapter 4 of Marques (2015) beside the published figures, and judge its claims.

    TABLE is a number from 4.1 to 4.16, a range, or fig3.2, fig4.3 or fig4.4; all by default.
    The whole takes many minutes. Run the same command again to resume.

    \b
    wekarank replicate thesis -o thesis
    wekarank replicate thesis 4.9-4.14 -o thesis
    wekarank replicate thesis 4.9 --sets iris,glass --learners J48 -o quick
    """
    settings["read_options"] = reader.settings
    with progress_bar("Replicating"):
        result = replicate_thesis(output, tables, **settings)
    show_replication(result, output, as_json)
