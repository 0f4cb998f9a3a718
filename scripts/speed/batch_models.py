"""Prints, as JSON, how many models a finished batch trained for each data set and learner.

The store has these counts, and ``batch --json`` does not.
"""

import json
import sys
from collections import defaultdict

from wekarank.batch.report_files import load_batch


def main(folder):
    results, models = load_batch(folder), defaultdict(dict)
    cascades = results.figures.query("method == 'cascade' and fold > 0 and level == 1")
    for position, count in cascades.groupby("unit").models.sum().items():
        label = results.label(results.plan.units[position])
        models[label["dataset"]][label["learner"]] = int(count)
    print(json.dumps(models))


if __name__ == "__main__":
    main(sys.argv[1])
