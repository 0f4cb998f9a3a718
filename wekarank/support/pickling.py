"""How an estimator pickles: as a call of `restore`, with its public name and a versioned state.

Pickles name this module and that function, so both stay where they are. A state holds only plain
values, arrays and the user's own objects, which leaves every class of ours free to move.
"""

from pkgutil import resolve_name
from typing import Any, ClassVar

from wekarank.support.errors import InputError
from wekarank.support.version import __version__


class Pickled:
    """The base of whatever users keep with pickle. ``_public_name`` is as in ``wekarank.Weka``."""

    _public_name: ClassVar[str]
    #: Versions 1 and 2 are the pickles that named our classes.
    _state_version: ClassVar[int] = 3

    def _state(self) -> dict[str, Any]:
        return dict(vars(self))

    def _take_state(self, state: dict[str, Any]) -> None:
        """Fill a blank object from `_state` of the present version."""
        vars(self).update(state)

    def __reduce__(self) -> tuple[Any, ...]:
        # A user's subclass has no name of ours, and is pickled as any class is.
        kind = vars(type(self)).get("_public_name", type(self))
        return restore, (kind, self._state_version, self._state())

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only a pickle from before `restore` comes this way."""
        from wekarank.old_pickles import upgrade

        upgrade(self, state)


def restore(kind: str | type[Pickled], version: int, state: dict[str, Any]) -> Any:
    """``kind`` is a class, or else a public function with the state as its arguments."""
    maker = resolve_name(kind) if isinstance(kind, str) else kind
    is_class = isinstance(maker, type)
    if version > (newest := (maker if is_class else Pickled)._state_version):
        raise InputError(
            f"this pickled {maker.__name__} is of version {version}, newer than the {newest} "
            f"that wekarank {__version__} reads. Upgrade wekarank."
        )
    if not is_class:
        return maker(**state)
    restored = object.__new__(maker)
    restored._take_state(state)
    return restored
