"""``wekarank replicate submodular``: the report's tables and figures, on labelled texts."""

import warnings

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.options import PATH, json_option, print_json, seed_option
from wekarank.data.bundled import locate
from wekarank.support.files import check_output, output_folder
from wekarank.support.progress import progress_bar

_WRITTEN = ("report.txt", "report.tex", "report.html", "optimizers.png", "comparison.png")


def _parse_sizes(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    try:
        return [int(size.strip().removesuffix("%")) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"give whole percentages such as 1,5,10, not {text!r}.") from None


@click.command("submodular")
@click.option(
    "--data",
    type=PATH,
    metavar="FILE",
    help="A text ARFF, the Disaster Tweets train.csv, or a folder with that or ReutersCorn.",
)
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Test on this file, not on a split.")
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
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="Also write a page, LaTeX and plots here."
)
@json_option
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
    from wekarank.reports.output import write_report
    from wekarank.reports.submodular_replication import replication_json, replication_report
    from wekarank.reports.text import render_text
    from wekarank.workflows.submodular_corpus import WHERE_TO_GET, find_files
    from wekarank.workflows.submodular_replication import replicate_submodular

    if data is None:
        raise click.UsageError(f"Name the data with --data FILE. {WHERE_TO_GET}")
    path, found_test = find_files(data)
    test_path = found_test if test is None else locate(test)
    with warnings.catch_warnings():
        # Texts are expected to differ, and other columns are not used.
        warnings.filterwarnings("ignore", ".*every row has its own value")
        texts = reader.read(path)
    test_texts = None if test_path is None else reader.read_matching(test_path, texts)
    if output is not None:
        for name in _WRITTEN:
            check_output(output_folder(output) / name, [path, test_path])
    with progress_bar("Replicating") as progress:
        result = replicate_submodular(
            texts, test=test_texts, sizes=sizes, splits=splits, seed=seed, progress=progress
        )
    report = replication_report(result)
    if output is not None:
        click.echo(f"Wrote {write_report(report, output)}.", err=True)
    if as_json:
        print_json(replication_json(result))
    else:
        click.echo(render_text(report), nl=False)
