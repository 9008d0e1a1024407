"""The likelihood of several ETS models on one series, as a problem of least squares.

With multiplicative errors, minus twice the log-likelihood is n log(sum of squared relative
errors) + 2 sum log(fitted), apart from a constant. Multiplying each relative error by the geometric
mean of the fitted values makes that n log(sum of squares), as it is with additive errors.

A point has the coordinates alpha, beta / alpha, gamma / (1 - alpha) and phi, whose limits form a
box, and then the initial level, slope and seasonal values. The last coordinate is the sum of the
seasonal values, which is never estimated. The series is divided by its mean size, so that nothing
depends on its units.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._forms import Form
from ._recursion import System, smooth

ALPHA, BETA, GAMMA, PHI, LEVEL, SLOPE, SEASONS = range(7)
POSITIONS = {"alpha": ALPHA, "beta": BETA, "gamma": GAMMA, "phi": PHI}
POSITIONS |= {"level": LEVEL, "slope": SLOPE}
ROUNDING = 1e-13  # a residual below this, on the scaled series, is a perfect fit
BATCH = 1_000_000  # the fitted values that are held at once
MIN_COLUMNS = 400  # with fewer in a batch, the loop over time would dominate a long series


class Linearised(NamedTuple):
    """For each point: with r its residuals and J their derivatives, r'r, J'r and J'J."""

    squares: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray
    unit: np.ndarray  # a residual over its innovation
    states: np.ndarray  # the final states
    state_derivatives: np.ndarray


class Likelihood:
    """The `forms` on a series. `fixed` holds the parameters and states that the user gave."""

    def __init__(
        self, values: np.ndarray, forms: Sequence[Form], period: int, fixed: Mapping[str, Any]
    ) -> None:
        self.forms = forms
        self.fixed = fixed
        self.seen = ~np.isnan(values)
        self.nobs = int(self.seen.sum())
        self.scale = float(abs(values[self.seen]).mean()) or 1.0
        self.y = values / self.scale
        error, _, season = np.array(forms).T
        self.period = period if (season != "N").any() else 1
        self.relative = error == "M"
        self.multiplicative = season == "M"

        self.free = np.ones((len(forms), SEASONS + self.period), bool)
        for name, position in POSITIONS.items():
            self.free[:, position] = [form.has(name) for form in forms]
        self.free[:, SEASONS:] = [[form.has("seasons")] for form in forms]
        self.free[:, -1] = False
        self._held = np.zeros(self.free.shape)
        self._held[:, PHI] = 1
        for name, value in fixed.items():
            self._hold(name, value)

        self.lower = np.array([max(1e-4, fixed.get("beta", 0)), 0, 0, 0.8])
        self.upper = np.array([min(0.9999, 1 - fixed.get("gamma", 0)), 1, 1, 0.98])
        self.lower = np.minimum(self.lower, self.upper)
        # Rounding matters more in a series that moves little beside its size.
        self.nudge = min(1e-7 / np.sqrt(abs(np.diff(self.y[self.seen])).mean() + ROUNDING), 1e-2)

    def _hold(self, name: str, value: Any) -> None:
        if name == "seasons":
            given = np.array(value)
            seasons = np.where(self.multiplicative[:, None], given - 1, given / self.scale)
            seasons[:, -1] = seasons.sum(axis=1)
            self.free[:, SEASONS:] = False
            self._held[:, SEASONS:] = seasons
        else:
            position = POSITIONS[name]
            self.free[:, position] = False
            self._held[:, position] = value / self.scale if position >= LEVEL else value

    def confine(self, points: np.ndarray, models: np.ndarray) -> np.ndarray:
        """The points within their limits, and with whatever is not estimated at its value."""
        smoothing = points[:, :LEVEL].clip(self.lower, self.upper)
        points = np.hstack([smoothing, points[:, LEVEL:]])
        return np.where(self.free[models], points, self._held[models])

    def system(self, points: np.ndarray, models: np.ndarray) -> System:
        """A column for each point. `models` gives the position of each point's form."""
        rows = points.T.copy()
        if "beta" not in self.fixed:
            rows[BETA] *= rows[ALPHA]
        if "gamma" not in self.fixed:
            rows[GAMMA] *= 1 - rows[ALPHA]
        rows[-1] -= rows[SEASONS:-1].sum(axis=0)
        return System(
            rows[:LEVEL], rows[LEVEL:], self.multiplicative[models], self.relative[models]
        )

    def deviance(self, squares: Any) -> Any:
        """Minus twice the full Gaussian log-likelihood, in the data's units."""
        variance = squares / self.nobs + ROUNDING**2
        return self.nobs * (np.log(2 * np.pi * variance) + 2 * np.log(self.scale) + 1)

    def linearise(self, points: np.ndarray, models: np.ndarray, moved: np.ndarray) -> Linearised:
        """The sums of squares, and their derivatives in the coordinates marked in `moved`.

        A sum is infinite if a model with multiplicative errors forecasts a value below zero.
        """
        columns = max(BATCH // len(self.y), MIN_COLUMNS)
        size = columns // (1 + moved.sum(axis=1).max())
        batches = [slice(first, first + size) for first in range(0, len(points), size)]
        with np.errstate(all="ignore"):
            parts = [self._linearise(points[rows], models[rows], moved[rows]) for rows in batches]
        return Linearised(*map(np.concatenate, zip(*parts, strict=True)))

    def _linearise(self, points: np.ndarray, models: np.ndarray, moved: np.ndarray) -> Linearised:
        # One run of the recursion serves every point, and a copy of it for each moved coordinate.
        count = len(points)
        owners, coordinates = np.nonzero(moved)
        nudged = points[owners]
        nudged[np.arange(len(owners)), coordinates] += self.nudge
        system = self.system(np.vstack([points, nudged]), np.concatenate([models, models[owners]]))
        fitted, final = smooth(self.y, system)

        fitted = np.ascontiguousarray(fitted.T).compress(self.seen, axis=1)
        residuals = self.y[self.seen] - fitted
        divisors = fitted[system.relative]
        if not self.free.any():
            divisors = abs(divisors)  # the user chose every value, so report R's likelihood
        unit = np.ones(len(fitted))
        unit[system.relative] = np.exp(np.log(divisors).mean(axis=1))
        residuals[system.relative] *= unit[system.relative, None] / divisors

        def derivatives(values: np.ndarray) -> np.ndarray:
            slopes = np.zeros((*moved.shape, values.shape[1]))
            slopes[moved] = (values[count:] - values[owners]) / self.nudge
            return slopes

        jacobian = derivatives(residuals)
        squares = (residuals[:count] ** 2).sum(axis=1)
        gradient = (jacobian @ residuals[:count, :, None])[..., 0]
        curvature = jacobian @ jacobian.transpose(0, 2, 1)
        failed = ~np.isfinite(squares + curvature.sum(axis=(1, 2)))
        squares[failed] = np.inf
        gradient[failed] = 0
        curvature[failed] = 0
        states = final.states.T
        return Linearised(
            squares, gradient, curvature, unit[:count], states[:count], derivatives(states)
        )


def regularised(curvature: np.ndarray, moved: np.ndarray, damping: Any = 1e-10) -> np.ndarray:
    """J'J with a larger diagonal, and with the identity for the coordinates that stay still."""
    matrix = curvature * (moved[:, :, None] & moved[:, None, :])
    diagonal = np.einsum("ijj->ij", matrix)  # a view, so changing it changes the matrix
    diagonal += damping * diagonal + (diagonal == 0)
    return matrix
