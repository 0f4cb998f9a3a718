"""Filters that Weka would apply to the wrong column, or to nothing, without a word."""

import re
import shlex
from itertools import product

import numpy as np
import pandas as pd
import pytest

import wekarank as wr
from tests.weka_oracle import classes_below
from wekarank.bridge.learner import WekaLearner

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

WORDS = "StringToWordVector"


@pytest.fixture
def plots(tmp_path):
    """Only the third column tells the class."""
    noise, y = np.random.default_rng(1).normal(size=(2, 60)), np.arange(60) % 2
    columns = {"a": noise[0], "plot": np.arange(60) // 10, "leak": y + 0.5, "b": noise[1]}
    pd.DataFrame(columns | {"c": np.array(["p", "q"])[y]}).to_csv(tmp_path / "p.csv", index=False)
    return tmp_path / "p.csv"


@pytest.fixture
def notes(tmp_path):
    rows = (f"{n / 4},{['wet', 'dry'][n % 2]} day {n % 6},{'pq'[n % 2]}\n" for n in range(24))
    (tmp_path / "n.csv").write_text("x,note,c\n" + "".join(rows))
    return tmp_path / "n.csv"


def top(done):
    return done.json["cascade"]["accuracy"][0]


CAUSES = ["--group plot", "--time plot", "--fold-column plot", "--ignore plot", "--reduce bireduct"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [*product(["evaluate", "train -d m", "batch -o out"], CAUSES), *product(["plan"], CAUSES[:4])],
)
def test_a_position_that_has_shifted_stops(cli, plots, command, cause):
    name, *rest = command.split()
    flags = [*rest, *cause.split(), *([] if "fold" in cause else ["-x", 3])]
    flags += ["--confidence", 0.5, "--calibration", "cv"] if name == "train" else []
    done = cli(name, plots, *flags, "-F", "Remove -R 3")
    assert done.code == (1 if name == "batch" else 2)
    assert f"position, 3, but positions shift where {cause.split()[0]} takes" in done.err


@pytest.mark.parametrize(
    ("learner", "filters"),
    [
        ("J48", "NumericToNominal -R 1-3"),
        ("J48", "Remove -R 2"),
        ("J48", "Remove -V -R 2-last"),
        ("J48", "AddExpression -E a1+a3"),
        ("J48", "SubsetByExpression -E 'ATT3 > 0'"),
        ("J48", "PartitionedMultiFilter -F Normalize -R 3"),
        ("J48", ["Remove -R 1", "Remove -R 1"]),
        ("J48", ["supervised.attribute.Discretize", "Remove -R 3"]),
        ('Bagging -W FilteredClassifier -- -F "Remove -R 3"', None),
        (r'IBk -A "LinearNNSearch -A \"EuclideanDistance -R 3\""', None),
    ],
)
def test_every_way_to_give_a_position_is_seen(plots, learner, filters):
    with pytest.raises(wr.InputError, match="positions shift where group takes"):
        wr.cross_validate(learner, plots, folds=3, group="plot", filters=filters)
    with pytest.raises(wr.InputError, match="positions shift where group takes"):
        wr.CascadeRanker(learner, filters=filters, group="plot", confidence=0.5).fit(plots)


@pytest.mark.parametrize(
    ("flags", "is_leaky"),
    [
        ("-F 'Remove -R 3'", False),
        ("--ignore b -F 'Remove -R 3'", False),
        ("--group plot -F 'RemoveByName -E leak'", False),
        ("--group plot --ignore leak", False),
        ("--group plot -F 'Remove -R 1'", True),
        ("--group plot -F Normalize -F 'Remove -R 1'", True),
        ("--ignore a -F 'NumericCleaner -R 1-last'", True),
        ("--reduce 'select rows=30' -F 'Remove -R 3'", False),
    ],
)
def test_names_and_positions_that_stay_go_on(cli, plots, flags, is_leaky):
    accuracy = top(cli("evaluate", plots, "-x", 3, "--json", *shlex.split(flags)))
    assert accuracy == 100 if is_leaky else accuracy < 75


def test_positions_count_the_columns_of_a_dataset_as_it_is_given(plots):
    data = wr.read(plots, ignore="plot")
    assert wr.cross_validate("J48", data, folds=3, filters="Remove -R 2").cascade.accuracy[0] < 75


@pytest.mark.parametrize("command", ["evaluate", "train -d m", "batch -o out", "irt"])
@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f'{WORDS} -stopwords-handler "WordsFromFile -stopwords gone.txt"', "gone.txt: WordsFrom"),
        (f'{WORDS} -stopwords-handler "RegExpFromFile -stopwords gone.txt"', "gone.txt: RegExp"),
        (f"FixedDictionary{WORDS} -dictionary gone.txt", "gone.txt: FixedDictionary"),
        (f"{WORDS} -stemmer weka.core.stemmers.SnowballStemmer", "package snowball-stemmers"),
        (f"{WORDS} -R 1", "its range holds none. For 'note', give it -R 2"),
        ("StringToNominal", "its range holds none. For 'note', give it -R 2"),
    ],
)
def test_a_filter_that_lacks_something_stops(cli, notes, command, line, words):
    name, *rest = command.split()
    done = cli(name, notes, *rest, "--type", "note=string", "-F", line)
    assert done.code in (1, 2)
    assert words in done.err


