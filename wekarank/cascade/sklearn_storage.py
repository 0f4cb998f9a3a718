"""scikit-learn's learners and models as bytes for a model file, without pickle.

The bytes are a zip archive. Its ``outline.json`` has the plain values and names the arrays, and
every other object is in a list that skops wrote to the same archive.
"""

import hashlib
import inspect
import io
import json
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.cascade.learner import Learner, Model
from wekarank.cascade.sklearn_lines import class_named
from wekarank.cascade.trusted_types import TRUSTED_TYPES
from wekarank.cascade.two_class import Duels
from wekarank.data.coding import Coder
from wekarank.support.archive import array_bytes
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, some_of

_OUTLINE, _SCHEMA = "outline.json", "schema.json"
_JSON = (type(None), bool, int, float, str)
#: Stored attribute by attribute. Linear models and naive Bayes then need no skops, whose import
#: may cost more than their training. Forests leave it only their nodes, which is twice as fast.
_OUTLINED = {
    *("LinearSVC", "LogisticRegression"),
    *("BernoulliNB", "ComplementNB", "GaussianNB", "MultinomialNB"),
    *("DecisionTreeClassifier", "ExtraTreeClassifier"),
    *("ExtraTreesClassifier", "RandomForestClassifier"),
}
#: Where neighbours, support vector machines, Gaussian processes, label propagation and kernel
#: methods keep rows. Nystroem's are in ``components_``, a name that it shares with PCA.
_ROW_ATTRIBUTES = {"_fit_X", "support_vectors_", "X_train_", "X_", "X_fit_", "component_indices_"}


def sklearn_version() -> str:
    import sklearn

    return str(sklearn.__version__)


def model_state(model: Any) -> Any:
    """Without classes of ours, which are free to move. Bytes stay as they are."""
    if isinstance(model, bytes):
        return model
    if isinstance(model, Duels):
        duels = {pair: model_state(each) for pair, each in model.models.items()}
        return {"duels": duels, "tally": model.tally}
    coder = None if model.coder is None else dict(vars(model.coder))
    return {"estimator": model.estimator, "coder": coder, "class_indices": model.class_indices}


def restored_model(state: Any, learner: Learner) -> Any:
    if isinstance(state, bytes):
        return state
    if "duels" in state:
        duels = {pair: restored_model(each, learner) for pair, each in state["duels"].items()}
        return Duels(learner, duels, state["tally"])
    from wekarank.cascade.sklearn_learner import SklearnModel

    coder = state["coder"] and Coder(**state["coder"])
    return SklearnModel(state["estimator"], coder, state["class_indices"])


def row_holder(model: Any) -> str | None:
    """The name of a part of this model that keeps training rows, if any does."""
    parts = _objects_in(model_state(model))
    return next((type(each).__name__ for each in parts if _ROW_ATTRIBUTES & set(vars(each))), None)


def _objects_in(whole: Any) -> Iterator[Any]:
    """Each instance with attributes, at any depth."""
    seen, waiting = set(), [whole]
    while waiting:
        if isinstance(part := waiting.pop(), (*_JSON, np.generic)) or id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, dict):
            waiting += part.values()
        elif isinstance(part, list | tuple):
            waiting += part
        elif isinstance(part, np.ndarray):
            waiting += list(part.flat) if part.dtype == object else []
        elif isinstance(getattr(part, "__dict__", None), dict) and not (
            inspect.ismodule(part) or inspect.isroutine(part)
        ):
            yield part
            waiting += vars(part).values()


# Writing


def model_bytes(model: Any) -> bytes:
    """Raises `InputError` for a type that is not trusted. Bytes stay as they are."""
    return model if isinstance(model, bytes) else _packed(model_state(model))


def learner_bytes(learner: Any) -> bytes:
    """Of an unfitted classifier, or an `OnFrame`."""
    from wekarank.cascade.sklearn_learner import OnFrame

    on_frame = isinstance(learner, OnFrame)
    return _packed({"estimator": learner.estimator if on_frame else learner, "on_frame": on_frame})


