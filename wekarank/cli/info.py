"""``wekarank info``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli import outputs
from wekarank.cli.options.common import json_option
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.options.java import java_options
from wekarank.render.document import Report
from wekarank.support.archive import format_of


@click.command("info")
@main_file(
    joins=False, description="A data file, a bundled set's name, or a saved model. Same as FILE."
)
@click.option("--all", "in_full", is_flag=True, help="Data: list every attribute and class.")
@click.option("--show", is_flag=True, help="Cascade: print the first Weka model.")
@click.option(
    "--without",
    multiple=True,
    metavar="CLASS",
    help="Cascade: print the Weka model that excludes this class. Repeats.",
)
@json_option
@reading_options
@java_options
def command(
    path: Path, reader: Reader, in_full: bool, show: bool, without: tuple[str, ...], as_json: bool
) -> None:
    """Describe a data file, a saved cascade or a saved network.

    \b
    wekarank info soybean
    wekarank info segment.model --without sky --without grass
    """
    kind = format_of(path)
    excluded = list(without) if show or without else None
    if excluded is not None and kind in (None, "wekarank-network"):
        raise click.UsageError("--show and --without apply only to a saved cascade.")
    if kind is None:
        summary, report = _data(path, reader, in_full)
    else:
        summary, report = _network(path) if kind == "wekarank-network" else _cascade(path, excluded)
    outputs.show(report, lambda: summary, as_json=as_json)


def _data(path: Path, reader: Reader, in_full: bool) -> tuple[Any, Report]:
    from wekarank.data.overview import summarize, summary_report

    data = reader.read(path, purpose="look")
    return summarize(data), summary_report(data, in_full=in_full)


def _network(path: Path) -> tuple[Any, Report]:
    from wekarank.irt import load_network
    from wekarank.irt.network_report import network_json, network_report

    network = load_network(path)
    return network_json(network), network_report(network)


def _cascade(path: Path, excluded: list[str] | None) -> tuple[Any, Report]:
    from wekarank.ranker.model_file import load_model, read_model
    from wekarank.ranker.model_report import model_report, model_summary

    if excluded is None:
        summary = model_summary(read_model(path))
        return summary, model_report(summary, str(path))
    ranker = load_model(path)
    # Taken first, since describing may train a model that the file does not hold.
    summary = model_summary(ranker)
    text = summary["model_text"] = ranker.describe(excluded)
    return summary, model_report(summary, str(path), (excluded, text))
