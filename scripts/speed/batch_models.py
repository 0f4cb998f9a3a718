"""Prints, as JSON, how many models a finished batch trained for each data set and learner.

The store has these counts, and ``batch --json`` does not.
"""

import json
import sys
from collections import defaultdict

from wekarank.batch.report_files import load_batch


def main(folder):
    results, models = load_batch(folder), defaultdict(dict)
    for unit, _, outcome in results.finished():
        label = results.label(unit)
        models[label["dataset"]][label["learner"]] = int(outcome.cost("models").sum())
    print(json.dumps(models))


if __name__ == "__main__":
    main(sys.argv[1])
