"""Reports as LaTeX, with booktabs tables. The output is ASCII, and compiles with any engine.

pylatexenc does not fit: its commands for letters such as ą, þ and « stop LaTeX unless the user's
paper loads other fonts, and it lets ``--`` and ``[1]`` act as markup.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wekarank.render.document import (
    ABSENT,
    Block,
    Cell,
    Facts,
    Heading,
    Paragraph,
    Plot,
    Report,
    Table,
    Verbatim,
    one_line,
)

#: The characters and the lines of a table that a page has room for: a report's, a plain article's.
_REPORT_ROOM, _ARTICLE_ROOM = (130, 48), (77, 34)
#: How many times smaller a paper's table may be set, to keep it on one page. The first is 7 points.
_SHRINKING = (1.4, 1.75, 2, 2.25, 2.5, 2.75, 3)
#: What a band's header and rules take.
_HEADER_LINES = 3

_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\usepackage{float}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\begin{document}
\sloppy"""
#: These shrink only what is too large. The rest of the page's height is for the caption.
_TO_WIDTH = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_TO_HEIGHT = r"\resizebox*{!}{\ifdim\totalheight>.75\textheight.75\textheight\else\totalheight\fi}"

_MATH = {
    "<": "<", ">": ">", "|": "|", "\\": r"\backslash", "{": r"\{", "}": r"\}", "×": r"\times",
    "−": "-", "±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "→": r"\to", "·": r"\cdot",
    "²": "^2", "°": r"^\circ", "√": r"\surd", "α": r"\alpha", "β": r"\beta", "χ": r"\chi",
    "Δ": r"\Delta", "ε": r"\varepsilon", "θ": r"\theta", "µ": r"\mu", "σ": r"\sigma", "τ": r"\tau",
}  # fmt: skip
_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%#_"},
    **{character: f"${command}$" for character, command in _MATH.items()},
    # Braces keep these from joining into ligatures, or from being read as arguments of \\.
    **{character: f"{{{character}}}" for character in "[]*-"},
    "$": r"{\char36}", "~": r"\~{}", "^": r"\^{}", '"': r"\texttt{\char34}", "`": r"\`{}",
    "–": "--", "—": "---", "’": "'", "“": "``", "”": "''", "…": r"\dots{}", "\xa0": "~",
    "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "œ": r"\oe{}", "ł": r"\l{}",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip


class _Band(NamedTuple):
    """Some rows of one piece of a table, under a header of their own."""

    table: Table
    rows: range


def render_latex(report: Report) -> str:
    """A whole document. Plots are included as ``NAME.png`` from the same folder."""
    title = f"{{\\LARGE\\bfseries {escape(report.title)}\\par}}"
    return "\n\n".join([_PREAMBLE, title, *map(_block, report.blocks), "\\end{document}\n"])


def latex_table(table: Table) -> str:
    """One float for someone else's document. Only what could not be read there takes several."""
    width, lines = _ARTICLE_ROOM
    layouts = (_pages(table, width * times, int(lines * times)) for times in _SHRINKING)
    pages = next((each for each in layouts if len(each) == 1), [])
    floats = _floats(table, pages or _pages(table, *_REPORT_ROOM), "htbp")
    # LaTeX can hold back only so many floats.
    return "% Needs \\usepackage{booktabs,graphicx}\n" + "\n\\clearpage\n".join(floats)


