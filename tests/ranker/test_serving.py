"""The web back end of docs/serving.md, taken from that page."""

import json
import logging
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import wekarank as wr
from tests.helpers import ROOT

GLASS = wr.read("glass")
ROWS = GLASS.to_frame().iloc[::4, :-1].to_dict("records")


@pytest.fixture
def serve(tmp_path):
    def app_of(ranker, **saving):
        namespace, page = {}, (ROOT / "docs" / "serving.md").read_text()
        exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], namespace)
        ranker.save(tmp_path / "served.model", **saving)
        return namespace["create_app"](tmp_path / "served.model")

    yield app_of
    logging.captureWarnings(False)


@pytest.mark.parametrize("has_rows", [False, True])
def test_requests_at_once_get_the_answers_of_one_call(serve, has_rows):
    ranker = wr.CascadeRanker("J48", 3, confidence=0.8).fit(GLASS)
    app = serve(ranker, data=has_rows)
    struck = [[GLASS.classes[0]] if at % 2 else [] for at in range(len(ROWS))]

    def ask(row, exclude):
        return app.test_client().post("/rank", json={"row": row, "exclude": exclude}).json

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, ROWS, struck))
    assert answers == list(map(ask, ROWS, struck))
    lists = ranker.rank(ROWS[::2]).tolist()
    assert [each["ranking"] for each in answers[::2]] == [[*filter(None, row)] for row in lists]
    for answer in answers:
        assert [reason["class"] for reason in answer["reasons"]] == answer["ranking"]


def test_bad_input_is_a_400_that_names_the_fault(serve):
    client = serve(wr.CascadeRanker("sklearn.DecisionTreeClassifier", 2).fit(GLASS)).test_client()
    row = ROWS[0]
    for body, words in [
        ("{", "Send JSON"),
        ([row], "Send JSON"),
        ({"row": "glass"}, "Send JSON"),
        ({"row": {"RI": 1.5}}, "'Na'"),
        ({"row": row | {"Na": "much"}}, "'Na'"),
        ({"row": row | {"Na": [1]}}, "'Na'"),
        ({"row": row | {"Na": 1e308}}, "too large"),
        ({"row": row, "exclude": ["teapot"]}, "no such class"),
        ({"row": row, "exclude": [[[1]]]}, "in place of a class"),
        ({"row": row, "exclude": GLASS.classes}, "every class"),
    ]:
        text = body if isinstance(body, str) else json.dumps(body)
        response = client.post("/rank", data=text, content_type="application/json")
        assert response.status_code == 400
        assert words in response.json["error"]
    assert client.post("/rank", json={"row": dict.fromkeys(row)}).json["unfamiliar"]


def test_a_confidence_too_large_for_a_float_is_bad_input():
    with pytest.raises(wr.InputError, match="confidence must be above 0"):
        wr.CascadeRanker("J48", confidence=10**400).fit(GLASS)
