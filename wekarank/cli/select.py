"""``wekarank select``: keep representative rows or columns of a data file."""

from pathlib import Path
from typing import Any

import click

from wekarank.cascade.reductions import named_costs, named_function
from wekarank.cli.options.common import PATH, json_option, output_option, plot_option, seed_option
from wekarank.cli.options.companions import setting
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.outputs import check_outputs, show, tell_written
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.sections import Command
from wekarank.data.bundled import locate
from wekarank.data.columns import ColumnFinder
from wekarank.data.dataset import Dataset
from wekarank.data.words import text_columns
from wekarank.submodular import CHOICES, defaults, reduce_dataset
from wekarank.submodular.report import selection_json, selection_report
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError

FUNCTIONS, OPTIMIZERS = CHOICES["function"], CHOICES["optimizer"]


@click.command("select", cls=Command)
@main_file()
@click.option("--rows", metavar="N|N%", help="Keep this many rows.")
@click.option(
    "--columns", metavar="N|N%", help="Keep this many attributes or words, and the class."
)
@click.option(
    "--per-class/--no-per-class",
    default=None,
    help="Give each class its share, and at least one row.  "
    "[default: on where there are classes, and no budget]",
)
@click.option(
    "--initial",
    multiple=True,
    metavar="LIST",
    help="Rows (1,5-8) or attributes to start from, kept besides the N.",
)
@setting("--budget", float, "The most that the picks may cost; N is a cap.")
@click.option(
    "--cost",
    "costs",
    multiple=True,
    metavar="NAME[=X]",
    help="For rows, the attribute that holds their costs. For columns, one's cost, as in age=2; "
    "repeat it, and the others cost 1.",
)
@click.option(
    "--function",
    "functions",
    type=str.lower,
    multiple=True,
    metavar="NAME[=WEIGHT]",
    help=f"What to maximise: {', '.join(FUNCTIONS)}. Repeat it for a mixture.  "
    "[default: {row} for rows and {column} for columns; ".format_map(defaults.WITH_CLASS)
    + "{row} and {column} where no class is used]".format_map(defaults.WITHOUT_CLASS),
)
@click.option(
    "--optimizer",
    type=str.lower,
    metavar="NAME",
    help=f"How to search: {', '.join(OPTIMIZERS)}.  "
    "[default: lazy; naive for herding and the functions that use the class]",
)
@setting("--concave", CHOICES["concave"], "For feature-based.", implied="sqrt")
@click.option(
    "--binarize", is_flag=True, default=None, help="For max-coverage: count non-zero values."
)
@setting(
    "--similarity",
    CHOICES["similarity"],
    "For the functions that compare items.",
    implied="euclidean; gaussian for herding and log-determinant",
)
@setting(
    "--neighbors",
    int,
    "For facility-location: approximate, from each item's N nearest, such as 50.",
)
@setting(
    "--alpha",
    float,
    "For graph-cut, coverage's weight; for log-determinant, the similarities' scale.",
    implied=1,
)
@setting(
    "--threshold",
    float,
    "For two-phase: the information that a column must exceed.",
    implied=0,
    metavar="BITS",
)
@click.option("--no-scale", is_flag=True, help="Search on the numbers as they are, not on 0..1.")
@seed_option
@json_option
@output_option("Write the reduced data here. The suffix sets the format.")
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Cut this file to the same columns.")
@click.option("--test-output", type=PATH, metavar="FILE", help="Where -T's result goes.")
@plot_option("Draw each pick's gain.")
@reading_options
def command(
    path: Path,
    rows: str | None,
    columns: str | None,
    per_class: bool | None,
    initial: tuple[str, ...],
    budget: float | None,
    costs: tuple[str, ...],
    functions: tuple[str, ...],
    optimizer: str | None,
    no_scale: bool,
    seed: int,
    output: str | None,
    test: str | None,
    test_output: str | None,
    plot: str | None,
    as_json: bool,
    reader: Reader,
    **settings: Any,
) -> None:
    """Choose representative rows or columns by submodular selection. Needs no Java.

    \b
    wekarank select segment-challenge --rows 10%
    wekarank select soybean --columns 8 -o small.arff
    wekarank select wine --columns 100% --budget 5 --cost proline=3
    wekarank select wine --columns 4 --function feature-based
    """
    from wekarank.data.io.writing import write

    if (rows is None) == (columns is None):
        raise click.UsageError(
            "Give either --rows or --columns, as in: --rows 10% (or 100%, with a --budget)"
        )
    if optimizer is not None:
        one_of("--optimizer", optimizer, OPTIMIZERS)
    if test is not None and rows is not None:
        raise click.UsageError("-T does nothing with --rows: a test file keeps all of its rows.")
    if (test is None) != (test_output is None):
        raise click.UsageError("-T and --test-output go together. Give both.")
    test_path = None if test is None else locate(test)
    check_outputs([path, test_path], tables=[output, test_output], plot=plot)
    data = reader.read(path)
    axis = "column" if rows is None else "row"
    by_class = defaults.goes_by_class(defaults.can_use_class(data), per_class, axis, budget)
    given = [name for name, value in settings.items() if value is not None]
    texts = functions or [defaults.default_function(axis, by_class, given)]
    function = named_function(texts, settings)
    test_data = (
        None if test_path is None else reader.read_matching(test_path, data, new_classes=True)
    )
    start = _initial_columns(initial, data) if rows is None else _initial_rows(initial, data)
    with progress_bar("Selecting"):
        reduction = reduce_dataset(
            data,
            rows=rows,
            columns=columns,
            function=function,
            optimizer=optimizer,
            per_class=per_class,
            initial=start,
            costs=named_costs(costs),
            budget=budget,
            scale=not no_scale,
            seed=seed,
        )
    # Without an output file, the printed list is the only result, so it is not cut short.
    report = selection_report(reduction, list_all=output is None)
    reduced_test = None if test_data is None else reduction.transform(test_data)
    pairs = ((reduction.reduced, output), (reduced_test, test_output))
    written = [(table, target) for table, target in pairs if table is not None and target]
    for table, target in written:
        write(table, target)
    show(report, lambda: selection_json(reduction), as_json=as_json, plot=plot)
    for table, target in written:
        tell_written(table, target)


def _initial_rows(lists: tuple[str, ...], data: Dataset) -> list[int | str]:
    rows: dict[int | str, None] = {}
    for part in (part.strip() for text in lists for part in text.split(",")):
        ends = [int(end) if end.isdecimal() and len(end) < 19 else 0 for end in part.split("-")]
        if len(ends) > 2 or not 1 <= ends[0] <= ends[-1] <= data.n_rows:
            raise InputError(
                f"--initial takes rows from 1 to {data.n_rows}, as in 1,5-8, not {part!r}.",
                data.source,
            )
        rows.update(dict.fromkeys(range(ends[0] - 1, ends[-1])))
    return list(rows)


def _initial_columns(lists: tuple[str, ...], data: Dataset) -> list[int | str]:
    if text_columns(data):
        # Words are not known until the texts have been split, so they are looked up then.
        parts = ([text] if text in data.names else text.split(",") for text in lists)
        return list(dict.fromkeys(name.strip() for names in parts for name in names))
    return [*sorted(ColumnFinder(data.names, data.source).many(lists))]
