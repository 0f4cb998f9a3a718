"""A saved cascade, described from its manifest."""

from collections.abc import Mapping
from typing import Any

from wekarank.cascade.methods import CASCADE, METHODS
from wekarank.cascade.model_cache import count_models
from wekarank.cascade.splits import Splitting
from wekarank.ranker.coverage_report import pooled_facts
from wekarank.render.document import Block, Facts, Heading, Paragraph, Report, Verbatim
from wekarank.support.errors import counted, some_of


def model_summary(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """What ``train --json`` and ``info --json`` print."""
    header, training = manifest["header"], manifest["training"]
    attributes, class_index = header["attributes"], header["class_index"]
    classes = attributes[class_index]["labels"]
    # Format 1 has no such entry.
    settings = manifest.get("settings", {})
    return {
        "learner": manifest["learner"]["command"],
        **{name: manifest[name] for name in ("k", "mode", "reduce", "calibration", "eviction")},
        "method": settings.get("method", CASCADE),
        "per_class": settings.get("per_class", False),
        "calibrated_by": manifest["calibration"] and settings.get("calibration", "holdout"),
        "split": settings.get("splitting"),
        "relation": header["relation"],
        "rows": training["rows"],
        "attributes": [attributes[at]["name"] for at in training["columns"] if at != class_index],
        "class": attributes[class_index]["name"],
        "classes": classes,
        "models": [[classes[at] for at in model["excluded"]] for model in manifest["models"]],
        "warm": settings.get("warm", False),
        "has_rows": training.get("has_rows", True),
        "trained_at": manifest.get("trained_at"),
        "versions": manifest["versions"],
    }


def model_report(
    manifest: Mapping[str, Any],
    file: str,
    inner: tuple[list[str], str] | None = None,
    seconds_each: float | None = None,
) -> Report:
    """``inner`` is the excluded labels and the text of an inner model to show.

    ``seconds_each`` is how long a model took to train, if that has just been seen.
    """
    summary = model_summary(manifest)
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
    if summary["calibration"]:
        pairs += _promise(summary)
    if moment := summary["trained_at"]:
        pairs.append(("Trained at", moment.replace("T", " ").replace("Z", " UTC")))
    pairs.append(("Made with", f"wekarank {versions['wekarank']}, Weka {versions['weka']}"))
    blocks: list[Block] = [Facts(pairs), *map(Paragraph, _limits(summary, seconds_each))]
    if inner is not None:
        without, text = inner
        heading = (
            f"Model without {', '.join(without)}" if without else "First model, on all classes"
        )
        blocks += [Heading(heading), Verbatim(text)]
    return Report(f"{title} model", blocks)


def _limits(summary: Mapping[str, Any], seconds_each: float | None) -> list[str]:
    """What ranking with this file cannot do, or will have to wait for."""
    k, n_classes = summary["k"], len(summary["classes"])
    is_deep = METHODS[summary["method"]].is_deep
    if not summary["has_rows"]:
        depth = (
            f" It cannot rank deeper than {k}, and each class that is excluded takes a place from "
            "the list."
        )
        return [
            "The training rows are left out. So this model cannot be updated, give its rows back, "
            "or be trained again for another version of Weka."
            + depth
            * (is_deep and k < n_classes - 1)
        ]
    if not is_deep or summary["mode"] == "static":
        return []
    if sum(len(without) < k for without in summary["models"]) >= count_models(n_classes, k):
        return []
    wait = "" if seconds_each is None else f", about {max(seconds_each, 0.01):.2g} s each"
    rows = "a row unlike the training rows" if summary["warm"] else "a row"
    advice = "rank --save keeps those" if summary["warm"] else "--warm stores most of them now"
    return [f"Ranking will train more models when {rows} needs them{wait}; {advice}."]


def _promise(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    calibration, how = summary["calibration"], Splitting(**summary["split"] or {})
    confidence, count = calibration["confidence"], calibration["rows"]
    if summary["calibrated_by"] == "cv":
        source = f"{counted(count, 'row')} ({how.describe_split()}), so approximate"
    else:
        source = counted(count, "held-out row")
        source += f", split by {how.split_column!r}" if how.split_column else ""
    scope = " for each class" if summary["per_class"] else ""
    return [
        ("Confidence", f"{confidence:g}{scope}, calibrated on {source}"),
        *pooled_facts(calibration.get("pooled_classes", []), confidence),
    ]
