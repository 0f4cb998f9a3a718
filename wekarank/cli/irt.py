"""``wekarank irt``: rate learners and rows, from a response matrix or from a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wekarank.cli.options.common import (
    PATH,
    folds_option,
    given_flags,
    jobs_option,
    json_option,
    output_option,
    plot_option,
    seed_option,
)
from wekarank.cli.options.companions import setting
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.options.learner import LearnerCommand, filters_option, learners_option
from wekarank.cli.outputs import check_outputs, show
from wekarank.cli.progress_bar import progress_bar
from wekarank.irt import defaults

if TYPE_CHECKING:
    from wekarank.irt import Responses

#: These say that the file is a data set.
_DATA_SET_OPTIONS = ("panel", "learners", "filters", "class_attribute")
#: These only change how a data set is turned into a matrix.
_PANEL_OPTIONS = ("folds", "no_references", "save_matrix", "heap", "weka_jar", "jars", "packages")


@click.command("irt", cls=LearnerCommand)
@main_file(joins=False)
@setting(
    "--model",
    defaults.MODELS,
    "rasch fits difficulty, 2pl adds discrimination, and 3pl adds guessing.",
    default=defaults.MODEL,
)
@click.option("--transpose", is_flag=True, help="The matrix has a row for each item.")
@click.option("--panel", is_flag=True, help="The file is a data set, whatever it looks like.")
@learners_option(
    "A learner for the panel, Weka's or sklearn.NAME. Repeats.  [default: 16 varied learners]"
)
@filters_option
@click.option("--no-references", is_flag=True, help="Add no artificial respondents to the panel.")
@folds_option
@seed_option
@jobs_option
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many hard rows to list. Other tables stop at N or 50, whichever is more.",
)
@json_option
@output_option("Write every row's or item's estimates to this CSV file.")
@click.option("--save-matrix", type=PATH, metavar="FILE", help="Write the panel's matrix as CSV.")
@plot_option("Draw item curves and the distribution of difficulty.")
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    model: str,
    top: int,
    output: str | None,
    save_matrix: str | None,
    plot: str | None,
    as_json: bool,
    transpose: bool,
    **panel: Any,
) -> None:
    """Rank learners, and find hard and mislabelled rows, by item response theory.

    FILE is a data set, which a panel of learners classifies in Weka's cross-validation. Or it
    is a matrix of 0 (wrong) and 1 (right), gaps allowed, with a row for each respondent. Only
    the data set needs Java.

    \b
    wekarank irt -t glass --plot items.png
    wekarank irt -t glass -W J48 -W NaiveBayes -W "IBk -K 5"
    wekarank irt responses.csv --model rasch
    """
    from wekarank.data.io.csv.output import write_csv
    from wekarank.irt import estimate
    from wekarank.irt.report import irt_json, irt_report, item_rows, response_rows

    check_outputs([path], csv_files=[output, save_matrix], plot=plot)
    responses = _read_matrix(path, reader, transpose) or _ask_panel(path, reader, **panel)
    if save_matrix is not None:
        write_csv(response_rows(responses), save_matrix)
    with progress_bar("Estimating"):
        fit = estimate(responses, model)
    if output is not None:
        write_csv(item_rows(fit), output)
    show(irt_report(fit, top), lambda: irt_json(fit, top), as_json=as_json, plot=plot)


def _read_matrix(path: Path, reader: Reader, transpose: bool) -> "Responses | None":
    """The file's responses, or None if it is a data set."""
    from wekarank.irt import read_responses, read_unless_data_set

    if flags := given_flags(_DATA_SET_OPTIONS):
        if transpose:
            raise click.UsageError(
                f"--transpose is for a matrix, and {flags[0]} is for a data set."
            )
        return None
    # A pipe can be read only once, so there is no looking at it first.
    if transpose or not path.is_file():
        responses: Responses | None = read_responses(path, transpose=transpose, **reader.settings)
    else:
        responses = read_unless_data_set(path, **reader.settings)
    if responses and (flags := given_flags(_PANEL_OPTIONS)):
        raise click.UsageError(
            f"{flags[0]} does nothing with a response matrix. If {path} is a data set for learners "
            "to classify, add --panel."
        )
    return responses


def _ask_panel(
    path: Path,
    reader: Reader,
    *,
    panel: bool,
    learners: tuple[str, ...],
    no_references: bool,
    **settings: Any,
) -> "Responses":
    from wekarank.cascade.learner import check_ignoring
    from wekarank.evaluation.panel import cross_validated_responses

    data = reader.read(path)
    for learner in learners or ["ZeroR"]:
        check_ignoring(learner, settings["filters"], data, path, reader.settings)
    with progress_bar("Cross-validating"):
        return cross_validated_responses(
            data, learners or None, references=not no_references, **settings
        )
