"""arch's variance equations, with what arch lacks: units, the benchmark's start, and one step.

`theta` holds omega and then the alphas, the gammas and the betas, in arch's order.
"""

from typing import Any

import numpy as np
from arch import univariate

MEAN_SIZE = np.sqrt(2 / np.pi)  # E|z| for a normal z, which arch subtracts whatever z is


class _Equation(univariate.volatility.VolatilityProcess):
    """What the two equations share."""

    p: int
    o: int
    q: int

    def variances(
        self, theta: np.ndarray, e: np.ndarray, nobs: int, bounds: np.ndarray
    ) -> np.ndarray:
        """arch's recursion, started from the mean square of the first `nobs` residuals."""
        start = self.backcast_transform(float(np.mean(e[:nobs] ** 2)))
        return self.compute_variance(theta, e, np.empty(len(e)), start, bounds)

    def weights(self, theta: np.ndarray) -> list[np.ndarray]:
        """The alphas, the gammas and the betas."""
        first_beta = 1 + self.p + self.o
        return [theta[1 : 1 + self.p], theta[1 + self.p : first_beta], theta[first_beta:]]

    def weighted_sum(self, theta: np.ndarray, past: list[tuple]) -> Any:
        """The right side of the equation. `past` holds the `terms` of each time, latest last."""
        total = theta[0]
        for kind, weights in enumerate(self.weights(theta)):
            for lag, weight in enumerate(weights, 1):
                total = total + weight * past[-lag][kind]
        return total

    def _theta(self, omega: float, alpha: float, beta: float) -> np.ndarray:
        alphas = np.full(self.p, alpha / self.p)
        betas = np.full(self.q, beta / max(self.q, 1))
        return np.r_[omega, alphas, np.zeros(self.o), betas]


class Garch(univariate.GARCH, _Equation):
    """s² = omega + alpha e² + gamma e² [e < 0] + beta s², with the right side lagged."""

    def terms(self, e: Any, variance: Any) -> tuple:
        """What alpha, gamma and beta multiply."""
        return e**2, e**2 * (e < 0), variance

    def next_variance(self, theta: np.ndarray, past: list[tuple]) -> Any:
        """The variance at the time after `past`."""
        return self.weighted_sum(theta, past)

    def bounds(self, resids: Any) -> list[tuple[float, float]]:
        """arch's, but for its cap of 1 on alpha, which a negative gamma can rightly offset."""
        bounds = super().bounds(resids)
        for lag in range(1, min(self.p, self.o) + 1):
            bounds[lag] = (0, 2)
            bounds[self.p + lag] = (-2, 2)
        return bounds

    def guess(self, alpha: float, beta: float, variance: float) -> np.ndarray:
        """A theta with these sums of the alphas and of the betas, and about this variance."""
        return self._theta((1 - alpha - beta) * variance, alpha, beta)

    def in_units(self, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """The matrix A and vector b for which A theta + b describes `scale` times the returns."""
        matrix = np.eye(self.num_params)
        matrix[0, 0] = scale**2
        return matrix, np.zeros(self.num_params)

    def persistence(self, theta: np.ndarray, shocks: Any) -> float:
        """A gamma counts by the share of the variance that comes from falls."""
        alphas, gammas, betas = self.weights(theta)
        return float(alphas.sum() + gammas.sum() * shocks.partial_moment(2, 0) + betas.sum())

    def long_run_variance(self, theta: np.ndarray, shocks: Any) -> float:
        """The mean of the variance."""
        return float(theta[0] / (1 - self.persistence(theta, shocks)))


class Egarch(univariate.EGARCH, _Equation):
    """log s² = omega + alpha (|z| - √(2/π)) + gamma z + beta log s², with the right side lagged."""

    def terms(self, e: Any, variance: Any) -> tuple:
        """What alpha, gamma and beta multiply."""
        z = e / np.sqrt(variance)
        return abs(z) - MEAN_SIZE, z, np.log(variance)

    def next_variance(self, theta: np.ndarray, past: list[tuple]) -> Any:
        """The variance at the time after `past`."""
        return np.exp(self.weighted_sum(theta, past))

    def guess(self, alpha: float, beta: float, variance: float) -> np.ndarray:
        """A theta with these sums of the alphas and of the betas, and about this variance."""
        return self._theta((1 - beta) * np.log(variance), alpha, beta)

    def in_units(self, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """As for `Garch`. Here omega gains (1 - the sum of the betas) log(scale²)."""
        matrix = np.eye(self.num_params)
        matrix[0, 1 + self.p + self.o :] = -np.log(scale**2)
        offset = np.zeros(self.num_params)
        offset[0] = np.log(scale**2)
        return matrix, offset

    def persistence(self, theta: np.ndarray, shocks: Any) -> float:
        """The sum of the betas."""
        return float(self.weights(theta)[2].sum())

    def long_run_variance(self, theta: np.ndarray, shocks: Any) -> float:
        """The geometric mean of the variance. With t shocks its ordinary mean is infinite."""
        mean_size = -2 * shocks.partial_moment(1, 0)
        intercept = theta[0] + self.weights(theta)[0].sum() * (mean_size - MEAN_SIZE)
        return float(np.exp(intercept / (1 - self.persistence(theta, shocks))))
