"""The class by default, ids, and columns of names or sentences."""

import json
import re
import shlex

import pandas as pd
import pytest

import wekarank as wr
from tests.data.tables import messages
from wekarank import Dataset, InputError, read
from wekarank.data.bundled import bundled_names

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def table(heading, row, n_rows=24):
    return heading + "\n" + "".join(f"{row(n)}\n" for n in range(n_rows))


CLASS_FIRST = table("class,x,site", lambda n: f"{'ab'[n % 2]},{n / 4},{'pqr'[n % 3]}")
MEKA = table(
    "@relation 'tunes: -C 2'\n@attribute sad {0,1}\n@attribute calm {0,1}\n"
    "@attribute key {c,d}\n@data",
    lambda n: f"{n % 2},{n // 2 % 2},{'cd'[n // 4 % 2]}",
)
#: A file, the cause, the other column, and the last.
DOUBTFUL = [
    (CLASS_FIRST, "named 'class' is not the last", "class", "site"),
    (table("x,Target,y", lambda n: f"{n},{'ab'[n % 2]},{n / 4}"), "'Target'", "Target", "y"),
    (table("kind,age", lambda n: f"{'ab'[n % 2]},{n % 11}"), "11 different numbers", "kind", "age"),
    (
        table("kind,who", lambda n: f"{'ab'[n % 2]},p{n % 13}"),
        "13 labels in 24 rows",
        "kind",
        "who",
    ),
    (
        table("x,tree,,", lambda n: f"{n / 4},{'ab'[n % 2]},,{'' if n % 9 else 'checked'}"),
        "no heading",
        "tree",
        "column3",
    ),
    (
        table(
            "x,tree,notes", lambda n: f"{n / 4},{'ab'[n % 2]},{['seen', 'ill', '', '', ''][n % 5]}"
        ),
        "empty in 14 of 24 rows",
        "tree",
        "notes",
    ),
    (MEKA, "MEKA, whose targets are 'sad', 'calm'", "sad", "key"),
]


@pytest.mark.parametrize(("text", "cause", "other", "last"), DOUBTFUL)
def test_a_doubtful_last_column_stops_and_both_choices_work(saved, cli, text, cause, other, last):
    path = saved(text)
    with pytest.raises(InputError, match=f"{cause}.*='{other}', or use class_attribute='last'"):
        read(path)
    assert read(path, class_attribute="last").class_attribute.name == last
    stopped = cli("convert", path, "out.arff")
    assert stopped.code == 2
    choices = re.findall(r"-c (\w+)", stopped.err)
    assert [cli("info", path, "-c", c, "--json").json["class"] for c in choices] == [other, last]
    assert cli("convert", path, "out.arff", "-c", "last").code == 0

    looked = cli("info", path, "--json")
    assert looked.json["class"] == last
    assert re.search(f"Warning: .*{cause}", looked.err)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("kind,size\na,1.5\nb,2.5\na,3.5\n", {}),
        ("label,x,class\na,1,p\nb,2,q\n", {}),
        (table("kind,age", lambda n: f"{'ab'[n % 2]},{n % 10}"), {}),
        (table("kind,who", lambda n: f"{'ab'[n % 2]},p{n % 12}"), {}),
        (table("kind,class", lambda n: f"{'ab'[n % 2]},{n % 11}"), {}),
        (table("x,digit", lambda n: f"{n / 4},{n % 11}"), {}),
        (table("kind,tree", lambda n: f"{'ab'[n % 2]},{['ash', 'elm', '', ''][n % 4]}"), {}),
        (table("kind,class", lambda n: f"{'ab'[n % 2]},{'' if n % 9 else 'ash'}"), {}),
        (DOUBTFUL[2][0], {"types": {"age": "nominal"}}),
        (CLASS_FIRST, {"ignore": "class"}),
        (MEKA, {"ignore": "sad,key"}),
        ("1.5,a\n2.5,b\n", {}),
        ("label\tx\tc\nd\tc\td\n\t\tclass\na\t1\tp\nb\t2\tq\n", {}),
    ],
)
def test_an_ordinary_last_column_is_the_class(saved, text, options):
    with messages() as said:
        data = read(saved(text), **options)
    assert data.class_index == data.n_attributes - 1
    assert not [each for each in said if "class_attribute" in each or "MEKA" in each]


