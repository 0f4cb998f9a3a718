"""``wekarank replicate thesis``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.java_options import java_options
from wekarank.cli.options import (
    PATH,
    jobs_option,
    json_option,
    output_folder_option,
    print_json,
    was_given,
)
from wekarank.reports.text import render_text
from wekarank.reports.thesis import thesis_report
from wekarank.support.progress import progress_bar
from wekarank.workflows.thesis import replicate_thesis


@click.command("thesis")
@click.argument("tables", nargs=-1, metavar="[TABLE]...")
@output_folder_option
@click.option(
    "--data",
    type=PATH,
    multiple=True,
    metavar="PATH",
    help="A file that replaces the set of its name, or adds one. A folder gives its files that "
    "are named after the thesis's sets. Repeats.",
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
    "--samples", type=int, metavar="N", help="Samples of each set in Table 4.16.  [default: 3]"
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
    settings["read_options"] = {
        name: value for name, value in reader.settings.items() if was_given(name)
    }
    with progress_bar("Replicating") as progress:
        result = replicate_thesis(output, tables, progress=progress, **settings)
    if as_json:
        print_json(result.to_dict())
    else:
        click.echo(render_text(thesis_report(result)), nl=False)
    click.echo(f"Wrote {Path(output) / 'report.html'}, with text and LaTeX beside it.", err=True)
