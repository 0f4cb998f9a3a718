"""``wekarank replicate bireduct``: Liu and Pan's comparison of three methods."""

from collections.abc import Sequence
from pathlib import Path

import click

from wekarank.cli.bireduct import SIMILARITY
from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.java_options import java_options
from wekarank.cli.options import PATH, folds_option, json_option, print_json, seed_option
from wekarank.data.bundled import locate
from wekarank.data.formats import data_files
from wekarank.support.files import check_output, output_folder
from wekarank.support.progress import progress_bar

_FIGURES = "bireduct-results.csv"


@click.command("bireduct")
@click.option(
    "--data",
    "places",
    type=PATH,
    multiple=True,
    default=("wine", "glass"),
    show_default=True,
    metavar="FILE",
    help="A data file, a folder of them, or a bundled set's name. Repeats.",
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
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="Also write a page, LaTeX, CSV and plots here."
)
@json_option
@reading_options
@java_options
def command(
    places: Sequence[str],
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
    from wekarank.reports.output import write_report
    from wekarank.reports.text import render_text
    from wekarank.workflows.bireduct_replication import replicate_bireduct

    paths = list(dict.fromkeys(path for place in places for path in _data_files(place)))
    datasets = [reader.read(path) for path in paths]
    if output is not None:
        for name in (_FIGURES, "report.txt", "report.tex", "report.html"):
            check_output(output_folder(output) / name, paths)
    with progress_bar("Replicating") as progress:
        result = replicate_bireduct(
            datasets,
            similarities=similarities,
            epsilons=epsilons,
            folds=folds,
            seed=seed,
            progress=progress,
        )
    report = replication_report(result)
    if as_json:
        print_json(replication_json(result))
    else:
        click.echo(render_text(report), nl=False)
    if output is not None:
        write_csv(replication_rows(result), Path(output) / _FIGURES)
        click.echo(f"Wrote {write_report(report, output)}.", err=True)


def _data_files(place: str) -> list[Path]:
    """One file, or a folder's data files without this command's own output."""
    if not Path(place).is_dir():
        return [locate(place)]
    return [file for file in data_files(place) if file.name != _FIGURES]
