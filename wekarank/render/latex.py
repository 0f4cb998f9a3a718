"""Reports as LaTeX, with booktabs tables. The output is ASCII, and compiles with any engine.

pylatexenc does not fit: its commands for letters such as ą, þ and « stop LaTeX unless the user's
paper loads other fonts, and it lets ``--`` and ``[1]`` act as markup.
"""

import unicodedata
from collections.abc import Iterable, Sequence

from wekarank.render.document import (
    Block,
    Facts,
    Heading,
    Paragraph,
    Plot,
    Report,
    Table,
    Verbatim,
    one_line,
)

#: A tabular cannot break across pages, so a longer table is set in pieces.
_ROWS_PER_PIECE = 44

_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\usepackage{float}
\setlength{\belowcaptionskip}{4pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
% Shrinks a table only if it is wider than the page.
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
\sloppy"""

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


def render_latex(report: Report) -> str:
    """A whole document. Plots are included as ``NAME.png`` from the same folder."""
    title = f"{{\\LARGE\\bfseries {escape(report.title)}\\par}}"
    return "\n\n".join([_PREAMBLE, title, *map(_block, report.blocks), "\\end{document}\n"])


def escape(text: str) -> str:
    """Literal text. A letter that TeX's basic fonts lack is shown by its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))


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
            lines = ("\\mbox{}" + escape(line).replace(" ", "~") for line in text.splitlines())
            return "{\\ttfamily\\small\n" + "\\\\\n".join(lines) + "\\par}"
        case Facts(pairs):
            lines = (f"\\textbf{{{escape(name)}:}} {escape(value)}" for name, value in pairs)
            return "\\\\\n".join(lines)
        case Table():
            starts = range(0, max(1, len(block.rows)), _ROWS_PER_PIECE)
            return "\n\n".join(_table_piece(block, start) for start in starts)
        case Plot():
            image = f"\\fitted{{\\includegraphics{{{block.name}.png}}}}"
            return _unbroken(image, escape(block.caption))


def _unbroken(*parts: str) -> str:
    body = "\\par\\smallskip\n".join(part for part in parts if part)
    return f"\\begin{{minipage}}{{\\linewidth}}\n{body}\n\\end{{minipage}}\\medskip"


def _table_piece(table: Table, start: int) -> str:
    alignment = "".join("r" if right else "l" for right in table.right_aligned)
    lines = [
        f"\\fitted{{\\begin{{tabular}}{{{alignment}}}",
        "\\toprule",
        *_group_lines(table.groups),
        _row(table.columns),
        "\\midrule",
        *map(_row, table.rows[start : start + _ROWS_PER_PIECE]),
        "\\bottomrule",
        "\\end{tabular}}",
    ]
    if table.title and not start:
        caption = escape(f"{table.title}. {table.caption}".strip())
        opening = ["\\begin{table}[H]", "\\centering", f"\\caption{{{caption}}}"]
        return "\n".join([*opening, *lines, "\\end{table}"])
    return _unbroken("(continued)" if start else escape(table.caption), "\n".join(lines))


def _group_lines(groups: Sequence[tuple[str, int]]) -> list[str]:
    cells, rules, start = [], "", 1
    for text, span in groups:
        cells.append(f"\\multicolumn{{{span}}}{{c}}{{{escape(text)}}}")
        rules += f"\\cmidrule(lr){{{start}-{start + span - 1}}}" if text else ""
        start += span
    return [" & ".join(cells) + " \\\\", rules] if groups else []


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + " \\\\"
