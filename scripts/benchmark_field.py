"""The figures of docs/real-data.md and docs/text.md.

    python scripts/benchmark_field.py [PART...] [--data FOLDER]

It needs MAPIE (pip install mapie) and the files that docs/real-data.md names. It exits with 1 if a
target is missed.

    speed      Banking77: train and rank from the defaults, against a scikit-learn script
    banking77  each learner's top 1, 3 and 5, and its 95% lists, on the published test file
    cascade    the default learner's top 1, 2 and 3 there, with one model and as a cascade
    microwave  as banking77, on 50 draws of 30% of the patterns of alarms, none of which trained
    gas        the same for batch 6, after training on batches 1 to 5
    choice     the comparison behind the default for text, by five folds of Banking77's training
               file and of Debian's package list; the test file has no part in it
"""

import json
import shutil
import subprocess
import sys
import warnings
from statistics import median

from harness import (
    SHARED,
    Check,
    Skip,
    argument_parser,
    at_least,
    at_most,
    by_turns,
    main,
    measure,
    measure_wekarank,
    timed,
)

CONFIDENCE = 0.95
#: One thread, as more of BLAS's would only add to the CPU time that we are measured against.
SCRIPT = """
import sys
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

threadpool_limits(1)
train, test = map(pd.read_csv, sys.argv[1:])
model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=20, max_iter=1000))
model.fit(train.text, train.category)
lists = model.classes_[model.predict_proba(test.text).argsort(axis=1)[:, :-4:-1]]
print(100 * (lists[:, 0] == test.category).mean())
"""


def files(options, *names):
    found = [options.data / f"{name}.csv.gz" for name in names]
    if not all(file.exists() for file in found):
        raise Skip(f"{found[0].name} is not in {options.data}; name its folder with --data")
    return found


def frames(options, *names):
    import pandas as pd

    return [pd.read_csv(file) for file in files(options, *names)]


def speed(options):
    train, test = files(options, "banking77-train", "banking77-test")
    model = options.scratch / "banking.model"

    def ours(*flags):
        trained = measure_wekarank("train", train, "-d", model, *flags)
        ranked = measure_wekarank("rank", test, "-l", model, "--json")
        return trained.cpu + ranked.cpu, json.loads(ranked.out)["rankings"]

    def script():
        usage = measure([sys.executable, "-c", SCRIPT, train, test])
        return usage.cpu, float(usage.out)

    runs, theirs = by_turns(ours, script, turns=3)
    cpu, base = (median(seconds for seconds, _ in each) for each in (runs, theirs))
    promised = ours("--confidence", CONFIDENCE)[1]
    actual = frames(options, "banking77-test")[0].category
    yield Check("the script", f"{theirs[0][1]:.1f}% in {base:.1f} s")
    yield at_least("top 1", top(runs[0][1], actual, 1), 89, unit="%")
    yield at_most(f"CPU time, {cpu:.1f} s", cpu / base, 3)
    yield at_least("coverage at 0.95", top(promised, actual, None), 94, unit="%")
    yield at_most("mean length", sum(map(len, promised)) / len(promised), 1.5, unit="")


def top(lists, actual, k):
    hits = [label in list(listed)[:k] for listed, label in zip(lists, actual, strict=True)]
    return 100 * sum(hits) / len(hits)


def by_wekarank(learner, method=None, **settings):
    """Top 1, 3 and 5 from all the training rows; then coverage and length, with a confidence."""

    def figures(train, test):
        import wekarank as wr

        ranker, actual = wr.CascadeRanker(learner, 5, method=method, **settings), test.iloc[:, -1]
        lists = ranker.fit(train).rank(test)
        tops = [top(lists, actual, k) for k in (1, 3, 5)]
        try:
            cut = ranker.set_params(k=None, confidence=CONFIDENCE).fit(train).rank(test)
        except wr.InputError as refusal:
            print(refusal)
            return [*tops, float("nan"), float("nan")]
        return [*tops, top(cut, actual, None), (cut != None).sum(axis=1).mean()]  # noqa: E711

    return figures


def by_mapie(model, features, *, in_order=False):
    """The same, with a quarter of the rows held out for MAPIE's default score, LAC."""

    def figures(train, test):
        from sklearn.base import clone
        from sklearn.model_selection import train_test_split

        try:
            from mapie.classification import SplitConformalClassifier
        except ImportError:
            raise Skip("MAPIE is not installed") from None

        (X, y), (new, actual) = ((features(each), each.iloc[:, -1]) for each in (train, test))
        whole = clone(model).fit(X, y)
        lists = whole.classes_[(-whole.predict_proba(new)).argsort(axis=1, kind="stable")]
        X, held, y, held_y = train_test_split(X, y, random_state=1, shuffle=not in_order)
        part = clone(model).fit(X, y)
        mapie = SplitConformalClassifier(part, confidence_level=CONFIDENCE)
        sets = mapie.conformalize(held, held_y).predict_set(new)[1][:, :, 0]
        cut = [part.classes_[each] for each in sets]
        tops = [top(lists, actual, k) for k in (1, 3, 5)]
        return [*tops, top(cut, actual, None), sets.sum(axis=1).mean()]

    return figures


