"""The look that all plots share, and saving them."""

import io
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from wekarank.render.document import Plot, one_line
from wekarank.support.errors import InputError, note
from wekarank.support.files import PathLike, atomic_binary, check_output

#: Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c")
GUIDE_COLOUR = "#52606d"

_UNDATED: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
PLOT_FORMATS = tuple(_UNDATED)
_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 10,
    "grid.color": "#e4e8ec",
    "legend.frameon": False,
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    "svg.hashsalt": "wekarank",
    # A dollar sign in a label is text, not the start of a formula.
    "text.parse_math": False,
    "text.usetex": False,
}


def check_plot_path(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse a plot file that could not be written. Call it before the work."""
    _format_of(path)
    check_output(path, inputs)


def save_plot(plot: Plot, path: PathLike) -> None:
    content = plot_bytes(plot, _format_of(path))
    with atomic_binary(path) as stream:
        stream.write(content)


def plot_bytes(plot: Plot, file_format: str) -> bytes:
    if file_format not in plot.files:
        plot.files[file_format] = _drawn(plot, file_format)
    return plot.files[file_format]


def _drawn(plot: Plot, file_format: str) -> bytes:
    """Draw without pyplot, so that no window opens and the caller's settings stay as they are."""
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with _styled(), warnings.catch_warnings():
        # In place of matplotlib's warning for each character, `_fall_back` has one note.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=plot.size, layout="constrained")
        plot.draw(figure)
        _spell_out_log_ticks(figure)
        _fall_back(figure)
        figure.savefig(buffer, format=file_format, dpi=150, metadata=_UNDATED[file_format])
    return buffer.getvalue()


def draw_on(axes: Any, draw: Callable[[Any], None]) -> Any:
    """Draw on the caller's axes, or else on a new pyplot figure, which a notebook shows."""
    if axes is None:
        from matplotlib import pyplot

        # Outside our style, since pyplot's first figure sets up the notebook's own settings.
        figure = pyplot.figure(layout="constrained")
        with _styled():
            axes = figure.subplots()
    with _styled():
        draw(axes)
        _fall_back(axes)
    return axes


def shortened(text: str, length: int) -> str:
    """The middle goes, as names that need cutting tend to differ at the end."""
    line = one_line(text).encode(errors="backslashreplace").decode()
    return line if len(line) <= length else f"{line[: length // 2]}…{line[1 - length // 2 :]}"


def _styled() -> AbstractContextManager[None]:
    import matplotlib
    from cycler import cycler

    return matplotlib.rc_context({**_STYLE, "axes.prop_cycle": cycler(color=PALETTE)})


def _spell_out_log_ticks(figure: Any) -> None:
    """matplotlib labels log axes with formulas, which our style would print as source."""
    from matplotlib import ticker

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(ticker.NullFormatter())


def _fall_back(drawing: Any) -> None:
    """Name more fonts for the texts that need them, such as Chinese ones.

    matplotlib takes each character from the first of a text's fonts that has it, but it tries no
    font that it was not given.
    """
    from matplotlib.font_manager import findfont, get_font
    from matplotlib.text import Text

    texts, lacking = [], set()
    for text in drawing.findobj(Text):
        if (words := text.get_text()).isascii():
            continue
        font = get_font(findfont(text.get_fontproperties()))
        codes = (ord(each) for each in words if unicodedata.category(each) not in ("Cc", "Cf"))
        if absent := {code for code in codes if not font.get_char_index(code)}:
            texts.append(text)
            lacking |= absent
    if texts:
        families = _families_with(lacking)
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), *families])


def _families_with(lacking: set[int]) -> list[str]:
    """As few of the system's fonts as have these code points."""
    from matplotlib import font_manager
    from matplotlib.ft2font import FT2Font

    offers = []
    # Not matplotlib's own list, which misses the fonts that were installed after its first run.
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            name, has = font.family_name, set(filter(font.get_char_index, lacking))
            # A Mac's LastResort has a box for everything.
            if has and font.scalable and "LastResort" not in name.replace(" ", ""):
                offers.append((-len(has), font.style_name != "Regular", name, path, has))
    families = []
    for *_, name, path, has in sorted(offers):
        if has & lacking:
            if all(known.fname != path for known in font_manager.fontManager.ttflist):
                font_manager.fontManager.addfont(path)
            families.append(name)
            lacking = lacking - has
    if lacking:
        note(
            "some characters in the plots' labels are drawn as boxes, as no font here has them. "
            "Install one that does, such as Noto Sans CJK for Chinese, Japanese and Korean."
        )
    return families


def _format_of(path: PathLike) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _UNDATED:
        raise InputError("a plot's name must end in .png, .svg or .pdf.", path)
    return suffix