def test_a_learners_own_stop_words_must_be_there_too(notes):
    line = 'NaiveBayesMultinomialText -stopwords-handler "WordsFromFile -stopwords gone.txt"'
    with pytest.raises(wr.InputError, match=r"gone\.txt"):
        wr.cross_validate(line, wr.read(notes, types={"note": "string"}))


def test_stop_words_are_used_and_missed_when_a_saved_model_trains_again(cli, tmp_path):
    frame = pd.DataFrame({"note": ["wet", "dry", "icy"] * 4, "c": list("pqr") * 4})
    data, words = wr.Dataset.from_frame(frame, types={"note": "string"}), tmp_path / "stop.txt"
    words.write_text("wet\n")
    line = f'{WORDS} -stopwords-handler "WordsFromFile -stopwords {words}"'
    ranker = wr.CascadeRanker("NaiveBayes", filters=line).fit(data)
    ranker.save(tmp_path / "m", data=True)
    shown = cli("info", "m", "--show").out
    assert ["wet" in shown, "dry" in shown] == [False, True]
    words.unlink()
    with pytest.raises(wr.InputError, match=r"stop\.txt"):
        wr.load(tmp_path / "m").rank(data)


@pytest.mark.parametrize(
    "filters",
    [[WORDS], ["StringToNominal -R 2"], ["Normalize", WORDS], ["PKIDiscretize", WORDS]],
)
def test_a_filter_of_strings_that_gets_labels_stops_and_names_their_type(cli, notes, filters):
    command = ["evaluate", notes, "-x", 2, "-W", "NaiveBayes", *(f"--filter={f}" for f in filters)]
    way_out = re.search(r"gets none.*(--type note=string)", cli(*command).err)[1]
    assert top(cli(*command, *way_out.split(), "--json")) > 85


@pytest.mark.parametrize(
    "filters",
    [
        ["NominalToString -C 2", WORDS],
        ["NominalToString -C 2", f"{WORDS} -stemmer LovinsStemmer"],
        ["NominalToString -C 2", f"{WORDS} -dictionary {{folder}}/written.txt"],
    ],
)
def test_strings_that_an_earlier_filter_makes_will_do(notes, filters):
    filters = [each.format(folder=notes.parent) for each in filters]
    assert wr.cross_validate("J48", notes, folds=2, filters=filters).cascade.accuracy[0] == 100


def test_no_filter_or_classifier_is_refused_with_its_defaults():
    iris = wr.read("iris")
    found = classes_below("weka.classifiers", "weka.classifiers.Classifier")
    names = [name for name in found if name.count(".") == 3]
    filters = classes_below("weka.filters", "weka.filters.Filter")
    for line in [*names, *(f"FilteredClassifier -F {name}" for name in filters)]:
        if not re.search("StringTo|AddExpression", line):  # The latter is a1^2 by default.
            learner = WekaLearner(line)
            learner.check_parts()
            learner.check_columns(iris.select([1, 2, 4]), iris.names, "group")
