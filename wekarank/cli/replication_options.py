"""What the companions' ``replicate`` commands share: ``--data``, and the folder that they write."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from wekarank.cli.options import PATH, Decorator
from wekarank.cli.results import show
from wekarank.reports.document import Report
from wekarank.reports.output import write_report
from wekarank.support.files import PathLike, check_output, output_folder

report_folder_option: Decorator = click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="Folder to write a page, LaTeX and plots to."
)


def data_option(description: str, **settings: Any) -> Decorator:
    return click.option("--data", type=PATH, metavar="PATH", help=description, **settings)


def check_report_folder(
    folder: str | None, inputs: Sequence[PathLike | None], others: Iterable[str]
) -> None:
    """Refuse now a folder that could not take the report and the ``others``, such as its plots."""
    if folder is not None:
        for name in ("report.txt", "report.tex", "report.html", *others):
            check_output(output_folder(folder) / name, inputs)


def show_replication(
    report: Report, to_json: Callable[[], Any], *, as_json: bool, folder: str | None
) -> None:
    """The files come first, so that a closed pipe cannot lose a long run."""
    page = None if folder is None else write_report(report, folder)
    show(report, to_json, as_json=as_json)
    if page is not None:
        click.echo(f"Wrote {page}, with text and LaTeX beside it.", err=True)