def _packed(state: Any) -> bytes:
    members: dict[str, bytes] = {}
    objects: list[Any] = []
    outline = {"scikit-learn": sklearn_version(), "state": _outline(state, members, objects)}
    members[_OUTLINE] = json.dumps(outline).encode()
    if objects:
        with zipfile.ZipFile(io.BytesIO(_by_skops(objects))) as written:
            schema = _steadied(json.loads(written.read(_SCHEMA)), written, members, {})
        members[_SCHEMA] = json.dumps(schema).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def _outline(value: Any, members: dict[str, bytes], objects: list[Any]) -> Any:
    """What JSON lacks becomes an object with one entry, which names its kind."""

    def each(values: Any) -> list[Any]:
        return [_outline(entry, members, objects) for entry in values]

    kind = type(value)
    if kind in _JSON:
        return value
    if kind in (list, tuple, dict):
        return {kind.__name__: each(value.items() if kind is dict else value)}
    if isinstance(value, np.generic):
        return {"scalar": _added(array_bytes(np.asarray(value)), "npy", members)}
    if kind is np.ndarray and value.dtype != object:
        return {"array": _added(array_bytes(value), "npy", members)}
    if kind is np.ndarray and value.ndim == 1:
        return {"labels": each(value)}
    if kind.__name__ in _OUTLINED and kind is class_named(f"sklearn.{kind.__name__}"):
        return {"classifier": each([kind.__name__, vars(value)])}
    objects.append(value)
    return {"skops": len(objects) - 1}


def _added(content: bytes, suffix: str, members: dict[str, bytes]) -> str:
    members[name := f"{hashlib.sha256(content).hexdigest()[:32]}.{suffix}"] = content
    return name


def _by_skops(objects: list[Any]) -> bytes:
    from skops import io as skops  # type: ignore[import-untyped]

    for part in _objects_in(objects):
        # Boosting that stops by a score leaves its own method as an attribute, which is a cycle.
        vars(part).pop("_raw_predict", None)
    try:
        content: bytes = skops.dumps(objects)
    except MemoryError:
        raise
    except Exception as error:
        kinds = (f"{type(each).__module__}.{type(each).__name__}" for each in _objects_in(objects))
        foreign = next((name for name in kinds if not name.startswith("sklearn.")), None)
        whole = f"this {type(objects[0]).__name__} ({str(error).rstrip('.')})"
        raise _refusal(repr(foreign) if foreign else whole) from error
    if names := _untrusted(content):
        raise _refusal(some_of(names))
    return content


def _untrusted(content: bytes) -> list[str]:
    from skops import io as skops

    return [name for name in skops.get_untrusted_types(data=content) if name not in TRUSTED_TYPES]


def _refusal(what: str) -> InputError:
    return InputError(
        f"a model file cannot hold {what}, as it has only types that are trusted. Use "
        "scikit-learn's own classes, numpy's ufuncs, and lists for columns and for a search's "
        "values; or keep this ranker with pickle, which takes any class or function with a name."
    )


def _steadied(
    node: Any, written: zipfile.ZipFile, members: dict[str, bytes], ids: dict[int, int]
) -> Any:
    """skops's schema without the addresses by which it names objects, which differ every time."""
    if isinstance(node, list):
        return [_steadied(each, written, members, ids) for each in node]
    if not isinstance(node, dict):
        return node
    if isinstance(loader := node.get("__loader__"), str):
        address = node.pop("__id__", None)
        if address and loader not in ("JsonNode", "TypeNode"):
            node["__id__"] = ids.setdefault(address, len(ids) + 1)
        if "file" in node:
            node["file"] = _added(written.read(node["file"]), node["file"][-3:], members)
    node = {name: _steadied(each, written, members, ids) for name, each in node.items()}
    if loader == "SetNode":
        node["content"].sort(key=json.dumps)
    if loader == "DictNode":
        # skops would read the key False, as of a class_weight, as bool("false").
        kinds = [each["__class__"] for each in node["key_types"]["content"]]
        node["content"] = {
            "" if key == "false" and kind in ("bool", "bool_") else key: each
            for kind, (key, each) in zip(kinds, node["content"].items(), strict=False)
        }
    return node


