"""One process that gets every pair's full lists from wekarank, and prints a line of JSON for each.

Batches keep metrics only, so this calls the library. It takes the driver's arguments.
"""

import argparse
import json
import warnings

import wekarank as wr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("-W", dest="learners", action="append", required=True)
    parser.add_argument("-k", type=int, required=True)
    parser.add_argument("-x", dest="folds", type=int, required=True)
    work = parser.parse_args()
    warnings.simplefilter("ignore", wr.WekarankWarning)
    for file in work.files:
        data = wr.read(file)
        for learner in work.learners:
            result = wr.cross_validate(learner, data, work.k, folds=work.folds, rankings=True)
            lists = [[data.classes.index(label) for label in row] for row in result.rankings]
            print(json.dumps(result.to_dict() | {"lists": lists}))


if __name__ == "__main__":
    main()
