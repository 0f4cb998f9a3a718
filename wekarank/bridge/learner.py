"""Any Weka classifier as the cascade's base learner."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from wekarank.bridge import filter_checks, quirks, serialization
from wekarank.bridge.calls import cause_of, exit_as_failure, is_deliberate, java_call
from wekarank.bridge.fast_parts import java_job, part_class, why_off
from wekarank.bridge.instances import ROWS_PER_CALL, JavaRows, java_ints, load_table
from wekarank.bridge.jvm import class_name, heap_is_over, java_class, simple_name, versions
from wekarank.bridge.learner_lines import (
    CLASSIFIER,
    from_line,
    join_options,
    options_of,
    renamed,
    split_line,
)
from wekarank.data.dataset import Dataset, weighted_features
from wekarank.support.arrays import Floats, Ints, slices
from wekarank.support.errors import (
    InputError,
    LearnerBalked,
    LearnerError,
    WekarankError,
    argument,
    counted,
    either,
    some_of,
)
from wekarank.support.learner_checks import usable_probabilities
from wekarank.support.run import long_step

#: Well above Weka's tolerance in comparing, which is 1e-6.
_CLEAR_LEAD = 1e-4
_TRIAL_ROWS = 20
_REFUSALS = (
    "UnsupportedAttributeTypeException",
    "UnsupportedClassTypeException",
    "NoSupportForMissingValuesException",
)
_CONVERTERS = {
    "string": "StringToWordVector",
    "date": "DateToNumeric -R first-last",
    "numeric": "supervised.attribute.Discretize",
    "nominal": "unsupervised.attribute.NominalToBinary",
}

Result = TypeVar("Result")


class WekaLearner:
    """A Weka classifier with its options, from a line such as ``IBk -K 5``.

    Attributes
    ----------
    text
        The line as given, or else the one in the model file of Weka's that was given.
    name
        The class's simple name.
    class_name, options
        The full name, and every option with the defaults filled in.
    part_used
        The learner, this or one inside it, whose fast part has trained a model for this object.
    """

    part_used: str | None = None

    def __init__(self, text: str) -> None:
        self.text = serialization.line_of(text.strip())
        classifier, options = from_line(self.text, CLASSIFIER)
        quirks.check_options(classifier)
        self.class_name = class_name(classifier)
        self.name = self.class_name.rpartition(".")[2]
        self.options = options_of(classifier)
        quirks.tune(classifier, options)
        self._classifier = classifier
        self._blueprint = java_class("weka.core.SerializedObject")(classifier)

    @classmethod
    def unbuilt(cls, text: str, command: str) -> "WekaLearner":
        """From what one said of itself earlier, without Java."""
        learner = object.__new__(cls)
        learner.text = text
        learner.class_name, _, learner.options = command.partition(" ")
        learner.name = learner.class_name.rpartition(".")[2]
        return learner

    def __getstate__(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("text", "class_name", "name", "options")}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """An unpickled learner meets Java on first use: a Pool hangs if unpickling fails."""
            if name not in ("_classifier", "_blueprint"):
                raise AttributeError(name)
            vars(self).update(vars(WekaLearner(self.text)))
            return vars(self)[name]

    def anew(self) -> "WekaLearner":
        """The same learner, with no ``part_used`` yet."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), part_used=None)
        return twin

    @property
    def command(self) -> str:
        return f"{self.class_name} {self.options}".strip()

    @property
    def short_text(self) -> str:
        """The line for a table: as short as it can be, and still mean this learner when typed."""
        is_plain = self.is_meant_by(self.class_name)
        line = join_options([self.class_name, *([] if is_plain else split_line(self.text)[1:])])
        for full in dict.fromkeys([self.class_name, *re.findall(r"\bweka(?:\.\w+)+", line)]):
            parts = full.split(".")
            endings = (".".join(parts[-count:]) for count in range(1, len(parts)))
            shorter = (renamed(line, full, ending) for ending in endings)
            line = next(filter(self.is_meant_by, shorter), line)
        return line

    def is_meant_by(self, line: str) -> bool:
        try:
            return WekaLearner(line).command == self.command
        except InputError:
            return False

    @property
    def _has_parts(self) -> bool:
        """Whether a filter, a stemmer or a choice of columns may be among its options."""
        return bool(re.search(r"weka\.(filters|core|attributeSelection)\.", self.options))

    @property
    def gives_positions(self) -> bool:
        return self._has_parts and filter_checks.gives_positions(self._classifier)

    def check_parts(self) -> None:
        """Refuse a file or a stemmer that is not there."""
        if self._has_parts:
            filter_checks.check_files(self._classifier)
            filter_checks.check_stemmers(self._classifier)

    def check_columns(self, data: Dataset, counted: Sequence[str], cause: str) -> None:
        """Refuse a filter that lacks its strings, or whose positions ``cause`` has shifted."""
        if "weka.filters." in self.options or (
            tuple(counted) != data.names and self.gives_positions
        ):
            filter_checks.check_columns(self._classifier, data, counted, cause)

    def check_words(self, words: Mapping[str, Sequence[str]], data: Dataset) -> None:
        if self._has_parts:
            filter_checks.check_words(self._classifier, words, data)

    def keeps_state(self, data: Dataset) -> bool:
        return quirks.keeps_state(self._classifier, data)

    def takes_text(self, data: Dataset) -> bool:
        """A filter's capabilities do not say what it hands on, so this tries a few rows."""
        if self._has_parts and filter_checks.works_on_strings(self._classifier):
            return True
        few = data.take(np.flatnonzero(data.y >= 0)[:_TRIAL_ROWS])
        try:
            self.train(self.load(few), np.arange(few.n_rows))
        except (InputError, LearnerBalked) as error:
            return "Cannot handle string attributes" not in str(error.__cause__)
        return True

    def memory_is_over(self, share: float) -> bool:
        return heap_is_over(share)

    def load(self, data: Dataset, *, hide_class: bool = False) -> JavaRows:
        return load_table(data, hide_class=hide_class)

    def train(self, table: JavaRows, rows: Ints) -> "WekaModel":
        def build(classifier: Any, instances: Any) -> WekaModel:
            with quirks.being_trained(classifier):
                classifier.buildClassifier(instances)
            return WekaModel(classifier)

        def trained(instances: Any) -> WekaModel:
            try:
                return build(self._blueprint.getObject(), instances)
            except java_class("java.lang.IllegalArgumentException") as error:
                # A word is spelt like a column. Its name has no say in any answer.
                classifier = self._blueprint.getObject()
                if "are not unique" not in str(error) or not filter_checks.prefix_words(classifier):
                    raise
                part = None if why_off() else part_class("Part").of(classifier)
                return self._train_by_part(part, table, rows) or build(classifier, instances)

        if "FromFile -stopwords" in self.options:
            # A saved model trains as it ranks, perhaps far from the file that it began with.
            filter_checks.check_files(self._classifier)
        return self._train_by_part(None if why_off() else self._part, table, rows) or _attempt(
            trained, table, rows, lambda error: self._training_error(error, table)
        )

    @functools.cached_property
    def _part(self) -> Any:
        return part_class("Part").of(self._classifier)

    def _train_by_part(self, part: Any, table: JavaRows, rows: Ints) -> "WekaModel | None":
        if part is None:
            return None
        with exit_as_failure(), java_call(), java_job() as job:
            is_long = self.name == "MultiClassClassifier"
            with long_step(lambda: float(job.share)) if is_long else nullcontext():
                classifier = part.train(table.for_parts, java_ints(rows), job)
        if classifier is None:
            return None
        self.part_used = self.part_used or job.part
        return WekaModel(classifier)

    def _training_error(self, error: Any, table: JavaRows) -> WekarankError:
        cause = cause_of(error)
        if simple_name(error) in _REFUSALS:
            return InputError(self._refusal(cause, table.data), table.data.source)
        if refuser := re.search(r"(\w+): (Some|unequal) attribute weights", cause):
            is_within = self.name == "FilteredClassifier"
            return weights_refusal(refuser[1] if is_within else self.name, table.data)
        if "Model selection method not implemented" in cause:
            return LearnerError(
                f"J48's reduced-error pruning (-R) is broken in Weka {versions()['weka']}. Leave "
                f"it out, or point {either('configure_java(weka_jar=...)', '--weka-jar')} at the "
                "weka.jar of 3.9.6."
            )
        place = f" on {table.data.source}" if table.data.source else ""
        return _failure(f"{self.name} failed to train{place}", error)

    def _refusal(self, cause: str, data: Dataset) -> str:
        kinds = re.search(r"(string|date|numeric|nominal|binary|unary) attributes", cause)
        name = self.name
        if name == "FilteredClassifier":
            # With -F, the user has never typed that name.
            name = f"{simple_name(self._classifier.getClassifier())} or its filter"
        if kinds is None:
            reason = cause.rpartition(": ")[2].lower()
            return f"{name} {reason}. Choose another learner{either('', ' with -W')}."
        kind = "nominal" if kinds[1] in ("binary", "unary") else kinds[1]
        features = (data.attributes[index] for index in data.feature_indices)
        names = [attribute.name for attribute in features if attribute.kind == kind]
        # Behind a filter, the attributes at fault may be ones that it made.
        which = f": {some_of(names)}" if names else ""
        converter = _CONVERTERS[kind]
        return (
            f"{name} cannot use {kind} attributes{which}. Leave them out with "
            f"{either('ignore=', '--ignore')}, or convert them with a filter, as in: "
            + either(f"filters={converter!r}", join_options(["-F", converter]))
        )


