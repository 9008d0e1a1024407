"""The Theta method: simple exponential smoothing with half of the trend's slope as a drift."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import Data
from .._core.models import Columns, UnivariateModel, critical_value
from .._core.sample import Sample
from .._core.transforms import TransformChoice, as_transform
from ..diagnostics.correlation import lagged_products
from ._decomposition import line, seasonal_indices
from ._forms import FORMS, MAX_PERIOD, not_seasonal
from ._optimiser import QUICK, THOROUGH, Effort
from ._uncertainty import Mixture
from .ets import EtsModel, fit_forms
from .results import EtsFit, SmoothingFit

MIN_LENGTH = 6  # for a level, a drift, alpha and a finite AICc
PRECISE = THOROUGH._replace(starts=4, tolerance=1e-5)  # alpha is the only smoothing parameter
ROUGH = QUICK._replace(starts=1, tolerance=0.1)  # the intervals average over the estimates anyway


def fit_theta(
    y: Data,
    period: int | None = None,
    *,
    transform: TransformChoice = None,
    calendar: Calendar = None,
) -> "ThetaFit":
    """The Theta method, with the point forecasts of R's thetaf::

        forecast_{n+h} = level_n + drift (h - 1 + (1 - (1 - alpha)^n) / alpha)

    The level is that of simple smoothing, and the drift is half the least-squares slope. If the
    autocorrelation at `period` is significant at 10%, y is seasonally adjusted first, by classical
    decomposition: multiplicative for a positive series with no transform, and otherwise additive.

    The intervals come from an ETS model with a constant slope, so they allow for the half of the
    slope that the method leaves out, and for the errors in the seasonal indices. `plug_in=True`
    gives those of simple smoothing, scaled by the seasonal index. y may have gaps.

    >>> from tsbook import load
    >>> fit_theta(load("nile")).params.round(2).to_dict()
    {'alpha': 0.25, 'drift': -1.36}
    """
    return ThetaModel(period, transform=transform).fit(y, calendar=calendar)


@dataclass(frozen=True)
class ThetaModel(UnivariateModel["ThetaFit"]):
    """The Theta method's period and transform, as `fit_theta` takes them, with no data."""

    period: int | None = None
    transform: TransformChoice = field(default=None, kw_only=True)

    @property
    def _weekly(self) -> bool | None:
        return None if self.period == 1 else True

    def _fit(self, sample: Sample) -> "ThetaFit":
        if sample.y.count() < MIN_LENGTH:
            raise ValueError(
                f"The Theta method needs {MIN_LENGTH} values, and y has {sample.y.count()}. "
                "Use a longer series."
            )
        return ThetaFit(self, sample)


