"""``wekarank replicate irt``: the paper's Table 2, beside the published figures and baselines."""

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.options import PATH, json_option, print_json, seed_option
from wekarank.data.bundled import locate
from wekarank.support.files import check_output, output_folder
from wekarank.support.progress import progress_bar


@click.command("irt")
@click.option(
    "--data", type=PATH, metavar="FILE", help="The banknote data, or a folder that holds it."
)
@click.option(
    "--runs",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    metavar="N",
    help="Runs of each method.",
)
@seed_option
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="Also write a page, LaTeX and plots here."
)
@json_option
@reading_options
def command(
    data: str | None, runs: int, seed: int, output: str | None, as_json: bool, reader: Reader
) -> None:
    """Rebuild Table 2 of Cardoso, Francês and Alves on banknote, with baselines.

    \b
    wekarank replicate irt --data banknote.arff -o results
    """
    from wekarank.reports.irt_replication import replication_json, replication_report
    from wekarank.reports.output import write_report
    from wekarank.reports.text import render_text
    from wekarank.workflows.irt_replication import WHERE_TO_GET, find_banknote, replicate_irt

    if data is None:
        raise click.UsageError(f"Name the data with --data FILE. {WHERE_TO_GET}")
    path = locate(find_banknote(data))
    rows = reader.read(path)
    if output is not None:
        check_output(output_folder(output) / "report.txt", [path])
    with progress_bar("Replicating") as progress:
        result = replicate_irt(rows, runs=runs, seed=seed, progress=progress)
    report = replication_report(result)
    if as_json:
        print_json(replication_json(result))
    else:
        click.echo(render_text(report), nl=False)
    if output is not None:
        click.echo(f"Wrote {write_report(report, output)}.", err=True)
