"""``wekarank replicate submodular``: the report's tables and figures, on labelled texts."""

from typing import Any

import click

from wekarank.cli.options.common import PATH
from wekarank.cli.options.data import Reader
from wekarank.cli.replicate.options import data_option, replicate, shared_options
from wekarank.cli.sections import Command
from wekarank.data.bundled import locate
from wekarank.replications.submodular.corpus import WHERE_TO_GET, find_files, read_texts
from wekarank.replications.submodular.experiment import replicate_submodular
from wekarank.replications.submodular.report import PAPER_SIZES, PLOT_FILES


def _parse_sizes(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    try:
        return [int(size.strip().removesuffix("%")) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"give whole percentages such as 1,5,10, not {text!r}.") from None


@click.command("submodular", cls=Command)
@data_option("A text ARFF, the Disaster Tweets train.csv, or a folder with that or ReutersCorn.")
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Test on this file, matched by name.")
@click.option(
    "--sizes",
    default=",".join(map(str, PAPER_SIZES)),
    show_default=True,
    callback=_parse_sizes,
    metavar="LIST",
    help="Percentages of the words to keep.",
)
@click.option(
    "--splits", default=1, show_default=True, metavar="N", help="70/30 splits to average over."
)
@shared_options
def command(data: str | None, test: str | None, reader: Reader, **settings: Any) -> None:
    """Rebuild Bartalis's comparison of optimizers, settings and PCA on labelled texts.

    \b
    wekarank replicate submodular --data train.csv -o results
    wekarank replicate submodular --data ReutersCorn-train.arff -T ReutersCorn-test.arff
    """
    if data is None:
        raise click.UsageError(f"Name the data with --data PATH. {WHERE_TO_GET}")
    path, found_test = find_files(data)
    test_path = found_test if test is None else locate(test)
    settings["data"] = texts = read_texts(path, **reader.settings)
    settings["test"] = None if test_path is None else reader.read_matching(test_path, texts)
    replicate(replicate_submodular, [path, test_path], PLOT_FILES, **settings)
