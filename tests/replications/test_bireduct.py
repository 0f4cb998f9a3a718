import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from jpype import JClass

from tests.bireduct import brute_force
from tests.bireduct.tables import numeric_table
from wekarank import InputError, from_instances, read, replicate_bireduct, to_instances, write
from wekarank.bireduct import find_bireduct

LEARNERS = ("J48", "JRip", "PART", "VQNN")
CLASSIFIERS = {"J48": "trees.J48", "JRip": "rules.JRip", "PART": "rules.PART"}
QUICK = {"similarities": ["sim3"], "epsilons": [0.2], "folds": 3}
PAPER = {"ranking": "fitness", "local_search": False}
QUICK_FLAGS = "replicate", "bireduct", "--similarity", "sim3", "--epsilon", "0.2", "-x", "2"


@pytest.fixture(scope="module")
def data():
    """Half of glass, with weights and a row that has no class."""
    glass = read("glass").take(range(0, 214, 2))
    values = glass.values.copy()
    values[5, -1] = np.nan
    return replace(glass, values=values, weights=1.0 + np.arange(glass.n_rows) % 3)


@pytest.fixture(scope="module")
def result(data):
    return replicate_bireduct([data], seed=4, **QUICK)


@pytest.fixture
def study(result):
    return result.studies[0]


def weka_accuracy(name, data):
    table = to_instances(data).jobject
    evaluation = JClass("weka.classifiers.Evaluation")(table)
    classifier = JClass(f"weka.classifiers.{CLASSIFIERS[name]}")()
    evaluation.crossValidateModel(classifier, table, 3, JClass("java.util.Random")(4))
    return evaluation.pctCorrect()


def weka_folds(data):
    """The training and test rows of crossValidateModel."""
    table = to_instances(data).jobject
    random = JClass("java.util.Random")(4)
    table.randomize(random)
    table.stratify(3)
    for fold in range(3):
        yield from_instances(table.trainCV(3, fold, random)), from_instances(table.testCV(3, fold))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_unreduced_and_optimistic_accuracies_are_wekas_own(data, study, name):
    assert study.unreduced[name] == pytest.approx(weka_accuracy(name, data))
    swarm = study.outcomes[1]
    result = find_bireduct(data, seed=4, **PAPER)
    assert swarm.variant == ("PSOBR", "sim3", 0.2)
    assert (swarm.n_attributes, swarm.n_rows) == (len(result.attributes), len(result.rows))
    assert swarm.optimistic[name] == pytest.approx(weka_accuracy(name, result.reduced))


@pytest.mark.parametrize(
    ("index", "settings"),
    [
        (0, {"method": "sfrifs"}),
        (1, PAPER),
        (2, PAPER | {"method": "hsfsbr"}),
        (3, PAPER | {"ranking": "compact"}),
    ],
)
def test_folds_reduce_their_training_rows_alone_and_test_all_others(data, study, index, settings):
    by_tree = by_vqnn = 0
    for train, test in weka_folds(data):
        result = find_bireduct(train, seed=4, **settings)
        held_out = test.select([*result.attributes, data.class_index])
        tree = JClass("weka.classifiers.trees.J48")()
        tree.buildClassifier(to_instances(result.reduced).jobject)
        picks = [tree.classifyInstance(row) for row in to_instances(held_out).jobject]
        by_tree += held_out.weights[picks == held_out.y].sum()
        by_vqnn += held_out.weights[brute_force.vqnn(result.reduced, held_out) == held_out.y].sum()
    total = data.weights.sum() - data.weights[5]
    assert study.outcomes[index].in_fold["J48"] == pytest.approx(100 * by_tree / total)
    assert study.outcomes[index].in_fold["VQNN"] == pytest.approx(100 * by_vqnn / total)


def test_convergence_is_the_mean_of_five_seeds_for_each_speed(data, study):
    assert list(study.convergence.fitness) == [1, 3, 6, 9]
    runs = [find_bireduct(data, max_speed=6, seed=seed, **PAPER).history for seed in range(4, 9)]
    assert study.convergence.fitness[6] == pytest.approx(np.mean(runs, axis=0)[:, 0])
    long_run = find_bireduct(data, iterations=1000, seed=4, **PAPER).history
    assert study.convergence.long_run == [step.fitness for step in long_run]


