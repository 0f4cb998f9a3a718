"""``wekarank bireduct``: shrink a file's rows and columns together."""

from pathlib import Path
from typing import Any

import click

from wekarank.bireduct import defaults
from wekarank.cli.options.common import json_option, output_option, plot_option, seed_option
from wekarank.cli.options.companions import setting
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.outputs import check_outputs, show, tell_written
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.sections import Command


@click.command("bireduct", cls=Command)
@main_file()
@setting(
    "--method",
    defaults.METHODS,
    "Particle swarm, harmony search, or a greedy method that keeps nearly all rows.",
    default=defaults.METHOD,
)
@setting(
    "--similarity",
    defaults.SIMILARITIES,
    "Measure numeric gaps by the range, a Gaussian curve, or the standard deviation.",
    default=defaults.SIMILARITY,
)
@setting(
    "--epsilon",
    float,
    "The largest share of rows to drop, from 0 to below 1.",
    implied=defaults.EPSILON,
    metavar="SHARE",
)
@setting(
    "--ranking",
    defaults.RANKINGS,
    "Seek attributes that keep closest to 1 - epsilon of the rows, as the paper does; the fewest "
    "that keep at least so many; or the fewest that also keep half of each class.",
    implied=defaults.RANKING,
)
@click.option(
    "--local-search/--no-local-search",
    default=None,
    help="Then drop, add or swap attributes while that helps, which the paper does not.  "
    f"[default: {'on' if defaults.LOCAL_SEARCH else 'off'}]",
)
@setting(
    "--runs",
    int,
    "Search with N seeds, keep the best, and say how often each attribute was chosen.",
)
@setting("--particles", int, "Subsets in the search.", implied=defaults.PARTICLES)
@setting("--iterations", int, "Rounds of the search.", implied=defaults.ITERATIONS)
@setting(
    "--max-speed", int, "The most attributes that a particle changes in a move.", implied="a third"
)
@seed_option
@json_option
@output_option("Write the reduced data here. The suffix sets the format.")
@plot_option("Draw how the search converged.")
@reading_options
def command(
    path: Path, output: str | None, plot: str | None, as_json: bool, reader: Reader, **settings: Any
) -> None:
    """Keep few attributes, and the rows whose classes they tell apart. Needs no Java.

    \b
    wekarank bireduct wine -o reduced.arff
    wekarank bireduct glass --epsilon 0.1 --runs 5 --plot search.png
    wekarank bireduct wine --ranking fitness --no-local-search
    """
    from wekarank.bireduct import find_bireduct
    from wekarank.bireduct.report import bireduct_json, bireduct_report
    from wekarank.data.io.writing import write

    if plot is not None and settings["method"] == "sfrifs":
        raise click.UsageError("sfrifs has no search to plot. Leave out --plot, or use psobr.")
    check_outputs([path], tables=[output], plot=plot)
    data = reader.read(path)
    with progress_bar("Reducing"):
        result = find_bireduct(data, **settings)
    if output is not None:
        write(result.reduced, output)
    show(bireduct_report(result), lambda: bireduct_json(result), as_json=as_json, plot=plot)
    if output is not None:
        tell_written(result.reduced, output)
