"""Showing a result in a notebook, with the builders that the command line uses."""

from abc import ABC, abstractmethod
from typing import Any

from wekarank.render.document import Report


class Displayed(ABC):
    """Gives a result its HTML and its plot."""

    @abstractmethod
    def _report(self) -> Report:
        """Short enough for a notebook's cell."""

    @abstractmethod
    def _draw(self, axes: Any) -> None:
        """Onto matplotlib axes."""

    def _repr_html_(self) -> str:
        from wekarank.render.html import render_fragment

        return render_fragment(self._report())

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
        from wekarank.render.plots import draw_on

        return draw_on(ax, self._draw)
