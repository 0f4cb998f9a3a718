"""Prints, as JSON, how many models a finished batch trained for each data set and learner.

The store has these counts, and ``batch --json`` does not.
"""

import json
import sys
from collections import defaultdict

from wekarank.batch.figures import grouped_rows
from wekarank.batch.report_files import load_batch


def main(folder):
    results, models = load_batch(folder), defaultdict(dict)
    for (dataset, scheme, method), rows in grouped_rows(results.figures).items():
        if method == "cascade":
            count = int(results.figures["models"][rows[:, 1:, 0]].sum())
            models[results.plan.datasets[dataset]][results.plan.schemes[scheme].learner] = count
    print(json.dumps(models))


if __name__ == "__main__":
    main(sys.argv[1])
