"""wekarank convert"""

import click

from wekarank.cli.data_options import Reader, reading_options
from wekarank.cli.options import PATH, json_option, output_option, print_json
from wekarank.data.bundled import locate
from wekarank.support.errors import counted
from wekarank.support.files import check_output


@click.command("convert")
@click.argument("files", nargs=-1, type=PATH, metavar="IN OUT")
@click.option("-t", "--train", "source", type=PATH, metavar="FILE", help="Same as IN.")
@output_option("Same as OUT.")
@click.option(
    "--format",
    "stated_format",
    type=click.Choice(["arff", "csv", "tsv"], case_sensitive=False),
    help="The format to write, where OUT's name does not say.",
)
@json_option
@reading_options
def command(
    files: tuple[str, ...],
    source: str | None,
    output: str | None,
    stated_format: str | None,
    as_json: bool,
    reader: Reader,
) -> None:
    """Convert between ARFF, CSV and TSV, and warn of whatever the new format cannot hold.

    OUT's suffix chooses the format; add .gz to pack it. Whole numbers in a CSV file's last
    column become class labels; with -c none they stay numbers.

    \b
    Try: wekarank convert iris iris.csv
    """
    from wekarank.data.writing import output_format, write

    names = [name for name in (source, *files, output) if name is not None]
    if len(names) != 2:
        raise click.UsageError("Name one file to read and one to write, as in: iris iris.csv")
    if names[1] == "-":
        raise click.UsageError("To write to standard output, name /dev/stdout.")
    path = locate(names[0])
    target = check_output(names[1], [path])
    chosen = output_format(target, stated_format)
    data = reader.read(path)
    write(data, target, format=chosen)
    if as_json:
        size = {"rows": data.n_rows, "attributes": data.n_attributes}
        print_json({"file": names[1], "format": chosen, **size})
    else:
        what = f"{counted(data.n_rows, 'row')} and {counted(data.n_attributes, 'attribute')}"
        click.echo(f"Wrote {what} to {target}.", err=True)
