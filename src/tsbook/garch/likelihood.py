"""The likelihood of a regression with GARCH errors: its maximum, and its curvature there."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from . import shocks
from .newton import Point, climb
from .process import Process

ON_LIMIT = 1e-6  # an estimate this near a limit of its range counts as on it
# The grid that starts come from: the sum of the betas, and the alphas' share of what that leaves.
BETAS = np.array([0, 0.3, 0.55, 0.75, 0.87, 0.94, 0.975, 0.99])
SHARES = np.array([0.02, 0.08, 0.25, 0.5, 0.75, 0.93])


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

    def _limits(self) -> tuple[np.ndarray, np.ndarray]:
        """As rows @ params >= limits. As in arch, nu is from 2.05 to 500."""
        rows, limits = self.process.limits()
        rows = np.hstack([np.zeros((len(rows), len(self.x))), rows])
        if self.heavy:
            return linalg.block_diag(rows, [[1], [-1]]), np.append(limits, [1 / 500, -1 / 2.05])
        return rows, limits

    def _theta(self, alpha: float, beta: float) -> np.ndarray:
        """With these sums of the alphas and of the betas, and a long-run variance of 1."""
        p, o, q = self.process.p, self.process.o, self.process.q
        return np.array([1 - alpha - beta, *[alpha / p] * p, *[0] * o, *[beta / max(q, 1)] * q])

    def _peaks(self, shape: np.ndarray) -> list[tuple[float, float]]:
        """Each (alpha, beta) of the grid that beats the best for the betas on either side."""
        y, process = self.y, self.process
        news = process.lagged(y * y - 1, y, 0)[: process.p].mean(axis=0)
        best, heights = [], [-np.inf]
        for beta in BETAS if process.q else [0]:
            alphas = (1 - beta) * SHARES
            h = 1 + alphas[:, None] * process.through_betas(self._theta(0, beta), news)
            values = shocks.log_likelihood(y, h, shape)
            best.append((alphas[values.argmax()], beta))
            heights.append(values.max())
        rises = np.diff([*heights, -np.inf]) > 0
        return [best[i] for i in np.flatnonzero(rises[:-1] & ~rises[1:])]

    def maximum(self) -> Point:
        """The highest summit. Weak clustering and outliers leave several, so it may try several."""
        y, kurtosis = self.y, np.mean((self.y * self.y) ** 2)
        shape = np.full(int(self.heavy), 1 / (4 + 6 / max(kurtosis - 3, 0.75)))
        # A fit this far above constant variance is no accident of the tails.
        convincing = shocks.log_likelihood(y, np.ones(len(y)), shape) + 20 * kurtosis
        extremes = [(0.003, 0.995), (0.9, 0.0)] if self.process.q else [(0.9, 0.0)]
        limits, peaks = self._limits(), self._peaks(shape)
        summits: list[Point] = []
        for tried, (alpha, beta) in enumerate(peaks + extremes):
            if tried >= len(peaks) and any(summit.value > convincing for summit in summits):
                break
            start = np.concatenate([np.zeros(len(self.x)), self._theta(alpha, beta), shape])
            with np.errstate(invalid="ignore"):  # a step that rounds past a limit is shortened
                if summit := climb(self.at, start, *limits, known=summits):
                    summits.append(summit)
        if not summits:
            raise RuntimeError(
                "The likelihood could not be maximised. Look for outliers or long runs of equal "
                "returns, or try a simpler model."
            )
        best = max(summits, key=lambda summit: summit.value)
        weights = self.parts(best.params)[1][1:]
        weights[abs(weights) < 1e-10] = 0  # on its limit, but for rounding
        return best

    def standard_errors(self, best: Point, to_units: np.ndarray) -> np.ndarray:
        """Those of to_units @ params, in two columns: from the Hessian, and from the sandwich."""
        # An estimate on a limit of its range is held there: only directions along it are free.
        rows, limits = self._limits()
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
