"""Refusing filters with which Weka would go on in silence, and not do what was meant."""

import functools
import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from wekarank.bridge.calls import java_call
from wekarank.bridge.instances import load_table
from wekarank.bridge.jvm import class_name, is_a, java_class, simple_name
from wekarank.data.columns import type_option
from wekarank.data.dataset import Dataset
from wekarank.support.errors import InputError, argument, either, shown

#: The settings that give columns by position, and those whose formulas do, as in a1 or ATT1.
_RANGES = re.compile(
    r"(Ignored)?Attribute(Ind(ex|exes|ices)|Range|s)|SelectedAttributes|IgnoreRange|Ranges|StartSet"
)
_FORMULAS = ("AddExpression", "MathExpression", "SubsetByExpression")
#: The filters that work on strings alone, and the setting that says on which.
_OF_STRINGS = {
    "StringToWordVector": "AttributeIndices",
    "FixedDictionaryStringToWordVector": "AttributeIndices",
    "StringToNominal": "AttributeRange",
}


def check_files(classifier: Any) -> None:
    """Weka takes a list of stop words that is not there for an empty one."""
    for part in _parts(classifier):
        if not class_name(part).startswith(("weka.filters.", "weka.core.stopwords.")):
            continue
        for name in _settings(part.getClass(), "java.io.File"):
            file, unset = (
                _get(part, name),
                _get(part.getClass().getConstructor().newInstance(), name),
            )
            if file is None or file == unset or re.search("Save|Output|Dir", name):
                continue
            if is_a(part, "core.EnvironmentHandler"):
                file = java_class("java.io.File")(os.path.expandvars(str(file)))
            if not (file.isFile() and file.canRead()):
                raise InputError(
                    f"{simple_name(part)} cannot read this file. Create it, or give its full path.",
                    str(file),
                )


def check_stemmers(classifier: Any) -> None:
    for part in _parts(classifier):
        if simple_name(part) == "SnowballStemmer" and part.getStemmer() is None:
            packages = either("configure_java(packages=True)", "--packages")
            raise InputError(
                "SnowballStemmer would stem nothing, since its language's stemmer is not here. It "
                "needs the Weka package snowball-stemmers: install that with Weka's package "
                f"manager, and add {packages}. For English, LovinsStemmer needs nothing."
            )


def gives_positions(classifier: Any) -> bool:
    return any(_positions(part) for part in _parts(classifier))


def works_on_strings(classifier: Any) -> bool:
    return any(simple_name(part) in _OF_STRINGS for part in _parts(classifier))


def check_words(classifier: Any, words: Mapping[str, Sequence[str]], data: Dataset) -> None:
    """Refuse a filter that would remove a text and not its ``words``' columns, or the reverse."""
    matches = java_class("java.util.regex.Pattern").matches
    for part, (text, columns) in itertools.product(_parts(classifier), words.items()):
        if (name := simple_name(part)) == "RemoveByName":
            differs = len({matches(part.getExpression(), each) for each in [text, *columns]}) > 1
        elif name == "Remove":
            # Numbers are for `check_columns`.
            ends = {"first": data.names[0], "last": data.names[-1]}
            differs = text in map(ends.get, str(part.getAttributeIndices()).split(","))
        else:
            differs = name == "RemoveType" and bool({"string", "numeric"} & {*part.getOptions()})
        if differs:
            raise InputError(
                f"{name} comes after {shown(text)} has become a numeric column for each word, and "
                f"would not treat those as it would the text. Leave columns out with "
                f"{either('the ignore argument of read', '--ignore')}.",
                data.source,
            )


def prefix_words(classifier: Any) -> bool:
    """Set words' names apart from columns'. Says whether it has a filter that makes any."""
    makers = [part for part in _parts(classifier) if simple_name(part).endswith("ToWordVector")]
    for number, part in enumerate(makers, start=1):
        own = "word:" if number == 1 else f"word{number}:"
        part.setAttributeNamePrefix(f"{part.getAttributeNamePrefix()}{own}")
    return bool(makers)


def check_columns(classifier: Any, data: Dataset, counted: Sequence[str], cause: str) -> None:
    """``data`` is what the classifier gets, and ``counted`` what ``cause`` made it from."""
    pairs = enumerate(zip(data.names, [*counted, *[None] * data.n_attributes], strict=False))
    moved = next((at for at, (seen, given) in pairs if seen != given), data.n_attributes)
    view = _View(
        data,
        cause,
        header=load_table(data.take([])).subset(),
        unmoved=None if data.names == tuple(counted) else moved,
        has_strings=any(each.kind == "string" for each in data.attributes),
    )
    with java_call():
        view.through(classifier)


