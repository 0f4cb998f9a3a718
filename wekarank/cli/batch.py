"""``wekarank batch``."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from wekarank.batch import plots
from wekarank.batch.comparison import Comparison
from wekarank.batch.data_sets import STORE_FILE
from wekarank.batch.description_files import is_description
from wekarank.batch.report import batch_report, dry_run_report, failure_lines
from wekarank.batch.report_files import written_line
from wekarank.batch.results import BatchResults
from wekarank.batch.run_batch import run_batch, run_batch_file
from wekarank.cli.lazy_group import Session
from wekarank.cli.options.common import (
    PATH,
    folds_option,
    jobs_option,
    json_option,
    output_folder_option,
    print_json,
    seed_option,
    was_given,
)
from wekarank.cli.options.data import Reader, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.options.learner import LearnerCommand, filters_option, learners_option
from wekarank.cli.options.ranking import (
    holdout_options,
    k_option,
    methods_option,
    mode_option,
    protocol_option,
    reductions_option,
    split_options,
)
from wekarank.cli.progress_bar import progress_bar
from wekarank.render.document import one_line
from wekarank.render.painter import painter
from wekarank.render.text import render_text
from wekarank.support.run import running, thread_count

_FAILURES_SHOWN = 20


@click.command("batch", cls=LearnerCommand)
@click.argument("data", nargs=-1, type=PATH, metavar="FILE_OR_FOLDER...")
@click.option("-t", "--train", multiple=True, type=PATH, metavar="FILE", help="More data. Repeats.")
@learners_option(
    'A classifier: "IBk -K 5"; with a name, "pruned=J48 -C 0.1"; or a sweep, '
    '"J48 -C {0.1,0.25} -M {2,5}", "sklearn.SVC C={1,20}". Repeats.  '
    "[default: J48; if every set has text, logistic regression]"
)
@filters_option
@methods_option
@output_folder_option
@k_option("The lists' length, cut to each file's number of classes.  [default: 3]")
@folds_option
@split_options
@holdout_options("The Experimenter's stratified split: each run trains on another P% of the rows.")
@click.option(
    "--runs",
    type=int,
    default=1,
    show_default=True,
    metavar="N",
    help="Repetitions of each pair, each with the next seed.",
)
@seed_option
@protocol_option
@mode_option
@reductions_option
@jobs_option
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop a longer cross-validation.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler.")
@click.option("--dry-run", is_flag=True, help="List the work, and do none of it.")
@click.option(
    "--all-metrics", is_flag=True, help="Compute again what was stored before a metric existed."
)
@json_option
@reading_options
@java_options
def command(
    data: tuple[str, ...],
    train: tuple[str, ...],
    learners: tuple[str, ...],
    reductions: tuple[str, ...],
    reader: Reader,
    output: str,
    as_json: bool,
    **options: Any,
) -> int:
    """Compare learners and ranking methods over data sets and runs.

    Results are stored in DIR as they finish, so running again does only what is missing. In place
    of data, name a file that describes the batch: TOML, a set-up that Weka's Experimenter saved
    (.exp or .xml), or the original program's JSON.

    \b
    wekarank batch data/ -W J48 -W "IBk -K 5" --runs 10 -o results/
    wekarank batch glass -W "IBk -K {1,5,15}" --method prior -o results/
    wekarank batch glass -split-percentage 66 --runs 10 -o results/
    wekarank batch experiment.exp -o results/
    """
    data += train
    _check_usage(data, options)
    # Only what was typed may override a batch file.
    settings = {name: value for name, value in options.items() if was_given(name)}
    settings["read_options"] = reader.settings
    settings |= {"learners": learners} if learners else {}
    settings |= {"reduce": reductions} if reductions else {}
    with (
        _painter(options),
        _telling_how_to_resume(output),
        progress_bar("Evaluating", advises=True),
    ):
        if is_description(data[0]):
            results = run_batch_file(data[0], output, **settings)
        else:
            settings.setdefault("learners", None)
            results = run_batch(data, output=output, **settings)

    if as_json:
        print_json(Comparison(results).to_dict())
    elif options["dry_run"]:
        click.echo(render_text(dry_run_report(results)), nl=False)
    else:
        click.echo(render_text(batch_report(Comparison(results), brief=True)))
        click.echo(_closing_line(results))
    _print_failures(results)
    return 1 if results.counts["failed"] else 0


def _check_usage(data: tuple[str, ...], options: dict[str, Any]) -> None:
    if not data:
        raise click.UsageError("Name files, folders or bundled sets, as in: batch iris wine -o out")
    if len(data) > 1 and (files := list(filter(is_description, data))):
        raise click.UsageError(f"{files[0]} describes a whole batch, so name no other data.")
    if options["scheduler"] is not None and was_given("heap"):
        raise click.UsageError("--heap does not reach a cluster. Set WEKARANK_HEAP on each worker.")


def _painter(options: dict[str, Any]) -> AbstractContextManager[None]:
    """A second core is idle while Java starts, and again while the reports are written."""
    is_whole_process = click.get_current_context().ensure_object(Session).is_whole_process
    with running(options["jobs"]):
        pays = is_whole_process and thread_count() > 1 and not options["dry_run"]
    return painter(plots.__name__) if pays else nullcontext()


@contextmanager
def _telling_how_to_resume(output: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if Path(output, STORE_FILE).is_file():
            click.echo(
                f"\nFinished work is kept in {output}. Run the same command to go on, or see the "
                "results so far with wekarank report.",
                err=True,
                nl=False,
            )
        raise


def _closing_line(results: BatchResults) -> str:
    done = "{computed:,} computed, {reused:,} already stored, {failed:,} failed"
    return f"Cross-validations: {done.format(**results.counts)}.\n{written_line(results)}"


def _print_failures(results: BatchResults) -> None:
    lines = failure_lines(results)
    for where, cause in lines[:_FAILURES_SHOWN]:
        click.echo(one_line(f"Failed: {where}: {cause}"), err=True)
    if len(lines) > _FAILURES_SHOWN:
        click.echo(f"{len(lines) - _FAILURES_SHOWN:,} more failed; --json lists all.", err=True)
