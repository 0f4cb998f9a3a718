"""Showing a result in a notebook, with the builders that the command line uses."""

from pkgutil import resolve_name
from typing import Any, ClassVar


class Displayed:
    """Gives a result its HTML and its plot.

    Results lie below `reports`, which they cannot import, so they name their builders as
    ``"module:function"``. ``_report`` takes the result and gives a short `Report`. ``_draw`` takes
    the result and matplotlib axes.
    """

    _report: ClassVar[str]
    _draw: ClassVar[str]

    def _repr_html_(self) -> str:
        render = resolve_name("wekarank.reports.render.html:render_fragment")
        return str(render(resolve_name(self._report)(self)))

    def plot(self, ax: Any = None) -> Any:
        """Draw the result.

        Parameters
        ----------
        ax
            The matplotlib axes to draw on. By default, those of a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        draw_on = resolve_name("wekarank.reports.render.plots:draw_on")
        return draw_on(ax, lambda axes: resolve_name(self._draw)(self, axes))
