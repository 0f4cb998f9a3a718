"""A saved ranker, described: as a whole, and one inner model as text or as a tree."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any, TypeVar

from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.tree_graphs import no_tree, tree_graph
from wekarank.cascade.methods import CASCADE, METHODS
from wekarank.cascade.model_cache import Excluded, count_models
from wekarank.cascade.splits import Splitting
from wekarank.data.matching import feature_names
from wekarank.data.typing.labels import class_code
from wekarank.ranker.calibration import Calibration
from wekarank.ranker.coverage import pooled_facts
from wekarank.ranker.fitted import Ranker, needs_rows
from wekarank.render.document import Block, Facts, Heading, Paragraph, Report, Verbatim
from wekarank.render.graph import Graph
from wekarank.support.errors import InputError, argument, counted, some_of
from wekarank.support.threads import map_in_threads

Shown = TypeVar("Shown")


def model_summary(ranker: Ranker) -> dict[str, Any]:
    """What ``train --json`` and ``info --json`` print."""
    recipe, data, calibration = ranker.recipe, ranker.data, ranker.calibration
    how, digest = ranker.splitting, ranker.digest
    if calibration is not None and calibration.answers.folds:
        how = replace(how, folds=calibration.answers.folds)
    counts = (data if digest is None else digest).class_counts
    return {
        "learner": ranker.learner.command,
        "k": ranker.k,
        "mode": "static" if digest else recipe.mode or "dynamic",
        "reduce": recipe.reduction,
        "calibration": calibration and _calibration_summary(calibration),
        "eviction": asdict(recipe.eviction),
        "method": recipe.method,
        "per_class": recipe.per_class,
        "calibrated_by": calibration and recipe.calibration,
        "split": {name: getattr(how, name) for name in ("split", "folds", "seed", "split_column")},
        "relation": ranker.header.relation,
        "rows": data.n_rows if digest is None else int(digest.class_counts.sum()),
        "attributes": feature_names(data),
        "words": None if ranker.words is None else int(ranker.words.is_word.sum()),
        "class": data.class_attribute.name,
        "classes": list(data.classes),
        "classes_without_rows": [
            name for name, n in zip(data.classes, counts, strict=True) if not n
        ],
        "models": [[data.classes[at] for at in sorted(key)] for key in ranker.trained_sets()],
        "warm": recipe.warm,
        "has_rows": digest is None,
        "trained_at": ranker.trained_at,
        "versions": ranker.versions,
    }


def _calibration_summary(calibration: Calibration) -> dict[str, Any]:
    return {
        "confidence": calibration.confidence,
        "threshold": calibration.threshold,
        "rows": calibration.n_rows,
        "class_thresholds": calibration.thresholds.tolist() if calibration.per_class else None,
        "pooled_classes": calibration.pooled_classes,
    }


def model_report(
    summary: Mapping[str, Any],
    file: str,
    inner: tuple[list[str], str] | None = None,
    seconds_each: float | None = None,
) -> Report:
    """From `model_summary`.

    ``inner`` is the excluded labels and the text of an inner model to show.
    ``seconds_each`` is how long a model took to train, if that has just been seen.
    """
    versions, stored = summary["versions"], counted(len(summary["models"]), "model")
    names, title = summary["attributes"], METHODS[summary["method"]].title
    pairs = [
        ("File", file),
        ("Scheme", summary["learner"]),
        (title, f"k = {summary['k']}, {summary['mode']}, {stored} stored"),
        *([("Reduction", summary["reduce"])] if summary["reduce"] else []),
        ("Relation", summary["relation"]),
        ("Trained on", counted(summary["rows"], "row")),
        ("Attributes", f"{len(names):,}: {some_of(names, 4)}" if names else "none"),
        ("Class", f"{summary['class']} ({counted(len(summary['classes']), 'label')})"),
    ]
    if summary["words"]:
        pairs.append(("Vocabulary", f"{counted(summary['words'], 'word')}, which this file holds"))
    if summary["reduce"] and summary["classes_without_rows"]:
        pairs.append(("No rows of", some_of(summary["classes_without_rows"])))
    if summary["calibration"]:
        pairs += _promise(summary)
    if moment := summary["trained_at"]:
        pairs.append(("Trained at", moment.replace("T", " ").replace("Z", " UTC")))
    library = "Weka" if "weka" in versions else "scikit-learn"
    made_with = f"wekarank {versions['wekarank']}, {library} {versions[library.lower()]}"
    pairs.append(("Made with", made_with))
    blocks: list[Block] = [Facts(pairs), *map(Paragraph, _limits(summary, seconds_each))]
    if inner is not None:
        without, text = inner
        heading = (
            f"Model without {', '.join(without)}" if without else "First model, on all classes"
        )
        blocks += [Heading(heading), Verbatim(text)]
    return Report(f"{title} model", blocks)


def _limits(summary: Mapping[str, Any], seconds_each: float | None) -> list[str]:
    """What this file gives away, what it cannot do, and what ranking will have to wait for."""
    k, n_classes = summary["k"], len(summary["classes"])
    is_deep = METHODS[summary["method"]].is_deep
    if not summary["has_rows"]:
        longer = f" or give lists of more than {k}" if is_deep and k < n_classes - 1 else ""
        return [
            f"The training rows are left out, so this model cannot be updated{longer}. "
            "train --keep-data keeps them."
        ]
    rows_kept = "This file holds the training rows. Share it only with those who may see them."
    if not is_deep or summary["mode"] == "static":
        return [rows_kept]
    if sum(len(without) < k for without in summary["models"]) >= count_models(n_classes, k):
        return [rows_kept]
    wait = "" if seconds_each is None else f", about {max(seconds_each, 0.01):.2g} s each"
    rows = "a row unlike the training rows" if summary["warm"] else "a row"
    advice = "rank --save keeps those" if summary["warm"] else "--warm stores most of them now"
    return [rows_kept, f"Ranking will train more models when {rows} needs them{wait}; {advice}."]


def _promise(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    calibration, how = summary["calibration"], Splitting(**summary["split"])
    confidence, count = calibration["confidence"], calibration["rows"]
    if summary["calibrated_by"] == "cv":
        source = f"{counted(count, 'row')} ({how.describe_split()}), so approximate"
    else:
        source = counted(count, "held-out row")
        source += f", split by {how.split_column!r}" if how.split_column else ""
    scope = " for each class" if summary["per_class"] else ""
    return [
        ("Confidence", f"{confidence:g}{scope}, calibrated on {source}"),
        *pooled_facts(calibration["pooled_classes"], confidence),
    ]


def inner_text(ranker: Ranker, without: list[str]) -> str:
    """The inner model that was trained without these classes, in its own words."""
    return _of_model(ranker, without, lambda model, _: str(model.describe()))


def inner_graph(ranker: Ranker, without: list[str]) -> Graph:
    """The tree that was trained without these classes."""
    if not isinstance(ranker.learner, WekaLearner):
        raise no_tree("a cascade of scikit-learn's classifiers")
    if ranker.models.learner is not ranker.learner:
        raise InputError(
            f"{ranker.recipe.method} ranks by many two-class models, so there is no single tree "
            f"to draw. Train with {argument('method', CASCADE)}."
        )
    return _of_model(ranker, without, tree_graph)


def _of_model(
    ranker: Ranker, without: list[str], action: Callable[[Any, list[str]], Shown]
) -> Shown:
    """``action`` gets the model, and these classes as the ranker spells them."""
    named = {class_code(label, ranker.classes, argument("without")) for label in without}
    # Leaving out a class that has no rows changes no model.
    excluded = ranker.models.classes_left(frozenset()) & named
    if excluded and len(ranker.models.classes_left(excluded)) < 2:
        raise InputError("fewer than two classes with rows are left, so there is no model.")
    is_first_only = ranker.digest is not None and not ranker.recipe.method_kind.is_deep
    if not ranker.models.has_model(excluded) or (excluded and is_first_only):
        raise needs_rows(
            f"train a model without {counted(len(excluded), 'class', 'classes')}", ranker.file
        )
    labels = [ranker.classes[at] for at in named]

    def answer(key: Excluded) -> Any:
        return ranker.models.use(key, lambda model: action(model, labels))

    found: Shown = map_in_threads(answer, [excluded], 1)[0]
    return found
