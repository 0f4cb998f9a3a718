"""``wekarank train``."""

from pathlib import Path
from typing import Any

import click

from wekarank.cascade.learner import check_ignoring
from wekarank.cascade.methods import cheaper_way
from wekarank.cli.options.common import (
    PATH,
    folds_option,
    given_flags,
    jobs_option,
    json_option,
    seed_option,
    was_given,
)
from wekarank.cli.options.data import Reader, main_file, main_files, reading_options
from wekarank.cli.options.java import java_options
from wekarank.cli.options.learner import LearnerCommand, learner_option
from wekarank.cli.options.ranking import (
    k_option,
    memory_options,
    method_option,
    promise_options,
    reduction_option,
    refuse_idle_flags,
    refuse_long_k,
    saved_mode_option,
    split_options,
)
from wekarank.cli.outputs import check_outputs, show
from wekarank.cli.progress_bar import progress_bar
from wekarank.ranker.fitted import Caller, Ranker, label_array
from wekarank.ranker.model_file import load_model, save_model
from wekarank.ranker.model_report import model_report, model_summary
from wekarank.ranker.recipe import Recipe
from wekarank.ranker.sharing import check_before_training, for_file
from wekarank.ranker.training import trained
from wekarank.ranker.updating import retrained, with_more_rows
from wekarank.support.run import advise, running

#: What an update may be told. It keeps every other setting.
_MAY_CHANGE = ("warm",)


@click.command("train", cls=LearnerCommand)
@main_file()
@click.option(
    "-d", "--save", "model", type=PATH, required=True, metavar="MODEL", help="The file to write."
)
@click.option(
    "-l",
    "--load",
    "old_model",
    type=PATH,
    metavar="MODEL",
    help="Add the rows to this trusted model's, and train again with its settings.",
)
@learner_option
@k_option("The lists' length.  [default: 3; with --confidence alone, a limit of 6]")
@method_option
@saved_mode_option
@click.option(
    "--warm", is_flag=True, help="Keep the rows, and store the models that they reach, for speed."
)
@click.option(
    "--keep-data/--no-data",
    "keep",
    default=None,
    help="Whether the file holds the training rows, which an update needs.  "
    "[default: only if ranking needs them, or if -l's model has them]",
)
@promise_options
@folds_option
@split_options
@reduction_option
@seed_option
@jobs_option
@json_option
@memory_options
@reading_options
@java_options
def command(
    path: Path,
    reader: Reader,
    model: str,
    old_model: str | None,
    keep: bool | None,
    eviction: dict[str, Any],
    as_json: bool,
    jobs: int | None,
    **settings: Any,
) -> None:
    """Train a ranker and save it, by default without the training rows.

    \b
    wekarank train -t car -d car.model --confidence 0.95 --per-class
    wekarank train -t segment-challenge -d segment.model -k 3 -W J48 --keep-data
    wekarank train -l segment.model -t segment-test -d segment.model
    """
    check_outputs([path], model=model)
    with running(jobs):
        if old_model is None:
            ranker = _new(reader, path, keep, **settings, **eviction)
        else:
            _refuse_changes([name for name in settings if name not in _MAY_CHANGE])
            ranker = _updated(reader, old_model, eviction, settings["warm"])
        cost = ranker.models.cost
        title = "Training the other models" if ranker.depth > 1 else "Saving"
        # An update keeps its method.
        with progress_bar(title, advises=old_model is None and ranker.depth > 1):
            advise(cheaper_way([ranker.recipe.method], ranker.k, ranker.header))
            saved = for_file(ranker, keep, model)
        save_model(saved, model)
    summary = model_summary(saved)
    report = model_report(summary, model, seconds_each=cost.train_seconds / max(1, cost.models))
    show(report, lambda: summary, as_json=as_json)


def _new(reader: Reader, path: Path, keep: bool | None, seed: int, **settings: Any) -> Ranker:
    if was_given("calibration_share"):
        settings["calibration"] = settings["calibration"] or "holdout"
    recipe = Recipe.of(random_state=seed, **settings)
    refuse_idle_flags(recipe.confidence, recipe.calibration_kind)
    data = reader.read(path, not_ids=list(recipe.columns.values()))
    data.require_two_classes()
    refuse_long_k(recipe.k, data)
    unset = {name: None for name in ("learner", "method") if settings[name] is None}
    if "learner" in unset:
        recipe = recipe.with_default_learner(data, settings["method"])
    check_ignoring(recipe.learner, recipe.filters, data, path, reader.settings)
    check_before_training(recipe, data, keep)
    cheaper = cheaper_way([recipe.method], recipe.k, data)
    if cheaper and recipe.warm:
        cheaper += " With another method, leave out --warm."
    with progress_bar("Training", advises=True):
        advise(cheaper)
        return trained(recipe, data, Caller(label_array(data.classes), parameters=unset))


def _refuse_changes(names: list[str]) -> None:
    if flags := given_flags([*names, "learners", "class_attribute"]):
        raise click.UsageError(
            f"An update keeps the model's settings, so leave out {', '.join(flags)}. To change "
            "them, get its rows out with wekarank convert, and train on both files without -l."
        )


def _updated(reader: Reader, path: str, eviction: dict[str, Any], warm: bool) -> Ranker:
    with progress_bar("Loading"):
        old = load_model(path, eviction)
    joined, caller = with_more_rows(old, main_files(), **reader.settings)
    with progress_bar("Training"):
        return retrained(old, joined, caller, warm=warm or old.recipe.warm, **eviction)
