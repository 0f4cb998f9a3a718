"""Opening the pickles of 0.1.0 and 0.2.0, which name classes by the modules that they then lay in.

Those modules are served from `_MOVED`. A class that lives on is given as it is, and its old state
comes to `upgrade`. Any other arrives as a `_Record`, which the upgrade of whatever held it reads.
Nothing else knows of such pickles.

Importing the package imports this module, so it imports the rest only when a pickle needs it.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import wekarank


class _Record:
    """An old object's state as attributes, or the ``arguments`` that it was to be made from."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class _Row(tuple[Any, ...]):
    """An old named tuple's values. They come to ``__new__``, which a record does not keep."""

    def __new__(cls, *values: Any) -> "_Row":
        return super().__new__(cls, values)


#: For each module that is gone, where in the package its names live on. All its others are records.
_MOVED: dict[str, dict[str, str]] = {
    "wekarank.bireduct._result": {
        "Bireduct": "bireduct.Bireduct",
        "Run": "old_pickles._Row",
        "Step": "old_pickles._Row",
    },
    "wekarank.bireduct._selector": {"BireductSelector": "bireduct.BireductSelector"},
    "wekarank.experiments": {},
    "wekarank.experiments.list_choices": {"Choice": "evaluation.list_choices.Choice"},
    "wekarank.experiments.planning": {
        "Plan": "evaluation.planning.Plan",
        "ShortClass": "evaluation.planning.ShortClass",
    },
    "wekarank.experiments.responses": {"PanelResponses": "irt.panel_responses.PanelResponses"},
    "wekarank.experiments.result": {
        "Evaluation": "evaluation.result.Evaluation",
        "FoldRecord": "evaluation.result.FoldRecord",
    },
    "wekarank.experiments.settings": {"Settings": "evaluation.settings.EvaluationSettings"},
    "wekarank.irt._classifier": {"EvolvedNetworkClassifier": "irt.EvolvedNetworkClassifier"},
    "wekarank.irt._em": {"Answers": "irt._expectation_maximisation.AnswerMatrix"},
    "wekarank.irt._search": {"Generation": "irt._genetic.Generation", "Settings": "irt.Settings"},
    "wekarank.irt._trials": {"Run": "irt.Run", "Trials": "irt.Trials"},
    "wekarank.models": {},
    "wekarank.models.calibration": {},
    "wekarank.models.decomposition": {},
    "wekarank.models.digest": {},
    "wekarank.models.explanation": {
        "Condition": "ranker.explanation.Condition",
        "Explanation": "ranker.explanation.Explanation",
        "Influence": "ranker.explanation.Influence",
        "Reason": "ranker.explanation.Reason",
        "Rule": "ranker.explanation.Rule",
    },
    "wekarank.models.fitted": {},
    "wekarank.models.ranker": {"CascadeRanker": "CascadeRanker"},
    "wekarank.models.recipe": {},
    "wekarank.models.scorers": {},
    "wekarank.models.sklearn_learner": {"OnFrame": "OnFrame"},
    "wekarank.models.splits": {},
    "wekarank.models.weka_options": {"Weka": "Weka"},
    "wekarank.ranking": {},
    "wekarank.ranking.cascade": {"Ranking": "cascade.loop.Ranking"},
    "wekarank.ranking.coverage": {"ClassCoverage": "ranker.coverage.ClassCoverage"},
    "wekarank.ranking.drift": {},
    "wekarank.ranking.list_lengths": {
        "FixedLengths": "evaluation.list_lengths.FixedLengths",
        "ListTrial": "evaluation.list_lengths.ListTrial",
    },
    "wekarank.ranking.metrics": {"Metrics": "metrics.lists.Metrics"},
    "wekarank.ranking.sources": {"Cost": "cascade.model_cache.Cost"},
    "wekarank.ranking.summary": {"Summary": "metrics.summary.Summary"},
    "wekarank.submodular._reduction": {"Reduction": "submodular.Reduction"},
    "wekarank.submodular._transformer": {
        "SubmodularSampler": "submodular.SubmodularSampler",
        "SubmodularSelector": "submodular.SubmodularSelector",
    },
    "wekarank.submodular._words": {"Words": "submodular._dataset_items.Words"},
}
#: The names of ``models.scorers``. What they stand for today is reached only through a call.
_SCORERS: dict[str, Callable[[], Any]] = {
    "_Scorer": lambda: type(wekarank.k_accuracy_scorer()),
    "_coverage": lambda: wekarank.coverage_scorer(),
    "_negated_length": lambda: wekarank.mean_length_scorer(),
    "_worst_coverage": lambda: wekarank.coverage_scorer(worst_class=True),
}


