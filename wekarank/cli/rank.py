"""``wekarank rank``."""

from typing import Any

import click

from wekarank.cli.data_options import Reader, format_options
from wekarank.cli.java_options import java_options
from wekarank.cli.memory_options import memory_options
from wekarank.cli.options import PATH, jobs_option, json_option, output_option, print_json
from wekarank.cli.results import check_outputs
from wekarank.data.bundled import locate
from wekarank.data.csv_output import write_csv
from wekarank.experiments.ranked_rows import RankedRows
from wekarank.models.model_file import load_cascade
from wekarank.reports.rankings import new_rows, ranking_report
from wekarank.reports.text import render_text
from wekarank.support.progress import progress_bar


@click.command("rank")
@click.argument("file", required=False, type=PATH)
@click.option(
    "-l", "--load", "model", type=PATH, required=True, metavar="MODEL", help="A trusted model file."
)
@click.option(
    "-T",
    "-t",
    "--test",
    type=PATH,
    metavar="FILE",
    help="The rows to rank, matched to the model by name. Same as FILE.",
)
@output_option("Write the rankings CSV here, and not to stdout.")
@click.option(
    "--id", "ids", multiple=True, metavar="COLUMNS", help="Carry these columns into the rankings."
)
@jobs_option
@json_option
@memory_options
@format_options
@java_options
def command(
    file: str | None,
    test: str | None,
    model: str,
    reader: Reader,
    output: str | None,
    ids: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
    eviction: dict[str, Any],
) -> None:
    """Rank new rows with a saved cascade, and score it if they have classes.

    \b
    wekarank rank -l segment.model -T segment-test -o rankings.csv
    """
    names = [name for name in (file, test) if name is not None]
    if len(names) != 1:
        raise click.UsageError("Name one file of rows to rank, as in: -T new.arff")
    path = locate(names[0])
    output = None if output == "-" else output
    check_outputs([path, model], csv_files=[output])

    with progress_bar("Loading") as progress:
        cascade, _ = load_cascade(model, eviction, jobs, progress)
    data, id_columns = reader.read_matching_with_ids(path, cascade.data, ids)
    with progress_bar("Ranking") as progress:
        ranked = RankedRows.of(cascade, data, jobs, progress)

    if output is not None or not as_json:
        write_csv(new_rows(ranked, id_columns), output)
    if as_json:
        print_json({**ranked.to_dict(), "ids": id_columns})
    elif output is not None or ranked.is_scored:
        click.echo(render_text(ranking_report(ranked)), nl=False, err=output is None)
