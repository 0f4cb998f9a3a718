"""The shape that every paper's ``replicate`` command has."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from wekarank.cli.options.common import PATH, Decorator, json_option, seed_option, stacked
from wekarank.cli.options.data import reading_options
from wekarank.cli.outputs import show
from wekarank.cli.progress_bar import progress_bar
from wekarank.replications.replication import Replication, full_report, report_folder
from wekarank.support.files import PathLike

shared_options = stacked(
    seed_option,
    json_option,
    click.option(
        "-o", "--output", type=PATH, metavar="DIR", help="Folder for a page, LaTeX and plots."
    ),
    reading_options,
)


def data_option(description: str, **settings: Any) -> Decorator:
    return click.option("--data", type=PATH, metavar="PATH", help=description, **settings)


def replicate(
    run: Callable[..., Replication],
    inputs: Sequence[PathLike | None],
    files: Iterable[str],
    output: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """The report and its other ``files`` come first, so that a closed pipe loses no long run."""
    with nullcontext() if output is None else report_folder(output, files, inputs) as folder:
        with progress_bar("Replicating"):
            result = run(**settings)
        if folder is not None:
            result.save(folder)
    show_replication(result, output, as_json)


def show_replication(result: Replication, output: str | None, as_json: bool) -> None:
    show(full_report(result), result.to_dict, as_json=as_json)
    if output is not None:
        click.echo(f"Wrote {Path(output, 'report.html')}, with text and LaTeX beside it.", err=True)
