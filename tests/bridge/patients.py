"""Small tables whose values can be found in a model's bytes, and models trained on them."""

import numpy as np

from wekarank.bridge.instances import load_table
from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.learner_lines import join_options
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset

META = "weka.classifiers.meta."
J48 = "weka.classifiers.trees.J48"
BAYES = "weka.classifiers.bayes.NaiveBayes"
IBK = "weka.classifiers.lazy.IBk -K 5 -I"


def patients(*columns, count=45, word="trained"):
    """The columns asked for, of ``id``, ``serial`` and ``note``, then x, y and the class."""
    random = np.random.default_rng([count, len(word)])
    rows = np.arange(count)
    ids = tuple(f"patient-{row}" for row in rows)
    notes = tuple(f"id sign{row % 3}, {word}, {row}" for row in rows)
    known = {
        "id": (Attribute("id", "nominal", ids), rows),
        "serial": (Attribute("serial"), 7777 + random.random(count)),
        "note": (Attribute("note", "string", notes), rows),
        "x": (Attribute("x"), rows % 3 + 2 * random.random(count)),
        "y": (Attribute("y"), rows % 3 + 3 * random.random(count)),
        "class": (Attribute("class", "nominal", ("a", "b", "c")), rows % 3),
    }
    attributes, values = zip(*(known[name] for name in (*columns, "x", "y", "class")), strict=True)
    return Dataset(np.column_stack(values).astype(float), attributes, len(attributes) - 1)


def trained(line, data):
    return WekaLearner(line).train(load_table(data), np.arange(data.n_rows))


def around(wrapper, line):
    name, _, options = line.partition(" ")
    return f"{META}{wrapper} -W {name} -- {options}".removesuffix(" -- ")


def filtered(*filters, line=BAYES):
    """A filter's name is below ``unsupervised.attribute``, unless it is given in full."""
    package = "weka.filters.unsupervised.attribute."
    steps = [each if each.startswith("weka.") else package + each for each in filters]
    chain = join_options(["weka.filters.MultiFilter", *(x for s in steps for x in ("-F", s))])
    return around(join_options(["FilteredClassifier", "-F", chain]), line)


def each_alone(model, data):
    """Stock Weka's answers, from a new copy of the model for each row."""
    table = load_table(data, hide_class=True)
    answers = [model.copy().predict(table, np.array([row])) for row in range(data.n_rows)]
    return [np.concatenate(part).tolist() for part in zip(*answers, strict=True)]
