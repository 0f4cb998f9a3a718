"""The flags that state a promise, and say how to calibrate it."""

from typing import Any

import click

from wekarank.cli.options.common import Decorator, stacked, was_given
from wekarank.ranker.recipe import CALIBRATIONS, DEFAULT_CALIBRATION_SHARE


def confidence_option(remark: str = "", **settings: Any) -> Decorator:
    description = f"How often a list must hold its row's class, such as 0.95.  {remark}".strip()
    return click.option("--confidence", type=float, metavar="SHARE", help=description, **settings)


promise_options: Decorator = stacked(
    confidence_option("Each list is then just long enough."),
    click.option("--per-class", is_flag=True, help="Meet --confidence for each class."),
    click.option(
        "--calibration",
        type=click.Choice(CALIBRATIONS),
        default="holdout",
        show_default=True,
        help="Set the lengths on held-out rows, or by cross-validation and train on all.",
    ),
    click.option(
        "--calibration-share",
        type=float,
        default=DEFAULT_CALIBRATION_SHARE,
        show_default=True,
        metavar="SHARE",
        help="The share of rows to hold out.",
    ),
)


def refuse_idle_flags(confidence: float | None, calibration: str) -> None:
    for name in ("calibration", "calibration_share"):
        if was_given(name) and confidence is None:
            raise click.UsageError(f"--{name.replace('_', '-')} applies only with --confidence.")
    if calibration == "cv" and was_given("calibration_share"):
        raise click.UsageError("--calibration cv holds no rows out, so drop --calibration-share.")
    if calibration != "cv" and was_given("folds"):
        raise click.UsageError("-x applies only with --calibration cv.")
