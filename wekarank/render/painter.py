"""A child process that loads matplotlib while a command works, and draws its plots at the end.

It only saves time: what it fails to draw, or draws with a warning, is drawn here as usual. A thread
would hold up the work, as importing needs Python's lock. Pickles pass only to and from our child.
"""

import gc
import importlib
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from wekarank.render.document import Plot
from wekarank.render.plots import plot_bytes
from wekarank.support.process import leave

_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"
_waiting: list[subprocess.Popen[bytes]] = []


@contextmanager
def painter(module: str) -> Iterator[None]:
    """Have one ready for `drawn_meanwhile`. ``module`` holds the functions that draw."""
    with ExitStack() as stack:
        with suppress(OSError):
            # matplotlib may make a folder there, which a child that is killed cannot remove.
            scratch = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            child = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, module, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # numpy's idle threads would spin, and take the core that is to spare.
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "TMPDIR": scratch},
            )
            _waiting.append(stack.enter_context(child))
            stack.callback(child.kill)
            stack.callback(_waiting.clear)
        yield


@contextmanager
def drawn_meanwhile(plots: Sequence[Plot], file_format: str) -> Iterator[None]:
    """If a `painter` waits, it draws during this block, and `plot_bytes` then has the files."""
    if not (_waiting and plots):
        yield
        return
    child = _waiting.pop()
    assert child.stdin is not None
    assert child.stdout is not None
    with suppress(OSError), child.stdin:
        pickle.dump((plots, file_format), child.stdin)
    yield
    with suppress(EOFError, pickle.UnpicklingError):
        for plot, content in zip(plots, pickle.load(child.stdout), strict=True):
            plot.files[file_format] = content


def serve() -> None:
    """The child's whole life. If the parent dies, its input ends, and so does it."""
    gc.disable()
    with os.fdopen(os.dup(1), "wb") as answers:
        # Whatever is printed must not fall among the answers.
        os.dup2(2, 1)
        importlib.import_module(sys.argv[1])
        # A first drawing loads the fonts too.
        plot_bytes(Plot("", _draw_a_digit), "svg")
        plots, file_format = pickle.load(sys.stdin.buffer)
        warnings.simplefilter("error", UserWarning)
        pickle.dump([plot_bytes(plot, file_format) for plot in plots], answers)
    leave(0)


def _draw_a_digit(figure: Any) -> None:
    figure.text(0, 0, "1")
