"""arch's likelihood on a standard scale: its limits, and the standard errors at its maximum."""

from typing import Any

import numpy as np
from scipy import linalg
from statsmodels.tools.numdiff import approx_fprime, approx_hess

from ._variance import Egarch, Garch

ON_LIMIT = 1e-6  # an estimate this near a limit of its range counts as on it
NEARLY_NORMAL = 100  # past this many degrees of freedom, the likelihood is all but level


class Likelihood:
    """For y of variance 1, with a mean that is linear in the orthogonal columns of x."""

    def __init__(
        self, y: np.ndarray, x: np.ndarray, equation: Garch | Egarch, distribution: Any
    ) -> None:
        self.y = y
        self.x = x
        self.equation = equation
        self.distribution = distribution
        self.kurtosis = float(np.mean((y**2) ** 2))
        self._variance_bounds = equation.variance_bounds(y)
        self.first_shape = distribution.starting_values(y)

    def parts(self, params: np.ndarray) -> list[np.ndarray]:
        """The parameters of the mean, of the variance and of the shocks' shape."""
        first = self.x.shape[1]
        last = first + self.equation.num_params
        return [params[:first], params[first:last], params[last:]]

    def recursion(self, params: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals and their conditional variances."""
        slopes, theta, _ = self.parts(params)
        e = self.y - self.x @ slopes
        return e, self.equation.variances(theta, e, len(e), self._variance_bounds)

    def terms(self, params: np.ndarray) -> np.ndarray:
        """The log density of each value, given those before it."""
        shape = self.parts(params)[2]
        return self.distribution.loglikelihood(shape, *self.recursion(params), individual=True)

    def value(self, params: np.ndarray) -> float:
        """The log-likelihood."""
        return float(self.terms(params).sum())

    def start(self, theta: np.ndarray, mean: float = 0.0) -> np.ndarray:
        """Parameters with this theta and a constant mean, and arch's guess at the shape."""
        slopes = mean * self.x.mean(axis=0)
        return np.r_[slopes, theta, self.first_shape]

    def bounds(self) -> np.ndarray:
        """The lowest value of each parameter, and the highest, in two rows."""
        mean = [(-np.inf, np.inf)] * self.x.shape[1]
        return np.transpose(mean + self.equation.bounds(self.y) + self.distribution.bounds(self.y))

    def constraints(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of the variance equation, in the form rows @ params >= limits."""
        rows, limits = self.equation.constraints()
        return np.pad(rows, [(0, 0), (self.x.shape[1], self.distribution.num_params)]), limits

    def standard_errors(self, params: np.ndarray, to_units: np.ndarray) -> np.ndarray:
        """Those of to_units @ params, in two columns: from the Hessian, and from the sandwich.

        An estimate on a limit of its range is held there, and has none. arch would treat it as
        free, which makes the standard errors of the others wrong too.
        """
        held = self._held(params)
        steps = self._steps(params)
        directions = linalg.null_space(held * steps)
        free = steps[:, None] * directions

        def terms(move: np.ndarray) -> np.ndarray:
            return self.terms(params + free @ move)

        origin = np.zeros(free.shape[1])
        information = -approx_hess(origin, lambda move: terms(move).sum(), epsilon=0.5)
        errors = np.full((len(params), 2), np.nan)
        rounding = 1e-14 * len(self.y)
        if np.isfinite(information).all() and np.linalg.eigvalsh(information).min() > rounding:
            scores = approx_fprime(origin, terms, epsilon=1.0, centered=True)
            change = to_units @ free
            influence = change @ np.linalg.inv(information)
            classic = (influence * change).sum(axis=1)
            robust = ((influence @ scores.T) ** 2).sum(axis=1)
            moves = abs(directions).max(axis=1) > 1e-8
            errors[moves] = np.sqrt(np.c_[classic, robust][moves])
        return errors

    def _held(self, params: np.ndarray) -> np.ndarray:
        """A row for each combination of the parameters that is on a limit."""
        on_bound = abs(params - self.bounds()).min(axis=0) < ON_LIMIT
        shape = self.parts(params)[2]
        if len(shape):
            on_bound[-len(shape)] |= shape[0] > NEARLY_NORMAL
        rows, limits = self.constraints()
        return np.vstack([rows[rows @ params - limits < ON_LIMIT], np.eye(len(params))[on_bound]])

    def _steps(self, params: np.ndarray) -> np.ndarray:
        """A small change in each parameter, for numerical derivatives."""
        steps = 1e-4 * np.maximum(abs(params), 0.5)
        mean_steps, theta_steps, shape_steps = self.parts(steps)
        # EGARCH's |z| puts kinks in the likelihood of the mean, and a wide step averages them.
        mean_steps[:] = 0.01 * np.sqrt(np.median(self.recursion(params)[1]))
        shape_steps *= 10
        if isinstance(self.equation, Garch):
            theta_steps[0] = 1e-3 * self.parts(params)[1][0]  # omega may be tiny
        return steps
