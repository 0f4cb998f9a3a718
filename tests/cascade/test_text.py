"""Free text, from reading it to the reasons. The tickets here are simulated."""

import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import wekarank as wr
from tests.data.tables import messages
from tests.helpers import ROOT, shared_file
from tests.weka_oracle import weka_evaluation

TOPICS = {
    "card": ["card", "pin", "chip"],
    "loan": ["loan", "interest", "mortgage"],
    "app": ["app", "password", "screen"],
    "cash": ["cash", "atm", "banknote"],
}
FILLER = [
    "my",
    "the",
    "is",
    "a",
    "not",
    "why",
    "how",
    "please",
    "help",
    "today",
    "again",
    "still",
    "team",
    "amount",
    "category",
    "text",
]
NEW = ["Why is my PIN not working today?", "please help, the mortgage is wrong again"]


def tickets(rows=120, seed=0, is_noise=False):
    """A tenth of the rows speak of a topic at random."""
    random = np.random.default_rng(seed)
    classes = random.permutation(np.resize(list(TOPICS), rows))
    spoken = np.where(random.random(rows) < (1 if is_noise else 0.1), np.roll(classes, 7), classes)
    texts = [
        " ".join(random.permutation([random.choice(TOPICS[each]), *random.choice(FILLER, 6)]))
        + f" ref{seed}x{at}"
        for at, each in enumerate(spoken)
    ]
    return pd.DataFrame({"text": texts, "category": classes})


def by_hand(learner=None):
    words = TfidfVectorizer(min_df=2, token_pattern=r"\w+", sublinear_tf=True)
    return make_pipeline(words, learner or LogisticRegression(C=10, max_iter=1000))


def members(path):
    """Every byte of an archive, and of the archives within it."""
    with zipfile.ZipFile(path) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    return b"".join(members(io.BytesIO(each)) if each[:2] == b"PK" else each for each in parts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (tickets().text, "string"),
        (list(tickets(60).text) * 20, "string"),
        (tickets(6).text, "string"),
        ([f"where is my card {at}" if at < 12 else None for at in range(90)], "string"),
        ([f"General Hospital of Town{at % 60} County" for at in range(600)], "nominal"),
        ([f"我的银行卡还没有到{chr(0x4E00 + at)}请帮忙" for at in range(40)], "string"),
        ([f"I agree with this {at % 5} times" for at in range(15)], "nominal"),
        ([f"Making and selling goods of kind {at % 21}" for at in range(500)], "nominal"),
        ([f"New Town {at % 70}" for at in range(200)], "nominal"),
    ],
    ids=[
        "sentences",
        "copies",
        "few",
        "blanks",
        "sites",
        "chinese",
        "a scale",
        "long labels",
        "places",
    ],
)
def test_sentences_are_text_unless_they_recur_as_labels_do(cells, kind, tmp_path):
    frame = pd.DataFrame({"note": list(cells), "class": np.resize(["a", "b"], len(cells))})
    # Writing warns of a type that will not come back.
    wr.write(wr.Dataset.from_frame(frame), tmp_path / "notes.csv")
    wr.write(wr.Dataset.from_frame(frame), tmp_path / "notes.parquet")
    array = wr.Dataset.from_arrays(frame[["note"]].to_numpy(), frame["class"], names=["note"])
    for data in (wr.read(tmp_path / "notes.csv"), wr.read(tmp_path / "notes.parquet"), array):
        assert data.attributes[0].kind == kind
        assert data.to_frame().note.dropna().tolist() == frame.note.dropna().tolist()
    assert wr.Dataset.from_frame(frame.astype("category")).attributes[0].kind == "nominal"


def test_the_default_for_text_equals_scikit_learns_pipeline_on_each_fold():
    frame, folds = tickets(), KFold(3)
    result = wr.cross_validate(None, frame, folds=folds)
    expected = cross_val_predict(
        by_hand(), frame.text, frame.category, cv=folds, method="predict_proba"
    )
    assert list(result.methods) == ["prior"]
    np.testing.assert_allclose(result.probabilities[:, np.argsort(result.classes)], expected)


def test_without_text_the_default_is_the_cascade_of_j48(cli):
    summary = cli("train", "iris", "-d", "m", "--json").json
    assert (summary["learner"].split()[0], summary["method"]) == (
        "weka.classifiers.trees.J48",
        "cascade",
    )
    assert wr.CascadeRanker().fit("iris").explain(wr.read("iris").take([0]))[0].reasons[0].rule


