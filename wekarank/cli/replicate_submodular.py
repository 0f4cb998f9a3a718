"""``wekarank replicate submodular``: the report's tables and figures, on labelled texts."""

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.options import PATH, json_option, seed_option
from wekarank.cli.replication_options import (
    check_report_folder,
    data_option,
    report_folder_option,
    show_replication,
)
from wekarank.data.bundled import locate
from wekarank.support.progress import progress_bar


def _parse_sizes(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    try:
        return [int(size.strip().removesuffix("%")) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"give whole percentages such as 1,5,10, not {text!r}.") from None


@click.command("submodular")
@data_option("A text ARFF, the Disaster Tweets train.csv, or a folder with that or ReutersCorn.")
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Test on this file, matched by name.")
@click.option(
    "--sizes",
    default="1,5,10,25,50",
    show_default=True,
    callback=_parse_sizes,
    metavar="LIST",
    help="Percentages of the words to keep.",
)
@click.option(
    "--splits", default=1, show_default=True, metavar="N", help="70/30 splits to average over."
)
@seed_option
@json_option
@report_folder_option
@reading_options
def command(
    data: str | None,
    test: str | None,
    sizes: list[int],
    splits: int,
    seed: int,
    output: str | None,
    as_json: bool,
    reader: Reader,
) -> None:
    """Rebuild Bartalis's comparison of optimizers, settings and PCA on labelled texts.

    \b
    wekarank replicate submodular --data train.csv -o results
    wekarank replicate submodular --data ReutersCorn-train.arff -T ReutersCorn-test.arff
    """
    from wekarank.reports.submodular_replication import replication_json, replication_report
    from wekarank.workflows.submodular_corpus import WHERE_TO_GET, find_files, read_texts
    from wekarank.workflows.submodular_replication import replicate_submodular

    if data is None:
        raise click.UsageError(f"Name the data with --data PATH. {WHERE_TO_GET}")
    path, found_test = find_files(data)
    test_path = found_test if test is None else locate(test)
    texts = read_texts(path, **reader.settings)
    test_texts = None if test_path is None else reader.read_matching(test_path, texts)
    check_report_folder(output, [path, test_path], ["optimizers.png", "comparison.png"])
    with progress_bar("Replicating") as progress:
        result = replicate_submodular(
            texts, test=test_texts, sizes=sizes, splits=splits, seed=seed, progress=progress
        )
    show_replication(
        replication_report(result), lambda: replication_json(result), as_json=as_json, folder=output
    )