def weights_refusal(name: str, data: Dataset) -> InputError:
    """For a learner or a filter that has no use for the weights of attributes."""
    names = weighted_features(data)
    # Behind a filter, they may be weights that it gave.
    which = f": {some_of(names)}" if names else ""
    way_out = "NaiveBayes, without filters"
    if name == "MultiClassClassifier":
        name, way_out = f"{name}, which combines two-class models,", f"{way_out}, by another method"
    return InputError(
        f"{name} cannot use the weights of attributes{which}. Take the weights out of the header, "
        f"or choose {way_out}.",
        data.source,
    )


class WekaModel:
    """A trained Weka classifier, which may have a ``Packed`` one in place of a forest or an SMO."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    @classmethod
    def from_bytes(cls, content: bytes, source: str | None = None) -> "WekaModel":
        return cls(serialization.from_bytes(content, source))

    def to_bytes(self) -> bytes:
        return serialization.to_bytes(self.classifier)

    @functools.cached_property
    def quick(self) -> Any:
        """The ``QuickModel`` that gives its answers, or None if Weka must."""
        with java_call():
            return None if why_off() else part_class("QuickModel").of(self.classifier)

    @property
    def never_changes(self) -> bool:
        """Whether predicting is known to leave no trace."""
        return self.quick is not None and not self.quick.changes()

    def predict(self, table: JavaRows, rows: Ints) -> tuple[Ints, Floats]:
        """Weka's ``classifyInstance``, with -1 for no pick, and ``distributionForInstance``."""
        picks = np.empty(len(rows), dtype=np.intp)
        probabilities = np.empty((len(rows), len(table.data.classes)))
        for block in slices(len(rows), ROWS_PER_CALL):
            picks[block], probabilities[block] = _attempt(
                self._predict, table, rows[block], self._prediction_error
            )
        return picks, probabilities

    @property
    def inherits_its_pick(self) -> bool:
        return _inherits(self.classifier.__class__, "classifyInstance", "Instance")

    def _predict(self, instances: Any) -> tuple[Ints, Floats]:
        if self.quick is None:
            return self._ask_weka(instances)
        with java_job() as job:
            # Each row's probabilities, and then its pick.
            answers = np.asarray(self.quick.answer(instances, job)).reshape(len(instances), -1)
        probabilities = usable_probabilities(answers[:, :-1].copy(), self._name)
        return answers[:, -1].astype(np.intp), probabilities

    def _ask_weka(self, instances: Any) -> tuple[Ints, Floats]:
        classifier = self.classifier
        quirks.show_strings(classifier, instances)
        if self.inherits_its_pick:
            # The inherited pick is the first maximum, so one pass gives both answers.
            probabilities = self._distributions(instances)
            picks = np.where(probabilities.max(axis=1) > 0, probabilities.argmax(axis=1), -1)
            return picks, probabilities

        if quirks.picks_a_clear_maximum(classifier):
            # A call for each row costs several times what the prediction does.
            probabilities = self._distributions(instances)
            picks = probabilities.argmax(axis=1)
            leaders = probabilities >= probabilities.max(axis=1, keepdims=True) - _CLEAR_LEAD
            for row in np.flatnonzero(leaders.sum(axis=1) > 1).tolist():
                picks[row] = classifier.classifyInstance(instances.get(row))
            return picks, probabilities

        rows = list(instances.toArray())
        if quirks.is_stateless(classifier):
            chosen = list(map(classifier.classifyInstance, rows))
            probabilities = self._distributions(instances)
        else:
            classify, distribute = classifier.classifyInstance, classifier.distributionForInstance
            pairs = [(classify(row), _copied(distribute(row))) for row in rows]
            chosen = [pick for pick, _ in pairs]
            probabilities = self._checked([answer for _, answer in pairs], instances)
        numbers = np.array(chosen, dtype=np.float64)
        if ((numbers < 0) | (numbers >= probabilities.shape[1])).any():
            raise self._nonsense("picked a class that does not exist")
        return np.nan_to_num(numbers, nan=-1).astype(np.intp), probabilities

    def _distributions(self, instances: Any) -> Floats:
        if _inherits(self.classifier.__class__, "distributionsForInstances", "Instances"):
            answers = self.classifier.distributionsForInstances(instances)
            # Only a table without gaps can be copied at once.
            with suppress(BufferError):
                return self._checked(np.array(memoryview(answers)), instances)
            return self._checked(list(map(_copied, answers)), instances)
        distribute = self.classifier.distributionForInstance
        return self._checked([_copied(distribute(row)) for row in instances.toArray()], instances)

    def _checked(self, answers: Floats | list[Floats], instances: Any) -> Floats:
        wanted = instances.numClasses()
        for answer in answers if isinstance(answers, list) else answers[:1]:
            if len(answer) != wanted:
                given = counted(len(answer), "probability", "probabilities")
                raise self._nonsense(
                    f"gave {given if len(answer) else 'null'} for {wanted} classes"
                )
        return usable_probabilities(np.asarray(answers), self._name)

    @functools.cached_property
    def _name(self) -> str:
        return learner_name(self.classifier)

    def _nonsense(self, what: str) -> LearnerBalked:
        return LearnerBalked(f"{self._name} {what}. Correct it, or try another learner.")

    def _prediction_error(self, error: Any) -> WekarankError:
        return _failure(f"{self._name} failed to predict", error)

    def copy(self) -> "WekaModel":
        if self.never_changes:
            return self
        with java_call(self._prediction_error):
            if self.quick is not None:
                return WekaModel(self.quick.copy())
            stock = part_class("Packed").stock(self.classifier)
            return WekaModel(java_class("weka.classifiers.AbstractClassifier").makeCopy(stock))

    def describe(self) -> str:
        """The model as Weka prints it."""
        with java_call(self._prediction_error):
            return str(part_class("Packed").stock(self.classifier).toString())


