"""``wekarank replicate irt``: the paper's Table 2, beside the published figures and baselines."""

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.options import json_option, seed_option
from wekarank.cli.replication_options import (
    check_report_folder,
    data_option,
    report_folder_option,
    show_replication,
)
from wekarank.data.bundled import locate
from wekarank.support.progress import progress_bar


@click.command("irt")
@data_option("The banknote data, or a folder that holds it.")
@click.option("--runs", default=5, show_default=True, metavar="N", help="Runs of each method.")
@seed_option
@json_option
@report_folder_option
@reading_options
def command(
    data: str | None, runs: int, seed: int, output: str | None, as_json: bool, reader: Reader
) -> None:
    """Rebuild Table 2 of Cardoso, Francês and Alves on banknote, with baselines.

    \b
    wekarank replicate irt --data banknote.arff -o results
    """
    from wekarank.reports.irt_replication import replication_json, replication_report
    from wekarank.workflows.irt_replication import WHERE_TO_GET, find_banknote, replicate_irt

    if data is None:
        raise click.UsageError(f"Name the data with --data PATH. {WHERE_TO_GET}")
    path = locate(find_banknote(data))
    rows = reader.read(path)
    check_report_folder(output, [path], ["accuracy.png", "generations.png"])
    with progress_bar("Replicating") as progress:
        result = replicate_irt(rows, runs=runs, seed=seed, progress=progress)
    show_replication(
        replication_report(result), lambda: replication_json(result), as_json=as_json, folder=output
    )
