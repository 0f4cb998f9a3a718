"""The flags for the companions' many settings."""

from collections.abc import Sequence

import click

from wekarank.cli.options.common import Decorator


def setting(
    flag: str,
    kind: type | Sequence[str],
    description: str,
    *,
    default: object = None,
    implied: object = None,
    metavar: str | None = None,
) -> Decorator:
    """A number of this ``kind``, or one of these words in any case.

    Help shows ``implied`` as the default, but the command gets None. It can then tell that the flag
    was left out, and refuse it only where it was given and would do nothing.
    """
    is_number = isinstance(kind, type)
    return click.option(
        flag,
        type=kind if isinstance(kind, type) else click.Choice(kind, case_sensitive=False),
        metavar=metavar or (("N" if kind is int else "X") if is_number else None),
        default=default,
        show_default=True,
        help=description if implied is None else f"{description}  [default: {implied}]",
    )
