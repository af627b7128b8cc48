"""Fills in a missing number with what the row's other numbers suggest."""

from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer

MOST_COLUMNS = 500  # a wider table gets the means, because the work grows with the cube
MOST_ROWS = 100_000  # enough to measure the correlations
CELLS_AT_A_TIME = 5_000_000
PENALTY = 1e-4


class RegressionImputer(SimpleImputer):
    """A SimpleImputer that then replaces each mean with a linear regression's estimate.

    The mean makes rows that cannot be, such as a stay that ends before it starts. A model that has
    learned the difference of two such columns then answers wildly.
    """

    def fit(self, X: Any, y: Any = None) -> "RegressionImputer":
        super().fit(X, y)
        self.precision_ = None
        if 1 < self.n_features_in_ <= MOST_COLUMNS and self.keep_empty_features:
            values = np.asarray(X, float)[:: 1 + len(X) // MOST_ROWS]
            deviations = np.nan_to_num(values - self.statistics_)
            spread = deviations.std(axis=0)
            self.scale_ = np.where(spread > 0, spread, 1)
            z = deviations / self.scale_
            self.limits_ = z.min(axis=0), z.max(axis=0)
            # With few rows for each column, correlations are mostly luck, so shrink them.
            penalty = PENALTY + (z.shape[1] / len(z)) ** 2
            self.precision_ = np.linalg.inv(z.T @ z / len(z) + penalty * np.eye(z.shape[1]))
        return self

    def transform(self, X: Any) -> Any:
        filled = super().transform(X)
        missing = np.isnan(np.asarray(X, float))
        if self.precision_ is None or not missing.any():
            return filled
        values, counts = np.array(filled), missing.sum(axis=1)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            size = max(1, CELLS_AT_A_TIME // (count * missing.shape[1]))
            for rows in np.split(alike, range(size, len(alike), size)):
                columns = np.nonzero(missing[rows])[1].reshape(len(rows), count)
                numbers = values[rows, : missing.shape[1]]
                values[rows[:, None], columns] += self.corrections(numbers, columns)
        return values

    def corrections(self, numbers: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """How far each row's missing `columns` probably lie from their means.

        This is the conditional mean of a normal distribution, kept within the training range.
        """
        assert self.precision_ is not None
        pulls = (numbers - self.statistics_) / self.scale_ @ self.precision_
        among_missing = self.precision_[columns[:, :, None], columns[:, None, :]]
        z = -np.linalg.solve(among_missing, np.take_along_axis(pulls, columns, axis=1)[..., None])
        low, high = self.limits_
        return np.asarray(np.clip(z[..., 0], low[columns], high[columns]) * self.scale_[columns])
