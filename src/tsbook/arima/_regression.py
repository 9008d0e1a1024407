"""The regression inside an ARIMA model: its columns, checked, differenced and free of units."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from .._core.sample import Sample
from .._core.transforms import BoxCox, TransformChoice, as_transform
from ._banded import BandedLikelihood, interpolate
from ._likelihood import Evaluation, FilteredLikelihood, Likelihood
from ._polynomials import Orders, degrees, differencing

MAX_LAGS = 1_000  # time grows with the cube of this
MAX_CELLS = 50_000_000
GAP_FACTOR = 8  # a series with gaps needs about this many times the working space for each lag


class Regression:
    """A series, its regressors and its differencing: what all orders of ARMA error share.

    `levels` has a row for each regressor and for the series, with stand-ins at the gaps, and
    `columns` holds their differences. Both are multiplied by `basis`, which makes the differences
    orthonormal, so that units cannot matter.
    """

    transform: BoxCox | None = None

    @classmethod
    def of(
        cls, sample: Sample, choice: TransformChoice, d: int, D: int, period: int, constant: Any
    ) -> "Regression":
        """The regression for a sample, after the transform chosen."""
        transform = None
        y = sample.y.to_numpy()
        if choice is not None:
            transform = as_transform(choice, sample.y, max(period, sample.timeline.period))
        if transform is not None:
            y = transform.apply(y)
        regression = cls(y, sample.design(sample.exog), d, D, period, constant)
        regression.transform = transform
        return regression

    def __init__(
        self, y: np.ndarray, exog: pd.DataFrame | None, d: int, D: int, period: int, constant: Any
    ) -> None:
        if constant not in (None, True, False):
            raise ValueError(f"constant must be True, False or None, not {constant!r}.")
        if constant and d + D > 1:
            raise ValueError(
                f"With {d + D} differences, a constant would be a polynomial trend of degree "
                f"{d + D}. Leave out constant=True, or difference less."
            )
        self.y = y
        self.exog = exog
        self.d = d
        self.D = D
        self.period = period
        self.constant = None
        if d + D:
            self.constant = "drift" if constant else None
        elif constant is None or constant:
            self.constant = "mean" if exog is None else "intercept"
        self.names = [self.constant] if self.constant else []
        self.names += [] if exog is None else list(exog.columns)
        if len(set(self.names)) < len(self.names) or any(
            name.startswith(("ar.", "ma.")) for name in self.names
        ):
            raise ValueError(f"The coefficients {self.names} need names of their own. Rename exog.")

        self.missing = np.isnan(y).nonzero()[0]
        self.lags = (1,) * d + (period,) * D
        self.nobs = len(y) - len(self.missing) - sum(self.lags)
        self.require((0, 0, 0, 0))
        self.difference = differencing(self.lags)
        levels = np.concatenate([self.past_design, y[None]])
        if len(self.missing):
            self._fill_gaps(levels)
        columns = self._differenced(levels)

        # The diagonal of a QR factorisation holds what the earlier columns leave unexplained.
        triangle = np.triu(lapack.dgeqrf(columns.T)[0][: len(columns)])
        unexplained = abs(triangle.diagonal()) / np.sqrt(len(y))
        rounding = 1e-10 * abs(columns).max(axis=1) + 1e-13 * abs(levels).max(axis=1)
        redundant = unexplained <= rounding
        if redundant.any():
            self._refuse(int(redundant.argmax()))
        self.basis = lapack.dtrtri(triangle)[0]
        self.levels = self.basis.T @ levels
        self.columns = self.basis.T @ columns
        self.scale = 1 / self.basis[-1, -1]

    def _differenced(self, rows: np.ndarray) -> np.ndarray:
        for lag in self.lags:
            rows = rows[:, lag:] - rows[:, :-lag]
        return rows

    def _fill_gaps(self, levels: np.ndarray) -> None:
        """The likelihood ignores stand-ins. These add least, so they hide no collinearity."""
        levels[:, self.missing] = 0
        if self.D:
            seasons = np.flatnonzero(~np.isnan(self.y)) % self.period
            if np.bincount(seasons, minlength=self.period).min() < self.D:
                raise ValueError(
                    "The gaps in y leave a season with no value to difference from. Use D=0, or a "
                    "stretch with fewer gaps."
                )
        if self.lags:
            differenced = self._differenced(levels)
            levels[:, self.missing] = interpolate(differenced, self.missing, self.difference)

    def design(self, exog: pd.DataFrame | None, start: int, steps: int) -> np.ndarray:
        """A row for the constant, if any, and each regressor. Drift multiplies t = 1, 2, ..."""
        design = np.ones((len(self.names), steps))
        if self.constant == "drift":
            design[0] = np.arange(start + 1, start + steps + 1)
        if exog is not None:  # a regressor can be blank only where y is
            design[bool(self.constant) :] = exog.fillna(0).to_numpy().T
        return design

    @property
    def past_design(self) -> np.ndarray:
        """The `design` at the times of y."""
        return self.design(self.exog, 0, len(self.y))

    def weights(self, evaluation: Evaluation) -> np.ndarray:
        """The combination of the columns that leaves the regression's errors, in the units of y."""
        last = evaluation.whiten[-len(self.basis) :, -1]
        return self.scale * last / last[-1]

    def coefficients(self, evaluation: Evaluation) -> np.ndarray:
        """The constant and the regressors' coefficients, in the units of the data."""
        return -self.basis[:-1].dot(self.weights(evaluation))

    def name(self, orders: Orders) -> str:
        """A model's name, as in ARIMA(0,1,1)(0,1,1)12."""
        p, q, P, Q = orders
        seasonal = f"({P},{self.D},{Q}){self.period}" if P + self.D + Q else ""
        return f"ARIMA({p},{self.d},{q}){seasonal}"

    def residuals(self) -> np.ndarray:
        """Least-squares residuals of an undifferenced series, up to a factor, with gaps bridged."""
        known = np.flatnonzero(~np.isnan(self.y))
        return np.interp(np.arange(len(self.y)), known, self.columns[-1, known])

    def require(self, orders: Orders) -> None:
        """Refuse a model that the data are too few, or too many, to fit."""
        p, q, P, Q = orders
        ar_degree, ma_degree = degrees(orders, self.period)
        count = p + q + P + Q + len(self.names)
        needed = max(count + 3, self.period * max(P, Q) + 1, ar_degree)  # AICc needs count + 3
        if self.nobs < needed:
            raise ValueError(
                f"Too few observations: y has {max(self.nobs, 0)} values after differencing, and "
                f"this model needs at least {needed}. Use a longer series or a smaller model."
            )
        lags = ar_degree + ma_degree
        width = GAP_FACTOR * self._longest_lag(orders) if len(self.missing) else lags
        cells = len(self.y) * (len(self.names) + width)
        if lags > MAX_LAGS or cells > MAX_CELLS:
            raise ValueError(
                f"This model is too large, with {lags:,} lags (limit {MAX_LAGS:,}) and {cells:,} "
                f"cells of working space (limit {MAX_CELLS:,}). Use a shorter stretch, a longer "
                "time step, or fourier_terms for a long season."
            )

    def likelihood(self, orders: Orders) -> Likelihood:
        """The likelihood of this regression with ARMA errors, by whichever method is quicker."""
        gaps = len(self.missing)
        few = gaps <= 5 + self._longest_lag(orders) or gaps * len(self.y) < 10_000
        method = FilteredLikelihood if few else BandedLikelihood
        return method(self.columns, self.missing, self.difference, orders, self.period)

    def _longest_lag(self, orders: Orders) -> int:
        ar_degree, ma_degree = degrees(orders, self.period)
        return max(ar_degree + sum(self.lags), ma_degree)

    def _refuse(self, position: int) -> None:
        after = " after differencing" if self.d + self.D else ""
        if position == len(self.names):
            raise ValueError(
                f"y is constant or exactly fitted by {self.names or 'zero'}{after}, so there is no "
                "noise to model. Check that y is the column you meant, and is not among exog."
            )
        cause = f"collinear with {self.names[:position]}, or zero," if position else "zero"
        raise ValueError(
            f"The regressor {self.names[position]!r} is {cause} throughout{after}, so its "
            "coefficient cannot be estimated. Drop it."
        )
