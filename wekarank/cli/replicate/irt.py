"""``wekarank replicate irt``: the paper's Table 2, beside the published figures and baselines."""

from typing import Any

import click

from wekarank.cli.options.data import Reader
from wekarank.cli.replicate.options import data_option, replicate, shared_options
from wekarank.cli.sections import Command
from wekarank.data.bundled import locate
from wekarank.replications.irt import PLOT_FILES, WHERE_TO_GET, find_banknote, replicate_irt


@click.command("irt", cls=Command)
@data_option("The banknote data, or a folder that holds it.")
@click.option("--runs", default=5, show_default=True, metavar="N", help="Runs of each method.")
@shared_options
def command(data: str | None, reader: Reader, **settings: Any) -> None:
    """Rebuild Table 2 of Cardoso, Francês and Alves on banknote, with baselines.

    \b
    wekarank replicate irt --data banknote.arff -o results
    """
    if data is None:
        raise click.UsageError(f"Name the data with --data PATH. {WHERE_TO_GET}")
    path = locate(find_banknote(data))
    replicate(replicate_irt, [path], PLOT_FILES, data=reader.read(path), **settings)
