"""``wekarank replicate bireduct``: Liu and Pan's comparison of three methods."""

from collections.abc import Sequence
from pathlib import Path

import click

from wekarank.cli.bireduct import SIMILARITY
from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.java_options import java_options
from wekarank.cli.options import folds_option, json_option, seed_option
from wekarank.cli.replication_options import (
    check_report_folder,
    data_option,
    report_folder_option,
    show_replication,
)
from wekarank.data.bundled import locate
from wekarank.data.formats import data_files
from wekarank.support.progress import progress_bar

_FIGURES = "bireduct-results.csv"


@click.command("bireduct")
@data_option(
    "A data file, a folder of them, or a bundled set's name. Repeats.",
    multiple=True,
    default=("wine", "glass"),
    show_default=True,
)
@click.option(
    "--similarity",
    "similarities",
    type=SIMILARITY,
    multiple=True,
    default=SIMILARITY.choices,
    help="How to measure numeric gaps. Repeats.  [default: all three]",
)
@click.option(
    "--epsilon",
    "epsilons",
    type=float,
    multiple=True,
    default=(0.1, 0.2, 0.3),
    show_default=True,
    metavar="SHARE",
    help="The largest share of rows to drop. Repeats.",
)
@folds_option
@seed_option
@json_option
@report_folder_option
@reading_options
@java_options
def command(
    data: Sequence[str],
    similarities: Sequence[str],
    epsilons: Sequence[float],
    folds: int,
    seed: int,
    output: str | None,
    as_json: bool,
    reader: Reader,
) -> None:
    """Compare PSOBR, HSFSBR and SFRIFS with J48, JRip, PART and VQNN, as Liu and Pan do.

    \b
    wekarank replicate bireduct -o results
    wekarank replicate bireduct --data sonar.arff --similarity sim3 --epsilon 0.2
    """
    from wekarank.data.csv_output import write_csv
    from wekarank.reports.bireduct_replication import (
        replication_json,
        replication_report,
        replication_rows,
    )
    from wekarank.workflows.bireduct_replication import replicate_bireduct

    paths = list(dict.fromkeys(path for place in data for path in _data_files(place)))
    datasets = [reader.read(path) for path in paths]
    plots = ["size", "accuracy", *(f"convergence-{n}" for n in range(1, len(paths) + 1))]
    check_report_folder(output, paths, [_FIGURES, *(f"{plot}.png" for plot in plots)])
    with progress_bar("Replicating") as progress:
        result = replicate_bireduct(
            datasets,
            similarities=similarities,
            epsilons=epsilons,
            folds=folds,
            seed=seed,
            progress=progress,
        )
    if output is not None:
        write_csv(replication_rows(result), Path(output) / _FIGURES)
    show_replication(
        replication_report(result), lambda: replication_json(result), as_json=as_json, folder=output
    )


def _data_files(place: str) -> list[Path]:
    """One file, or a folder's data files without this command's own output."""
    if not Path(place).is_dir():
        return [locate(place)]
    return [file for file in data_files(place) if file.name != _FIGURES]