@dataclass(frozen=True)
class _View:
    """The columns that reach a part of a classifier.

    ``header`` is None behind a filter whose columns depend on the rows. ``unmoved`` counts the
    leading columns that are where the user counts them, and is None if all are.
    """

    data: Dataset
    cause: str
    header: Any
    unmoved: int | None
    has_strings: bool

    def through(self, part: Any) -> "_View":
        """Check the part and all within it, and give the columns that come out."""
        self._check_positions(part)
        self._check_strings(part)
        view = self
        if is_a(part, "filters.MultiFilter"):
            for step in part.getFilters():
                view = view.through(step)
            return view
        if is_a(part, "classifiers.meta.FilteredClassifier"):
            self.through(part.getFilter()).through(part.getClassifier())
            return self
        if is_a(part, "filters.unsupervised.attribute.PartitionedMultiFilter"):
            view = replace(self, header=None, unmoved=None)
        inner = [view.through(each) for each in _within(part)]
        has_strings = any(each.has_strings for each in [self, *inner])
        view = replace(self, has_strings=has_strings)
        return view._behind(part) if is_a(part, "filters.Filter") else view

    def _behind(self, step: Any) -> "_View":
        header = None
        # Whatever Weka refuses here, it refuses again in training, where that is put into words.
        with suppress(java_class("java.lang.Exception")):
            twin = java_class("weka.filters.Filter").makeCopy(step)
            if self.header is not None and twin.setInputFormat(self.header):
                header = twin.getOutputFormat()
        if header is None:
            is_wekas = class_name(step).startswith("weka.filters.")
            makes_strings = simple_name(step).endswith("ToString") or not is_wekas
            unmoved = None if self.unmoved is None else 0
            return _View(self.data, self.cause, None, unmoved, self.has_strings or makes_strings)
        unmoved = self.unmoved
        if unmoved is not None:
            safe = set(_names(self.header)[:unmoved])
            names = [*_names(header), None]
            unmoved = next(at for at, name in enumerate(names) if name not in safe)
        return _View(self.data, self.cause, header, unmoved, header.checkForStringAttributes())

    def _check_positions(self, part: Any) -> None:
        if self.unmoved is None:
            return
        if moved := [position for position in _positions(part) if position > self.unmoved]:
            raise InputError(
                f"{simple_name(part)} gives a column by its position, {moved[0]}, but positions "
                f"shift where {self.cause} takes columns out first. Go by name, as with "
                f"{argument('types')}, {argument('ignore')} or the filter RemoveByName, or put the "
                "columns that are taken out after the others.",
                self.data.source,
            )

    def _check_strings(self, part: Any) -> None:
        if (setting := _OF_STRINGS.get(name := simple_name(part))) is None:
            return
        if not self.has_strings:
            features = (self.data.attributes[at] for at in self.data.feature_indices)
            labelled = (each for each in features if each.kind == "nominal")
            likeliest = max(labelled, key=lambda each: sum(map(len, each.labels)), default=None)
            raise InputError(
                f"{name} works on string attributes, and gets none. Read the text as strings, as "
                f"in {type_option(likeliest.name if likeliest else 'NAME', 'string')}, or leave "
                "the filter out.",
                self.data.source,
            )
        if self.header is None:
            return
        count = self.header.numAttributes()
        strings = [at for at in range(count) if self.header.attribute(at).isString()]
        chosen = java_class("weka.core.Range")(_get(part, setting))
        chosen.setInvert(name != "StringToNominal" and part.getInvertSelection())
        with suppress(java_class("java.lang.IllegalArgumentException")):
            chosen.setUpper(count - 1)
            if not any(map(chosen.isInRange, strings)):
                raise InputError(
                    f"{name} works on string attributes, and its range holds none. For "
                    f"{shown(_names(self.header)[strings[0]])}, give it -R {strings[0] + 1}.",
                    self.data.source,
                )


def _names(header: Any) -> list[str]:
    return [str(header.attribute(at).name()) for at in range(header.numAttributes())]


def _positions(part: Any) -> list[int]:
    """The numbers by which a part names columns. A range from 1 starts at the first in any case."""
    formula = str(part.getExpression()) if simple_name(part) in _FORMULAS else ""
    found = re.findall(r"(?i)\b(?:a|att)(\d+)\b", formula)
    for name in _settings(part.getClass(), r"java.lang.String|\[Lweka.core.Range;"):
        if _RANGES.fullmatch(name) and (value := _get(part, name)) is not None:
            text = ",".join(str(each.getRanges()) for each in value) if name == "Ranges" else value
            found += re.findall(r"(?<![^-,\s])(?!1-)\d+(?![^-,\s])", str(text))
    return list(map(int, found))


def _parts(part: Any) -> Iterator[Any]:
    yield part
    for each in _within(part):
        yield from _parts(each)


def _within(part: Any) -> Iterator[Any]:
    """The classifiers, filters, stemmers and so on that are a part's settings."""
    for name in _settings(part.getClass(), r"(\[L)?weka\.(?!core\.Instances?\b).*"):
        # Some getters work only once the part is trained.
        with suppress(java_class("java.lang.Exception")):
            if (value := _get(part, name)) is not None:
                values = value if value.getClass().isArray() else [value]
                yield from (each for each in values if is_a(each, "core.OptionHandler"))


@functools.cache
def _settings(kind: Any, of_type: str) -> list[str]:
    """The properties of a ``java.lang.Class`` that can be set, and whose type matches."""
    methods = {str(method.getName()) for method in kind.getMethods()}
    getters = (method for method in kind.getMethods() if not method.getParameterCount())
    return sorted(
        {
            name[3:]
            for method in getters
            if (name := str(method.getName())).startswith("get") and f"s{name[1:]}" in methods
            if re.fullmatch(of_type, str(method.getReturnType().getName()))
        }
    )


def _get(part: Any, setting: str) -> Any:
    return getattr(part, f"get{setting}")()
