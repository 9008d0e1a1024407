"""The exact Gaussian likelihood of a regression with seasonal ARMA errors, and its gradient.

An ARMA series is w = theta(B) v, where phi(B) v = e is a pure autoregression. Given the data and
the q values of v that come before them, v is known, and its density is a sum of squares. Those
q presample values enter linearly, and so does each missing value. So both are unknowns in a
regression, and integrating them out leaves a determinant. docs/arima.md has the derivation.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from ._polynomials import ONE, Orders, add_past, degrees, divide, factors, lag_matrices, product

PRECISION = 1e-10  # a difference smaller than this share of its terms is mostly rounding error
EMPTY = np.empty(0)


class Evaluation(NamedTuple):
    """The likelihood at some ARMA coefficients, maximised over the regression and the variance."""

    deviance: float  # -2 log-likelihood, less a constant
    variance: float
    # An upper triangle of weights that makes the columns orthonormal under the ARMA model. The
    # regressors and the series come last, after any unknowns.
    whiten: np.ndarray
    ar: np.ndarray  # phi(B) Phi(B^s)
    ma: np.ndarray  # theta(B) Theta(B^s)
    working: tuple[Any, ...]  # intermediate results, which the gradient and the forecast reuse


class Likelihood(ABC):
    """`columns` has a row for each regressor and then the series, all differenced.

    `missing` holds the positions of the gaps before differencing, where any number may stand in.
    `difference` is the polynomial (1 - B)^d (1 - B^s)^D.
    """

    def __init__(
        self,
        columns: np.ndarray,
        missing: np.ndarray,
        difference: np.ndarray,
        orders: Orders,
        period: int,
    ) -> None:
        self.columns = columns
        self.missing = missing
        self.difference = difference
        self.orders = orders
        self.period = period
        self.nobs = columns.shape[1] - len(missing)
        self._prepare()

    @abstractmethod
    def _prepare(self) -> None:
        """Do the work that does not depend on the coefficients."""

    @abstractmethod
    def __call__(self, coefficients: np.ndarray) -> Evaluation | None:
        """Evaluate at phi, theta, Phi, Theta; None if the AR part is not clearly stationary."""

    @abstractmethod
    def gradient(self, evaluation: Evaluation) -> np.ndarray:
        """The derivatives of the deviance with respect to the coefficients."""

    @abstractmethod
    def forecast_ma_side(self, evaluation: Evaluation, steps: int) -> np.ndarray:
        """Forecast what is left of each column after differencing and the AR polynomial.

        Rows for the unknowns come first, and give the error of that forecast. `steps` is at
        least the longest lag.
        """


class FilteredLikelihood(Likelihood):
    """The likelihood by filtering a column for each unknown. It suits a series with few gaps."""

    def _prepare(self) -> None:
        p, q = degrees(self.orders, self.period)
        n = self.columns.shape[1]
        columns = self.columns
        if len(self.missing):
            times = np.arange(n + len(self.difference) - 1)
            self.dummies = 1.0 * (self.missing[:, None] == times)
            differenced = [np.convolve(row, self.difference, "valid") for row in self.dummies]
            columns = np.concatenate([differenced, columns])
        self.unknowns = q + len(self.missing)

        # The presample values' columns are shifts of one impulse, so only that is filtered. It is
        # the first row of the inputs, and zeros in front of each row make room for the shifts.
        self.padding = p + q
        width = self.padding + q + n
        self.inputs = np.zeros((1 + len(columns), width))
        self.inputs[0, self.padding] = 1
        self.inputs[0, self.padding + 1 :] = 1e-100  # subnormal numbers are slow, so avoid them
        self.inputs[1:, self.padding + q :] = columns

        # These pick each column's values, or its first p values, out of the flattened inputs.
        starts = np.concatenate([-np.arange(q), width * np.arange(1, len(self.inputs))])
        self.positions = starts[:, None] + np.arange(self.padding, width)
        self.first = self.positions[:, :p].copy()
        self.lags = np.arange(1, p + 1)
        self.hankel_lags = (self.lags[:, None] + self.lags - 1).ravel()

        # The deviance counts the log of each column's residual sum of squares this many times.
        self.counts = np.zeros(len(starts))
        self.counts[: self.unknowns] = 1
        self.counts[-1] = self.nobs

    def __call__(self, coefficients: np.ndarray) -> Evaluation | None:
        phi, theta, Phi, Theta = parts = factors(coefficients, self.orders, self.period)
        ar = product(phi, Phi)
        ma = product(theta, Theta)
        filtered = divide(self.inputs, ma).ravel()
        e = product(filtered, ar).take(self.positions)
        products = e.dot(e.T)
        deviance = 0.0

        v = H = excess = by_determinant = EMPTY
        if ar is not ONE:
            # A stationary AR has the sum of squares |e|² - |Hv|², where v is its first p values.
            v = filtered.take(self.first)
            T, H = lag_matrices(ar, len(self.lags))
            # Solving with their inverse covariance gives the gradient of its determinant too.
            root, by_determinant, failed = dposv(T.T.dot(T) - H.dot(H), self.lags * ar[1:])
            pivots = root.diagonal().tolist()
            if failed or pivots[-1] ** 2 < PRECISION:  # the last pivot is sigma / sd(v)
                return None
            deviance -= log_determinant(pivots)
            excess = v.dot(H)
            products -= excess.dot(excess.T)

        root, failed = dpotrf(products)
        pivots = root.diagonal().tolist()
        if failed or pivots[-1] ** 2 < PRECISION * e[-1].dot(e[-1]):
            return None
        variance = pivots[-1] ** 2 / self.nobs
        deviance += self.nobs * math.log(variance) + log_determinant(pivots[: self.unknowns])
        working = e, v, parts, filtered, H, excess, by_determinant
        return Evaluation(deviance, variance, dtrtri(root)[0], ar, ma, working)

    def gradient(self, evaluation: Evaluation) -> np.ndarray:
        """The chain rule, applied to the steps of an evaluation in reverse order.

        `by_x` is the derivative of the deviance with respect to x, up to a sign and a factor of 2.
        """
        _, _, whiten, ar, ma, working = evaluation
        e, v, (phi, theta, Phi, Theta), filtered, H, excess, by_determinant = working
        p = len(ar) - 1
        q = len(ma) - 1
        size = len(filtered)
        by_products = (whiten * self.counts).dot(whiten.T)
        by_e = np.bincount(self.positions.ravel(), by_products.dot(e).ravel(), size + p)
        by_filtered = by_e
        by_phi = by_theta = by_Phi = by_Theta = EMPTY
        if p:
            by_excess = by_products.dot(excess)
            by_ar = by_determinant + np.correlate(by_e[p:size], filtered[:-1])
            by_ar -= np.bincount(self.hankel_lags, v.T.dot(by_excess).ravel())[1 : p + 1]
            by_phi, by_Phi = self._by_factor(by_ar, phi, Phi)
            by_filtered = product(by_e, ar[::-1])[p : size + p]
            by_filtered -= np.bincount(self.first.ravel(), by_excess.dot(H).ravel(), size)
        if q:
            # The transpose of a filter is the same filter, run backwards in time.
            by_inputs = divide(by_filtered.reshape(self.inputs.shape)[:, ::-1], ma)[:, ::-1]
            by_inputs[:, : self.padding] = 0
            by_ma = np.correlate(by_inputs.ravel()[q:], filtered[:-1])
            by_theta, by_Theta = self._by_factor(by_ma, theta, Theta)
        return -2.0 * np.concatenate([by_phi, by_theta, by_Phi, by_Theta])

    def _by_factor(
        self, gradient: np.ndarray, ordinary: np.ndarray, seasonal: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """From the gradient in a product's coefficients, the gradients in its two factors."""
        s = self.period
        if seasonal is ONE:
            return gradient, EMPTY
        if ordinary is ONE:
            return EMPTY, gradient[s - 1 :: s]
        return np.correlate(gradient, seasonal), np.correlate(gradient[s - 1 :], ordinary)[::s]

    def forecast_ma_side(self, evaluation: Evaluation, steps: int) -> np.ndarray:
        e = evaluation.working[0]
        ahead = np.zeros((len(e), steps))
        add_past(evaluation.ma, e, ahead)
        if len(self.missing):
            ar = product(evaluation.ar, self.difference)
            add_past(-ar, self.dummies, ahead[len(evaluation.ma) - 1 : self.unknowns])
        return ahead


def log_determinant(pivots: list[float]) -> float:
    """The log of a matrix's determinant, from the diagonal of its Cholesky factor."""
    return 2 * sum(map(math.log, pivots))