def test_bundled_sets_are_read_in_silence():
    with messages() as said:
        for name in bundled_names():
            Dataset.from_frame(read(name).to_frame())
    assert said == []


def test_mekas_other_targets_are_noted_once_a_class_is_chosen(saved):
    with messages() as said:
        read(saved(MEKA), class_attribute="sad")
        read(saved(MEKA), class_attribute="sad", ignore="calm")
    assert [each.split(": ", 1)[1] for each in said] == [
        "MEKA's other targets count as features: 'calm'."
    ]


@pytest.mark.parametrize(("text", "cause", "other", "last"), DOUBTFUL[:4])
def test_a_frame_stops_as_its_file_does(saved, text, cause, other, last):
    frame = pd.read_csv(saved(text))
    with pytest.raises(InputError, match=f"{cause}.*'{other}'"):
        Dataset.from_frame(frame)
    assert Dataset.from_frame(frame, class_attribute="last").class_attribute.name == last


def test_liacs_content_stops_too(saved):
    content = read(saved(CLASS_FIRST), class_attribute=None).to_liac()
    with pytest.raises(InputError, match="named 'class'"):
        Dataset.from_liac(content)
    assert Dataset.from_liac(content, class_attribute="last").class_index == 2
    with pytest.raises(InputError, match="there is no attribute"):
        Dataset.from_liac({"attributes": [], "data": []})


def test_the_default_is_not_a_column_named_last():
    frame = pd.DataFrame({"first": ["a", "b"], "last": ["c", "d"], "team": ["p", "q"]})
    assert Dataset.from_frame(frame).class_attribute.name == "team"


@pytest.mark.parametrize(
    "command",
    ["evaluate", "train -d m.model", "plan", "bireduct", "select --rows 4", "irt", "evolve"],
)
def test_every_command_stops(saved, cli, command):
    name, *rest = command.split()
    done = cli(name, saved(CLASS_FIRST), *rest)
    assert (done.code, "-c class, or use -c last" in done.err) == (2, True)


def test_the_thesis_protocol_takes_the_last_column(saved, cli, tmp_path):
    path, sites = saved(CLASS_FIRST), ["p", "q", "r"]
    thesis = ("-x", 2, "--protocol", "thesis", "--json")
    assert cli("evaluate", path, *thesis).json["classes"] == sites
    assert cli("evaluate", path, *thesis, "-c", "class").json["classes"] == ["a", "b"]
    for number, data in enumerate([path, pd.read_csv(path)]):
        with pytest.raises(InputError, match="no class was chosen"):
            wr.cross_validate("ZeroR", data, folds=2)
        assert list(wr.cross_validate("ZeroR", data, folds=2, protocol="thesis").classes) == sites
        assert list(wr.evaluate("ZeroR", data, test=data, protocol="thesis").classes) == sites
        options = {"folds": 2, "protocol": "thesis", "reports": False}
        batch = wr.run_batch([data], "ZeroR", tmp_path / str(number), **options)
        assert (batch.counts["computed"], batch.counts["failed"]) == (1, 0)


def test_a_batch_stops_for_that_file_and_resumes_with_a_choice(saved, cli):
    path, flags = saved(CLASS_FIRST), ("-W", "ZeroR", "-x", 2, "-o", "out")
    stopped = cli("batch", path, "iris", *flags)
    assert (stopped.code, "-c class, or use -c last" in stopped.err) == (1, True)
    assert "1 computed, 1 already stored" in cli("batch", path, "iris", *flags, "-c", "last").out
    lines = f'data = ["{path.name}"]\nlearners = ["ZeroR"]\nfolds = 2\n'
    assert cli("batch", saved(lines, "a.toml"), "-o", "out").code == 1
    chosen = saved(lines + '[read_options]\nclass_attribute = "last"\n', "b.toml")
    assert "0 computed, 1 already stored" in cli("batch", chosen, "-o", "out").out
    (path.parent / "sets").mkdir()
    saved(CLASS_FIRST, "sets/table.csv")
    experiment = {"classifier": "ZeroR", "directory": "sets", "metaranker": True}
    original = saved(json.dumps({"experiments": [experiment]}), "c.json")
    assert "0 failed" in cli("batch", original, "-o", "original").out


