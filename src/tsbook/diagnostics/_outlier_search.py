"""The search for outliers in a series whose ARIMA model is known.

Each possible outlier is a regressor, and its t ratio is that of generalised least squares.
"""

import numpy as np
from scipy import linalg, signal, sparse, stats
from scipy.linalg.lapack import dtbtrs

from .._core.least_squares import orthonormal_basis
from ..arima import ArimaFit
from ..arima._banded import autocovariances

# An outlier of size 1 has the effect decay ** j after j steps.
DECAY = {"additive outlier": 0.0, "temporary change": 0.7, "level shift": 1.0}
KINDS = list(DECAY)
SHIFT = KINDS[-1]
CANDIDATE = 3.0  # the t ratio at which an outlier is tried; it must do better to stay
MAX_SHARE = 0.1  # of the values; with more outliers than this, it is the model that is wrong

Outlier = tuple[int, str]  # its row and its kind


def shapes(outliers: list[Outlier], n: int) -> np.ndarray:
    """A column for each outlier, with its effect on n rows."""
    columns = np.zeros((n, len(outliers)))
    for column, (row, kind) in enumerate(outliers):
        columns[row:, column] = DECAY[kind] ** np.arange(n - row)
    return columns


class Whitener:
    """The linear map that turns a fitted model's series into its innovations.

    The AR factors and the differences leave a moving average, whose covariance is a band matrix.
    Dividing by its Cholesky factor then leaves white noise.
    """

    def __init__(self, fit: ArimaFit) -> None:
        ar, ma = fit._polynomials
        self.n = len(fit.y)
        self.lost = len(ar) - 1
        rows = self.n - self.lost
        lags = np.arange(len(ar))
        self.filter = sparse.diags_array(ar, offsets=self.lost - lags, shape=(rows, self.n)).tocsc()
        band = np.repeat(autocovariances(ma)[:rows, None], rows, axis=1)
        self.root = np.asfortranarray(linalg.cholesky_banded(band, lower=True))
        self.lengths = self._squared_lengths(ar)

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        return dtbtrs(self.root, self.filter @ columns, uplo="L")[0]

    def products(self, whitened: np.ndarray) -> np.ndarray:
        """The inner product of every whitened outlier with each column: by kind, row and column."""
        with_spikes = self.filter.T @ dtbtrs(self.root, whitened, uplo="L", trans="T")[0]
        backwards = [
            signal.lfilter([1], [1, -decay], with_spikes[::-1], 0) for decay in DECAY.values()
        ]
        return np.array(backwards)[:, ::-1]

    def _squared_lengths(self, ar: np.ndarray) -> np.ndarray:
        """The sum of squares of every whitened outlier, by kind and row."""
        rows = self.n - self.lost
        decays = np.array(list(DECAY.values()))[:, None]
        whitened = np.zeros((len(DECAY), rows))
        lengths = np.empty((len(DECAY), self.n))
        for row in reversed(range(self.n)):
            # An outlier is a spike, plus its decay times the same outlier one row later.
            start = max(row - self.lost, 0)
            filtered = ar[max(self.lost - row, 0) :][: rows - start]
            spike = np.full(rows - start, 1e-100)  # this keeps slow subnormal numbers away
            spike[: len(filtered)] = filtered
            whitened[:, start:] *= decays
            whitened[:, start:] += dtbtrs(self.root[:, start:], spike, uplo="L")[0] + 1e-100
            lengths[:, row] = np.einsum("ij,ij->i", whitened[:, start:], whitened[:, start:])
        return lengths


class OutlierSearch:
    """Outliers in y, beside the `fixed` regressors. y may have gaps."""

    def __init__(self, y: np.ndarray, fixed: np.ndarray, whiten: Whitener) -> None:
        self.whiten = whiten
        self.missing = np.isnan(y)
        # A spike at each gap absorbs whatever value stands in there.
        gaps = shapes([(row, KINDS[0]) for row in np.flatnonzero(self.missing).tolist()], len(y))
        self.y = whiten(np.where(self.missing, np.nanmean(y), y)[:, None])[:, 0]
        known = whiten(np.column_stack([gaps, fixed, np.zeros(len(y))]))
        self.basis = orthonormal_basis(known)
        self.y = self._beside_fixed(self.y)
        self.lengths = whiten.lengths - self._explained(self.basis)
        self.df = len(self.y) - self.basis.shape[1]

    def run(self, limit: float) -> list[Outlier]:
        """Add candidates one at a time, then drop those that are not significant.

        Adding many first stops one outlier from hiding another by inflating the variance.
        """
        found: list[Outlier] = []
        while len(found) < MAX_SHARE * self.df:
            best, ratio = self.best_addition(found)
            if ratio < CANDIDATE:
                break
            found.append(best)
        found = self.pruned(found, limit)
        # With the others known, an early choice may have a better date or kind.
        for position in range(len(found)):
            found[position] = self.best_addition(found[:position] + found[position + 1 :])[0]
        return sorted(found)

    def pruned(self, found: list[Outlier], limit: float) -> list[Outlier]:
        """Drop the weakest outlier until every t ratio reaches the limit.

        A level shift needs only to be a candidate, since the caller has a better test for it.
        """
        found = list(found)
        while found:
            limits = [CANDIDATE if kind == SHIFT else limit for _, kind in found]
            margins = abs(self.estimate(found)[1]) / limits
            if margins.min() >= 1:
                break
            del found[margins.argmin()]
        return found

    def critical(self, alpha: float) -> float:
        """Bonferroni's limit, for a test of every kind at every row."""
        return float(stats.t.isf(alpha / (2 * len(KINDS) * self.whiten.n), self.df))

    def estimate(self, found: list[Outlier]) -> tuple[np.ndarray, np.ndarray]:
        """The outliers' sizes and t ratios."""
        x = self._whitened(found)
        inverse = np.linalg.inv(x.T @ x)
        sizes = inverse @ x.T @ self.y
        errors = self.y - x @ sizes
        variance = max(errors @ errors / (self.df - len(found)), 1e-24 * self.y @ self.y)
        return sizes, sizes / np.sqrt(variance * inverse.diagonal())

    def best_addition(self, found: list[Outlier]) -> tuple[Outlier, float]:
        """The outlier that would explain most, and its t ratio with a robust standard deviation."""
        basis = np.linalg.qr(self._whitened(found))[0]
        errors = self.y - basis @ (basis.T @ self.y)
        lengths = self.lengths - self._explained(basis)
        possible = (lengths > 1e-6 * self.whiten.lengths + 1e-9) & ~self.missing
        products = self.whiten.products(errors[:, None])[:, :, 0]
        gains = np.where(possible, abs(products) / np.sqrt(np.maximum(lengths, 1e-9)), 0)
        # At the last row the kinds are the same, and the first of them is taken.
        kind, row = np.argwhere(gains >= (1 - 1e-9) * gains.max())[0]
        spread = stats.median_abs_deviation(errors, scale="normal")
        return (int(row), KINDS[kind]), gains.max() / max(spread, 1e-9 * self.y.std())

    def _whitened(self, found: list[Outlier]) -> np.ndarray:
        if not found:
            return np.empty((len(self.y), 0))
        return self._beside_fixed(self.whiten(shapes(found, self.whiten.n)))

    def _beside_fixed(self, whitened: np.ndarray) -> np.ndarray:
        return whitened - self.basis @ (self.basis.T @ whitened)

    def _explained(self, basis: np.ndarray) -> np.ndarray | float:
        """How much of each outlier's sum of squares some orthonormal columns explain."""
        return (self.whiten.products(basis) ** 2).sum(axis=2) if basis.size else 0.0
