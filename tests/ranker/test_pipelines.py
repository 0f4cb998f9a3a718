import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wekarank as wr

X = wr.read("iris").to_frame()[::-1]
y = X.pop("class")


def test_rank_goes_through_a_search_and_a_pipeline_and_keeps_the_index():
    steps = make_pipeline(StandardScaler(), wr.CascadeRanker(GaussianNB()))
    search = GridSearchCV(steps, {"cascaderanker__k": [2]}, cv=2).fit(X, y)
    scaled = StandardScaler().fit_transform(X)
    expected = wr.CascadeRanker(GaussianNB(), 2).fit(scaled, y).rank(scaled, exclude="Iris-setosa")
    frame = wr.rank(search, X, exclude="Iris-setosa", as_frame=True)
    assert frame.to_numpy().tolist() == expected.tolist()
    assert frame.index.equals(X.index)


def test_an_estimator_without_lists_is_refused():
    with pytest.raises(wr.InputError, match="ends in GaussianNB"):
        wr.rank(make_pipeline(GaussianNB()).fit(X, y), X)
