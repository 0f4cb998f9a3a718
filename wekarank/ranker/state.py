"""A ranker as plain values and arrays: what its model file and its pickle both hold."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from wekarank.bridge.learner import WekaLearner, WekaModel
from wekarank.cascade.learner import choose_learner
from wekarank.cascade.loop import Ranking
from wekarank.cascade.model_cache import Excluded
from wekarank.cascade.sklearn_storage import model_state, restored_model
from wekarank.data.dataset import Dataset, from_state, rows_state, to_state, with_rows
from wekarank.data.words import Words
from wekarank.metrics.lists import list_length
from wekarank.ranker.calibration import Answers, Calibration
from wekarank.ranker.fitted import Caller, Digest, Origin, Ranker
from wekarank.ranker.recipe import Recipe
from wekarank.ranker.usual_values import UsualValues
from wekarank.support.arrays import slices
from wekarank.support.run import thread_count
from wekarank.support.threads import map_in_threads


def ranker_state(ranker: Ranker) -> dict[str, Any]:
    """Everything but the models. Arrays lie only in the entries' own entries."""
    learner, origin, calibration = ranker.learner, ranker.origin, ranker.calibration
    weka = learner if isinstance(learner, WekaLearner) else None
    header = to_state(ranker.header)
    state: dict[str, Any] = {
        "recipe": ranker.recipe.parameters(),
        "k": ranker.k,
        "learner": weka and {"text": weka.text, "command": weka.command},
        "caller": dict(vars(ranker.caller)),
        "trained_at": ranker.trained_at,
        "header": {name: header[name] for name in ("relation", "class_index", "attributes")},
        "columns": [ranker.header.index_of(name) for name in ranker.data.names],
    }
    # The input is kept once, with row numbers for its parts. Rows from elsewhere are written out.
    if origin is None:
        state["training"] = rows_state(ranker.data)
    else:
        state["input"] = rows_state(origin.data)
        state["training"] = {"rows": origin.training_rows}
        state |= {"weight_unit": origin.weight_unit} if origin.weight_unit != 1 else {}
        state |= {"updates": list(origin.updates)} if origin.updates else {}
    if origin is not None and origin.calibration_rows is not None:
        state["calibration"] = {"rows": origin.calibration_rows}
    elif calibration is not None:
        # Rows that the user gave have strings of their own.
        is_alike = calibration.data.attributes == ranker.data.attributes
        state["calibration"] = (rows_state if is_alike else to_state)(calibration.data)
    if calibration is not None:
        state["thresholds"] = calibration.thresholds.tolist()
        state["answers"] = {
            **vars(calibration.answers.ranking),
            "actual": calibration.answers.actual,
            "folds": calibration.answers.folds,
        }
    if ranker.words is not None:
        state["words"] = ranker.words.to_state()
    if ranker.digest is not None:
        state["digest"] = digest_state(ranker.digest)
    return state


def model_states(ranker: Ranker) -> list[tuple[list[int], Any]]:
    """Each trained model, after the classes that it lacks."""
    keys = ranker.trained_sets()
    models = map(model_state, storable_models(ranker, keys))
    return list(zip(map(sorted, keys), models, strict=True))


def storable_models(ranker: Ranker, keys: list[Excluded]) -> Iterator[Any]:
    """These models as ``stored`` takes them, made a few at a time.

    Java's stack is small on the main thread, and a deep tree would overflow it there.
    """

    def storable(key: Excluded) -> Any:
        if key in ranker.stored:
            return ranker.stored[key]
        return ranker.models.use(key, lambda m: m.to_bytes() if isinstance(m, WekaModel) else m)

    for block in slices(len(keys), thread_count()):
        yield from map_in_threads(storable, keys[block])


def restored_ranker(
    state: Mapping[str, Any], models: Iterable[tuple[list[int], Any]], learner: Any = None
) -> Ranker:
    """From `ranker_state` and `model_states`. Java is not started.

    A ``learner`` stands in for one of scikit-learn's, which is then not imported.
    """
    recipe, caller = Recipe.of(**state["recipe"]), Caller(**state["caller"])
    if state["learner"] is None:
        learner = learner or choose_learner(recipe.learner, caller.labels)
    else:
        learner = WekaLearner.unbuilt(**state["learner"])
    header, origin, calibration = from_state(state["header"]), None, None
    if "input" in state:
        rows = state["training"]["rows"], state.get("calibration", {}).get("rows")
        unit, updates = state.get("weight_unit", 1.0), tuple(state.get("updates", ()))
        origin = Origin(with_rows(header, state["input"]), *rows, unit, updates)
    data = _part(state["training"], state["columns"], header, origin)
    if recipe.confidence is not None:
        arrays = dict(state["answers"])
        actual, folds = arrays.pop("actual"), arrays.pop("folds", None)
        calibration = Calibration(
            recipe.confidence,
            recipe.per_class,
            np.array(state["thresholds"], dtype=np.float64),
            _part(state["calibration"], state["columns"], header, origin),
            Answers(Ranking(**arrays), actual, folds),
        )
    return Ranker(
        recipe=recipe,
        k=list_length(state["k"], len(data.classes)),
        learner=learner,
        caller=caller,
        header=header,
        data=data,
        words=Words.from_state(state["words"], data) if "words" in state else None,
        origin=origin,
        calibration=calibration,
        digest=_digest(dict(state["digest"])) if "digest" in state else None,
        stored={frozenset(key): restored_model(model, learner) for key, model in models},
        trained_at=state["trained_at"],
        was_read_with_rows=state.get("was_read_with_rows", False),
    )


def _part(
    entry: Mapping[str, Any], columns: list[int], header: Dataset, origin: Origin | None
) -> Dataset:
    """The training or the calibration rows, in the columns that the models use."""
    if "attributes" in entry:
        return from_state(entry)
    if origin is None or "rows" not in entry:
        return with_rows(header.select(columns), entry)
    rows, data = entry["rows"], origin.scaled
    # Mostly they are the input itself, which then need not be in memory twice.
    data = data if np.array_equal(rows, np.arange(data.n_rows)) else data.take(rows)
    return data if columns == list(range(data.n_attributes)) else data.select(columns)


def digest_state(digest: Digest) -> dict[str, Any]:
    usual = digest.usual_values
    # Each nominal column has a -1, so that it is known even if it has no rare labels.
    pairs = [(at, code) for at, codes in usual.rare_labels.items() for code in [-1, *codes]]
    rare = np.array(pairs, dtype=np.int64).reshape(-1, 2)
    counts = {"class_counts": digest.class_counts, "class_weights": digest.class_weights}
    own = {name: value for name, value in vars(usual).items() if not name.startswith("_")}
    return counts | own | {"rare_labels": rare}


def _digest(arrays: dict[str, Any]) -> Digest:
    counts, weights = arrays.pop("class_counts"), arrays.pop("class_weights")
    columns, codes = arrays["rare_labels"].T
    rare = {column: codes[(columns == column) & (codes >= 0)] for column in set(columns.tolist())}
    plain: dict[str, Any] = {"rare_labels": rare, "n_rows": int(arrays["n_rows"])}
    return Digest(counts, weights, UsualValues(**(arrays | plain)))