def escape(text: str) -> str:
    """Literal text. A letter that TeX's basic fonts lack is shown by its code point."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))
    # A hyphen that stands alone joins nothing, and reads better bare.
    return re.sub(r"(?<!-)(?<!\{-\})\{-\}(?!-|\{-\})", "-", escaped)


def _character(character: str) -> str:
    if character in _SYMBOLS or character.isascii():
        return _SYMBOLS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[U+{ord(character):04X}]}}"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"\\section*{{{escape(text)}}}"
        case Paragraph(text):
            return escape(text)
        case Verbatim(text):
            lines = ("\\mbox{}" + escape(line).replace(" ", "\\ ") for line in text.splitlines())
            return "{\\ttfamily\\small\\raggedright\n" + "\\\\\n".join(lines) + "\\par}"
        case Facts(pairs):
            lines = (f"\\textbf{{{escape(name)}:}} {escape(value)}" for name, value in pairs)
            return "\\\\\n".join(lines)
        case Table():
            return "\n\n".join(_floats(block.titled(), _pages(block, *_REPORT_ROOM), "H"))
        case Plot():
            image = f"{_TO_WIDTH}{{\\includegraphics{{{block.name}.png}}}}"
            body = "\\par\\smallskip\n".join(filter(None, (image, escape(block.caption))))
            return f"\\begin{{minipage}}{{\\linewidth}}\n{body}\n\\end{{minipage}}\\medskip"


def _pages(table: Table, width: float, lines: int) -> list[list[_Band]]:
    """A tabular cannot break across pages. A wide one is folded into bands, one below the other."""
    pages: list[list[_Band]] = []
    room = 0
    for piece in table.pieces(width, spreads=True):
        for rows in _stretches(table, lines - _HEADER_LINES):
            if len(rows) + _HEADER_LINES > room:
                pages.append([])
                room = lines
            pages[-1].append(_Band(piece, rows))
            room -= len(rows) + _HEADER_LINES
    return pages


def _stretches(table: Table, most: int) -> Iterator[range]:
    """They end at a rule where they can."""
    start = 0
    while len(table.rows) - start > most:
        end = max((at for at in table.rules if start < at <= start + most), default=start + most)
        yield range(start, end)
        start = end
    yield range(start, len(table.rows))


def _floats(table: Table, pages: Sequence[Sequence[_Band]], placement: str) -> Iterator[str]:
    # TeX would turn the quote that opens a name the wrong way round.
    caption = re.sub(r"(?<= )'(?=\S)", "`", escape(table.legend()))
    heading = [f"\\caption{{{caption}}}"]
    if label := table.label or table.name:
        heading.append(f"\\label{{tab:{label.replace('_', '-')}}}")
    for bands in pages:
        opening = [f"\\begin{{table}}[{placement}]", "\\centering", *heading, "\\medskip"]
        sized = ["\\setlength{\\tabcolsep}{4pt}", f"{_TO_HEIGHT}{{%", f"{_TO_WIDTH}{{%"]
        yield "\n".join([*opening, *sized, *_tabular(bands), "\\end{tabular}}}", "\\end{table}"])
        heading = ["\\tablename~\\thetable, continued\\par"]


def _tabular(bands: Sequence[_Band]) -> Iterator[str]:
    widest = max((band.table for band in bands), key=lambda table: len(table.columns))
    alignment = (
        "@{\\,}l" if widest.is_attached(at) else "r" if right else "l"
        for at, right in enumerate(widest.right_aligned)
    )
    yield f"\\begin{{tabular}}{{{''.join(alignment)}}}"
    for at, (table, rows) in enumerate(bands):
        yield "\\midrule[\\heavyrulewidth]" if at else "\\toprule"
        yield from (*_group_lines(table.groups), _row(table.cells()), "\\midrule")
        for row in rows:
            yield from ["\\midrule"] if row in table.rules and row > rows.start else []
            yield _row(table.cells(row))
    yield "\\bottomrule"


def _group_lines(groups: Sequence[tuple[str, int]]) -> list[str]:
    cells, rules, start = [], "", 1
    for text, span in groups:
        cells.append(f"\\multicolumn{{{span}}}{{c}}{{{escape(text)}}}")
        rules += f"\\cmidrule(lr){{{start}-{start + span - 1}}}" if text else ""
        start += span
    return [" & ".join(cells) + " \\\\", rules] if rules else []


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + " \\\\"


def _cell(cell: Cell) -> str:
    text = "--" if cell.text == ABSENT else escape(cell.text)
    if cell.is_best:
        text = f"\\textbf{{\\boldmath{text}}}" if "$" in text else f"\\textbf{{{text}}}"
    # TeX gives a long name's spare width to the last column, so centred text would drift off.
    return f"\\multicolumn{{{cell.span}}}{{l}}{{{text}}}" if cell.span > 1 else text