def test_with_no_attribute_left_every_learner_predicts_the_majority():
    data = numeric_table(np.arange(20)[:, None], [0] * 2 + [1] * 18)
    calls = []
    result = replicate_bireduct([data], progress=lambda *call: calls.append(call), **QUICK)
    compact = result.studies[0].outcomes[3]
    assert (compact.n_attributes, compact.n_rows) == (0, 18)
    assert compact.in_fold == dict.fromkeys(LEARNERS, 90)
    assert compact.optimistic == dict.fromkeys(LEARNERS, 100)
    shares = [done / total for done, total in calls]
    assert shares[-1] == 1
    assert np.diff(shares).min() > -0.05


@pytest.mark.parametrize(
    ("classes", "settings", "message"),
    [
        ([0, 0, 0, 1], {}, "two classes with at least two rows each"),
        ([0, 0, 1, 1], {"folds": 5}, "5 folds need as many rows"),
        ([0, 0, 1, 1], {"epsilons": [0.1, 2]}, "epsilon must be"),
        ([0, 0, 1, 1], {"similarities": []}, "at least one"),
    ],
)
def test_bad_input_is_refused_before_any_work(classes, settings, message):
    datasets = [read("iris"), numeric_table(np.arange(4)[:, None], classes)]
    with pytest.raises(InputError, match=message):
        replicate_bireduct(datasets, **QUICK | settings, progress=lambda *_: pytest.fail("ran"))


def test_the_report_averages_over_sets_and_labels_the_optimistic_figures(result, study, tmp_path):
    def level(value):
        return dict.fromkeys(LEARNERS, value)

    def invented(name, n_attributes, gain):
        same = {"n_attributes": 2, "n_rows": 40, "optimistic": level(80)}
        outcomes = [
            replace(outcome, in_fold=level(70 + gain * index), **same)
            for index, outcome in enumerate(study.outcomes)
        ]
        return replace(
            study,
            name=name,
            n_attributes=n_attributes,
            n_rows=50,
            unreduced=level(70),
            outcomes=outcomes,
            convergence=replace(study.convergence, long_run=[0.5, 0.8]),
        )

    result = replace(result, studies=[invented("a", 4, 1), invented("b", 20, -4)])
    assert {claim.source: claim.verdict for claim in result.claims} == {
        "Figure 1": "Does not hold",
        "Section 3.1": "Does not hold",
        "Figure 6": "Does not hold",
        "Figure 9": "Holds",
    }
    result.save(tmp_path)
    text = " ".join((tmp_path / "report.txt").read_text().split())
    assert "PSOBR 0.2 30% 80% -1.5 -1.5 -1.5 -1.5 +10.0 +10.0 +10.0 +10.0" in text
    assert "ahead in 4 and behind in 4 of 8 comparisons, with a mean difference of -1.5" in text
    assert "than HSFSBR. PSOBR is ahead in 4 and behind in 4 of 8 " in text
    assert "with a mean difference of +1.5 points" in text
    assert text.count("Reduced first (optimistic)") == 3


def test_the_command_takes_a_folder_and_writes_every_format(cli):
    Path("sets").mkdir()
    for name in ("flowers.arff", "flowers.csv"):
        write(read("iris").take(range(0, 150, 5)), Path("sets", name))
    Path("sets/notes.txt").write_text("not data")
    result = cli(*QUICK_FLAGS, "--data", "sets", "-o", "out", "--json").json
    first, second = result["datasets"]
    assert (first["name"], second["name"]) == ("flowers", "flowers (2)")
    assert {path.name for path in Path("out").iterdir()} == {
        *("report.html", "report.tex", "report.txt", "bireduct-results.csv"),
        *(
            ".wekarank-files.json",
            "size.png",
            "accuracy.png",
            "convergence-1.png",
            "convergence-2.png",
        ),
    }
    rows = list(csv.DictReader(Path("out/bireduct-results.csv").read_text().splitlines()))
    assert len(rows) == 2 * 4 * 4
    assert (rows[5]["method"], rows[5]["learner"]) == ("PSOBR", "JRip")
    assert float(rows[5]["in_fold"]) == first["reductions"][1]["in_fold"]["JRip"]


def test_the_command_refuses_a_folder_without_data(cli):
    Path("empty").mkdir()
    outcome = cli(*QUICK_FLAGS, "--data", "empty")
    assert (outcome.code, outcome.out) == (2, "")
    assert "empty: this folder has no .arff" in outcome.err
