"""``wekarank evaluate``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.data_options import Reader, main_file, reading_options
from wekarank.cli.java_options import java_options, suit_java_to
from wekarank.cli.learner_options import (
    LearnerCommand,
    k_option,
    learner_option,
    mode_option,
    protocol_option,
    reduction_option,
)
from wekarank.cli.options import (
    PATH,
    folds_option,
    jobs_option,
    json_option,
    plot_option,
    seed_option,
    was_given,
)
from wekarank.cli.results import check_outputs, show
from wekarank.data.bundled import locate
from wekarank.data.csv_output import write_csv
from wekarank.experiments.evaluation import cross_validate, evaluate
from wekarank.reports.evaluation import evaluation_report
from wekarank.reports.rankings import evaluation_rows
from wekarank.support.progress import progress_bar


@click.command("evaluate", cls=LearnerCommand)
@main_file()
@learner_option
@k_option()
@folds_option
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Test on this file, matched by name.")
@click.option(
    "-split-percentage",
    "--split-percentage",
    type=float,
    metavar="P",
    help="Train on P% of the rows and test on the rest.",
)
@click.option(
    "-preserve-order", "--preserve-order", is_flag=True, help="Do not shuffle before that split."
)
@seed_option
@protocol_option
@mode_option
@reduction_option
@jobs_option
@click.option("--details", is_flag=True, help="Print every average, class and level.")
@json_option
@click.option("--rankings", type=PATH, metavar="FILE", help="Write each row's list to this CSV.")
@plot_option("Draw accuracy by level.")
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    learner: str,
    folds: int,
    test: str | None,
    split_percentage: float | None,
    preserve_order: bool,
    details: bool,
    as_json: bool,
    rankings: str | None,
    plot: str | None,
    **settings: Any,
) -> None:
    """Compare the cascade with its benchmark, the plain learner's ranking by probability.

    \b
    wekarank evaluate -t segment-challenge -k 3 -W J48
    wekarank evaluate -t train.arff -T test.arff -W IBk -- -K 5
    """
    _check_kind_of_test(test, split_percentage, preserve_order)
    test_path = None if test is None else locate(test)
    check_outputs([path, test_path], csv_files=[rankings], plot=plot)

    data = reader.read(path)
    tested = None if test_path is None else reader.read_matching(test_path, data)
    if rankings is None and settings["mode"] == "dynamic":
        n_rows = data.n_rows + (0 if tested is None else tested.n_rows)
        suit_java_to(learner, n_rows * data.n_attributes, folds)
    with progress_bar("Evaluating") as progress:
        settings |= {"rankings": rankings is not None, "progress": progress}
        if tested is None and split_percentage is None:
            result = cross_validate(learner, data, folds=folds, **settings)
        else:
            settings |= {"split_percentage": split_percentage, "preserve_order": preserve_order}
            result = evaluate(learner, data, test=tested, **settings)

    if rankings is not None:
        write_csv(evaluation_rows(result), rankings)
    show(
        evaluation_report(result, data, details=details), result.to_dict, as_json=as_json, plot=plot
    )


def _check_kind_of_test(test: str | None, percentage: float | None, preserve_order: bool) -> None:
    kinds = {
        "-x": was_given("folds"),
        "-T": test is not None,
        "-split-percentage": percentage is not None,
    }
    chosen = [flag for flag, is_given in kinds.items() if is_given]
    if len(chosen) > 1:
        raise click.UsageError(f"{' and '.join(chosen)} are different tests. Give only one.")
    if preserve_order and percentage is None:
        raise click.UsageError("-preserve-order applies only with -split-percentage.")
