"""A vector autoregression as a forecaster of one of its series."""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from statsmodels.tools.sm_exceptions import OutputWarning
from statsmodels.tsa.vector_ar.var_model import VAR

from .._core.checks import as_choice, as_count
from .._core.models import Columns, Fit, Model, critical_value, sigma_ratios
from .._core.sample import Sample
from .._core.timeline import label
from .._core.transforms import BoxCox, TransformChoice, as_transform
from ._system import as_system, require_rows, standardised


class VarFit(Fit):
    """What `VarModel.fit` returns. `lags` is the order, given or chosen."""

    def __init__(
        self,
        model: Model,
        sample: Sample,
        transform: BoxCox | None,
        table: pd.DataFrame,
        found: Any,
    ) -> None:
        super().__init__(model, sample)
        self.transform = transform
        self.lags = int(found.k_ar)
        self._names = list(table.columns)
        self._centre = table.iloc[:, 0].mean()
        self._scale = table.iloc[:, 0].std()
        self._found = found  # by statsmodels, on the standardised series with y first

    @property
    def resid(self) -> pd.Series:
        """The errors of y's equation."""
        errors = self._scale * self._found.resid[:, 0]
        return pd.Series(errors, self.y.index[self.lags :], name="residual")

    @property
    def fittedvalues(self) -> pd.Series:
        """The forecast of each value of y from the earlier values of all the series."""
        fitted = self._centre + self._scale * self._found.fittedvalues[:, 0]
        return pd.Series(self._in_data_units(fitted), self.y.index[self.lags :], name="fitted")

    @property
    def _white_noise(self) -> tuple[pd.Series, int]:
        return self.resid, self.lags

    def _forecast(
        self, steps: int, exog: pd.DataFrame | None, alpha: float, plug_in: bool
    ) -> Columns:
        df = math.inf if plug_in else self._found.df_resid
        return self._columns(*self._mean_and_se(steps, plug_in), critical_value(alpha, df))

    def _mean_and_se(self, steps: int, plug_in: bool) -> tuple[np.ndarray, np.ndarray]:
        """The forecast of y and its standard error, before any transform is undone."""
        found = self._found
        mean = self._centre + self._scale * found.forecast(found.endog, steps)[:, 0]
        with warnings.catch_warnings(action="ignore", category=OutputWarning):
            covariances = found.forecast_cov(steps, method="mse" if plug_in else "auto")
        return mean, self._scale * np.sqrt(covariances[:, 0, 0])

    def _simulate(
        self,
        shape: tuple[int, int],
        exog: pd.DataFrame | None,
        rng: np.random.Generator,
        bootstrap: bool,
        plug_in: bool,
    ) -> np.ndarray:
        found = self._found
        steps = shape[0]
        if bootstrap:
            errors = rng.choice(found.resid, shape) * math.sqrt(found.nobs / found.df_resid)
        else:
            errors = rng.multivariate_normal(np.zeros(found.neqs), found.sigma_u, shape)
        # The departures from the forecast follow the VAR, with no constant and a past of zeros.
        for t in range(steps):
            for lag in range(1, min(t, self.lags) + 1):
                errors[t] += errors[t - lag] @ found.coefs[lag - 1].T
        departures = errors[:, :, 0] / np.sqrt(found.mse(steps)[:, :1, 0])
        if not plug_in:
            departures *= sigma_ratios(found.df_resid, shape[1], rng)
        mean, se = self._mean_and_se(steps, plug_in)
        return mean[:, None] + se[:, None] * departures

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        found = self._found
        tests = [found.test_causality(0, column) for column in range(1, found.neqs)]
        table = pd.DataFrame({"F": [test.test_statistic for test in tests]}, self._names[1:])
        title = f"VAR({self.lags}) for {self._names[0]}: {self._sample.describe()}"
        notes = [f"F tests each series' lags in the equation for {self._names[0]}."]
        if self.transform is not None:
            notes.append(f"The model is for the {self.transform.name} values of {self._names[0]}.")
        return title, table, notes


@dataclass(frozen=True)
class VarModel(Model[VarFit]):
    """A VAR with a constant, to forecast y together with the series in `exog`.

    The VAR forecasts those series too, so it needs and sees none of their future values. `lags`
    is its order, or with `ic` ("aic", "bic" or "hqic") the highest order to choose from.
    `transform` is as in `fit_arima`, and applies to y alone. The series can have no gaps.
    For coefficients and impulse responses, use statsmodels' `VAR`, which this calls.

    >>> from tsbook import backtest, load
    >>> changes = load("sales_leading_indicator").diff()
    >>> trial = backtest(changes["sales"], {"VAR": VarModel(5)}, exog=changes["indicator"])
    >>> bool(trial.accuracy.loc["VAR", "skill"] > 0.7)
    True
    """

    lags: int = 1
    ic: Literal["aic", "bic", "hqic"] | None = None
    transform: TransformChoice = field(default=None, kw_only=True)

    _needs_future: ClassVar[bool] = False

    def _fit(self, sample: Sample) -> VarFit:
        as_choice(self.ic, "ic", (None, "aic", "bic", "hqic"))
        lags = as_count(self.lags, "lags")
        if sample.exog is None:
            raise ValueError("A VAR needs other series beside y. Pass them as exog.")
        _refuse_gaps_and_categories(sample.y, sample.exog)
        transform = as_transform(self.transform, sample.y, sample.period(None))
        y = sample.y if transform is None else transform.apply(sample.y)
        # The calendar is already settled, and with their dates the series would be read afresh.
        columns = [(sample.y.name or "y", y), *sample.exog.items()]
        table, _ = as_system((name, column.to_numpy()) for name, column in columns)
        width = table.shape[1]
        require_rows(len(table), lags, 1 + width * lags, spare=width + 2)
        system = VAR(standardised(table))
        if self.ic:
            lags = max(system.select_order(lags).selected_orders[self.ic], 1)
        return VarFit(self, sample, transform, table, system.fit(lags))


def _refuse_gaps_and_categories(y: pd.Series, others: pd.DataFrame) -> None:
    if y.hasnans:
        raise ValueError(
            f"y has {y.isna().sum()} missing values, the first at {label(y.isna().idxmax())}, and "
            "a VAR needs unbroken series. Use a stretch without gaps, or fill them in a way you "
            "can defend. If they are holidays and the weekday does not matter, pass "
            "calendar='trading' to close them up."
        )
    for name in others.select_dtypes(exclude="number"):
        raise ValueError(f"A VAR forecasts every series, and {name!r} is categorical. Drop it.")
