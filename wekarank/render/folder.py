"""Writing one report in every format."""

from pathlib import Path

from wekarank.render.document import Report
from wekarank.render.html import render_html
from wekarank.render.latex import render_latex
from wekarank.render.plots import save_plot
from wekarank.render.text import render_text
from wekarank.support.files import PathLike, output_folder, write_text


def write_report(report: Report, folder: PathLike) -> Path:
    """Write ``report.txt``, ``.tex``, ``.html`` and each plot's PNG, and return the page's path."""
    target = output_folder(folder)
    for plot in report.plots:
        save_plot(plot, target / f"{plot.name}.png")
    write_text(target / "report.txt", render_text(report))
    write_text(target / "report.tex", render_latex(report))
    write_text(target / "report.html", render_html(report))
    return target / "report.html"
