"""The entry point: turns errors, warnings and Ctrl-C into messages and exit codes."""

import atexit
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from wekarank.cli.lazy_group import LazyGroup, Session
from wekarank.support.errors import WekarankError, WekarankNote, WekarankWarning
from wekarank.support.version import __version__

INTERRUPTED = 130
BROKEN_PIPE = 141

COMMANDS = {
    "evaluate": ("evaluate", "Compare the cascade with its benchmark on one data set."),
    "train": ("train", "Train a cascade and save it."),
    "rank": ("rank", "Rank new rows with a saved cascade."),
    "plan": ("plan", "Find how many classes to check for a stated confidence."),
    "batch": ("batch", "Evaluate many files and learners, resumably."),
    "report": ("report", "Write a batch's tables, statistics and page."),
    "replicate": ("replicate", "Rebuild the tables of the source papers."),
    "info": ("info", "Describe a data file or a saved model."),
    "convert": ("convert", "Convert between ARFF and CSV."),
    "generate": ("generate", "Write a simulated data set."),
    "bireduct": ("bireduct", "Shrink rows and columns together with a fuzzy-rough bireduct."),
    "select": ("select", "Choose representative rows or columns."),
    "evolve": ("evolve", "Evolve a small neural network with Rasch fitness."),
    "irt": ("irt", "Rate learners and rows by item response theory."),
    "doctor": ("doctor", "Check Java and Weka, and say how to mend what is missing."),
}


@click.group(cls=LazyGroup, modules=COMMANDS)
@click.version_option(__version__, message="wekarank %(version)s")
def cli() -> None:
    """Rank the k most likely classes with a cascade of Weka classifiers.

    \b
    Try: wekarank evaluate -t segment-challenge -k 3 -W J48
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    session = Session()
    with warnings.catch_warnings():
        _print_warnings_once()
        try:
            code = cli.main(arguments, "wekarank", standalone_mode=False, obj=session)
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted.", err=True)
            return INTERRUPTED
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
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    code = 1

    def leave() -> NoReturn:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(code)

    # Registered first, so it runs after all other exit handlers. Taking the JVM and Python apart
    # would cost a fifth of a short run, and wait for learners that ignore interrupts.
    atexit.register(leave)
    try:
        code = main()
    except SystemExit as request:
        code = request.code if isinstance(request.code, int) else 1
    if "wekarank.bridge.jvm" in sys.modules:
        sys.modules["wekarank.bridge.jvm"].skip_shutdown()
    if code == INTERRUPTED:
        leave()
    sys.exit(code)


def _report(error: Exception, *, debug: bool) -> int:
    if debug:
        import traceback

        traceback.print_exception(error)
    if isinstance(error, WekarankError):
        click.echo(f"Error: {error}", err=True)
        return error.exit_code
    if isinstance(error, MemoryError):
        click.echo("Error: out of memory. Use fewer rows, or fewer threads with -j.", err=True)
    else:
        cause = f"{type(error).__name__}: {error}"
        click.echo(f"Error: unexpected {cause}. Add --debug for the traceback.", err=True)
    return 1


def _print_warnings_once() -> None:
    seen: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        line = f"{'Note' if issubclass(category, WekarankNote) else 'Warning'}: {message}"
        if line not in seen:
            seen.add(line)
            print(line, file=sys.stderr)

    warnings.simplefilter("always", WekarankWarning)
    warnings.showwarning = show
