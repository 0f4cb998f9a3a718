"""``wekarank report``."""

import sys
from typing import Any

import click

from wekarank.cli.options import PATH, json_option, print_json, was_given
from wekarank.experiments.batch.outcome import METRICS
from wekarank.workflows.batch_report import FORMATS, report_batch, report_files

#: These hold every figure and no test.
_RAW_FORMATS = ("csv", "arff")


@click.command("report")
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--metric",
    type=click.Choice(METRICS),
    default="accuracy",
    show_default=True,
    help="What to compare. Precision and recall are macro averages.",
)
@click.option(
    "--level",
    type=int,
    metavar="N",
    help="The list length at which learners are compared.  [default: the longest that leaves a "
    "class unlisted on most data sets]",
)
@click.option("--baseline", metavar="LEARNER", help="Test the others against it.  [default: first]")
@click.option("--alpha", default=0.05, show_default=True, help="The significance level.")
@click.option(
    "--format", "form", type=click.Choice(list(FORMATS)), help="Print this, and write no file."
)
@json_option
def command(folder: str, form: str | None, as_json: bool, **settings: Any) -> None:
    """Print the tables and tests of the latest batch in DIR, and write its files again.

    It needs neither Java nor the data, and works while the batch is still running.

    \b
    wekarank report results/ --level 2 --baseline "IBk -K 5"
    wekarank report results/ --format markdown > tables.md
    """
    if as_json and form is not None:
        raise click.UsageError("--json and --format are different outputs. Give only one.")
    if form in _RAW_FORMATS and (idle := list(filter(was_given, settings))):
        raise click.UsageError(
            f"--{idle[0]} does nothing with --format {form}, which has no tests."
        )
    write = form is None and not as_json
    comparison = report_batch(folder, write=write, **settings)
    if as_json:
        print_json(comparison.to_dict())
    else:
        sys.stdout.writelines(FORMATS[form or "text"](comparison))
    if write:
        results = comparison.results
        click.echo(f"\nWritten to {results.folder}: {', '.join(report_files(results.plan))}.")
