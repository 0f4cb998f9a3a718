"""A saved cascade, described from its manifest."""

from collections.abc import Mapping
from typing import Any

from wekarank.reports.document import Block, Facts, Heading, Report, Verbatim
from wekarank.support.errors import counted, some_of


def model_summary(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """What ``train --json`` and ``info --json`` print."""
    header, training = manifest["header"], manifest["training"]
    attributes, class_index = header["attributes"], header["class_index"]
    classes = attributes[class_index]["labels"]
    return {
        "learner": manifest["learner"]["command"],
        **{name: manifest[name] for name in ("k", "mode", "reduce", "calibration", "eviction")},
        "relation": header["relation"],
        "rows": training["rows"],
        "attributes": [attributes[at]["name"] for at in training["columns"] if at != class_index],
        "class": attributes[class_index]["name"],
        "classes": classes,
        "models": [[classes[at] for at in model["excluded"]] for model in manifest["models"]],
        "versions": manifest["versions"],
    }


def model_report(
    manifest: Mapping[str, Any], file: str, inner: tuple[list[str], str] | None = None
) -> Report:
    """``inner`` is the excluded labels and the text of an inner model to show."""
    summary = model_summary(manifest)
    versions, stored = summary["versions"], counted(len(summary["models"]), "model")
    names = summary["attributes"]
    pairs = [
        ("File", file),
        ("Scheme", summary["learner"]),
        ("Cascade", f"k = {summary['k']}, {summary['mode']}, {stored} stored"),
        *([("Reduction", summary["reduce"])] if summary["reduce"] else []),
        ("Relation", summary["relation"]),
        ("Trained on", counted(summary["rows"], "row")),
        ("Attributes", f"{len(names):,}: {some_of(names, 4)}" if names else "none"),
        ("Class", f"{summary['class']} ({counted(len(summary['classes']), 'label')})"),
    ]
    if calibration := summary["calibration"]:
        rows = counted(calibration["rows"], "held-out row")
        pairs.append(("Confidence", f"{calibration['confidence']:g}, calibrated on {rows}"))
    pairs.append(("Made with", f"wekarank {versions['wekarank']}, Weka {versions['weka']}"))
    blocks: list[Block] = [Facts(pairs)]
    if inner is not None:
        without, text = inner
        title = f"Model without {', '.join(without)}" if without else "First model, on all classes"
        blocks += [Heading(title), Verbatim(text)]
    return Report("Cascade model", blocks)
