"""The likelihood of a regression with GARCH errors: its derivatives and standard errors."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from . import shocks
from .newton import Point
from .process import Process

ON_LIMIT = 1e-6  # an estimate this near a limit of its range counts as on it


@dataclass(frozen=True, eq=False)
class Likelihood:
    """For y of variance 1, already orthogonal to the rows of x, with t shocks if `heavy`."""

    y: np.ndarray
    x: np.ndarray
    process: Process
    heavy: bool

    def parts(self, params: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The parameters of the mean, of the variance and of the shocks' shape."""
        first, last = len(self.x), len(params) - self.heavy
        return params[:first], params[first:last], params[last:]

    def recursion(self, params: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The residuals e, their variances h, and the terms of h."""
        mean, theta, _ = self.parts(params)
        e = self.y - mean.dot(self.x)
        return e, *self.process.variances(theta, e, e.dot(e) / len(e))

    def at(self, params: np.ndarray) -> Point:
        """The log-likelihood, with its gradient and Hessian by the chain rule through e and h."""
        (_, theta, shape), (e, h, terms), x = self.parts(params), self.recursion(params), self.x
        by, slopes = shocks.derivatives(e, h, shape), self.process.slopes(theta, e, x, terms)
        k, m = len(x), len(slopes)
        gradient, half = np.empty(len(params)), np.zeros((len(params), len(params)))
        gradient[:m] = slopes.dot(by["h"])
        gradient[:k] -= x.dot(by["e"])
        bends = self.process.curvature(theta, e, x, slopes, by["h"])
        half[:m, :m] = ((slopes * by["hh"]).dot(slopes.T) + bends) / 2
        half[:k, :m] -= (x * by["eh"]).dot(slopes.T)
        half[:k, :k] += (x * by["ee"]).dot(x.T) / 2
        if self.heavy:
            gradient[m], half[m, m] = by["s"].sum(), by["ss"].sum() / 2
            half[m, :m] = slopes.dot(by["sh"])
            half[m, :k] -= x.dot(by["se"])
        return Point(params, float(shocks.log_likelihood(e, h, shape)), gradient, half + half.T)

    def scores(self, params: np.ndarray) -> np.ndarray:
        """The derivative of each term of the log-likelihood (columns) by each parameter (rows)."""
        (_, theta, shape), (e, h, terms) = self.parts(params), self.recursion(params)
        by = shocks.derivatives(e, h, shape)
        scores = self.process.slopes(theta, e, self.x, terms) * by["h"]
        scores[: len(self.x)] -= self.x * by["e"]
        return np.vstack([scores, by["s"]]) if self.heavy else scores

    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        """As rows @ params >= limits. As in arch, nu is from 2.05 to 500."""
        rows, limits = self.process.limits()
        rows = np.hstack([np.zeros((len(rows), len(self.x))), rows])
        if self.heavy:
            return linalg.block_diag(rows, [[1], [-1]]), np.append(limits, [1 / 500, -1 / 2.05])
        return rows, limits

    def standard_errors(self, best: Point, to_units: np.ndarray) -> np.ndarray:
        """Those of to_units @ params, in two columns: from the Hessian, and from the sandwich."""
        # An estimate on a limit of its range is held there: only directions along it are free.
        rows, limits = self.limits()
        held = rows @ best.params - limits < ON_LIMIT
        if self.heavy:
            held[-2] = best.params[-1] <= 1 / 100  # past nu = 100 the likelihood is all but level
        along = linalg.null_space(rows[held] * best.scale)
        free = best.scale[:, None] * along
        curvature = -free.T @ best.hessian @ free
        errors = np.full((len(best.params), 2), np.nan)
        if np.linalg.eigvalsh(curvature).min() > 1e-10:
            change = to_units @ free
            influence = change @ np.linalg.inv(curvature)
            pulls = influence @ free.T @ self.scores(best.params)
            variances = [(influence * change).sum(1), (pulls**2).sum(1)]
            moves = np.abs(along).max(axis=1) > 1e-10
            errors[moves] = np.sqrt(np.transpose(variances)[moves])
        return errors


def design(y: np.ndarray, x: np.ndarray, lags: int) -> np.ndarray:
    """The columns of the mean: ones, lagged returns and regressors."""
    lagged = [y[lags - lag : -lag] for lag in range(1, lags + 1)]
    return np.column_stack([np.ones(len(y) - lags), *lagged, x[lags:]])
