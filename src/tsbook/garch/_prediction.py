"""The future of a fitted variance equation, one step at a time.

arch's own forecasts hold every simulated path in memory, and its formula takes z to be symmetric.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import interpolate, signal, special

from ._shocks import Shocks
from ._variance import Egarch, Garch

PATHS = 10_000


@dataclass(frozen=True, eq=False)
class Future:
    """What the future depends on: the estimates, and the last residuals and their variances."""

    equation: Garch | Egarch
    theta: np.ndarray
    ar: np.ndarray
    shocks: Shocks
    resid: np.ndarray
    variance: np.ndarray

    def paths(self, draws: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each step's draws of z: each path's variance, and the error of its mean forecast."""
        past = self._past()
        errors: list = [0.0] * len(self.ar)
        for z in draws:
            variance = self.equation.next_variance(self.theta, past)
            e = np.sqrt(variance) * z
            error = e + sum(phi * earlier for phi, earlier in zip(self.ar, errors, strict=True))
            yield variance, error
            past = [*past[1:], self.equation.terms(e, variance)]
            errors = [error, *errors][:-1]

    def forecast(self, steps: int, alpha: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The variance of each shock, and the standard deviation and two limits of each error."""
        tails = np.array([alpha / 2, 1 - alpha / 2])
        variance = np.empty(steps)
        limits = np.empty((steps, 2))
        variance[0] = self.equation.next_variance(self.theta, self._past())
        if steps > 1:
            for step, (variances, errors) in enumerate(self.paths(self._even_draws(steps))):
                variance[step] = np.mean(variances)
                limits[step] = np.quantile(errors, tails)
        limits[0] = np.sqrt(variance[0]) * self.shocks.quantile(tails)
        if isinstance(self.equation, Garch):
            variance = self._expected_variances(steps)
        psi = signal.lfilter([1], np.r_[1, -self.ar], signal.unit_impulse(steps))
        se = np.sqrt(signal.convolve(psi**2, variance)[:steps])
        return variance, se, limits

    def _expected_variances(self, steps: int) -> np.ndarray:
        """GARCH is linear, so each term still to come is replaced by its expectation."""
        share_of_falls = self.shocks.partial_moment(2, 0)
        past = self._past()
        variances = []
        for _ in range(steps):
            variance = self.equation.next_variance(self.theta, past)
            variances.append(variance)
            past = [*past[1:], (variance, share_of_falls * variance, variance)]
        return np.array(variances)

    def _even_draws(self, steps: int) -> Iterator[np.ndarray]:
        """Evenly spaced quantiles of z, shuffled at each step, and the same at every call."""
        normal = special.ndtri((np.arange(PATHS) + 0.5) / PATHS)
        # Quantiles of t are slow to compute, but are a smooth function of the normal's.
        knots = np.linspace(normal[0], normal[-1], 200)
        z = interpolate.CubicSpline(knots, self.shocks.quantile(special.ndtr(knots)))(normal)
        rng = np.random.default_rng(0)
        return (rng.permutation(z) for _ in range(steps))

    def _past(self) -> list[tuple]:
        longest = max(self.equation.p, self.equation.o, self.equation.q)
        return list(map(self.equation.terms, self.resid[-longest:], self.variance[-longest:]))
