"""From a Dataset to the items of a selection: strings as tf-idf columns, and the rest coded."""

from dataclasses import replace

import numpy as np

from wekarank.data.coding import Coder
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import by_column, column_of
from wekarank.data.words import Words
from wekarank.submodular._function import Terms
from wekarank.submodular._information import quantile_bins
from wekarank.submodular._inputs import LARGEST_VALUE, Items, first_where, transposed
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError

#: One-hot columns of more cells than this are held sparse, if they are mostly zero.
_DENSE_CELLS = 2**22


class CodedItems:
    """``data`` has its words spelt out. ``sparse_source`` is how the user's data was stored."""

    def __init__(self, source: Dataset) -> None:
        self.words = Words.fit(source)
        self.data, self.is_word = self.words.expand(source), self.words.is_word
        self.sparse_source = source.is_sparse
        if not self.data.feature_indices:
            raise InputError("there is no attribute to go by, other than the class.", source.source)

    def row_items(self, terms: Terms, *, scale: bool) -> Items:
        return Items(self._coded(terms, scale=scale, by_rarity=False)[0], "row")

    def column_items(self, terms: Terms, *, scale: bool) -> Items:
        """One item for each attribute but the class, however many coded columns it has."""
        by_rarity = scale and terms.forbidding_negatives is not None
        matrix, owners = self._coded(terms, scale=scale, by_rarity=by_rarity)
        features = self.data.feature_indices
        starts = np.append(np.searchsorted(owners, features), len(owners))
        items = Items(
            transposed(matrix), "column", None if (np.diff(starts) == 1).all() else starts
        )
        if not terms.needs_class:
            return items
        self.data.require_two_classes()
        return replace(items, y=self.data.y, codes=self._discrete_codes())

    def _coded(self, terms: Terms, *, scale: bool, by_rarity: bool) -> tuple[Matrix, Ints]:
        """Rows × coded columns, and each column's attribute, in rising order."""
        scale = scale and terms.reads_magnitudes
        self._check_values(None if scale else terms.forbidding_negatives)
        positions = np.flatnonzero(~self.is_word)
        plain = self._stored_compactly(self.data.select(positions.tolist()))
        coder = self._coder(plain, scale, shift=terms.forbidding_negatives is not None)
        if by_rarity:
            # Plain indicators would give every nominal attribute the same 1 in every row.
            rarity = np.where(coder.labels < 0, 1, 1 - coder.means)
            coder = replace(coder, factors=coder.factors * rarity)
        matrix, owners = coder.transform(plain), positions[coder.owners]
        if self.is_word.any():
            matrix, owners = self._with_words(matrix, owners)
        if not len(owners):
            raise InputError("no attribute but the class has any values.", self.data.source)
        return matrix, owners

    def _stored_compactly(self, plain: Dataset) -> Dataset:
        from scipy import sparse

        width = sum(max(1, len(attribute.labels)) for attribute in plain.attributes)
        wide = width > 20 * plain.n_attributes and width * plain.n_rows > _DENSE_CELLS
        if self.sparse_source or wide:
            return replace(plain, values=sparse.csr_array(plain.values))
        return replace(plain, values=plain.dense())

    def _coder(self, plain: Dataset, scale: bool, *, shift: bool) -> Coder:
        with np.errstate(over="ignore"):
            coder = Coder.fit(plain, "unit" if scale else "none")
        # A range too narrow to divide by counts as none.
        coder = replace(coder, factors=np.nan_to_num(coder.factors, posinf=0))
        kept = (coder.labels < 0) | (coder.means > 0)
        if self.sparse_source:
            # A column for the implied first label, or a shift, would fill in the zeros.
            kept &= coder.labels != 0
            if not shift:
                coder = replace(coder, offsets=np.zeros_like(coder.offsets))
        return coder.select(kept)

    def _with_words(self, matrix: Matrix, owners: Ints) -> tuple[Matrix, Ints]:
        from scipy import sparse

        words = np.flatnonzero(self.is_word)
        joined = sparse.hstack([sparse.csr_array(matrix), self.data.values[:, words]], format="csr")
        owners = np.concatenate([owners, words])
        order = np.argsort(owners, kind="stable")
        return joined[:, order].sorted_indices(), owners[order]

    def _check_values(self, forbidding_negatives: str | None) -> None:
        features = self.data.feature_indices
        values = self.data.values[:, features]
        found = first_where(values, lambda x: np.abs(x) > LARGEST_VALUE)
        cause = f"values must lie within ±{LARGEST_VALUE:g}. Correct it, or mark it as missing."
        if not found and forbidding_negatives:
            found = first_where(values, lambda x: x < 0)
            cause = (
                f"{forbidding_negatives} needs non-negative values. "
                "Leave scaling on, or use facility-location."
            )
        if found:
            row, column, value = found
            name = self.data.names[features[column]]
            raise InputError(
                f"{name!r} is {value:g} in row {row + 1:,}, and {cause}", self.data.source
            )

    def _discrete_codes(self) -> Matrix:
        """Attributes × rows: labels as they are, presence where sparse, and else quantile bins."""
        from scipy import sparse

        data = self.data
        columns = by_column(data.values)
        rows, codes = [], []
        for index in data.feature_indices:
            values = column_of(columns, index)
            if data.attributes[index].kind == "nominal":
                coded = _with_mode(values)
            elif self.sparse_source or self.is_word[index]:
                coded = (_with_mean(values) != 0).astype(np.intp)
            else:
                coded = quantile_bins(_with_mean(values))
            rows.append(np.flatnonzero(coded))
            codes.append(coded[rows[-1]])
        starts = np.cumsum([0, *map(len, rows)])
        entries = (np.concatenate(codes), np.concatenate(rows), starts)
        return sparse.csr_array(entries, shape=(len(rows), data.n_rows))


def _with_mean(values: Floats) -> Floats:
    missing = np.isnan(values)
    if not missing.any():
        return values
    known = values[~missing]
    # Clipped, since a rounded mean could make a constant column vary.
    return np.where(
        missing, known.mean().clip(known.min(), known.max()) if known.size else 0, values
    )


def _with_mode(values: Floats) -> Ints:
    missing = np.isnan(values)
    mode = np.bincount(values[~missing].astype(np.intp), minlength=1).argmax()
    return np.where(missing, mode, values).astype(np.intp)
