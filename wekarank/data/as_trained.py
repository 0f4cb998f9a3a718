"""One column of new rows, in the kind, the unit and the time zone that it had in training."""

import re
from contextlib import suppress

import numpy as np

from wekarank.data.attribute import SHORT_TIME, TIME, Attribute
from wekarank.data.columns import type_option
from wekarank.data.typing.column import Typed
from wekarank.data.typing.step import retyped
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, either, note, place_of, shown

#: A spreadsheet holds 5% as 0.05, and noon as 0.5.
HELD_AS_FRACTIONS = ("%", TIME, SHORT_TIME)

_UNITS = {
    None: "bare numbers",
    "%": "text such as '5%'",
    TIME: "times such as '0:08:11'",
    SHORT_TIME: "times such as '8:11', read as hours and minutes",
}


def is_as_trained(found: Attribute, wanted: Attribute) -> bool:
    """Whether the values can be taken as they are, down to the codes of the labels."""
    if (found.kind, found.labels, found.unit) != (wanted.kind, wanted.labels, wanted.unit):
        return False
    return not wanted.missing and (found.kind != "date" or _zone(found) == _zone(wanted))


def as_trained(
    found: Attribute, values: Floats, wanted: Attribute, source: str | None, *, is_vouched: bool
) -> Typed:
    """Labels keep their own codes. A column ``is_vouched`` if the user has stated its type."""
    if found.kind != wanted.kind or wanted.missing:
        found, values = retyped(found, values, wanted, source)
    if np.isnan(values).all():
        return found, values
    if found.kind == "numeric" and not is_vouched:
        _check_unit(found, values, wanted, source)
    if found.kind != "date" or "UTC" in (zones := (_zone(found), _zone(wanted))):
        return found, values
    if zones[1] and not zones[0]:
        return found, _in_zone(values, wanted, source)
    if zones[0] and not (zones[1] or is_vouched):
        flag = type_option(wanted.name, "date")
        raise InputError(
            f"the dates of {shown(wanted.name)} are in the time zone {found.zone}, but those of "
            "the training data had none. If those were clock times, remove the zone. If they "
            f"were in UTC, {either('convert these to UTC', f'use {flag}')}.",
            source,
        )
    return found, values


def _check_unit(found: Attribute, values: Floats, wanted: Attribute, source: str | None) -> None:
    here, there, largest = found.unit, wanted.unit, np.nanmax(np.abs(values))
    # Larger numbers from memory are in the Dataset's own scale.
    may_be_fractions = largest > 0 and (source is not None or largest <= 1)
    if here is None:
        differ = there in HELD_AS_FRACTIONS and may_be_fractions
    else:
        differ = here != there and (there is not None or here == "%")
    if differ:
        now, then = (_UNITS.get(unit, f"numbers with {unit}") for unit in (here, there))
        flag = type_option(wanted.name, "numeric")
        in_python = f" To take them as they stand, use read_matching with {flag}." if source else ""
        way_out = either(in_python, f" To take them as they stand, use {flag}.")
        raise InputError(
            f"{shown(wanted.name)} has {now}, but the training data had {then}, so the scale may "
            f"differ. Write them as there.{way_out}",
            source,
        )


def _zone(attribute: Attribute) -> str | None:
    has_own = re.search("[zZX]", attribute.date_format or "")
    return attribute.zone or ("UTC" if has_own else None)


def _in_zone(values: Floats, wanted: Attribute, source: str | None) -> Floats:
    """Clock times without a zone, which were counted as UTC, as instants in the training data's."""
    import pandas as pd

    clock = pd.DatetimeIndex(np.rint(np.nan_to_num(values)).astype("datetime64[ms]"))
    start = f"the dates of {shown(wanted.name)} have no time zone"
    instants = None
    # The error's class depends on the library of zones. pandas takes the first of several offsets.
    with suppress(Exception):
        if " and " not in str(wanted.zone):
            instants = clock.tz_localize(wanted.zone).as_unit("ms").asi8
    if instants is None:
        raise InputError(
            f"{start}, and that of the training data, {wanted.zone}, does not settle each. "
            "Give them their offsets, as in 2024-03-01 08:00+01:00.",
            source,
        )
    note(f"{place_of(source)}{start}, so they are read in the training data's, {wanted.zone}.")
    return np.where(np.isnan(values), np.nan, instants)
