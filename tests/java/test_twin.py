"""Python and Java were written apart, from the method's description, and must agree."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

import wekarank as wr
from tests.java.toolkit import J48, bundled

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

LEARNERS = (
    J48,
    "weka.classifiers.bayes.NaiveBayes",
    "weka.classifiers.functions.SMO",
    "weka.classifiers.trees.RandomForest -I 10",
    "weka.classifiers.lazy.IBk -K 3",
)
CLASSES = "abcdef"
K, FOLDS, SEED = 5, 3, 7
TRAITS = ("missing", "weights", "nominal", "empty classes", "sparse")
CASES = {trait: {trait} for trait in TRAITS} | {"everything": set(TRAITS)}


def generated_arff(traits, seed):
    """Overlapping classes. Heavy tails put test rows outside IBk's training ranges."""
    random = np.random.RandomState(seed)
    if "empty classes" in traits:
        # The one row of class f leaves it empty in a single fold.
        classes = np.append(random.choice([1, 2, 4], 71), 5)
    else:
        classes = random.choice(len(CLASSES), 72)
    numbers = random.normal(size=(len(CLASSES), 4))[classes] + random.standard_t(2, (72, 4))
    if "sparse" in traits:
        numbers[random.random_sample(numbers.shape) < 0.4] = 0
    columns = [[repr(value) for value in column] for column in numbers.T.tolist()]
    kinds = ["numeric"] * 4
    if "nominal" in traits:
        columns[:2] = [["uvw"[int(abs(value)) % 3] for value in column] for column in numbers.T[:2]]
        kinds[:2] = ["{u,v,w}"] * 2
    columns.append([CLASSES[index] for index in classes])
    kinds.append("{" + ",".join(CLASSES) + "}")
    header = [f"@attribute x{index} {kind}" for index, kind in enumerate(kinds)]
    rows = [generated_row(cells, traits, random) for cells in zip(*columns, strict=True)]
    return "\n".join(["@relation simulated", *header, "@data", *rows, ""])


def generated_row(cells, traits, random):
    if "missing" in traits:
        cells = ["?" if random.random_sample() < 0.12 else cell for cell in cells]
    text = ",".join(cells)
    if "sparse" in traits:
        kept = (f"{at} {cell}" for at, cell in enumerate(cells) if cell not in ("0.0", "u", "a"))
        text = "{" + ",".join(kept) + "}"
    if "weights" in traits:
        text += f",{{{random.choice([0.25, 1, 1.5, 4])}}}"
    return text


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    for seed, (name, traits) in enumerate(CASES.items()):
        (folder / f"{name}.arff").write_text(generated_arff(traits, seed))
    return {name: folder / f"{name}.arff" for name in CASES}


def run_driver(java, files, learners, *options):
    chosen = [word for learner in learners for word in ("-W", learner)]
    lines = java.driver("-k", K, "-x", FOLDS, "-s", SEED, *options, *chosen, *files.values())
    return dict(zip(itertools.product(files, learners), lines, strict=True))


@pytest.fixture(scope="module")
def twin(java, files):
    return run_driver(java, files, LEARNERS)


def assert_same_accuracies(result, line):
    # The driver counts rows, whatever their weights.
    result = replace(result, weights=np.ones(len(result.rows)))
    for method in ("cascade", "benchmark"):
        hits = 100 * np.array(line[f"{method}_hits"]) / line["rows_scored"]
        assert list(getattr(result, method).accuracy) == pytest.approx(hits, abs=1e-9)


def assert_same_lists(result, line):
    assert result.fold.tolist() == line["folds"]
    assert result.rankings.tolist() == np.array(result.classes)[line["lists"]].tolist()
    assert_same_accuracies(result, line)


def test_the_generated_data_has_its_traits(files):
    data = wr.read(files["everything"])
    assert data.is_sparse
    assert np.isnan(data.column(3)).any()
    assert (data.y < 0).any()
    assert len(set(data.weights)) == 4
    assert data.attributes[0].kind == "nominal"
    assert list(data.class_counts).count(0) >= 2


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("case", CASES)
def test_same_lists(twin, files, case, learner):
    result = wr.cross_validate(learner, files[case], K, folds=FOLDS, seed=SEED, rankings=True)
    assert_same_lists(result, twin[case, learner])


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("case", ["missing", "everything"])
def test_stopping_at_a_hit_changes_no_accuracy(twin, files, case, learner):
    result = wr.cross_validate(learner, files[case], K, folds=FOLDS, seed=SEED)
    assert_same_accuracies(result, twin[case, learner])


def test_static_mode_trains_every_model_and_gives_the_same_lists(java, twin, files):
    some = {name: files[name] for name in ("weights", "everything")}
    static = run_driver(java, some, (J48, LEARNERS[-1]), "-static")
    for pair, line in static.items():
        assert line["lists"] == twin[pair]["lists"]
    every_set = sum(math.comb(len(CLASSES), size) for size in range(K))
    assert static["weights", J48]["cascade_models"] == FOLDS * every_set
    assert twin["weights", J48]["cascade_models"] < FOLDS * every_set


def test_ibk_remembers_the_same_rows_on_both_sides(java):
    """On this set, skipping or repeating rows changes some of IBk's lists."""
    learner, file = "weka.classifiers.lazy.IBk -K 5", bundled("segment-challenge")
    (line,) = java.driver("-W", learner, file)
    assert_same_lists(wr.cross_validate(learner, file, rankings=True), line)
    assert_same_accuracies(wr.cross_validate(learner, file), line)


@pytest.mark.parametrize("mode", [(), ("-static",)])
def test_both_fall_back_on_the_first_model_where_the_learner_balks(java, files, mode):
    # Its inner cross-validation needs 30 rows, which fewer and fewer of the sets have.
    learner = 'weka.classifiers.meta.CVParameterSelection -X 30 -P "M 1 2 2" -W ' + J48
    (line,) = run_driver(java, {"": files["nominal"]}, [learner], *mode).values()
    with pytest.warns(wr.WekarankWarning, match="first model's probabilities"):
        result = wr.cross_validate(
            learner, files["nominal"], K, folds=FOLDS, seed=SEED, rankings=True
        )
    assert_same_lists(result, line)


def test_whole_rankings_with_the_class_in_another_column(java, files):
    (line,) = java.driver("-c", 1, "-x", FOLDS, "-W", J48, files["everything"])
    data = wr.read(files["everything"], class_attribute="first")
    assert_same_lists(wr.cross_validate(J48, data, folds=FOLDS, rankings=True), line)


def test_dropping_models_from_a_full_heap_changes_no_list(java, twin, files):
    work = ("-k", K, "-x", FOLDS, "-s", SEED, "-W", "Probe$HeavyJ48", files["weights"])
    (tight,) = java.driver(*work, flags=["-Xmx16m"])
    assert tight["cascade_models"] > twin["weights", J48]["cascade_models"]
    assert tight["lists"] == twin["weights", J48]["lists"]
