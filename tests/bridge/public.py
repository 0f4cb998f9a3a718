"""What wekarank makes of a learner's line, and which Java it runs, as its results show them."""

import wekarank as wr

FEW_IRISES = wr.read("iris").take(range(0, 150, 5))


def evaluated(learner, **options):
    return wr.evaluate(
        learner, FEW_IRISES.take(range(0, 30, 2)), 1, test=FEW_IRISES.take([1]), **options
    )


def full_line(learner, **options):
    return evaluated(learner, **options).to_dict()["settings"]["learner"]


def java_library(cli):
    """The Java that wekarank would start, for a test that starts it itself."""
    found = {check["name"]: check["detail"] for check in cli("doctor", "--json").json["checks"]}
    return found["Java"].rpartition(", found through")[0]
