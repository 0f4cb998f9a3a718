"""``wekarank evaluate``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cascade.learner import check_ignoring
from wekarank.cascade.splits import column_splits
from wekarank.cascade.text import with_defaults
from wekarank.cli.options.common import (
    PATH,
    folds_option,
    jobs_option,
    json_option,
    plot_option,
    seed_option,
    was_given,
)
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.options.learner import LearnerCommand, learner_option
from wekarank.cli.options.ranking import (
    holdout_options,
    k_option,
    methods_option,
    mode_option,
    protocol_option,
    reduction_option,
    split_options,
)
from wekarank.cli.outputs import check_outputs, show
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.sections import result_flag
from wekarank.data.bundled import locate
from wekarank.data.columns import default_class
from wekarank.data.dataset import Dataset
from wekarank.data.io.csv.output import write_csv
from wekarank.data.io.writing import write
from wekarank.data.matching import feature_names, name_key
from wekarank.data.typing.labels import class_code
from wekarank.evaluation.report import evaluation_report, evaluation_rows, first_models_curves
from wekarank.evaluation.validation import cross_validate, evaluate
from wekarank.metrics.curves import threshold_table
from wekarank.render.plots import save_plot
from wekarank.support.errors import InputError, some_of


@click.command("evaluate", cls=LearnerCommand)
@main_file()
@learner_option
@methods_option
@k_option()
@folds_option
@split_options
@holdout_options("Train on P% of the rows and test on the rest.")
@seed_option
@protocol_option
@mode_option
@reduction_option
@jobs_option
@result_flag("--details", is_flag=True, help="Print every metric, fold, class and level.")
@result_flag("--summary", is_flag=True, help="Print Weka's own figures for the first model.")
@result_flag(
    "-m", "--costs", type=PATH, metavar="FILE", help="Weka's cost matrix, to cost the first pick."
)
@json_option
@result_flag("--rankings", type=PATH, metavar="FILE", help="Write each row's list to this CSV.")
@result_flag("--probabilities", is_flag=True, help="Add each listed class's probability.")
@result_flag(
    "--id",
    "ids",
    multiple=True,
    metavar="COLUMNS",
    help="Never learn from these, and carry them into --rankings.",
)
@plot_option("Draw accuracy by level.")
@result_flag(
    "--curves",
    type=PATH,
    metavar="FILE",
    help="Draw the first model's ROC and precision-recall curves. (.png, .svg or .pdf)",
)
@result_flag(
    "-threshold-file",
    "--threshold-file",
    type=PATH,
    metavar="FILE",
    help="Write one class's curve as Weka's table. (.arff, .csv and so on)",
)
@result_flag(
    "-threshold-label",
    "--threshold-label",
    metavar="LABEL",
    help="The class of that table.  [default: the first]",
)
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    learner: str | None,
    folds: int,
    test: str | None,
    split_percentage: float | None,
    preserve_order: bool,
    details: bool,
    summary: bool,
    probabilities: bool,
    ids: tuple[str, ...],
    as_json: bool,
    rankings: str | None,
    plot: str | None,
    curves: str | None,
    threshold_file: str | None,
    threshold_label: str | None,
    **settings: Any,
) -> None:
    """Compare ranking methods on one data set: by default, the cascade and its benchmark.

    \b
    wekarank evaluate -t segment-challenge -k 3 -W J48
    wekarank evaluate -t train.arff -T test.arff -W IBk -- -K 5
    wekarank evaluate -t faults.csv --time logged --method cascade --method pairwise
    """
    columns = {
        name: column for name in column_splits() if (column := settings.pop(name)) is not None
    }
    _check_kind_of_test(test, split_percentage, preserve_order, columns)
    if rankings is None and probabilities:
        raise click.UsageError(
            "--probabilities adds columns to a rankings file. Add --rankings FILE."
        )
    if threshold_file is None and threshold_label is not None:
        raise click.UsageError(
            "-threshold-label chooses the class of a table. Add -threshold-file FILE."
        )
    test_path = None if test is None else locate(test)
    inputs = [path, test_path, settings["costs"]]
    check_outputs(
        inputs, tables=[threshold_file], csv_files=[rankings], plot=plot, second_plot=curves
    )

    data, carried = reader.read_with_ids(
        path,
        ids,
        class_attribute=default_class(settings["protocol"]),
        not_ids=list(columns.values()),
        may_lack_ids=test_path is not None,
    )
    tested = None
    if test_path is not None:
        trained_ids = list(carried)
        ((tested, carried),) = reader.read_matching_in_pieces(test_path, data, ids, in_one=True)
        _check_same_ids(trained_ids, list(carried), data)
        if (curves or threshold_file) and not tested.class_counts.any():
            raise InputError(
                f"no test row has a known {data.class_attribute.name!r}, so there are no curves. "
                f"Leave out {'--curves' if curves else '-threshold-file'}, or add the classes.",
                tested.source,
            )
    code = 0
    if threshold_label is not None:
        classes = (data if tested is None else tested).classes
        code = class_code(threshold_label, classes, "-threshold-label")
    learner, settings["methods"] = with_defaults(
        learner, settings["methods"], data, settings["filters"], columns.values()
    )
    check_ignoring(learner, settings["filters"], data, path, reader.settings, has_ids=bool(ids))
    settings["rankings"] = rankings is not None
    with progress_bar("Evaluating", advises=True):
        if tested is None and split_percentage is None:
            result = cross_validate(learner, data, folds=folds, **settings, **columns)
        else:
            settings |= {"split_percentage": split_percentage, "preserve_order": preserve_order}
            result = evaluate(learner, data, test=tested, **settings)

    if rankings is not None:
        methods = list(result.methods) if settings["methods"] else [result.main_method]
        write_csv(evaluation_rows(result, methods, carried, probabilities=probabilities), rankings)
    if threshold_file is not None:
        write(threshold_table(result.summary.curves, code), threshold_file)
    if curves is not None:
        save_plot(first_models_curves(result), curves)
    report = evaluation_report(result, data, details=details, summary=summary)
    show(report, result.to_dict, as_json=as_json, plot=plot)


def _check_same_ids(trained: list[str], tested: list[str], data: Dataset) -> None:
    """An id may be in the test file alone, but a position or a spelling can part the two files."""
    keys = set(map(name_key, tested))
    unasked = [name for name in trained if name_key(name) not in keys]
    still_features = [name for name in feature_names(data) if name_key(name) in keys]
    if unasked or still_features:
        raise InputError(
            f"--id names {some_of(trained) or 'no column'} here, but {some_of(tested)} in the test "
            "file. Give it a name that both files spell alike, or that only the test file has.",
            data.source,
        )


def _check_kind_of_test(
    test: str | None, percentage: float | None, preserve_order: bool, columns: dict[str, Any]
) -> None:
    folding = next((f"--{column_splits()[name]}" for name in columns), "-x")
    chosen = [folding] if columns or was_given("folds") else []
    chosen += [] if test is None else ["-T"]
    chosen += [] if percentage is None else ["-split-percentage"]
    if len(chosen) > 1:
        raise click.UsageError(f"{' and '.join(chosen)} are different tests. Give only one.")
    if preserve_order and percentage is None:
        raise click.UsageError("-preserve-order applies only with -split-percentage.")
