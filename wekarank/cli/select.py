"""``wekarank select``: keep representative rows or columns of a data file."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.data_options import Reader, main_file, reading_options
from wekarank.cli.options import (
    PATH,
    json_option,
    output_option,
    plot_option,
    seed_option,
    stacked,
)
from wekarank.cli.results import check_outputs, show, tell_written
from wekarank.data.bundled import locate
from wekarank.data.columns import ColumnFinder
from wekarank.data.dataset import Dataset
from wekarank.reports.submodular import selection_json, selection_report
from wekarank.submodular import Function, reduce_dataset
from wekarank.submodular._coverage import INCREMENTS
from wekarank.submodular._function import DEFAULT_FUNCTIONS, FUNCTIONS, METRICS, FunctionLike
from wekarank.submodular._optimizers import OPTIMIZERS
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError
from wekarank.support.progress import progress_bar

_method_options = stacked(
    click.option(
        "--function",
        "functions",
        type=str.lower,
        multiple=True,
        metavar="NAME[=WEIGHT]",
        help=f"What to maximise: {', '.join(FUNCTIONS)}. Repeat it for a mixture.  "
        "[default: facility-location for rows, feature-based for columns]",
    ),
    click.option(
        "--optimizer",
        type=str.lower,
        metavar="NAME",
        help=f"How to search: {', '.join(OPTIMIZERS)}.  "
        "[default: lazy; naive for mutual-information]",
    ),
    click.option(
        "--concave",
        type=click.Choice(list(INCREMENTS), case_sensitive=False),
        help="For feature-based.  [default: sqrt]",
    ),
    click.option(
        "--binarize", is_flag=True, default=None, help="For max-coverage: count non-zero values."
    ),
    click.option(
        "--similarity",
        type=click.Choice(METRICS, case_sensitive=False),
        help="For the functions that compare items.  [default: euclidean]",
    ),
    click.option(
        "--neighbors",
        type=int,
        metavar="N",
        help="For facility-location: approximate, from each item's N nearest, such as 50.",
    ),
    click.option(
        "--alpha", type=float, metavar="X", help="For graph-cut: coverage's weight.  [default: 1]"
    ),
    click.option(
        "--threshold",
        type=float,
        metavar="BITS",
        help="For two-phase: the information that a column must exceed.  [default: 0]",
    ),
)


@click.command("select")
@main_file()
@click.option("--rows", metavar="N|N%", help="Keep this many rows.")
@click.option(
    "--columns", metavar="N|N%", help="Keep this many attributes or words, and the class."
)
@click.option("--per-class", is_flag=True, help="Give each class its share, and at least one row.")
@click.option(
    "--initial",
    multiple=True,
    metavar="LIST",
    help="Rows (1,5-8) or attributes to start from, kept besides the N.",
)
@_method_options
@click.option("--no-scale", is_flag=True, help="Search on the numbers as they are, not on 0..1.")
@seed_option
@json_option
@output_option("Write the reduced data here, as ARFF or CSV.")
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Cut this file to the same columns.")
@click.option("--test-output", type=PATH, metavar="FILE", help="Where -T's result goes.")
@plot_option("Draw each pick's gain.")
@reading_options
def command(
    path: Path,
    rows: str | None,
    columns: str | None,
    per_class: bool,
    initial: tuple[str, ...],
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
    wekarank select segment-challenge --rows 10% --per-class -o small.arff
    wekarank select soybean --columns 8 --function mutual-information
    """
    from wekarank.data.writing import write

    _check_usage(rows, columns, optimizer, test, test_output)
    default = DEFAULT_FUNCTIONS["column" if rows is None else "row"]
    function = _function(functions or (default,), settings)
    test_path = None if test is None else locate(test)
    check_outputs([path, test_path], tables=[output, test_output], plot=plot)
    data = reader.read(path)
    test_data = None if test_path is None else reader.read_matching(test_path, data)
    start = _initial_columns(initial, data) if rows is None else _initial_rows(initial, data)
    with progress_bar("Selecting") as progress:
        reduction = reduce_dataset(
            data,
            rows=rows,
            columns=columns,
            function=function,
            optimizer=optimizer,
            per_class=per_class,
            initial=start,
            scale=not no_scale,
            seed=seed,
            progress=progress,
        )
    # Without an output file, the printed list is the only result, so it is not cut short.
    report = selection_report(data, reduction, per_class=per_class, list_all=output is None)
    reduced_test = None if test_data is None else reduction.transform(test_data)
    pairs = ((reduction.data, output), (reduced_test, test_output))
    written = [(table, target) for table, target in pairs if table is not None and target]
    for table, target in written:
        write(table, target)
    show(report, lambda: selection_json(reduction), as_json=as_json, plot=plot)
    for table, target in written:
        tell_written(table, target)


def _check_usage(
    rows: str | None,
    columns: str | None,
    optimizer: str | None,
    test: str | None,
    test_output: str | None,
) -> None:
    if (rows is None) == (columns is None):
        raise click.UsageError("Give either --rows or --columns, as in: --rows 10%")
    if optimizer is not None:
        one_of("--optimizer", optimizer, OPTIMIZERS)
    if test is not None and rows is not None:
        raise click.UsageError("-T does nothing with --rows: a test file keeps all of its rows.")
    if (test is None) != (test_output is None):
        raise click.UsageError("-T and --test-output go together. Give both.")


def _function(texts: tuple[str, ...], settings: dict[str, Any]) -> FunctionLike:
    """Each setting goes to every named function that takes it."""
    given = {name: value for name, value in settings.items() if value is not None}
    weights: dict[str, float] = {}
    for text in texts:
        name, has_weight, weight = text.partition("=")
        if one_of("--function", name, FUNCTIONS) in weights:
            raise InputError(f"--function names {name} twice. Name it once, with a weight.")
        try:
            weights[name] = float(weight) if has_weight else 1.0
        except ValueError:
            raise InputError(f"a weight is a number, as in {name}=0.5, not {weight!r}.") from None
    for setting in given:
        owners = [name for name, taken in FUNCTIONS.items() if setting in taken]
        if not weights.keys() & owners:
            raise click.UsageError(
                f"--{setting} does nothing with {' or '.join(weights)}. "
                f"It is for --function {', '.join(owners)}."
            )
    mixture = {
        Function(name, **{key: given[key] for key in FUNCTIONS[name] if key in given}): weight
        for name, weight in weights.items()
    }
    return next(iter(mixture)) if list(weights.values()) == [1] else mixture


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
    if any(data.attributes[index].kind == "string" for index in data.feature_indices):
        # Words are not known until the texts have been split, so they are looked up then.
        parts = ([text] if text in data.names else text.split(",") for text in lists)
        return list(dict.fromkeys(name.strip() for names in parts for name in names))
    return [*sorted(ColumnFinder(data.names, data.source).many(lists))]
