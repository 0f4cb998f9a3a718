"""``wekarank bireduct``: shrink a file's rows and columns together."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.data_options import Reader, main_file, reading_options
from wekarank.cli.options import json_option, output_option, plot_option, print_json, seed_option
from wekarank.support.errors import counted
from wekarank.support.files import check_output
from wekarank.support.progress import progress_bar

SIMILARITY = click.Choice(["sim1", "sim2", "sim3"], case_sensitive=False)


@click.command("bireduct")
@main_file()
@output_option("Write the reduced data here, as ARFF or CSV.")
@click.option(
    "--method",
    type=click.Choice(["psobr", "hsfsbr", "sfrifs"], case_sensitive=False),
    default="psobr",
    show_default=True,
    help="Particle swarm, harmony search, or a greedy method that keeps nearly all rows.",
)
@click.option(
    "--similarity",
    type=SIMILARITY,
    default="sim3",
    show_default=True,
    help="Measure numeric gaps by the range, a Gaussian curve, or the standard deviation.",
)
@click.option(
    "--epsilon",
    type=float,
    metavar="SHARE",
    help="The largest share of rows to drop, from 0 to below 1.  [default: 0.2]",
)
@click.option(
    "--ranking",
    type=click.Choice(["fitness", "compact"], case_sensitive=False),
    help="Seek attributes that keep closest to 1 - epsilon of the rows, as the paper does, or "
    "the fewest that keep at least so many.  [default: fitness]",
)
@click.option("--particles", type=int, metavar="N", help="Subsets in the search.  [default: 20]")
@click.option("--iterations", type=int, metavar="N", help="Rounds of the search.  [default: 20]")
@click.option(
    "--max-speed",
    type=int,
    metavar="N",
    help="The most attributes that a particle changes in a move.  [default: a third]",
)
@seed_option
@plot_option("Plot how the search converged.")
@json_option
@reading_options
def command(
    path: Path, output: str | None, plot: str | None, as_json: bool, reader: Reader, **settings: Any
) -> None:
    """Keep few attributes, and the rows whose classes they tell apart. Needs no Java.

    \b
    wekarank bireduct wine -o reduced.arff
    wekarank bireduct glass --epsilon 0.1 --ranking compact --plot search.png
    """
    from wekarank.bireduct import find_bireduct
    from wekarank.data.writing import output_format, write
    from wekarank.reports.bireduct import bireduct_json, bireduct_report
    from wekarank.reports.plots import check_plot_path, save_plot
    from wekarank.reports.text import render_text

    if output is not None:
        check_output(output, [path])
        output_format(output)
    if plot is not None:
        if settings["method"] == "sfrifs":
            raise click.UsageError("sfrifs has no search to plot. Leave out --plot, or use psobr.")
        check_plot_path(plot, [path, output])
    data = reader.read(path)
    with progress_bar("Reducing") as progress:
        result = find_bireduct(data, progress=progress, **settings)
    report = bireduct_report(result)
    if output is not None:
        write(result.reduced, output)
    if plot is not None:
        save_plot(report.plots[0], plot)
    if as_json:
        print_json(bireduct_json(result))
    else:
        click.echo(render_text(report), nl=False)
    if output is not None:
        size = f"{counted(len(result.rows), 'row')}, {counted(len(result.names), 'attribute')}"
        click.echo(f"Wrote {output}: {size} and the class.", err=True)
