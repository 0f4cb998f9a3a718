"""How an estimator pickles: as a call of `restore` with its public name, and a versioned state.

Pickles name this module and that function, so both stay where they are. A state holds only plain
values, arrays and the user's own objects, which leaves every class of ours free to move.
"""

from pkgutil import resolve_name
from typing import Any, ClassVar

from wekarank.support.errors import InputError
from wekarank.support.version import __version__

#: Versions 1 and 2 are the pickles that named our classes, and their states lack `_VERSION_KEY`.
STATE_VERSION = 3
_VERSION_KEY = "_wekarank_state_version"


class Pickled:
    """The base of whatever users keep with pickle. ``_public_name`` is as in ``wekarank.Weka``."""

    _public_name: ClassVar[str]

    def _state(self) -> dict[str, Any]:
        return dict(vars(self))

    def _take_state(self, state: dict[str, Any]) -> None:
        """Fill a blank object from `_state` of the present version."""
        vars(self).update(state)

    def __reduce__(self) -> tuple[Any, ...]:
        # A user's subclass has no name of ours, and may have a state of its own making.
        kind, state = vars(type(self)).get("_public_name", type(self)), self.__getstate__()
        if isinstance(state, dict):
            state = state | {_VERSION_KEY: STATE_VERSION}
        return restore, (kind, STATE_VERSION), state

    def __getstate__(self) -> Any:
        return self._state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if state.pop(_VERSION_KEY, None) == STATE_VERSION:
            self._take_state(state)
        else:
            from wekarank.old_pickles import upgrade

            upgrade(self, state)


def restore(kind: str | type, version: int, arguments: dict[str, Any] | None = None) -> Any:
    """A blank object of the class ``kind``, or with ``arguments`` what that function makes."""
    if version > STATE_VERSION:
        raise InputError(
            f"this pickle is of version {version}, newer than the {STATE_VERSION} that wekarank "
            f"{__version__} reads. Upgrade wekarank."
        )
    maker = resolve_name(kind) if isinstance(kind, str) else kind
    return object.__new__(maker) if arguments is None else maker(**arguments)