class _GoneModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in _SCORERS:
            return _SCORERS[name]()
        from pkgutil import resolve_name

        place = _MOVED[self.__name__].get(name)
        kind = _Record if place is None else resolve_name(f"wekarank.{place}")
        return _renewing(kind, _RESULTS[name]) if place and name in _RESULTS else kind


def _renewing(kind: type, renew: Callable[[dict[str, Any]], dict[str, Any]]) -> type:
    """A stand-in for a dataclass whose fields have changed. Its objects turn into that class's."""

    def take(blank: Any, old: dict[str, Any]) -> None:
        object.__setattr__(blank, "__class__", kind)
        fields = vars(kind)["__dataclass_fields__"]
        vars(blank).update({name: value for name, value in old.items() if name in fields})
        vars(blank).update(renew(old))

    return type(kind.__name__, (kind,), {"__setstate__": take})


def _class_sizes(metrics: dict[str, Any]) -> dict[str, Any]:
    """It does not say which protocol made it. That of the thesis keeps its figures as they were."""
    counts = metrics["confusion"][0].sum(axis=1).round()
    return {"class_counts": counts.astype(int), "class_weights": counts, "protocol": "thesis"}


#: Their new fields. An evaluation works its metrics out again, but cannot look for copies.
_RESULTS = {"Metrics": _class_sizes, "Evaluation": lambda _: {"has_copy": None}}


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name in _MOVED else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _GoneModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """It has no code."""


def install() -> None:
    # Before Python's own finders, which would take a folder of leftover caches for the package.
    sys.meta_path.insert(0, _Finder())


def upgrade(blank: Any, state: dict[str, Any]) -> None:
    """Fill an object of today's from the state that its class, or its base, had."""
    names = (
        kind.__name__ for kind in type(blank).__mro__ if kind.__module__.startswith("wekarank")
    )
    upgraded = next((_UPGRADES[name] for name in names if name in _UPGRADES), dict)
    blank._take_state(upgraded(state))


def _scorer(old: dict[str, Any]) -> dict[str, Any]:
    metric, _, average = old["metric"].partition("_")
    averaging = {"average": average} if average else {}
    return dict(vars(getattr(wekarank, f"k_{metric}_scorer")(old["k"], **averaging)))


def _cascade_ranker(old: dict[str, Any]) -> dict[str, Any]:
    """By way of what a model file of that release would have held."""
    from wekarank.cascade.old_reductions import from_stored
    from wekarank.ranker.old_model_files import upgraded
    from wekarank.ranker.state import restored_ranker

    state: dict[str, Any] = vars(wekarank.CascadeRanker()) | old
    state["reduce"] = from_stored(state["reduce"])
    if "_cascade" not in state:
        return state
    # 0.1.0 gave only the first six.
    parts: list[Any] = [*state.pop("_cascade").arguments, None, None, None, None]
    learner, header, data, recipe, calibration, stored, _, origin, trained_at, digest = parts[:10]
    is_wekas = not isinstance(learner, _Record)
    file = _rows_entries(header, data, origin, calibration) | _recipe_entries(recipe)
    file["trained_at"] = trained_at
    file["learner"] = {"given": learner.text, "command": learner.command} if is_wekas else None
    file["python"] = {
        "classes": state["classes_"],
        "takes_codes": state.pop("_takes_codes"),
        "has_feature_names": "feature_names_in_" in state,
        "calibration_share": state["calibration_share"],
    }
    if digest is not None:
        from wekarank.ranker.state import digest_state

        file["digest"] = digest_state(digest)
    ranker = upgraded(file, 2)
    ranker["recipe"] |= _given_parameters(state, learner, recipe)
    ranker["caller"]["parameters"] = {"n_jobs": state["n_jobs"]}
    models = [(sorted(key), _model(model)) for key, model in stored.items()]
    fitted = object.__new__(wekarank.CascadeRanker)._holding(restored_ranker(ranker, models))
    return state | dict(vars(fitted))


