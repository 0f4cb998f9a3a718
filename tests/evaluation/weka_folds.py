"""Weka's own folds, as row numbers."""

import numpy as np

from tests.weka_oracle import J


def wekas_folds(data, folds, seed=1):
    """Each fold's training and test rows, in the order in which ``Evaluation`` uses them."""
    labels = ",".join(map(str, range(len(data.classes))))
    lines = ["@relation rows", "@attribute row numeric", f"@attribute class {{{labels}}}", "@data"]
    lines += [f"{row},{'?' if label < 0 else label}" for row, label in enumerate(data.y)]
    rows = J("weka.core.Instances")(J("java.io.StringReader")("\n".join(lines)))
    random = J("java.util.Random")(seed)
    rows.setClassIndex(1)
    rows.randomize(random)
    rows.stratify(folds)

    def numbers(part):
        return np.array(part.attributeToDoubleArray(0)).astype(int)

    return [
        (numbers(rows.trainCV(folds, fold, random)), numbers(rows.testCV(folds, fold)))
        for fold in range(folds)
    ]


def wekas_test_order(data, folds, seed=1):
    return np.concatenate([test for _, test in wekas_folds(data, folds, seed)])
