"""Reaching a ranker inside scikit-learn's pipelines and searches, which pass on no ``rank``."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from wekarank.ranker.estimator import CascadeRanker
from wekarank.support.errors import InputError
from wekarank.support.frames import is_pandas


def rank(estimator: Any, X: Any, **options: Any) -> Any:
    """`CascadeRanker.rank`, through any pipelines and fitted searches around the ranker.

    Parameters
    ----------
    estimator
        A fitted `CascadeRanker`, a ``Pipeline`` that ends in one, or a search over either.
    X
        The rows, as ``estimator.predict`` takes them.
    **options
        Those of `CascadeRanker.rank`.

    Returns
    -------
    numpy.ndarray or pandas.DataFrame
        The lists. With ``as_frame=True`` they have the index of ``X``, whatever the steps do to it.

    Raises
    ------
    InputError
        If the last step is no `CascadeRanker`, or a search was not refitted.
    """
    check_is_fitted(estimator)
    ranker, rows = last_step(estimator, X)
    if not isinstance(ranker, CascadeRanker):
        is_search = hasattr(ranker, "cv_results_")
        way_out = "Fit it with refit=True." if is_search else "End it with a CascadeRanker."
        raise InputError(
            f"estimator ends in {type(ranker).__name__}, which has no lists. {way_out}"
        )
    lists = ranker.rank(rows, **options)
    return lists.set_axis(X.index) if is_pandas(lists) and is_pandas(X) else lists


def last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The final estimator inside any searches and pipelines, and ``X`` as it would get it."""
    if hasattr(estimator, "best_estimator_"):
        return last_step(estimator.best_estimator_, X)
    if isinstance(estimator, Pipeline):
        return last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator, X
