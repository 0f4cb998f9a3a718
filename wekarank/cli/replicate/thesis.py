"""``wekarank replicate thesis``."""

from typing import Any

import click

from wekarank.cli.options.common import jobs_option, json_option, output_folder_option
from wekarank.cli.options.data import Reader, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.replicate.options import data_option, show_replication
from wekarank.cli.sections import Command
from wekarank.render.paper import TABLE_FORMATS
from wekarank.replications.thesis.design import TABLE_NAMES
from wekarank.replications.thesis.experiment import DEFAULT_SAMPLES, replicate_thesis


@click.command("thesis", cls=Command)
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
@click.option(
    "--table",
    type=click.Choice(TABLE_NAMES),
    metavar="NAME",
    help="Print only this table, such as 4.9, ready for a paper, and leave the report's files as "
    "they are. What DIR holds is not computed again.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(TABLE_FORMATS)),
    help="The form of --table.  [default: text]",
)
@jobs_option
@json_option
@reading_options
@java_options
def command(
    tables: tuple[str, ...],
    output: str,
    table: str | None,
    form: str | None,
    as_json: bool,
    reader: Reader,
    **settings: Any,
) -> None:
    """Rebuild chapter 4 of Marques (2015) beside the published figures, and judge its claims.

    TABLE is a number from 4.1 to 4.16, a range, or fig3.2, fig4.3 or fig4.4; all by default.
    The whole takes many minutes. Run the same command again to resume.

    \b
    wekarank replicate thesis -o thesis
    wekarank replicate thesis 4.9-4.14 -o thesis
    wekarank replicate thesis 4.9 --sets iris,glass --learners J48 -o quick
    wekarank replicate thesis -o thesis --table 4.9 --format latex
    """
    if table is None and form is not None:
        raise click.UsageError("--format is the form of one table. Add --table, as in --table 4.9.")
    if table is not None and as_json:
        raise click.UsageError("--json and --table are different outputs. Give only one.")
    if table is not None and not tables:
        tables = (table.partition("-")[0],)
    settings["read_options"] = reader.settings
    with progress_bar("Replicating"):
        result = replicate_thesis(output, tables, write=table is None, **settings)
    if table is None:
        show_replication(result, output, as_json)
    else:
        click.echo(result.table(table, format=form or "text"), nl=False)