def compared(ways, pairs):
    import numpy as np
    from threadpoolctl import threadpool_limits

    warnings.simplefilter("ignore")
    for name, way in ways.items():
        with threadpool_limits(1):
            found = [way(*pair) for pair in pairs]
        means = np.mean(found, axis=0)
        text = "{:.1f} / {:.1f} / {:.1f}, covers {:.1f}% with {:.2f}".format(*means)
        yield Check(name, text)


def banking77(options):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    # Some questions start with a line break, which the command line trims as it reads them.
    pair = [
        each.assign(text=each.text.str.strip())
        for each in frames(options, "banking77-train", "banking77-test")
    ]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=20, max_iter=1000))
    ways = {
        "the defaults": by_wekarank(None),
        "scikit-learn and MAPIE": by_mapie(model, lambda frame: frame.text),
        "SMO, prior": by_wekarank("SMO", "prior"),
        "NaiveBayesMultinomial, prior": by_wekarank("NaiveBayesMultinomial", "prior"),
    }
    yield from compared(ways, [pair])


def cascade(options):
    import wekarank as wr

    train, test = files(options, "banking77-train", "banking77-test")
    for method in ("prior", "cascade"):
        result, seconds = timed(lambda: wr.evaluate(None, train, test=test, methods=method))  # noqa: B023
        tops = " / ".join(f"{each:.1f}" for each in result.methods[method].accuracy)
        yield Check(method, f"{tops}, {result.models_trained} models, {seconds:.0f} CPU s")


def on_numbers(features, in_order=False, **settings):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    linear = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    forest = RandomForestClassifier(random_state=1)
    return {
        "J48's cascade, the default": by_wekarank(None, **settings),
        "J48, prior": by_wekarank("J48", "prior", **settings),
        "RandomForest, prior": by_wekarank("RandomForest", "prior", **settings),
        "logistic regression, prior": by_wekarank(linear, "prior", **settings),
        "scikit-learn's forest and MAPIE": by_mapie(forest, features, in_order=in_order),
        "logistic regression and MAPIE": by_mapie(linear, features, in_order=in_order),
    }


def microwave(options):
    from sklearn.model_selection import GroupShuffleSplit

    (frame,) = frames(options, "microwave")
    events = frame.groupby(list(frame.columns[:-1])).ngroup()
    splits = GroupShuffleSplit(50, test_size=0.3, random_state=1).split(frame, groups=events)
    pairs = [(frame.iloc[train], frame.iloc[test].drop_duplicates()) for train, test in splits]
    print(f"{len(frame):,} rows, with {events.nunique():,} different patterns of alarms.")
    yield from compared(on_numbers(lambda rows: rows.iloc[:, :-1]), pairs)


def gas(options):
    ways = on_numbers(lambda rows: rows.iloc[:, 1:-1], in_order=True, time="batch")
    yield from compared(ways, [frames(options, "gas-past", "gas-next")])


def debian_packages():
    """One-line descriptions and their sections. A source's packages are alike, so one of each."""
    import pandas as pd

    if not shutil.which("apt-cache"):
        raise Skip("there is no apt-cache")
    listed = subprocess.run(["apt-cache", "dumpavail"], capture_output=True, text=True).stdout
    lines = (block.splitlines() for block in listed.split("\n\n"))
    frame = pd.DataFrame(dict(line.partition(": ")[::2] for line in each) for each in lines)
    if "Section" not in frame:
        raise Skip("apt has no package list; run apt-get update")
    source = frame.Source.fillna(frame.Package).str.split().str[0]
    frame = frame.assign(source=source).dropna(subset="Section").sample(frac=1, random_state=1)
    return frame.drop_duplicates("source")[["Description", "Section"]].head(8000)


def choice(options):
    import wekarank as wr

    warnings.simplefilter("ignore")
    linear = [f"sklearn.LogisticRegression C={c} max_iter=1000" for c in (3, 10, 30)]
    learners = [*linear, "sklearn.MultinomialNB alpha=0.1", "NaiveBayesMultinomial", "SMO"]
    sets = {"Banking77": frames(options, "banking77-train")[0], "Debian": debian_packages()}
    for name, frame in sets.items():
        data = wr.Dataset.from_frame(frame)
        for learner in learners:
            result, seconds = timed(
                lambda: wr.cross_validate(learner, data, 5, folds=5, methods="prior")  # noqa: B023
            )
            tops = " / ".join(f"{each:.1f}" for each in result.methods["prior"].accuracy[::2])
            yield Check(f"{name}, {learner}", f"{tops}, {seconds / 5:.0f} CPU s a fold")


if __name__ == "__main__":
    parser = argument_parser(__doc__, takes_data=True)
    parser.set_defaults(data=SHARED / "data" / "field")
    main(parser, speed, banking77, cascade, microwave, gas, choice)
