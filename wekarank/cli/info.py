"""wekarank info"""

from pathlib import Path

import click

from wekarank.cli.data_options import Reader, main_file, reading_options
from wekarank.cli.options import json_option, print_json


@click.command("info")
@main_file()
@click.option("--all", "in_full", is_flag=True, help="List every attribute and class.")
@json_option
@reading_options
def command(path: Path, reader: Reader, in_full: bool, as_json: bool) -> None:
    """Describe a data file: its attributes, missing values and classes.

    \b
    Try: wekarank info soybean
    """
    from wekarank.reports.data_summary import summarize, summary_report
    from wekarank.reports.text import render_text

    data = reader.read(path)
    if as_json:
        print_json(summarize(data))
    else:
        click.echo(render_text(summary_report(data, in_full=in_full)), nl=False)