def _rows_entries(header: Any, data: Any, origin: Any, calibration: Any) -> dict[str, Any]:
    from wekarank.data.dataset import rows_state, to_state

    training: dict[str, Any] = {"columns": [header.index_of(name) for name in data.names]}
    file: dict[str, Any] = {"header": to_state(header), "training": training, "calibration": {}}
    if origin is None:
        training |= rows_state(data)
    else:
        file["input"], training["rows"] = rows_state(origin.data), origin.training_rows
    if origin is not None and origin.calibration_rows is not None:
        file["calibration"]["rows"] = origin.calibration_rows
    elif calibration is not None:
        file["calibration"] |= rows_state(calibration.data)
    if calibration is not None:
        each = vars(calibration).get("class_thresholds")
        file["calibration"] |= {
            "confidence": calibration.confidence,
            "threshold": calibration.threshold,
            "class_thresholds": None if each is None else each.tolist(),
        }
        if answers := vars(calibration).get("answers"):
            file["answers"] = {**vars(answers.ranking), "actual": answers.actual}
    return file


def _recipe_entries(recipe: _Record) -> dict[str, Any]:
    settings = {name: value for name, value in vars(recipe).items() if name != "confidence"}
    entries = {name: settings.pop(name) for name in ("k", "mode", "reduce", "seed")}
    if "splitting" in settings:
        settings["splitting"] = vars(settings["splitting"])
    return entries | {"eviction": vars(settings.pop("eviction")), "settings": settings}


def _given_parameters(state: dict[str, Any], learner: Any, recipe: _Record) -> dict[str, Any]:
    """Those that a pickle has, and a model file did not."""
    given = {"learner": state["learner"], "filters": state["filters"]}
    if isinstance(learner, _Record):
        # Its own copy, which no later set_params has reached.
        estimator = learner._estimator
        is_on_frame = vars(learner).get("_on_frame")
        given["learner"] = wekarank.OnFrame(estimator) if is_on_frame else estimator
    if (splitter := getattr(vars(recipe).get("splitting"), "splitter", None)) is not None:
        given["folds"] = splitter
    return given


def _model(old: Any) -> Any:
    if isinstance(old, bytes):
        return old
    if hasattr(old, "tally"):
        return {
            "duels": {pair: _model(each) for pair, each in old.models.items()},
            "tally": old.tally,
        }
    # The coder that coded nothing had no state.
    return vars(old) | {"coder": dict(vars(old.coder)) or None}


def _companion(kind: type, old: dict[str, Any]) -> dict[str, Any]:
    """An estimator's parameters that came after its release take their defaults."""
    state: dict[str, Any] = vars(kind()) | old
    state.pop("_sklearn_version", None)
    return state


def _bireduct_selector(old: dict[str, Any]) -> dict[str, Any]:
    passed_over = {"epsilon": None} if old["method"] == "sfrifs" else {}
    return _companion(wekarank.bireduct.BireductSelector, old | passed_over)


def _bireduct(old: dict[str, Any]) -> dict[str, Any]:
    settings = {"local_search": False, **old["settings"]} if old["history"] else old["settings"]
    kept = old["attributes"], old["rows"], settings, old["history"], old.get("runs", ())
    return wekarank.bireduct.Bireduct(old["data"], *kept)._state()


def _reduction(old: dict[str, Any]) -> dict[str, Any]:
    """0.1.0 kept neither the input nor ``per_class``, and had no budgets."""
    fields: dict[str, Any] = {"original": None, "per_class": False, "budget": None} | old
    return wekarank.submodular.Reduction(reduced=fields.pop("data"), **fields)._state()


#: By today's class name: from the old state to the present version's. Other states are the same.
_UPGRADES: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "Bireduct": _bireduct,
    "BireductSelector": _bireduct_selector,
    "CascadeRanker": _cascade_ranker,
    "EvolvedNetworkClassifier": lambda old: _companion(
        wekarank.irt.EvolvedNetworkClassifier, {"refine": 0} | old
    ),
    "Network": lambda old: wekarank.irt.Network(**old)._state(),
    "Reduction": _reduction,
    "Selection": lambda old: {"costs": None} | old,
    "Settings": lambda old: {"refine": 0} | old,
    "SubmodularSampler": lambda old: _companion(wekarank.submodular.SubmodularSampler, old),
    "SubmodularSelector": lambda old: _companion(wekarank.submodular.SubmodularSelector, old),
    "_Scorer": _scorer,
}
