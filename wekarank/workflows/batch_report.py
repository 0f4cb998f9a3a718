"""Reading a finished batch, and writing its reports. Needs neither Java nor the data files."""

import importlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from wekarank.experiments.batch.comparison import Comparison
from wekarank.experiments.batch.plan import Plan
from wekarank.experiments.batch.results import BatchResults
from wekarank.experiments.batch.sources import STORE_FILE
from wekarank.experiments.batch.store import load_results
from wekarank.reports.batch import batch_report
from wekarank.reports.batch_files import experimenter_arff, thesis_csv, tidy_csv
from wekarank.reports.html import render_html
from wekarank.reports.latex import render_latex
from wekarank.reports.markdown import render_markdown
from wekarank.reports.text import render_text
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike, atomic_text, check_output
from wekarank.support.progress import Progress

#: Each gives its text in pieces. Only the page has plots, so that every file stands alone.
FORMATS: dict[str, Callable[[Comparison], Iterable[str]]] = {
    "text": lambda comparison: [render_text(batch_report(comparison))],
    "markdown": lambda comparison: [render_markdown(batch_report(comparison))],
    "latex": lambda comparison: [render_latex(batch_report(comparison))],
    "html": lambda comparison: [render_html(batch_report(comparison, plots=True))],
    "csv": lambda comparison: tidy_csv(comparison.results),
    "arff": lambda comparison: experimenter_arff(comparison.results),
}


def load_batch(folder: PathLike) -> BatchResults:
    """The latest batch in this folder, as far as it has come."""
    path = Path(folder)
    return load_results(path.parent if path.name == STORE_FILE and path.is_file() else path)


def report_batch(
    folder: PathLike,
    *,
    metric: str = "accuracy",
    level: int | None = None,
    baseline: str | None = None,
    alpha: float = 0.05,
    write: bool = True,
) -> Comparison:
    """Test the latest batch in this folder, and write its tables and page there again.

    Parameters
    ----------
    metric
        ``"accuracy"``, or the macro average of ``"precision"`` or ``"recall"``.
    level
        The list length at which learners are compared with each other. By default, the longest
        that leaves a class unlisted on most data sets.
    baseline
        The learner that the others are tested against, as given to the batch or as the tables name
        it; the first by default.
    alpha
        The tests' significance level.
    write
        Whether to write the files. The result's ``to_dict()`` has every figure either way.
    """
    results = load_batch(folder)
    comparison = Comparison(results, metric=metric, level=level, baseline=baseline, alpha=alpha)
    if write:
        check_report_files(results.plan, results.folder, [])
        write_report_files(comparison)
    return comparison


def report_files(plan: Plan) -> dict[str, Callable[[Comparison], Iterable[str]]]:
    files = {
        "results.csv": FORMATS["csv"],
        "results.arff": FORMATS["arff"],
        "tables.tex": FORMATS["latex"],
        "report.html": FORMATS["html"],
    }
    if plan.from_original:
        files["thesis.csv"] = lambda comparison: thesis_csv(comparison.results)
    return files


def check_report_files(plan: Plan, folder: Path, inputs: Sequence[Path | None]) -> None:
    try:
        if not folder.is_dir():
            return
    except OSError as error:
        raise InputError(f"cannot use this folder ({error.strerror}).", folder) from error
    for name in report_files(plan):
        check_output(folder / name, inputs)


def write_report_files(comparison: Comparison) -> None:
    for name, render in report_files(comparison.results.plan).items():
        with atomic_text(comparison.results.folder / name) as stream:
            stream.writelines(render(comparison))


@contextmanager
def importing_meanwhile(progress: Progress) -> Iterator[Progress]:
    """Load the reports' libraries during the work, and not after it, on one core of several.

    The work reports, one call at a time, to the callback that this gives. Loading begins halfway
    through, since at the start it would vie for Python's lock with reading the data.
    """

    def load() -> None:
        for module in ("scipy.special", "jinja2", "matplotlib.figure"):
            # Whatever is wrong will show again when the reports are written.
            with suppress(Exception):
                importlib.import_module(module)

    def watch(done: float, total: float) -> None:
        if 2 * done >= total and loader.ident is None:
            loader.start()
        progress(done, total)

    loader = threading.Thread(target=load, daemon=True)
    yield watch
    if loader.is_alive():
        loader.join()