class ThetaFit(SmoothingFit):
    """What `fit_theta` returns. `params` holds alpha and the drift.

    `seasons` holds the seasonal indices, from the first observation's season on, or is None.
    """

    def __init__(self, model: ThetaModel, sample: Sample) -> None:
        super().__init__(model, sample)
        period = sample.period(model.period)
        if period > MAX_PERIOD:
            raise ValueError(not_seasonal(sample.y.to_numpy(), period))
        self.transform = as_transform(model.transform, sample.y, period)
        values = sample.y.to_numpy()
        self._values = values if self.transform is None else self.transform.apply(values)
        self._multiplies = self.transform is None and bool(np.nanmin(values) > 0)
        self.seasons = None
        if _is_seasonal(self._values, period):
            self.seasons = seasonal_indices(self._values, period, self._multiplies)

        factor, shift = self._pattern(0, len(values))
        adjusted = (self._values - shift) / factor
        self._simple = self._best(EtsModel("ANN", 1), ["ANN"], adjusted, PRECISE)
        self.converged = self._simple.converged
        self._alpha = float(self._simple._estimate[0])
        self._drift = line(adjusted)[1] / 2

    @property
    def params(self) -> pd.Series:
        """The smoothing parameter `alpha`, and the `drift` for each step."""
        return pd.Series({"alpha": self._alpha, "drift": self._drift})

    @property
    def resid(self) -> pd.Series:
        """The one-step errors of the seasonally adjusted series."""
        return (self._simple.resid - self._lags[:-1]).rename("residual")

    @property
    def fittedvalues(self) -> pd.Series:
        """The forecast of each value from those before it, at blank times too."""
        factor, shift = self._pattern(0, len(self.y))
        fitted = (self._simple._fitted + self._lags[:-1]) * factor + shift
        return pd.Series(self._in_data_units(fitted), self.y.index, name="fitted")

    @property
    def _white_noise(self) -> tuple[pd.Series, int]:
        return self.resid, 1

    @cached_property
    def _lags(self) -> np.ndarray:
        """How far simple smoothing's forecast is behind the drift, at times 1 to n + 1."""
        lags = [0.0]
        for is_missing in np.isnan(self._values).tolist():
            lags.append(lags[-1] * (1 if is_missing else 1 - self._alpha) + self._drift)
        return np.array(lags)

    def _pattern(self, start: int, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """The seasonal factor and shift at these positions in the series."""
        if self.seasons is None:
            return np.ones(steps), np.zeros(steps)
        indices = self.seasons[np.arange(start, start + steps) % len(self.seasons)]
        return (indices, np.zeros(steps)) if self._multiplies else (np.ones(steps), indices)

    def _best(
        self, model: EtsModel, codes: list[str], values: np.ndarray, effort: Effort
    ) -> EtsFit:
        sample = replace(self._sample, y=pd.Series(values, self.y.index))
        forms = [form for form in FORMS if form.code in codes]
        return min(fit_forms(model, forms, sample, effort)[0], key=lambda fit: fit.aicc)

    def _point(self, steps: int) -> np.ndarray:
        factor, shift = self._pattern(len(self.y), steps)
        trend = self._simple._point(steps) + self._lags[-1] + self._drift * np.arange(steps)
        return trend * factor + shift

    @cached_property
    def _with_drift(self) -> EtsFit:
        """The ETS model with a constant slope that describes the series best."""
        codes = ["AAN", "MAN"] if self.seasons is None else ["AAN", "AAA", "MAM"]
        if not self._multiplies:
            codes = [code for code in codes if "M" not in code]
        period = 1 if self.seasons is None else len(self.seasons)
        return self._best(EtsModel("AAN", period, beta=0), codes, self._values, ROUGH)

    def _mixture(self, plug_in: bool) -> Mixture:
        return self._with_drift._mixture(plug_in)

    def _forecast(
        self, steps: int, exog: pd.DataFrame | None, alpha: float, plug_in: bool
    ) -> Columns:
        if not plug_in:
            return super()._forecast(steps, exog, alpha, plug_in)
        factor, _ = self._pattern(len(self.y), steps)
        se = factor * self._simple._forecast(steps, exog, alpha, plug_in)["se"]
        return self._columns(self._point(steps), se, critical_value(alpha))

    def _simulate(
        self,
        shape: tuple[int, int],
        exog: pd.DataFrame | None,
        rng: np.random.Generator,
        bootstrap: bool,
        plug_in: bool,
    ) -> np.ndarray:
        if not plug_in:
            return super()._simulate(shape, exog, rng, bootstrap, plug_in)
        factor, _ = self._pattern(len(self.y), shape[0])
        errors = self._simple._simulate(shape, exog, rng, bootstrap, plug_in) - self._simple._point(
            1
        )
        return self._point(shape[0])[:, None] + factor[:, None] * errors

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        note = "No seasonal adjustment."
        if self.seasons is not None:
            kind = "multiplicative" if self._multiplies else "additive"
            note = f"Seasonally adjusted by {len(self.seasons)} {kind} indices; see .seasons."
        title = f"Theta method: {self._sample.describe()}"
        return title, self.params.to_frame("estimate"), [note, *self._transform_note()]


def _is_seasonal(values: np.ndarray, period: int) -> bool:
    """Whether the autocorrelation at `period` is significant at 10%, by Bartlett's formula."""
    if period == 1 or not_seasonal(values, period):
        return False
    seen = ~np.isnan(values)
    centred = np.where(seen, values - values[seen].mean(), 0)
    # Scaling by the share of complete pairs keeps gaps from shrinking the autocorrelations.
    lags = np.arange(1, period + 1)
    products = lagged_products(centred, period)[1:]
    pairs = lagged_products(seen.astype(float), period)[1:].round()
    acf = products / np.maximum(pairs, 1) * (1 - lags / len(values)) / np.mean(centred[seen] ** 2)
    se = np.sqrt((1 + 2 * acf[:-1] @ acf[:-1]) / seen.sum())
    return bool(abs(acf[-1]) > critical_value(0.1) * se)
