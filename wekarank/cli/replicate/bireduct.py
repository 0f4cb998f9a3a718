"""``wekarank replicate bireduct``: Liu and Pan's comparison of three methods."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.options.common import folds_option
from wekarank.cli.options.data import Reader
from wekarank.cli.options.java import java_options
from wekarank.cli.replicate.options import data_option, replicate, shared_options
from wekarank.cli.sections import Command
from wekarank.data.bundled import locate
from wekarank.data.io.formats import data_files
from wekarank.replications.bireduct.experiment import EPSILONS, SIMILARITIES, replicate_bireduct
from wekarank.replications.bireduct.report import FIGURES_FILE, written_files


@click.command("bireduct", cls=Command)
@data_option(
    "A data file, a folder of them, or a bundled set's name. Repeats.",
    multiple=True,
    default=("wine", "glass"),
    show_default=True,
)
@click.option(
    "--similarity",
    "similarities",
    type=click.Choice(SIMILARITIES, case_sensitive=False),
    multiple=True,
    default=SIMILARITIES,
    help="How to measure numeric gaps. Repeats.  [default: all three]",
)
@click.option(
    "--epsilon",
    "epsilons",
    type=float,
    multiple=True,
    default=EPSILONS,
    show_default=True,
    metavar="SHARE",
    help="The largest share of rows to drop. Repeats.",
)
@folds_option
@shared_options
@java_options
def command(data: tuple[str, ...], reader: Reader, **settings: Any) -> None:
    """Compare PSOBR, HSFSBR and SFRIFS with J48, JRip, PART and VQNN, as Liu and Pan do.

    \b
    wekarank replicate bireduct -o results
    wekarank replicate bireduct --data sonar.arff --similarity sim3 --epsilon 0.2
    """
    paths = list(dict.fromkeys(path for place in data for path in _data_files(place)))
    datasets = [reader.read(path) for path in paths]
    replicate(replicate_bireduct, paths, written_files(len(paths)), datasets=datasets, **settings)


def _data_files(place: str) -> list[Path]:
    """One file, or a folder's data files without this command's own output."""
    if not Path(place).is_dir():
        return [locate(place)]
    return [file for file in data_files(place) if file.name != FIGURES_FILE]