@pytest.mark.parametrize("learner", [None, "NaiveBayesMultinomial"])
def test_on_labels_that_are_noise_text_scores_chance(learner):
    # Each row has a word of its own, which a learner that had seen it would know.
    result = wr.cross_validate(learner, tickets(600, is_noise=True), folds=3, methods="prior")
    assert result.methods["prior"].accuracy == pytest.approx([25, 50, 75], abs=6)


def test_wekas_learner_gets_the_words_of_the_training_rows(tmp_path):
    train, test = tickets(), tickets(40, seed=1)
    ranker = wr.CascadeRanker("NaiveBayesMultinomial", method="prior").fit(train)
    pipeline = by_hand(MultinomialNB(class_prior=[0.25] * 4)).fit(train.text, train.category)
    np.testing.assert_allclose(ranker.predict_proba(test), pipeline.predict_proba(test.text))


@pytest.mark.parametrize("learner", [None, "J48", "SMO"])
def test_text_ranks_alike_in_files_frames_dicts_and_streams(learner, cli, monkeypatch):
    tickets().to_csv("train.csv", index=False)
    new = pd.DataFrame({"text": NEW})
    new.to_csv("new.csv", index=False)
    trained = cli("train", "train.csv", "-d", "m", *(["-W", learner] if learner else []))
    assert (trained.code, trained.err) == (0, "")
    ranker = wr.load("m")
    lists = ranker.rank(new).tolist()
    assert [each[0] for each in lists] == ["card", "loan"]
    assert cli("rank", "new.csv", "-l", "m", "--json").json["rankings"] == lists
    for rows in (new.to_dict("records"), NEW, new.text):
        assert ranker.rank(rows).tolist() == lists
    assert pickle.loads(pickle.dumps(ranker)).rank(new).tolist() == lists
    lines = new.to_json(orient="records", lines=True).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines)))
    streamed = cli("rank", "-l", "m", "--stream").out.splitlines()
    assert [json.loads(line)["ranking"] for line in streamed] == lists


@pytest.mark.parametrize("learner", [None, "J48"])
def test_a_default_model_holds_the_vocabulary_and_no_sentence(learner, tmp_path):
    frame = tickets(200)
    wr.CascadeRanker(learner, confidence=0.8).fit(frame).save(tmp_path / "m")
    content = members(tmp_path / "m")
    assert b"mortgage" in content
    assert b"ref0x" not in content
    assert not any(" ".join(text.split()[:3]).encode() in content for text in frame.text)


@pytest.mark.filterwarnings("ignore:.*saved under scikit-learn")
def test_a_stored_text_model_answers_as_it_did():
    ranker = wr.load(ROOT / "tests" / "ranker" / "fixtures" / "version-3-text.model")
    assert ranker.predict(NEW).tolist() == ["card", "loan"]
    # Those of `by_hand`, on the same tickets.
    assert ranker.predict_proba(NEW).max(axis=1) == pytest.approx([0.55368392, 0.84569674])


def test_a_vectorizers_short_texts_are_not_kept_as_labels(tmp_path):
    frame = pd.DataFrame({"text": [f"card bob{at}" for at in range(30)], "class": [0, 1, 2] * 10})
    wr.CascadeRanker(by_hand()).fit(frame).save(tmp_path / "m")
    assert b"bob7" not in members(tmp_path / "m")


def test_a_script_without_spaces_is_split_so_that_no_sentence_is_a_word(tmp_path):
    texts = [f"我的{topic}还没有到{chr(0x4E00 + at)}" for at in range(20) for topic in ("卡", "钱")]
    ranker = wr.CascadeRanker().fit(texts * 2, ["card", "cash"] * 40)
    assert ranker.predict(["钱呢", "卡在哪里"]).tolist() == ["cash", "card"]
    ranker.save(tmp_path / "m")
    assert json.dumps("还没有")[1:-1].encode() not in (content := members(tmp_path / "m"))
    assert "还没有".encode() not in content


@pytest.mark.filterwarnings("error")
def test_other_columns_count_beside_the_words_whatever_their_scale():
    frame = tickets(400)
    is_large, is_web = np.arange(400) % 2 == 0, np.arange(400) % 4 < 2
    frame.insert(0, "amount", np.where(is_large, 9e8, 1e8) + np.arange(400))
    frame.insert(2, "channel", np.where(is_web, "web", "phone"))
    frame.loc[5, ["amount", "text", "channel"]] = None
    frame["category"] = np.where(is_large & is_web, "fraud", frame.category)
    ranker = wr.CascadeRanker().fit(frame)
    rows = [{"text": NEW[0], "amount": each, "channel": "web"} for each in (9e8, 1e8)]
    assert ranker.predict(rows).tolist() == ["fraud", "card"]