# Reading


def model_from_bytes(content: bytes, learner: Learner, file: str | None) -> Model:
    with _opened(content, file) as (state, version):
        model: Model = restored_model(state, learner)
    return model if version == sklearn_version() else _OfOtherVersion(model, version, file)


def learner_from_bytes(content: bytes, file: str | None) -> Any:
    from sklearn.base import clone

    from wekarank.cascade.sklearn_learner import OnFrame

    with _opened(content, file) as (state, _):
        estimator = clone(state["estimator"])
        return OnFrame(estimator) if state["on_frame"] else estimator


@contextmanager
def _opened(content: bytes, file: str | None) -> Iterator[tuple[Any, str]]:
    """The state, and the version of scikit-learn that it came from."""
    with blamed_on_version(sklearn_version(), file):
        archive = zipfile.ZipFile(io.BytesIO(content))
        outline = json.loads(archive.read(_OUTLINE))
        version, has_objects = outline["scikit-learn"], _SCHEMA in archive.namelist()
    with archive, blamed_on_version(version, file):
        objects = _from_skops(content, file) if has_objects else []
        state = _filled(outline["state"], archive, objects)
        if version != sklearn_version():
            _add_new_settings(state)
        yield state, version


def _from_skops(content: bytes, file: str | None) -> Any:
    from sklearn.exceptions import InconsistentVersionWarning
    from skops import io as skops
    from skops.io.exceptions import UntrustedTypesFoundException  # type: ignore[import-untyped]

    try:
        # Loading the file has given one warning for all its estimators.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            return skops.loads(content, trusted=list(TRUSTED_TYPES))
    except UntrustedTypesFoundException:
        raise InputError(
            f"this model holds {some_of(_untrusted(content))}, which is not among the trusted "
            "types, so it is not loaded. Train it again.",
            file,
        ) from None


def _filled(entry: Any, archive: zipfile.ZipFile, objects: list[Any]) -> Any:
    if not isinstance(entry, dict):
        return entry
    ((kind, inside),) = entry.items()
    if kind == "skops":
        return objects[inside]
    if kind in ("array", "scalar"):
        array = np.load(io.BytesIO(archive.read(inside)), allow_pickle=False)
        return array if kind == "array" else array[()]
    values = [_filled(each, archive, objects) for each in inside]
    if kind == "labels":
        return np.fromiter(values, dtype=object, count=len(values))
    if kind == "classifier" and values[0] in _OUTLINED:
        classifier = object.__new__(class_named(f"sklearn.{values[0]}"))
        vars(classifier).update(values[1])
        return classifier
    return {"list": list, "tuple": tuple, "dict": dict}[kind](values)


def _add_new_settings(state: Any) -> None:
    """Those that another version's estimators did not have yet get their defaults."""
    for part in _objects_in(state):
        if hasattr(part, "get_params"):
            for name, setting in inspect.signature(type(part)).parameters.items():
                if setting.default is not setting.empty:
                    vars(part).setdefault(name, setting.default)


@contextmanager
def blamed_on_version(version: str, file: str | None) -> Iterator[None]:
    """Reword whatever goes wrong with what was saved under this version of scikit-learn."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, InputError) and (error.path or version == sklearn_version()):
            raise
        cause = str(error).rstrip(".")
        if version == sklearn_version():
            message = f"this model will not load ({cause}). Train it again."
            raise InputError(message, file) from error
        raise InputError(
            f"this model was saved under scikit-learn {version}, and does not work under "
            f"{sklearn_version()} ({cause}). Train it again, or install scikit-learn=={version}.",
            file,
        ) from error


@dataclass(frozen=True)
class _OfOtherVersion:
    """Its failure is not the learner's refusal of some rows, which the loop would work around."""

    model: Model
    version: str
    file: str | None

    def predict(self, table: Any, rows: Ints) -> tuple[Ints, Floats]:
        with blamed_on_version(self.version, self.file):
            return self.model.predict(table, rows)

    def copy(self) -> Model:
        return _OfOtherVersion(self.model.copy(), self.version, self.file)

    def describe(self) -> str:
        return self.model.describe()