def noise(name="PassengerId", spell=str):
    """The classes come in runs, and only the id tells them."""
    return table(f"{name},x,c", lambda n: f"{spell(n)},1,{'ab'[n // 12]}")


def top_1(done):
    return done.json["cascade"]["accuracy"][0]


@pytest.mark.parametrize(
    ("name", "spell", "kind"),
    [
        ("PassengerId", str, "numeric"),
        ("#", lambda n: n * 7 % 24, "numeric"),
        ("who is it", "Ann B{}".format, "nominal"),
    ],
)
def test_an_id_stops_and_each_way_out_works(saved, cli, name, spell, kind):
    path = saved(noise(name, spell))
    stopped = cli("evaluate", path, "-x", 2)
    ways = re.search(r"Use (.*) or (.*) to leave it out, or (.*) to learn", stopped.err).groups()
    expected = [["--ignore", name], ["--id", name], ["--type", f"{name}={kind}"]]
    assert (stopped.code, list(map(shlex.split, ways))) == (2, expected)
    for way in [*expected, ["--group", name]]:
        done = cli("evaluate", path, "-x", 2, *way)
        assert (done.code, "its own" in done.err) == (0, False)
    assert (cli("info", path).code, cli("convert", path, "out.arff").code) == (0, 0)
    assert read("out.arff").n_attributes == 3
    wr.cross_validate("ZeroR", path, folds=2, group=name)
    wr.CascadeRanker("ZeroR", k=2, group=name, confidence=0.5).fit(path)
    wr.cross_validate("ZeroR", pd.read_csv(path), folds=2)


@pytest.mark.parametrize(
    "command",
    ["train -d m", "plan", "bireduct", "select --rows 4", "irt", "evolve", "batch -o out"],
)
def test_commands_without_the_id_flag_do_not_offer_it(saved, cli, command):
    name, *rest = command.split()
    done = cli(name, saved(noise()), *rest)
    assert done.code
    assert "Use --ignore PassengerId to leave it out" in done.err


@pytest.mark.parametrize("name", ["Ticket", "Ticket #", "Ticket number", "OrderNo", "case-id"])
def test_a_ticket_number_is_an_id_under_its_usual_names(saved, cli, name):
    path = saved(noise(name))
    assert "an id can give the class away" in cli("train", path, "-d", "m").err
    assert "to leave it out, use --ignore" in cli("info", path).err


def test_python_is_told_of_every_id_at_once(saved):
    path = saved(table("id,who,x,c", lambda n: f"{n},p{n},1,{'ab'[n % 2]}"))
    with pytest.raises(InputError) as caught:
        wr.cross_validate("ZeroR", path)
    assert str(caught.value).endswith(
        "Read the file with ignore=['id', 'who'] to leave it out, "
        "or types={'id': 'numeric', 'who': 'nominal'} to learn from it."
    )


@pytest.mark.parametrize(
    "text",
    [
        noise("age"),
        noise("id", lambda n: n / 2),
        noise("id", lambda n: min(n, 22)),
        noise("said", "it rained on day {}".format),
        table("id,x,c", lambda n: f"{n},1,{'ab'[n % 2]}", 19),
    ],
)
def test_what_is_no_id(saved, text):
    assert read(saved(text)).n_attributes == 3


