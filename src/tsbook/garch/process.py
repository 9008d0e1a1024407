"""The recursion for the variance h, with its derivatives and its forecasts."""

import numpy as np
from scipy import signal


class Process:
    """h[t] is omega plus weighted terms: p past squares, o squared falls and q past variances.

    `theta` holds omega and then the weights: the alphas, the gammas and the betas.
    """

    def __init__(self, p: int, o: int, q: int) -> None:
        self.p, self.o, self.q = p, o, q
        counts = {"alpha": p, "gamma": o, "beta": q}
        self.terms = [(kind, lag + 1) for kind, count in counts.items() for lag in range(count)]
        self.names = ["omega", *(f"{kind}[{lag}]" for kind, lag in self.terms)]
        # What each term is on average, as a share of the variance: half the shocks are falls.
        self.shares = [1.0] * p + [0.5] * o + [1.0] * q

    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        """As rows @ theta >= limits: no term lowers the variance, and persistence is at most 1."""
        rows = np.vstack([np.eye(len(self.names)), np.negative([0, *self.shares])])
        for lag in range(1, min(self.p, self.o) + 1):
            rows[self.p + lag, lag] = 1  # a fall is weighted by alpha + gamma
        return rows, np.array([1e-8, *[0] * len(self.terms), -1])

    def lagged(self, squares: np.ndarray, e: np.ndarray, start: float) -> np.ndarray:
        """A row for each term, with `start` for the variance before the first time and 0 after."""
        rows = np.empty((len(self.terms), len(e)))
        sources = {"alpha": squares, "gamma": squares * (e < 0) if self.o else squares}
        for row, (kind, lag), share in zip(rows, self.terms, self.shares, strict=True):
            row[:lag] = share * start
            row[lag:] = 0 if kind == "beta" else sources[kind][:-lag]
        return rows

    def through_betas(self, theta: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """Effects on the variance, each carried forward in time by the betas."""
        return signal.lfilter([1], [1, *-theta[-self.q :]], effects) if self.q else effects

    def variances(
        self, theta: np.ndarray, e: np.ndarray, start: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The variance h of each residual, and the terms that make it up."""
        terms = self.lagged(e * e, e, start)
        h = self.through_betas(theta, theta[0] + theta[1:].dot(terms))
        for lag, row in enumerate(terms[self.p + self.o :], 1):
            row[lag:] = h[:-lag]
        return h, terms

    def forecast(self, theta: np.ndarray, e: np.ndarray, h: np.ndarray, steps: int) -> np.ndarray:
        """The variances expected at 1, ..., `steps` after the last of e, whose variances are h."""
        known, memory = np.full(steps, theta[0]), np.zeros(max(self.p, self.o, self.q))
        for weight, share, (kind, lag) in zip(theta[1:], self.shares, self.terms, strict=True):
            last = e[-lag:]
            past = {"alpha": last**2, "gamma": last**2 * (last < 0), "beta": h[-lag:]}[kind]
            known[:lag] += weight * past[:steps]
            memory[lag - 1] += weight * share  # a term still to come is expected to be its share
        return signal.lfilter([1], [1, *-memory], known)

    def slopes(
        self, theta: np.ndarray, e: np.ndarray, x: np.ndarray, terms: np.ndarray
    ) -> np.ndarray:
        """The derivatives of h: by the coefficient of each row of x in the mean, then by theta."""
        effects = np.empty((len(x) + len(theta), len(e)))
        # The mean acts through the squares, and through the start, which is their average.
        for i, change in enumerate(-2 * e * x):
            effects[i] = theta[1:].dot(self.lagged(change, e, change.sum() / len(e)))
        effects[len(x)], effects[len(x) + 1 :] = 1, terms
        return self.through_betas(theta, effects)

    def curvature(
        self, theta: np.ndarray, e: np.ndarray, x: np.ndarray, slopes: np.ndarray, by_h: np.ndarray
    ) -> np.ndarray:
        """The sum over t of by_h[t] times the second derivatives of h[t]."""
        # One filter run backwards gives the same sums as filtering every derivative forwards.
        carried = self.through_betas(theta, by_h[::-1])[::-1].copy()
        k, half = len(x), np.zeros((len(slopes), len(slopes)))
        reach = np.empty((len(self.terms), len(e)))  # of each square, through each term
        for j, (kind, lag) in enumerate(self.terms):
            reach[j] = self.shares[j] * carried[:lag].sum() / len(e)
            if kind == "beta":
                half[k + 1 + j] = slopes[:, :-lag] @ carried[lag:]
            else:
                reach[j, :-lag] += carried[lag:] * (e[:-lag] < 0 if kind == "gamma" else 1)
        half[k + 1 :, :k] -= 2 * reach.dot((e * x).T)
        half[:k, :k] = (x * theta[1:].dot(reach)).dot(x.T)
        return half + half.T