@pytest.mark.parametrize(
    "filters", [["StringToWordVector"], ["NominalToString -C 1", "StringToWordVector -L"]]
)
def test_your_own_filter_gets_the_text_though_a_word_is_a_columns_name(filters, tmp_path):
    frame = tickets()
    wr.write(
        wr.Dataset.from_frame(frame.rename(columns={"category": "no word"})), tmp_path / "t.arff"
    )
    line = "weka.filters.unsupervised.attribute." + filters[-1]
    expected = weka_evaluation(
        f'meta.FilteredClassifier -F "{line}" -W weka.classifiers.trees.J48',
        tmp_path / "t.arff",
        3,
    )
    result = wr.cross_validate("J48", frame, folds=3, filters=filters)
    assert result.cascade.accuracy[0] == pytest.approx(expected.pctCorrect())


def test_a_filter_may_drop_the_text_or_work_on_its_words(cli):
    frame = tickets()
    frame.insert(1, "amount", np.arange(120) % 7)
    frame.to_csv("t.csv", index=False)

    def evaluated(*options):
        return cli("evaluate", "t.csv", "-x", "3", *options)

    dropped = evaluated("-F", "Remove -R 1").out
    assert "trees.J48" in dropped
    ignored = evaluated("--ignore", "text").out
    assert dropped.split("===")[4] == ignored.split("===")[4]
    assert "Gain" in dropped.split("===")[4]
    assert "functions.SMO" in evaluated("-F", "AttributeSelection").out
    assert "positions shift" in evaluated("-W", "J48", "-F", "Remove -R 2").err


@pytest.mark.parametrize(
    "removal",
    [
        "RemoveByName -E outcome",
        "RemoveByName -E .*pin.*",
        "RemoveType -T numeric",
        "Remove -R first",
    ],
)
def test_a_filter_that_would_miss_a_texts_words_or_hit_them_is_refused(removal):
    frame = tickets()
    frame.insert(
        0, "outcome", [f"closed {at} as a {label}" for at, label in enumerate(frame.category)]
    )
    with pytest.raises(wr.InputError, match=r"comes after.*ignore"):
        wr.cross_validate("J48", frame, 1, filters=removal)
    wr.cross_validate("J48", frame, 1, folds=2, filters="RemoveByName -E absent")


def test_odd_texts_rank_as_their_words_do():
    ranker = wr.CascadeRanker().fit(
        [*tickets().text, "café", "cafe\u0301"], [*tickets().category, "x", "x"]
    )
    expected = ranker.predict_proba(["café", "pin", "unknown", "unknown"])
    odd = ["cafe\u0301", "pin \ud83d", None, 12345]
    np.testing.assert_array_equal(ranker.predict_proba(odd), expected)
    assert (ranker.predict(odd[:1]), ranker.unfamiliar([None])) == (["x"], [True])
    with pytest.raises(wr.InputError, match="single text in a list"):
        ranker.predict("my pin")


def test_a_string_that_is_an_id_is_not_split_into_words_that_give_the_class_away():
    frame = tickets()
    frame.insert(0, "file", [f"{label}/{at}.txt" for at, label in enumerate(frame.category)])
    data = wr.Dataset.from_frame(frame, types={"file": "string"})
    with pytest.raises(wr.InputError, match=r"its own 'file'.*ignore"):
        wr.cross_validate("J48", data)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"learner": "NaiveBayesMultinomial"},
        {"learner": "NaiveBayesMultinomialText", "method": "prior"},
        {"learner": "SMO -M", "filters": "StringToWordVector -L", "method": "prior"},
        {"learner": by_hand()},
    ],
    ids=["default", "words", "strings", "filter", "pipeline"],
)
def test_a_reason_names_the_word_that_spoke_for_the_class(settings):
    (explanation,) = wr.CascadeRanker(**settings).fit(tickets(200)).explain(NEW[1:])
    first = explanation.reasons[0]
    assert (first.label, first.attributes[0].observed) == ("loan", "mortgage")
    assert "text has 'mortgage': " in str(explanation)


def test_a_words_influence_is_the_probability_without_it():
    frame = tickets()
    pipeline = by_hand().fit(frame.text, frame.category)
    influence = wr.CascadeRanker().fit(frame).explain(NEW[:1])[0].reasons[0].attributes[0]
    expected = pipeline.predict_proba([NEW[0].replace("PIN", "")])[0, 1]
    assert (influence.observed, influence.is_word) == ("PIN", True)
    assert influence.probability_without == pytest.approx(expected)