def learner_name(model: Any) -> str:
    """The simple name of the Weka class that a trained model is, or stands for."""
    return str(model.learner()) if isinstance(model, part_class("Packed")) else simple_name(model)


def _attempt(
    work: Callable[[Any], Result],
    table: JavaRows,
    rows: Ints,
    reword: Callable[[Any], WekarankError],
) -> Result:
    """``work`` on these rows. An accident is the learner's only if it recurs on rows of its own."""

    def on(subset: Callable[[Ints], Any]) -> Result:
        with exit_as_failure(), java_call(reword):
            return work(subset(rows))

    try:
        return on(table.subset)
    except LearnerBalked as error:
        if error.__cause__ is None or is_deliberate(error.__cause__):
            raise
        on(table.rebuilt)
        raise LearnerError(
            f"the learner failed ({cause_of(error.__cause__)}), but not on a second try with a new "
            "copy of the rows. Something is shared between threads, in it or in wekarank, so no "
            f"result can be trusted. Try {argument('jobs', 1)}, and report this."
        ) from error


def _failure(what: str, error: Any) -> LearnerError:
    # A class that is missing, or a stack that overflows, says nothing about the rows.
    kind = LearnerError if isinstance(error, java_class("java.lang.Error")) else LearnerBalked
    return kind(f"{what}: {cause_of(error)}. Check its options, or try another.")


def _copied(distribution: Any) -> Floats:
    """At once, since a learner may fill the same array for the next row."""
    return np.array(() if distribution is None else distribution)


@functools.cache
def _inherits(kind: Any, method: str, argument: str) -> bool:
    """Whether this method of a classifier's class is ``AbstractClassifier``'s own."""
    base = java_class("weka.classifiers.AbstractClassifier")
    if not issubclass(kind, base):
        return False
    found = kind.class_.getMethod(method, java_class(f"weka.core.{argument}").class_)
    return bool(found.getDeclaringClass() == base.class_)


def without_defaults(line: str) -> str:
    """The same learner's line, less each option that only states its default.

    A faulty line stays as it is, for whoever uses it to refuse.
    """
    try:
        learner, words = WekaLearner(line), split_line(line)
    except InputError:
        return line
    # From the end, so that an option goes with its value before it is tried alone.
    for at in reversed(range(1, len(words))):
        for count in (2, 1):
            shorter = words[:at] + words[at + count :]
            is_option = at < len(words) and words[at][:1] in ("-", "")
            if is_option and learner.is_meant_by(join_options(shorter)):
                words = shorter
                break
    return join_options(words)
