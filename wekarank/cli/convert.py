"""``wekarank convert``."""

from pathlib import Path

import click

from wekarank.cli.options.common import PATH, json_option, output_option, print_json
from wekarank.cli.options.data import Reader, reading_options, set_main_files
from wekarank.cli.outputs import check_outputs, tell_written
from wekarank.cli.sections import Command
from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import FORMATS, writable_formats
from wekarank.data.io.writing import output_format, write
from wekarank.support.archive import format_of


@click.command(
    "convert",
    cls=Command,
    epilog=f"IN may be {', '.join(sorted(FORMATS))}, or a saved model, for its training rows.",
)
@click.argument("files", nargs=-1, type=PATH, metavar="IN OUT")
@click.option(
    "-t",
    "--train",
    "sources",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Same as IN. Repeat it to join files by name.",
)
@output_option("Same as OUT.")
@click.option(
    "--format",
    "stated_format",
    type=click.Choice(writable_formats(), case_sensitive=False),
    help="The format to write, where OUT's name does not say.",
)
@json_option
@reading_options
def command(
    files: tuple[str, ...],
    sources: tuple[str, ...],
    output: str | None,
    stated_format: str | None,
    as_json: bool,
    reader: Reader,
) -> None:
    """Convert a data file, and warn of values that the new format cannot hold.

    OUT's suffix chooses the format; add .gz to pack it, or name - for standard output. Whole
    numbers in a CSV file's last column become class labels; with -c none they stay numbers.

    \b
    Try: wekarank convert iris iris.csv
    """
    names = [name for name in (*sources, *files, output) if name is not None]
    if len(names) != max(1, len(sources)) + 1:
        raise click.UsageError("Name one file to read and one to write, as in: iris iris.csv")
    *inputs, target = names
    paths = set_main_files(inputs)
    check_outputs(paths, tables=[target], table_format=stated_format)
    is_model = format_of(paths[0]) == "wekarank-cascade"
    data = _model_rows(paths, reader) if is_model else reader.read(paths[0], purpose="convert")
    write(data, target, format=stated_format)
    if as_json:
        size = {"rows": data.n_rows, "attributes": data.n_attributes}
        print_json({"file": target, "format": output_format(target, stated_format), **size})
    else:
        tell_written(data, target)


def _model_rows(paths: list[Path], reader: Reader) -> Dataset:
    from wekarank.ranker.model_file import read_rows

    if len(paths) > 1 or reader.settings:
        raise click.UsageError(
            "A model's rows come out as they are. Convert it alone first, and then that file."
        )
    return read_rows(paths[0])