def test_a_trees_path_names_the_words_that_a_text_has_and_lacks():
    ranker = wr.CascadeRanker("J48").fit(tickets(200))
    conditions = ranker.explain(NEW[1:])[0].reasons[0].rule.conditions
    tests = {each.value: each.operator for each in conditions if each.attribute == "text"}
    assert tests.pop("mortgage") == "has"
    assert set(tests.values()) == {"lacks"}
    assert "text:mortgage" in ranker.graph(path_of=NEW[1:]).dot


def test_a_text_with_no_known_word_is_unfamiliar_and_gets_the_longest_list():
    ranker = wr.CascadeRanker(confidence=0.8).fit(tickets(200))
    rows = [NEW[0], "ingen av ordene er kjent", ""]
    assert ranker.unfamiliar(rows).tolist() == [False, True, True]
    assert np.not_equal(ranker.rank(rows), None).sum(axis=1).tolist() == [1, 4, 4]


def test_an_update_learns_new_words_and_keeps_the_chosen_learner(tmp_path):
    old = tickets()
    wr.CascadeRanker().fit(old).save(tmp_path / "m", data=True)
    new = pd.DataFrame({"text": [f"a thief took it {at}" for at in range(9)], "category": "theft"})
    ranker = wr.load(tmp_path / "m").update(new)
    assert (ranker.learner, ranker.method) == (None, None)
    at_once = wr.CascadeRanker().fit(pd.concat([old, new]))
    np.testing.assert_array_equal(ranker.predict_proba(NEW), at_once.predict_proba(NEW))
    assert ranker.predict(["stop the thief"]).tolist() == ["theft"]


def test_calibration_rows_of_your_own_keep_their_texts_in_a_file(tmp_path):
    given = tickets(300, seed=1)
    ranker = wr.CascadeRanker("J48", k=2, confidence=0.6).fit(tickets(), calibration_data=given)
    ranker.save(tmp_path / "m", data=True)
    asked = {"X": tickets(50, seed=2), "k": 4, "confidence": 0.95}
    assert wr.load(tmp_path / "m").rank(**asked).tolist() == ranker.rank(**asked).tolist()


@pytest.mark.parametrize("length", [2, 8], ids=["labels", "text"])
def test_on_frame_and_a_vectorizer_get_texts_that_training_never_saw(length):
    def shortened(frame):
        topics = frame.category.map(lambda label: TOPICS[label][0])
        return frame.assign(
            text=topics + " " + frame.text.str.split().str[1 - length :].str.join(" ")
        )

    train, test = shortened(tickets(60)), shortened(tickets(20, seed=1))
    train = pd.concat([train, train])
    expected = by_hand().fit(train.text, train.category).predict_proba(test.text)
    words, last = by_hand()
    on_frame = wr.OnFrame(make_pipeline(make_column_transformer((words, "text")), last))
    for learner in (on_frame, by_hand()):
        ranker = wr.CascadeRanker(learner).fit(train)
        for rows in (test, test.to_dict("records")):
            np.testing.assert_allclose(ranker.predict_proba(rows), expected)
        assert length == 2 or ranker.predict({"text": ""}) == ranker.predict({"text": "unknown"})
        result = wr.evaluate(learner, train, test=test)
        np.testing.assert_allclose(result.probabilities[:, np.argsort(result.classes)], expected)


def test_evaluate_plan_and_batch_name_what_they_chose_for_text(cli):
    tickets().to_csv("t.csv", index=False)
    for command in (
        ["evaluate"],
        ["plan", "--confidence", "0.8", "--halves", "1"],
        ["batch", "-o", "out"],
    ):
        done = cli(*command, "t.csv", "-x", "2")
        assert (done.code, done.err) == (0, "")
        assert "LogisticRegression" in done.out
        assert "prior" in done.out.lower()
        assert "Cascade" not in done.out


def test_banking77_from_the_defaults(cli):
    train, test = (shared_file(f"data/field/banking77-{part}.csv.gz") for part in ("train", "test"))
    assert cli("train", train, "-d", "m").code == 0
    assert wr.load("m").score(test) >= 0.89


def test_a_date_beside_text_does_not_outweigh_it_as_the_years_pass(tmp_path):
    frame = tickets(200)
    days = pd.date_range("2024-01-01", periods=len(frame), freq="h")
    frame.insert(0, "opened", days)
    ranker = wr.CascadeRanker().fit(wr.Dataset.from_frame(frame))
    ranker.save(tmp_path / "m")
    at_the_end = ranker.predict_proba(frame.assign(opened=days[-1]))
    later = frame.assign(opened=days + pd.Timedelta(days=700))
    with messages():
        for model in (ranker, wr.load(tmp_path / "m")):
            np.testing.assert_allclose(model.predict_proba(later), at_the_end)
