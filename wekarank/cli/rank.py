"""``wekarank rank``."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from wekarank.bridge.jvm import Sweeper
from wekarank.cli.options.common import PATH, jobs_option, json_option, output_option, print_json
from wekarank.cli.options.data import Reader, format_options
from wekarank.cli.options.java import java_options
from wekarank.cli.options.ranking import confidence_option, k_option, memory_options, refuse_long_k
from wekarank.cli.outputs import check_outputs
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.sections import Command
from wekarank.cli.stream import answer_lines
from wekarank.data.bundled import locate
from wekarank.data.io.csv.output import csv_lines
from wekarank.ranker import rankings_report as rankings
from wekarank.ranker.fitted import Ranker
from wekarank.ranker.model_file import FileChanged, load_model, save_model, stamp_of
from wekarank.ranker.ranked_rows import Question, RankedRows, Tally
from wekarank.render.text import render_text
from wekarank.support.errors import counted, warn
from wekarank.support.files import atomic_text
from wekarank.support.run import running

#: What ``--save`` is when it names no file.
_IN_PLACE = ""


@click.command("rank", cls=Command)
@click.argument("file", required=False, type=PATH)
@click.option(
    "-l", "--load", "model", type=PATH, required=True, metavar="MODEL", help="A trusted model file."
)
@click.option(
    "-T",
    "-t",
    "--test",
    "tests",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="The rows to rank, matched to the model by name. Same as FILE.",
)
@click.option(
    "--stream", is_flag=True, help="Answer each CSV or JSON line of standard input as it arrives."
)
@output_option("Write the rankings CSV here, and not to stdout.")
@click.option(
    "--id", "ids", multiple=True, metavar="COLUMNS", help="Carry these columns into the rankings."
)
@k_option("The lists' length, or with a confidence their limit.  [default: the model's]")
@confidence_option("[default: the model's]")
@click.option("--exclude", multiple=True, metavar="CLASS", help="Rule this class out. Repeats.")
@click.option(
    "--exclude-column",
    metavar="COLUMN",
    help="A column with the classes to rule out in each row, as in n05;n14.",
)
@click.option("--probabilities", is_flag=True, help="Add each listed class's probability.")
@click.option("--explain", is_flag=True, help="Print the reasons for each listed class.")
@click.option(
    "-d",
    "--save",
    is_flag=False,
    flag_value=_IN_PLACE,
    metavar="[MODEL]",
    help="Keep the models that were trained meanwhile: in this file, or else in -l's own.",
)
@jobs_option
@json_option
@memory_options
@format_options
@java_options
def command(
    file: str | None,
    tests: tuple[str, ...],
    model: str,
    stream: bool,
    reader: Reader,
    output: str | None,
    k: int | None,
    confidence: float | None,
    save: str | None,
    as_json: bool,
    jobs: int | None,
    eviction: dict[str, Any],
    **asked: Any,
) -> None:
    """Rank new rows with a saved model, and score it if they have classes.

    \b
    wekarank rank -l segment.model -T segment-test -o rankings.csv
    wekarank rank -l segment.model -T segment-test --exclude sky --explain
    """
    output = None if output == "-" else output
    path = _rows_file([*tests, *([] if file is None else [file])], output, stream)
    check_outputs([path, model], csv_files=[output])
    if save is not None:
        check_outputs([path, output], model=save or model)

    with running(jobs):
        with progress_bar("Loading"):
            ranker = load_model(model, eviction)
            refuse_long_k(k, ranker.header)
            question = Question(ranker.adjusted(k, confidence), **asked)
        with nullcontext() if save is None else _saving(ranker, model, save or model):
            if path is None:
                answer_lines(question, reader.formats, as_json=as_json)
            else:
                _answer_file(question, reader, path, output, as_json)


def _rows_file(names: Sequence[str], output: str | None, stream: bool) -> Path | None:
    if not stream:
        if len(names) != 1:
            raise click.UsageError("Name one file of rows to rank, as in: -T new.arff")
        return locate(names[0])
    if set(names) - {"-"} or output is not None:
        raise click.UsageError(
            "--stream reads standard input and writes standard output, so name no files. "
            "Use < and >."
        )
    return None


def _answer_file(
    question: Question, reader: Reader, path: Path, output: str | None, as_json: bool
) -> None:
    """Standard output gets the JSON, or else the explanations, or else the CSV if no file does."""
    tally = Tally(question.model)
    records: list[dict[str, Any]] = []
    prints_csv = output is None and not (as_json or question.explain)
    with atomic_text(output) if output else nullcontext(sys.stdout) as csv_file:
        for number, piece in enumerate(_pieces(question, reader, path)):
            if output or prints_csv:
                names = [] if number else [rankings.csv_names(question, list(piece.ids))]
                csv_file.writelines(csv_lines(itertools.chain(names, rankings.csv_rows(piece))))
            if as_json:
                records += rankings.json_records(piece)
            elif question.explain:
                sys.stdout.writelines(rankings.explanation_texts(piece))
            tally.add(piece.listing)
    if as_json:
        print_json({**rankings.json_of_rows(records), **tally.to_dict()})
    elif output is not None or tally.n_scored >= rankings.FEWEST_FOR_METRICS:
        text = render_text(rankings.ranking_report(tally))
        click.echo(text, nl=False, err=output is None or question.explain)
    tally.watch.warn()


def _pieces(question: Question, reader: Reader, path: Path) -> Iterator[RankedRows]:
    model, columns, first_row = question.model, question.text_columns, 1
    sweeper = Sweeper()
    for data, texts in reader.read_matching_in_pieces(path, model.data, columns):
        if first_row > 1:
            sweeper.sweep()
        with progress_bar(f"Ranking rows {first_row:,} to {first_row + data.n_rows - 1:,}"):
            piece = question.answer(data, texts, first_row, until_hit=True)
        yield piece
        first_row += data.n_rows


@contextmanager
def _saving(ranker: Ranker, model: str, target: str) -> Iterator[None]:
    """Save after the block, also if a signal or a closed pipe ends it, as they do a stream."""
    if (stamp := stamp_of(target)) is not None:
        ranker.stamps.setdefault(Path(target).resolve(), stamp)

    def keep() -> None:
        if not ranker.models.cost.models and Path(target).resolve() == Path(model).resolve():
            return
        try:
            save_model(ranker, target)
        except FileChanged:
            warn(f"{target} was replaced while it ranked, so it is left as it now is.")
        else:
            count = len(ranker.trained_sets()) - len(ranker.stored)
            click.echo(f"Saved {counted(count, 'more model')} in {target}.", err=True)

    try:
        yield
        # A signal to a whole pipeline may end the input first, and get here during the save.
        keep()
    except (KeyboardInterrupt, BrokenPipeError):
        keep()
        raise
