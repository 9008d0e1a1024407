"""A fitted ARIMA model: its estimates, residuals, forecasts and printed summary."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from .._core.models import Columns, LikelihoodFit, critical_value, sigma_ratios
from .._core.results import show
from .._core.sample import Sample
from . import _equations as equations
from . import _optimiser as optimiser
from ._banded import one_step_errors
from ._likelihood import Evaluation, Likelihood
from ._polynomials import Orders, factors, product, split
from ._prediction import Prediction, Predictor
from ._regression import Regression

if TYPE_CHECKING:
    from .model import ArimaModel


class ArimaFit(LikelihoodFit):
    """What `fit_arima` returns.

    `params` and `bse` are the coefficients and their standard errors. `sigma2` is the maximum
    likelihood estimate of the innovations' variance, with no correction for bias; it counts
    as a parameter in `aic`, `aicc` and `bic`. `nobs` counts the values left after differencing.
    `converged` and `flags` say whether to trust the fit, and `y` is the series.
    """

    def __init__(
        self,
        model: "ArimaModel",
        sample: Sample,
        regression: Regression,
        orders: Orders,
        optimum: optimiser.Optimum,
    ) -> None:
        super().__init__(model, sample)
        self._regression = regression
        self._orders = orders
        self._x = optimum.x
        self._arma = optimiser.coefficients_at(optimum.x, orders)[0]
        self.transform = regression.transform
        self.order = orders[0], regression.d, orders[1]
        self.seasonal_order = orders[2], regression.D, orders[3], regression.period
        self.converged = bool(optimum.converged)
        self.nobs = regression.nobs
        constant = self.nobs * (1 + math.log(2 * math.pi * regression.scale**2))
        self.llf = -(optimum.deviance + constant) / 2

    @property
    def _parameter_count(self) -> int:
        return len(self._x) + len(self._regression.names) + 1

    @property
    def _white_noise(self) -> tuple[pd.Series, int]:
        return self.resid, len(self._x)

    @property
    def name(self) -> str:
        """The orders, as in ARIMA(0,1,1)(0,1,1)12."""
        return self._regression.name(self._orders)

    @property
    def model(self) -> "ArimaModel":
        """The orders, constant, transform and regressors, to fit to other data or to backtest."""
        return replace(
            cast("ArimaModel", super().model),
            order=self.order,
            seasonal_order=self.seasonal_order,
            constant=bool(self._regression.constant),
        )

    @cached_property
    def params(self) -> pd.Series:
        """The AR and MA coefficients, then the constant and the regressors' coefficients."""
        s = self._regression.period
        kinds = ("ar.L", 1), ("ma.L", 1), ("ar.S.L", s), ("ma.S.L", s)
        names = [
            f"{kind}{spacing * (i + 1)}"
            for (kind, spacing), count in zip(kinds, self._orders, strict=True)
            for i in range(count)
        ]
        values = [*self._arma, *self._regression.coefficients(self._evaluation)]
        return pd.Series(values, names + self._regression.names, float)

    @property
    def sigma2(self) -> float:
        """The variance of the innovations."""
        return float(self._evaluation.variance * self._regression.scale**2)

    @cached_property
    def bse(self) -> pd.Series:
        """Standard errors from the Hessian; NaN, with a note, if it is not positive definite."""
        # Central differences in x give the Hessian, and the derivatives of all the estimates.
        size = len(self._x)
        step = 1e-4
        rows = []
        for shift in step * np.vstack([np.eye(size), -np.eye(size)]):
            arma, jacobian = optimiser.coefficients_at(self._x + shift, self._orders)
            evaluation = self._likelihood(arma)
            if evaluation is None:
                return self.params * np.nan
            gradient = self._likelihood.gradient(evaluation) @ jacobian / 2
            rows.append([*gradient, *arma, *self._regression.coefficients(evaluation)])
        above, below = np.reshape(rows, (2, size, size + len(self.params)))
        hessian, derivatives = np.split((above - below) / (2 * step), [size], axis=1)
        if (np.linalg.eigvalsh(hessian + hessian.T) <= 0).any():
            return self.params * np.nan

        # The ARMA coefficients pass on their variance, and beta has that of GLS besides.
        variances = (np.linalg.solve(hessian, derivatives) * derivatives).sum(axis=0)
        beta = slice(-len(self._regression.basis), -1)
        loadings = self._regression.basis[beta, beta] @ self._evaluation.whiten[beta, beta]
        variances[size:] += self.sigma2 * (loadings**2).sum(axis=1)
        return pd.Series(np.sqrt(variances), self.params.index)

    @property
    def resid(self) -> pd.Series:
        """One-step errors, without the d + sD start-up values.

        As in R, an error made from a short past is shrunk so that all have variance `sigma2`.
        """
        errors, variances = self._one_step
        y = self.y.iloc[-len(errors) :]
        resid = np.where(y.isna(), np.nan, errors / np.sqrt(variances))
        return pd.Series(resid, y.index, name="residual")

    @property
    def fittedvalues(self) -> pd.Series:
        """The forecast of each value from those before it, at the times of `resid`, gaps included.

        With a transform it is the median, in the units of y.
        """
        regression = self._regression
        errors, _ = self._one_step
        filled = regression.coefficients(self._evaluation) @ regression.past_design
        filled += regression.weights(self._evaluation) @ regression.levels
        if regression.exog is not None:
            filled[regression.exog.isna().any(axis=1)] = np.nan
        fitted = self._in_data_units(filled[-len(errors) :] - errors)
        return pd.Series(fitted, self.y.index[-len(errors) :], name="fitted")

    @cached_property
    def flags(self) -> list[str]:
        """Reasons to doubt the fit: near-unit or cancelling roots, or no convergence."""
        flags = equations.root_flags(split(self._arma, self._orders))
        # Towards a unit AR root there is no maximum, and rounding decides where the search stops.
        unbounded = any(flag.endswith("AR root") for flag in flags)
        return flags if self.converged or unbounded else [*flags, "not converged"]

    @property
    def intercept(self) -> float:
        """The regression's intercept, or else c in phi(B) w_t = c + theta(B) e_t.

        w is the differenced series, and c is its mean times phi(1) Phi(1).
        """
        constant = self._regression.constant
        if constant is None or constant == "intercept":
            return float(self.params[constant]) if constant else 0.0
        steps = self._regression.period if self._regression.D else 1
        return float(self.params[constant] * steps * self._evaluation.ar.sum())

    @property
    def equation(self) -> str:
        """The fitted model, in backshift notation."""
        parts = factors(self._arma, self._orders, self._regression.period)
        return equations.equation(
            self._regression, parts, self._regression.coefficients(self._evaluation)
        )

    def _forecast(
        self, steps: int, exog: pd.DataFrame | None, alpha: float, plug_in: bool
    ) -> Columns:
        forecast, se, df = self._predict(steps, exog, plug_in)
        return self._columns(forecast.mean, se, critical_value(alpha, df))

    def _simulate(
        self,
        shape: tuple[int, int],
        exog: pd.DataFrame | None,
        rng: np.random.Generator,
        bootstrap: bool,
        plug_in: bool,
    ) -> np.ndarray:
        from scipy.signal import lfilter

        steps, paths = shape
        forecast, se, df = self._predict(steps, exog, plug_in)
        if bootstrap:
            resid = self.resid.dropna().to_numpy()
            innovations = rng.choice((resid - resid.mean()) / resid.std(), (paths, steps))
        else:
            innovations = rng.standard_normal((paths, steps))
        ar, ma = self._polynomials
        errors = lfilter(ma, ar, innovations)
        errors += rng.standard_normal((paths, len(forecast.loadings))) @ forecast.loadings
        # The paths have the fitted model's correlations, and the spread that `forecast` gives.
        errors *= forecast.sigma * se / np.sqrt(forecast.variance)
        if not plug_in:
            errors *= sigma_ratios(df, paths, rng)[:, None]
        return (forecast.mean + errors).T

    def _predict(
        self, steps: int, exog: pd.DataFrame | None, plug_in: bool
    ) -> tuple[Prediction, np.ndarray, float]:
        """The forecast at the estimates, its standard error, and the degrees of freedom of t."""
        regression = self._regression
        design = regression.design(exog, len(regression.y), steps)
        predictor = Predictor(regression, self._likelihood, design)
        forecast = predictor.predict(self._evaluation, plug_in)
        if plug_in:
            return forecast, np.sqrt(forecast.variance), math.inf
        se = predictor.standard_error(self._x, self._evaluation, forecast)
        return forecast, se, self.nobs - len(regression.names)

    def to_statsmodels(self) -> Any:
        """The results of statsmodels' SARIMAX at these coefficients, without fitting again.

        The constant becomes the first column of its `exog`: ones, or t = 1, 2, ... for a drift.
        """
        from statsmodels.tsa.statespace.sarimax import SARIMAX

        model = self._regression
        design = pd.DataFrame(model.past_design.T, self.y.index, model.names)
        sarimax = SARIMAX(
            pd.Series(model.y, self.y.index, name=self.y.name),
            design if model.names else None,
            self.order,
            self.seasonal_order if any(self.seasonal_order[:3]) else None,
            concentrate_scale=True,
        )
        sarimax.initialize_default(approximate_diffuse_variance=1e10)  # in units of sigma2
        return sarimax.smooth(np.roll(self.params, -len(self._arma)), cov_type="approx")

    @cached_property
    def _likelihood(self) -> Likelihood:
        return self._regression.likelihood(self._orders)

    @cached_property
    def _evaluation(self) -> Evaluation:
        evaluation = self._likelihood(self._arma)
        assert evaluation is not None  # the optimiser only steps where the likelihood exists
        return evaluation

    @property
    def _polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        """The product of the AR factors and the differences, and that of the MA factors."""
        return product(self._evaluation.ar, self._regression.difference), self._evaluation.ma

    @cached_property
    def _one_step(self) -> tuple[np.ndarray, np.ndarray]:
        regression = self._regression
        evaluation = self._evaluation
        w = regression.weights(evaluation) @ regression.columns
        return one_step_errors(
            w, regression.missing, regression.difference, evaluation.ar, evaluation.ma
        )

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        model = self._regression
        title = self.name if model.exog is None else f"Regression with {self.name} errors"
        extra = {"mean": " with a mean", "drift": " with drift", None: " with no constant"}
        title += f"{extra.get(model.constant, '')}: {self._sample.describe()}"
        errors = [show(float(f"{se:.3g}")).removesuffix(".0") for se in self.bse]
        columns = {"estimate": [*self.params, self.sigma2], "se": [*errors, ""]}
        table = pd.DataFrame(columns, [*self.params.index, "sigma2"])
        notes = self.equation.split("\n")
        if self.transform is not None:
            notes.append(f"The model and its likelihood are for the {self.transform.name} values.")
        if model.exog is None and model.constant and self.order[0] + self.seasonal_order[0]:
            notes.append(f"Multiplied out, the equation has intercept c = {show(self.intercept)}.")
        sample_size = f", on {self.nobs} differences" if model.d + model.D else ""
        notes.append(f"{self._criteria()}{sample_size}.")
        notes += [f"Warning: {flag}. {equations.advice(flag, model)}" for flag in self.flags]
        if self.bse.hasnans:
            notes.append("No standard errors: the likelihood is not curved like a maximum here.")
        return title, table, notes
