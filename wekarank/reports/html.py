"""Reports as one self-contained HTML page."""

import base64

from wekarank.reports.document import Plot, Report
from wekarank.reports.plots import plot_bytes
from wekarank.support.version import __version__


def render_html(report: Report) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wekarank.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    blocks = [(type(block).__name__, block) for block in report.blocks]
    return environment.get_template("report.html").render(
        title=report.title, blocks=blocks, data_url=_data_url, version=__version__
    )


def _data_url(plot: Plot) -> str:
    return "data:image/png;base64," + base64.b64encode(plot_bytes(plot, "png")).decode()
