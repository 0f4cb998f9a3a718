"""The entry point: turns errors, warnings and signals into messages and exit codes."""

import atexit
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from wekarank.cli.lazy_group import LazyGroup, Session
from wekarank.support import process
from wekarank.support.errors import WekarankError, WekarankNote, WekarankWarning, marked
from wekarank.support.flags import with_flags
from wekarank.support.library_warnings import warn_plainly
from wekarank.support.run import changed_run, running
from wekarank.support.terminal import guarded_streams
from wekarank.support.version import __version__

INTERRUPTED = 130
BROKEN_PIPE = 141
_SECONDS_TO_LEAVE = 1.0

COMMANDS = {
    "evaluate": "Compare ranking methods on one data set.",
    "train": "Train a ranker and save it.",
    "rank": "Rank new rows with a saved model.",
    "plan": "Find how many classes to check for a stated confidence.",
    "batch": "Compare learners and methods over many data sets.",
    "report": "Write a batch's tables, statistics and page.",
    "replicate": "Rebuild the tables of the source papers.",
    "info": "Describe a data file or a saved model.",
    "convert": "Convert a data file to another format.",
    "generate": "Write a simulated data set.",
    "bireduct": "Shrink rows and columns together with a fuzzy-rough bireduct.",
    "select": "Choose representative rows or columns.",
    "evolve": "Evolve a small neural network with Rasch fitness.",
    "irt": "Rate learners and rows by item response theory.",
    "doctor": "Check Java and Weka, and say how to mend what is missing.",
}


class _Commands(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError as error:
            # Without its error number, on which click would exit with 1.
            raise BrokenPipeError from error


@click.group(cls=_Commands, package=__package__, summaries=COMMANDS)
@click.version_option(__version__, message="wekarank %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Rank the k most likely classes with a cascade of Weka classifiers.

    \b
    Try: wekarank evaluate -t segment-challenge -k 3 -W J48
    """
    if context.invoked_subcommand == "batch":
        process.share_one_arena()


def main(arguments: Sequence[str] | None = None, *, is_whole_process: bool = False) -> int:
    """Run one command and return its exit code."""
    session = Session(is_whole_process=is_whole_process)
    with warnings.catch_warnings(), running(), changed_run(spell=with_flags), guarded_streams():
        warnings.simplefilter("always", WekarankWarning)
        warnings.showwarning = _show_warning
        try:
            code = cli.main(arguments, "wekarank", standalone_mode=False, obj=session)
            sys.stdout.flush()
        except (KeyboardInterrupt, click.Abort) as stop:
            click.echo("Interrupted.", err=True)
            return _exit_code(stop)
        except click.ClickException as error:
            error.show()
            return error.exit_code
        except BrokenPipeError:
            return BROKEN_PIPE
        except Exception as error:
            return _report(error, debug=session.debug)
    return code if isinstance(code, int) else 0


def run() -> NoReturn:
    """The console script."""
    process.mend_standard_streams()
    code = 1
    # Registered first, so it runs after all other exit handlers.
    atexit.register(lambda: process.leave(code))
    try:
        process.stop_on_signals()
        code = main(is_whole_process=True)
    except KeyboardInterrupt as stop:
        code = _exit_code(stop)
    except SystemExit as request:
        code = request.code if isinstance(request.code, int) else 1
    if "wekarank.bridge.jvm" in sys.modules:
        sys.modules["wekarank.bridge.jvm"].skip_shutdown()
    if code > 128:
        # Not at once, since the exit handlers remove temporary files.
        process.leave_within(_SECONDS_TO_LEAVE, code)
    sys.exit(code)


def _exit_code(stop: BaseException) -> int:
    cause = stop.__cause__ if isinstance(stop, click.Abort) else stop
    return cause.exit_code if isinstance(cause, process.Stopped) else INTERRUPTED


def _report(error: Exception, *, debug: bool) -> int:
    if debug:
        import traceback

        traceback.print_exception(error)
    if isinstance(error, WekarankError):
        click.echo(f"Error: {with_flags(marked(error))}", err=True)
        return error.exit_code
    if isinstance(error, MemoryError):
        click.echo("Error: out of memory. Use fewer rows, or fewer threads with -j.", err=True)
    else:
        cause = f"{type(error).__name__}: {error}"
        click.echo(f"Error: unexpected {cause}. Add --debug for the traceback.", err=True)
    return 1


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    if isinstance(message, WekarankWarning):
        kind = "Note" if isinstance(message, WekarankNote) else "Warning"
        print(f"{kind}: {with_flags(marked(message))}", file=sys.stderr)
    else:
        warn_plainly(message)