@pytest.mark.parametrize("test", ["-x 2", "-T table.csv", "-split-percentage 50"])
def test_an_id_is_no_feature(saved, cli, test):
    run = ["evaluate", saved(noise(), "table.csv"), *test.split(), "--json"]
    without = top_1(cli(*run, "--ignore", 1))
    assert without <= 50 < 80 < top_1(cli(*run, "--type", "1=numeric"))
    for way in ("--id 1", "--id PassengerId --rankings r.csv", "--id 1 --type 1=numeric"):
        assert top_1(cli(*run, *way.split())) == without
    assert list(pd.read_csv("r.csv").eval("row - PassengerId").unique()) == [1]


def test_an_id_stays_the_class_or_the_group(saved, cli):
    path = saved(table("site,x,c", lambda n: f"s{n % 4},{n // 12},{'ab'[n // 12]}"))
    run = ["evaluate", path, "-x", 2, "--json", "--rankings", "r.csv"]
    assert top_1(cli(*run, "--id", "site", "--group", "site")) == 100
    assert set(pd.read_csv("r.csv").groupby("site")["fold"].nunique()) == {1}
    assert "With --id, give --group the column's name" in cli(*run, "--id", 1, "--group", 2).err
    assert "--id names the last column. Choose one with -c x," in cli(*run, "--id", "c").err
    assert cli(*run, "--id", "c", "-c", "last").json["classes"] == ["a", "b"]
    assert cli(*run, "--id", "c", "-c", "x").json["classes"] == ["0", "1"]
    assert cli(*run, "--id", "site", "-c", 3).json["classes"] == ["a", "b"]


def test_an_id_does_not_shift_a_filter_in_silence(saved, cli):
    done = cli("evaluate", saved(noise()), "--id", 1, "-F", "Remove -R 2")
    assert (done.code, "positions shift where --id takes" in done.err) == (2, True)


def test_a_test_file_may_have_ids_of_its_own_but_no_other_column_is_lost(saved, cli):
    test = saved(table("tag,id,x,c", lambda n: f"t{n},{n},1,{'ab'[n // 12]}"), "test.csv")
    run = ["evaluate", saved(noise("id")), "-T", test, "--json", "--rankings", "r.csv"]
    assert top_1(cli(*run, "--id", "tag,id")) == 50
    assert pd.read_csv("r.csv")["tag"][3] == "t3"
    assert "--id names 'id' here, but 'tag' in the test file" in cli(*run, "--id", 1).err
    run[1] = saved(noise("ID"))
    assert "--id names no column here" in cli(*run, "--id", "id", "--type", "ID=numeric").err


def test_short_texts_beside_other_features_get_one_note(saved):
    path = saved(table("said,x,c", lambda n: f"day {n or 1},{n / 4},{'ab'[n % 2]}"))
    with messages() as said:
        read(path)
    assert said == [
        f"{path}: nearly every row has its own value of 'said'"
        f" (for text, use types={{'said': 'string'}})."
    ]


def test_labels_of_one_row_each_stop_where_they_are_all_the_features(saved, cli):
    path = saved(table("my text,c", lambda n: f"{['wet', 'dry'][n % 2]} day {n},{'ab'[n % 2]}"))
    stopped = cli("evaluate", path, "-x", 2)
    found = re.search(r"For text, use (.*); for labels, (.*)\.", stopped.err)
    as_text = shlex.split(found[1])
    assert (
        cli("evaluate", path, "-x", 2, *as_text, "--json").json["methods"]["prior"]["accuracy"][0]
        == 100
    )
    assert cli("evaluate", path, "-x", 2, *shlex.split(found[2])).code == 0
    assert (cli("info", path).code, cli("convert", path, "out.arff").code) == (0, 0)


def test_day_numbers_are_numbers_in_silence(saved):
    with messages() as said:
        data = read(saved("date,c\n45292,p\n45300,q\n"))
    assert (data.values[0, 0], said) == (45292, [])


def test_a_note_points_at_the_line_that_read_the_file(saved):
    path = saved("Grove survey\n\ngirth;tree\n1,5;ash\nNA;elm\n7,25;ash\n")
    with pytest.warns(wr.WekarankWarning) as said:
        read(path)
    assert {each.filename for each in said} == {__file__}
