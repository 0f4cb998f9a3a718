"""`load_batch`, `report_batch`, and the files in a batch's folder. Needs no Java and no data."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wekarank.batch.comparison import DEFAULT_ALPHA, Comparison
from wekarank.batch.data_sets import STORE_FILE
from wekarank.batch.exports import experimenter_arff, thesis_csv, tidy_csv
from wekarank.batch.figures import FIRST_METRIC
from wekarank.batch.plan import BatchPlan
from wekarank.batch.plots import NAMES
from wekarank.batch.report import batch_report
from wekarank.batch.results import BatchResults
from wekarank.batch.store import load_results
from wekarank.render.document import Report
from wekarank.render.html import render_html
from wekarank.render.latex import render_latex
from wekarank.render.markdown import render_markdown
from wekarank.render.painter import drawn_meanwhile
from wekarank.render.plots import PLOT_FORMATS, save_plot
from wekarank.render.text import render_text
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, argument, warnings_once
from wekarank.support.files import (
    PathLike,
    atomic_text,
    check_output,
    filling_folder,
    output_folder,
    write_text,
)

#: The page's own kind of plot, so that files of this kind cost no more drawing.
PAGE_PLOTS = "svg"
#: Each gives its text in pieces. Only the page has plots, so that every file stands alone.
FORMATS: dict[str, Callable[[Comparison], Iterable[str]]] = {
    "text": lambda comparison: [render_text(batch_report(comparison))],
    "markdown": lambda comparison: [render_markdown(batch_report(comparison))],
    "latex": lambda comparison: [render_latex(batch_report(comparison, deviations=True))],
    "html": lambda comparison: [render_html(_page(comparison), PAGE_PLOTS)],
    "csv": lambda comparison: tidy_csv(comparison.results),
    "arff": lambda comparison: experimenter_arff(comparison.results),
}

_PAGE, _PLOTS = "report.html", "plots"


def load_batch(folder: PathLike) -> BatchResults:
    """The latest batch in a folder, as far as it has come. Nothing is run or written.

    Parameters
    ----------
    folder
        One that `run_batch` wrote to.

    Returns
    -------
    BatchResults
        Its figures. A damaged result is among its ``failures``, with a warning.

    Raises
    ------
    InputError
        If the folder has no batch, or its store cannot be read.
    """
    path = Path(folder)
    return load_results(path.parent if path.name == STORE_FILE and path.is_file() else path)


def report_batch(
    folder: PathLike,
    *,
    metric: str = FIRST_METRIC,
    level: int | None = None,
    baseline: str | None = None,
    alpha: float = DEFAULT_ALPHA,
    write: bool = True,
    plots: str = PAGE_PLOTS,
) -> Comparison:
    """Test the latest batch in this folder, and write its tables and page there again.

    Parameters
    ----------
    folder
        One that `run_batch` wrote to.
    metric
        Any of the results' metrics, such as ``"accuracy"``, ``"recall"``, ``"mrr"`` or ``"kappa"``.
    level
        The list length at which learners are compared with each other. By default, the longest
        that leaves a class unlisted on most data sets.
    baseline
        The learner that the others are tested against, as given to the batch or as the tables name
        it; the first by default. A method may follow, as in ``"RandomForest benchmark"``.
    alpha
        The tests' significance level.
    write
        Whether to write the files. The result's ``to_dict()`` has every figure either way.
    plots
        ``"pdf"`` or ``"png"`` writes each plot in that form too, beside its SVG file.

    Returns
    -------
    Comparison
        The leaderboard and the tests.

    Raises
    ------
    InputError
        If there is no batch, a setting cannot be used, or a file in the way is not wekarank's.
    """
    one_of(argument("plots"), plots, PLOT_FORMATS)
    results = load_batch(folder)
    comparison = Comparison(results, metric=metric, level=level, baseline=baseline, alpha=alpha)
    if write:
        with warnings_once(), room_for_reports(results.plan, results.folder, [], plots):
            write_report_files(comparison, plots)
    return comparison


def written_line(results: BatchResults) -> str:
    plots = [f"{_PLOTS}/"] if any((results.folder / _PLOTS).glob("*")) else []
    return f"Written to {results.folder}: {', '.join([*_tables(results.plan), _PAGE, *plots])}."


@contextmanager
def room_for_reports(
    plan: BatchPlan, folder: Path, inputs: Sequence[Path | None], plots: str = PAGE_PLOTS
) -> Iterator[None]:
    """Refuse, before the work, a folder where a report would replace a file that is not ours."""
    output_folder(folder)
    names = [*_tables(plan), _PAGE]
    for name in names:
        check_output(folder / name, inputs)
    if (folder / _PLOTS).is_file():
        raise InputError("a batch's plots go in a folder of this name. Move it.", folder / _PLOTS)
    names += [f"{_PLOTS}/{name}.{kind}" for name in NAMES for kind in (PAGE_PLOTS, plots)]
    with filling_folder(folder, names):
        yield


def write_report_files(comparison: Comparison, plots: str = PAGE_PLOTS) -> None:
    """Call it within `room_for_reports`."""
    folder, report = comparison.results.folder, _page(comparison)
    with drawn_meanwhile(report.plots, PAGE_PLOTS):
        for name, render in _tables(comparison.results.plan).items():
            with atomic_text(folder / name) as stream:
                stream.writelines(render(comparison))
    write_text(folder / _PAGE, render_html(report, PAGE_PLOTS))
    drawn = {plot.name: plot for plot in report.plots}
    for name, kind in itertools.product(NAMES, {PAGE_PLOTS, plots}):
        if name in drawn:
            save_plot(drawn[name], output_folder(folder / _PLOTS) / f"{name}.{kind}")
        else:
            # It would show an earlier batch.
            (folder / _PLOTS / f"{name}.{kind}").unlink(missing_ok=True)


def _page(comparison: Comparison) -> Report:
    return batch_report(comparison, plots=True, deviations=True)


def _tables(plan: BatchPlan) -> dict[str, Callable[[Comparison], Iterable[str]]]:
    files = {
        "results.csv": FORMATS["csv"],
        "results.arff": FORMATS["arff"],
        "tables.tex": FORMATS["latex"],
    }
    if plan.from_original:
        files["thesis.csv"] = lambda comparison: thesis_csv(comparison.results)
    return files
