"""``wekarank info``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli import outputs
from wekarank.cli.options.common import json_option
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.sections import Command
from wekarank.render.document import Report
from wekarank.support.archive import format_of


@click.command("info", cls=Command)
@main_file(
    joins=False, description="A data file, a bundled set's name, or a saved model. Same as FILE."
)
@click.option("--all", "in_full", is_flag=True, help="Data: list every attribute and class.")
@click.option("--show", is_flag=True, help="Cascade: print the first model.")
@click.option(
    "--graph",
    metavar="FILE",
    help="Cascade: write the first tree as .dot (- for standard output) or, with Graphviz, as "
    ".svg, .png or .pdf.",
)
@click.option(
    "--without",
    multiple=True,
    metavar="CLASS",
    help="Cascade: print, or draw, the model that excludes this class. Repeats.",
)
@json_option
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    in_full: bool,
    show: bool,
    graph: str | None,
    without: tuple[str, ...],
    as_json: bool,
) -> None:
    """Describe a data file, a saved cascade or a saved network.

    \b
    wekarank info soybean
    wekarank info segment.model --without sky --without grass
    wekarank info segment.model --without sky --graph tree.svg
    """
    kind = format_of(path)
    if (show or without or graph is not None) and kind in (None, "wekarank-network"):
        raise click.UsageError("--show, --graph and --without apply only to a saved cascade.")
    if graph == "-" and (show or as_json):
        other = "--show" if show else "--json"
        raise click.UsageError(f"The graph and {other} cannot both go to standard output.")
    if kind is None:
        summary, report = _data(path, reader, in_full)
    elif kind == "wekarank-network":
        summary, report = _network(path)
    else:
        show = show or (bool(without) and graph is None)
        summary, report = _cascade(path, list(without), show, graph)
    if graph != "-":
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


def _cascade(path: Path, without: list[str], show: bool, graph: str | None) -> tuple[Any, Report]:
    from wekarank.ranker.model_file import load_model, read_model
    from wekarank.ranker.model_report import inner_graph, inner_text, model_report, model_summary
    from wekarank.render.graph import check_graph_path

    if graph is not None:
        check_graph_path(graph, path)
    ranker = load_model(path) if show or graph is not None else read_model(path)
    # Taken first, since describing may train a model that the file does not hold.
    summary = model_summary(ranker)
    if graph is not None:
        inner_graph(ranker, without).save(graph)
    if graph not in (None, "-"):
        click.echo(f"Wrote the tree to {graph}.", err=True)
    if not show:
        return summary, model_report(summary, str(path))
    text = summary["model_text"] = inner_text(ranker, without)
    return summary, model_report(summary, str(path), (without, text))
