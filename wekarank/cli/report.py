"""``wekarank report``."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from wekarank.batch.comparison import DEFAULT_ALPHA
from wekarank.batch.figures import FIRST_METRIC
from wekarank.batch.report_files import FORMATS, PAGE_PLOTS, report_batch, written_line
from wekarank.cli.options.common import PATH, given_flags, json_option, print_json, was_given
from wekarank.cli.sections import Command
from wekarank.metrics.catalogue import METRICS
from wekarank.render.paper import TABLE_FORMATS
from wekarank.render.plots import PLOT_FORMATS
from wekarank.support.errors import note

#: These hold every figure and no test.
_RAW_FORMATS = ("csv", "arff")


@click.command("report", cls=Command)
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--metric",
    default=FIRST_METRIC,
    show_default=True,
    metavar="NAME",
    help=f"What to compare: {', '.join(METRICS)}. Plain precision and recall are macro averages.",
)
@click.option(
    "--level",
    type=int,
    metavar="N",
    help="The list length at which learners are compared.  [default: the longest that leaves a "
    "class unlisted on most data sets]",
)
@click.option(
    "--baseline",
    metavar="LEARNER",
    help='Test the others against it. A method may follow, as in "RandomForest benchmark".  '
    "[default: the first]",
)
@click.option(
    "--alpha", default=DEFAULT_ALPHA, show_default=True, metavar="P", help="The significance level."
)
@click.option(
    "--table",
    metavar="NAME",
    help="Print only this table, ready for a paper, and write no file: the metric's name for the "
    "table by data set, or leaderboard, baseline, ranks and others. An unknown name lists them.",
)
@click.option(
    "--format", "form", type=click.Choice(list(FORMATS)), help="Print this, and write no file."
)
@click.option(
    "--plots",
    type=click.Choice(PLOT_FORMATS),
    default=PAGE_PLOTS,
    help=f"Write each plot in this form too.  [default: only {PAGE_PLOTS}]",
)
@json_option
def command(
    folder: str, table: str | None, form: str | None, plots: str, as_json: bool, **settings: Any
) -> None:
    """Print the tables and tests of the latest batch in DIR, and write its files again.

    It needs neither Java nor the data, and works while the batch is still running.

    \b
    wekarank report results/ --level 2 --baseline "IBk -K 5"
    wekarank report results/ --format markdown > tables.md
    wekarank report results/ --table accuracy --format latex
    """
    if as_json and (others := given_flags(["table", "form"])):
        raise click.UsageError(f"--json and {others[0]} are different outputs. Give only one.")
    if form in _RAW_FORMATS and table is not None:
        raise click.UsageError(
            f"--format {form} holds every figure, and no one table. Leave out --table, or choose "
            f"from {', '.join(TABLE_FORMATS)}."
        )
    if form in _RAW_FORMATS and (idle := list(filter(was_given, settings))):
        raise click.UsageError(
            f"--{idle[0]} does nothing with --format {form}, which has no tests."
        )
    write = form is None and table is None and not as_json
    if was_given("plots") and not write:
        raise click.UsageError("--plots writes files, and --json, --table and --format write none.")
    if write and not was_given("plots") and _is_read_only(Path(folder)):
        note(f"{folder} is read-only, so the tables are printed and no file is written.")
        write = False
    comparison = report_batch(folder, write=write, plots=plots, **settings)
    if as_json:
        print_json(comparison.to_dict())
    elif table is not None:
        sys.stdout.write(comparison.table(table, format=form or "text"))
    else:
        sys.stdout.writelines(FORMATS[form or "text"](comparison))
    if write:
        click.echo(f"\n{written_line(comparison.results)}")


def _is_read_only(folder: Path) -> bool:
    return os.access(folder, os.R_OK) and not os.access(folder, os.W_OK)
