"""Pieces of the readers' messages."""

_LONGEST = 60


def shown(text: str) -> str:
    """A user's text for a message: quoted, and cut short when it is long."""
    return repr(text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "...")
