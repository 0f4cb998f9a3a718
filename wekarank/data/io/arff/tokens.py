"""Splitting a line of ARFF into values, by the rules of Weka's tokenizer."""

import re
from enum import Enum
from typing import TypeAlias


class Mark(Enum):
    """The tokens that are not text. A quoted ``'?'`` is text."""

    MISSING = "?"
    OPEN = "{"
    CLOSE = "}"
    #: Nothing before a comma, which Weka passes over and so shifts the row.
    EMPTY = ""


Token: TypeAlias = str | Mark


class LineError(ValueError):
    """A fault in one line. Whoever knows the file and the line's number adds them."""


_BLANK = r"\x00-\x20"
_TOKEN = re.compile(
    rf"""[{_BLANK}]*+(?:
        ([^{_BLANK},%{{}}'"][^{_BLANK},%{{}}]*+)
        | ('(?:[^'\\]++|\\.)*+' | "(?:[^"\\]++|\\.)*+")
        | %.* | (.) | $
    )""",
    re.VERBOSE | re.DOTALL,
)
_NEEDS_CARE = re.compile(rf"""[%'"]|,[{_BLANK}]*+,""")
_SIMPLE_TOKEN = re.compile(rf"[^{_BLANK},{{}}]+|[{{}}]")
_MARKS: dict[str, Token] = {mark.value: mark for mark in Mark}
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)", re.DOTALL)
_ESCAPED = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def tokenize(line: str) -> list[Token]:
    """The line's tokens, without its comment or any commas at its end.

    >>> tokenize(r"1.5 'it\\'s', ?  % checked")
    ['1.5', "it's", <Mark.MISSING: '?'>]
    """
    if not _NEEDS_CARE.search("," + line):
        words = _SIMPLE_TOKEN.findall(line)
        return list(map(_MARKS.get, words, words))
    tokens: list[Token] = []
    value_is_due = True
    for word, quoted, other in _TOKEN.findall(line):
        if word:
            tokens.append(Mark.MISSING if word == "?" else word)
        elif quoted:
            tokens.append(_ESCAPE.sub(_unescape, quoted[1:-1]))
        elif other in ("'", '"'):
            raise LineError(f"a quote ({other}) is not closed. Close it on the same line.")
        elif other in ("{", "}"):
            tokens.append(Mark(other))
        elif other and value_is_due:
            tokens.append(Mark.EMPTY)
        value_is_due = other == ","
    while tokens and tokens[-1] is Mark.EMPTY:
        tokens.pop()
    return tokens


def token_text(token: Token) -> str:
    return token if isinstance(token, str) else token.value


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)
