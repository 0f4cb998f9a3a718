"""Checking a command's output files before the work, and handing its results over after it."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from wekarank.cli.options import print_json
from wekarank.data.dataset import Dataset
from wekarank.data.formats import format_by_name, is_packed
from wekarank.reports.document import Report
from wekarank.reports.plots import check_plot_path, save_plot
from wekarank.reports.text import render_text
from wekarank.support.errors import InputError, counted
from wekarank.support.files import PathLike, check_output


def check_outputs(
    inputs: Sequence[PathLike | None],
    *,
    tables: Sequence[str | None] = (),
    csv_files: Sequence[str | None] = (),
    model: str | None = None,
    plot: str | None = None,
) -> None:
    """Refuse outputs that are inputs, or each other, or named for a format that they cannot have.

    ``tables`` are data sets, whose names choose their format. None stands for a file not asked for.
    """
    taken = list(inputs)
    for path in _given([*tables, *csv_files, model]):
        taken.append(check_output(path, taken))
    if plot is not None:
        check_plot_path(plot, taken)
    for path in _given(tables):
        from wekarank.data.writing import output_format

        output_format(path)
    for path in _given(csv_files):
        if format_by_name(path) in ("arff", "tsv") or is_packed(path):
            raise InputError("this file is written as plain CSV. End its name in .csv.", path)


def show(
    report: Report, to_json: Callable[[], Any], *, as_json: bool, plot: str | None = None
) -> None:
    """Save the report's plot if asked, and print the report or its JSON."""
    if plot is not None:
        save_plot(report.plots[0], plot)
    if as_json:
        print_json(to_json())
    else:
        click.echo(render_text(report), nl=False)


def tell_written(data: Dataset, path: str) -> None:
    size = f"{counted(data.n_rows, 'row')} and {counted(data.n_attributes, 'attribute')}"
    click.echo(f"Wrote {size} to {path}.", err=True)


def _given(paths: Sequence[str | None]) -> list[str]:
    return [path for path in paths if path is not None]
