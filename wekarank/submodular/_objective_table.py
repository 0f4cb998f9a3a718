"""From a function's description and the items to an objective."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wekarank.submodular._entry_sums import (
    DenseFeatureBased,
    FeatureBased,
    MaxCoverage,
    SetCover,
    SparseFacilityLocation,
)
from wekarank.submodular._function import FUNCTIONS, METRICS, Function, Terms
from wekarank.submodular._information import (
    LeastInformation,
    MutualInformation,
    PairInformation,
    discretize,
)
from wekarank.submodular._inputs import Items, as_csr, as_matrix, first_where
from wekarank.submodular._objective import Custom, Grouped, Mixture, Objective, SetFunction
from wekarank.submodular._pairwise import (
    FacilityLocation,
    GraphCut,
    Herding,
    LogDeterminant,
    SaturatedCoverage,
    neighbor_graph,
)
from wekarank.submodular._similarity import Similarity, Stored, measure, stored_if_small
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError

#: Comparing every pair of more items than this would take hours.
MOST_COMPARED_ITEMS = 500_000


def check_against(terms: Terms, items: Items) -> Terms:
    """Refuse a function that does not suit the items. Supplied similarities become matrices."""
    name = terms.forbidding_negatives
    if name and (found := first_where(items.matrix, lambda x: x < 0)):
        row, column = found[:2] if items.axis == "row" else found[1::-1]
        raise InputError(
            f"{name} needs non-negative values, but X[{row}, {column}] is {found[2]:g}. "
            "Scale the columns to 0..1, or use facility-location."
        )
    return Terms(tuple((weight, _with_matrix(part, items)) for weight, part in terms.parts))


def restricted(terms: Terms, rows: Ints) -> Terms:
    """Checked terms for some of the items."""

    def cut(part: Function | SetFunction) -> Function | SetFunction:
        if isinstance(part, Function) and _is_supplied(part):
            return replace(part, similarity=part.similarity[rows][:, rows])
        return part

    return Terms(tuple((weight, cut(part)) for weight, part in terms.parts))


def build(terms: Terms, items: Items) -> Objective:
    """The objective of checked terms, with nothing chosen."""
    parts = [(weight, _whole_items(part, items)) for weight, part in terms.parts]
    return parts[0][1] if len(parts) == 1 and parts[0][0] == 1 else Mixture(parts)


def information(items: Items) -> MutualInformation:
    assert items.y is not None
    known = np.flatnonzero(items.y >= 0)
    if len(np.unique(items.y[known])) < 2:
        raise InputError("the rows have only one class, so no column can tell anything about it.")
    codes = discretize(items.matrix) if items.codes is None else items.codes
    return MutualInformation(codes[:, known], items.y[known])


def _whole_items(part: Function | SetFunction, items: Items) -> Objective:
    if isinstance(part, Function) and FUNCTIONS[part.name].needs_class:
        from_pairs = {"jmi": PairInformation, "cmim": LeastInformation}.get(part.name)
        return from_pairs(information(items), items.count) if from_pairs else information(items)
    objective = _of_rows(part, items.matrix)
    return objective if items.group_starts is None else Grouped(objective, items.group_starts)


def _of_rows(part: Function | SetFunction, matrix: Matrix) -> Objective:
    if not isinstance(part, Function):
        return Custom(part, matrix)
    if part.name == "feature-based":
        settings = part.concave or "sqrt", _feature_weights(part, matrix.shape[1])
        if DenseFeatureBased.suits(matrix):
            return DenseFeatureBased(matrix, *settings)
        return FeatureBased(as_csr(matrix), *settings)
    if part.name == "max-coverage":
        values = as_csr(matrix != 0 if part.binarize else matrix)
        return SetCover(values) if values.data.min(initial=1) >= 1 else MaxCoverage(values)
    similarity, alpha = _similarity(part, matrix), 1 if part.alpha is None else part.alpha
    makers: dict[str, Callable[[], Objective]] = {
        "facility-location": lambda: _facility_location(part, similarity),
        "saturated-coverage": lambda: SaturatedCoverage(similarity),
        "graph-cut": lambda: GraphCut(similarity, alpha),
        "sum-redundancy": lambda: GraphCut(similarity, 0),
        "log-determinant": lambda: LogDeterminant(similarity, alpha),
        "herding": lambda: Herding(similarity),
    }
    return makers[part.name]()


def _facility_location(part: Function, similarity: Similarity) -> Objective:
    if part.neighbors is not None:
        rebase = not _is_supplied(part) and part.similarity in (None, "euclidean")
        graph = neighbor_graph(similarity, part.neighbors, rebase=rebase)
        return SparseFacilityLocation(graph)
    if isinstance(similarity, Stored) and not isinstance(similarity.matrix, np.ndarray):
        return SparseFacilityLocation(similarity.matrix)
    return FacilityLocation(stored_if_small(similarity))


def _similarity(part: Function, matrix: Matrix) -> Similarity:
    if _is_supplied(part):
        return Stored(part.similarity)
    if matrix.shape[0] > MOST_COMPARED_ITEMS:
        raise InputError(
            f"{part.name} compares every pair of items, and takes at most "
            f"{MOST_COMPARED_ITEMS:,}, not {matrix.shape[0]:,}. Use feature-based, or a sample."
        )
    return measure(matrix, str(part.similarity or FUNCTIONS[part.name].similarity))


def _is_supplied(part: Function) -> bool:
    named = isinstance(part.similarity, str) and part.similarity in METRICS
    return part.similarity is not None and not named


def _with_matrix(part: Function | SetFunction, items: Items) -> Function | SetFunction:
    if not isinstance(part, Function) or not _is_supplied(part):
        return part
    precomputed = isinstance(part.similarity, str)
    matrix = items.matrix if precomputed else as_matrix(part.similarity, "similarity")
    n = items.matrix.shape[0]
    if matrix.shape != (n, n):
        raise InputError(
            f"the similarity matrix must be {n} × {n}, one row and column for each {items.axis} "
            f"to choose from, but it is {matrix.shape[0]} × {matrix.shape[1]}."
        )
    if found := first_where(matrix, lambda x: x < 0):
        raise InputError(
            f"similarities must not be negative, but entry [{found[0]}, {found[1]}] is "
            f"{found[2]:g}. Square them, or subtract the least."
        )
    if abs(matrix - matrix.T).max() > 1e-9 * matrix.max():
        raise InputError("the similarity matrix must be symmetric. Average it with its transpose.")
    return replace(part, similarity=matrix)


def _feature_weights(part: Function, n_features: int) -> Floats | None:
    if part.weights is None:
        return None
    weights = np.asarray(part.weights)
    if weights.shape != (n_features,):
        raise InputError(
            f"weights must hold one number for each of the {n_features:,} features, "
            f"but its shape is {weights.shape}."
        )
    if weights.dtype.kind not in "biuf" or not ((weights >= 0) & (weights <= 1e30)).all():
        raise InputError("weights must be numbers from 0 to 1e30.")
    return weights.astype(np.float64)
