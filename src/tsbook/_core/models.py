"""The contract that every model and fit keeps, so that backtests, tests and plots take any of them.

A model holds choices and no data. Fitting it to a series gives a fit, which forecasts and
simulates. A selection is the result of a search, and stands for its best fit.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from .calendar import Calendar
from .checks import Data, Seed, as_count, as_number, as_shape
from .paths import labelled
from .regressors import future_regressors, named
from .results import Result
from .sample import Sample, as_sample
from .transforms import BoxCox

MAX_STEPS = 100_000

Columns = dict[str, np.ndarray]  # a forecast's mean, se, lower and upper, and perhaps more
FitType = TypeVar("FitType", bound="Fit")


@dataclass(frozen=True)
class Model(ABC, Generic[FitType]):
    """A model with no data. `regressors` names the columns of exog that it uses; None means all."""

    regressors: Sequence[str] | None = field(default=None, kw_only=True)

    _needs_future: ClassVar[bool] = True  # false if the model forecasts its regressors itself

    def fit(self, y: Data, exog: Data | None = None, *, calendar: Calendar = None) -> FitType:
        """Fit the model to a series, and to its regressors if it has any."""
        sample = as_sample(y, exog, calendar, self._weekly)
        if sample.exog is not None and self.regressors is not None and not self.regressors:
            raise ValueError(
                "This model has no regressors. Leave out exog, or use a model that takes them, "
                "such as a new ArimaModel."
            )
        return self._fit(self._with_own_regressors(sample))

    @property
    def _weekly(self) -> bool | None:
        """True if the model has a season, so that holidays must be gaps. See `as_timed`."""
        return None

    @abstractmethod
    def _fit(self, sample: Sample) -> FitType:
        """Fit the model to checked data. Raise ValueError if they do not allow it."""

    def _refitter(self) -> Callable[[Sample], FitType]:
        """A function that fits one window after another, and may start each fit from the last."""
        return self._fit

    def _with_own_regressors(self, sample: Sample) -> Sample:
        if self.regressors is None:
            return sample
        if not self.regressors:
            return replace(sample, exog=None)
        exog = named(sample.exog, self.regressors)
        if exog is None:
            raise ValueError(
                f"This model uses the regressors {list(self.regressors)}. Pass them as exog."
            )
        return replace(sample, exog=exog)


@dataclass(frozen=True)
class UnivariateModel(Model[FitType]):
    """A model of the series alone. In a backtest, it leaves any regressors to the other models."""

    regressors: Sequence[str] | None = field(default=(), kw_only=True, repr=False)

    def _with_own_regressors(self, sample: Sample) -> Sample:
        if self.regressors is None or self.regressors:
            raise ValueError(
                f"{type(self).__name__} cannot use regressors. Leave them out, or use ArimaModel."
            )
        return replace(sample, exog=None)


class Fit(Result, ABC):
    """A model fitted to a series. `converged` is false if the optimiser stopped short."""

    converged: bool = True
    transform: BoxCox | None = None

    def __init__(self, model: Model, sample: Sample) -> None:
        self._model = model
        self._sample = sample

    @property
    def y(self) -> pd.Series:
        """The series, in its own units, with a row for each step of time."""
        return self._sample.y

    @property
    def model(self) -> Model:
        """The model, with the names of its regressors, to fit to other data or to backtest."""
        exog = self._sample.exog
        return replace(self._model, regressors=() if exog is None else tuple(exog.columns))

    @property
    @abstractmethod
    def resid(self) -> pd.Series:
        """The one-step errors, on the scale on which the model was fitted."""

    @property
    @abstractmethod
    def fittedvalues(self) -> pd.Series:
        """The forecast of each value from those before it, at blank times too."""

    def forecast(
        self,
        steps: int = 1,
        exog: Data | None = None,
        alpha: float = 0.05,
        *,
        plug_in: bool = False,
    ) -> pd.DataFrame:
        """The `mean`, its `se`, and the `lower` and `upper` limits at the next `steps` times.

        `exog` holds the regressors at those times, which are taken as known. The prediction
        interval has coverage 1 - `alpha`, and allows for the error in the estimates.
        `plug_in=True` gives the textbook's interval, which takes the estimates as the truth.
        With a transform, all is in the data's units, and there is a `median` beside the mean.
        If a forecast of logs has a standard error above n^(1/4) / sqrt(2), for n values, or above
        2, then `mean` and `se` use that limit, since they would explode. The interval does not.
        """
        index, future = self._future(steps, exog)
        columns = self._forecast(len(index), future, as_number(alpha, "alpha", 0, 1), plug_in)
        return pd.DataFrame(columns, index)

    def simulate(
        self,
        steps: int,
        paths: int | None = None,
        rng: Seed = None,
        *,
        exog: Data | None = None,
        bootstrap: bool = False,
        plug_in: bool = False,
    ) -> pd.Series | pd.DataFrame:
        """Possible futures, in the data's units: one Series, or `paths` of them as columns.

        They have the distribution that `forecast` describes, with the same `exog` and `plug_in`.
        `bootstrap=True` draws the innovations from the residuals instead.
        """
        index, future = self._future(steps, exog)
        shape = as_shape(len(index), paths)
        values = self._simulate(shape, future, np.random.default_rng(rng), bootstrap, plug_in)
        return labelled(self._in_data_units(values), paths, index, self.y.name)

    @abstractmethod
    def _forecast(
        self, steps: int, exog: pd.DataFrame | None, alpha: float, plug_in: bool
    ) -> Columns:
        """The columns of `forecast`, from checked arguments. `exog` holds floats only."""

    @abstractmethod
    def _simulate(
        self,
        shape: tuple[int, int],
        exog: pd.DataFrame | None,
        rng: np.random.Generator,
        bootstrap: bool,
        plug_in: bool,
    ) -> np.ndarray:
        """A row for each step and a column for each path, before any transform is undone."""

    @property
    def _white_noise(self) -> tuple[pd.Series, int]:
        """What should be white noise, and the degrees of freedom that a test of that loses."""
        return self.resid, 0

    def _future(self, steps: int, exog: Data | None) -> tuple[pd.Index, pd.DataFrame | None]:
        sample = self._sample
        index = sample.timeline.after(self.y.index, as_count(steps, "steps", maximum=MAX_STEPS))
        if not self._model._needs_future:
            if exog is not None:
                raise ValueError("This model forecasts the other series too. Leave out exog.")
            return index, None
        return index, sample.design(future_regressors(exog, index, sample.exog))

    def _in_data_units(self, values: Any) -> Any:
        return values if self.transform is None else self.transform.invert(values)

    def _columns(self, mean: np.ndarray, se: np.ndarray, multiplier: Any) -> Columns:
        """A forecast with limits mean ± multiplier × se, taken back to the data's units."""
        lower = self._in_data_units(mean - multiplier * se)
        upper = self._in_data_units(mean + multiplier * se)
        if self.transform is None:
            return {"mean": mean, "se": se, "lower": lower, "upper": upper}
        median = self.transform.invert(mean)
        mean, se = self.transform.moments(mean, self.transform.limited_se(mean, se, self.y))
        return {"mean": mean, "median": median, "se": se, "lower": lower, "upper": upper}


class LikelihoodFit(Fit):
    """A fit by maximum likelihood. `llf` is the log-likelihood, of `nobs` values."""

    llf: float
    nobs: int

    @property
    @abstractmethod
    def params(self) -> pd.Series:
        """The estimates."""

    @property
    @abstractmethod
    def bse(self) -> pd.Series:
        """Their standard errors."""

    @property
    def _parameter_count(self) -> int:
        """All that was estimated, including anything that `params` leaves out."""
        return len(self.params)

    @property
    def aic(self) -> float:
        """-2 llf + 2 k, for k parameters."""
        return -2 * self.llf + 2 * self._parameter_count

    @property
    def aicc(self) -> float:
        """AIC + 2 k (k + 1) / (nobs - k - 1), which corrects AIC for a short series."""
        k = self._parameter_count
        return self.aic + 2 * k * (k + 1) / (self.nobs - k - 1) if self.nobs > k + 1 else math.inf

    @property
    def bic(self) -> float:
        """-2 llf + k log(nobs)."""
        return -2 * self.llf + self._parameter_count * math.log(self.nobs)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Normal confidence intervals for the parameters, in columns `lower` and `upper`."""
        margin = critical_value(as_number(alpha, "alpha", 0, 1)) * self.bse
        return pd.DataFrame({"lower": self.params - margin, "upper": self.params + margin})

    def _criteria(self) -> str:
        """The log-likelihood and the information criteria, for a printed result."""
        return (
            f"Log-likelihood {self.llf:.2f}, AIC {self.aic:.2f}, AICc {self.aicc:.2f}, "
            f"BIC {self.bic:.2f}"
        )


@dataclass(frozen=True, repr=False)
class Selection(Result, Generic[FitType]):
    """The `table` of the models that a search tried, and the `best` fit."""

    table: pd.DataFrame
    best: FitType

    def forecast(self, *args: Any, **options: Any) -> pd.DataFrame:
        """The forecast of the best fit."""
        return self.best.forecast(*args, **options)

    def simulate(self, *args: Any, **options: Any) -> pd.Series | pd.DataFrame:
        """Possible futures from the best fit."""
        return self.best.simulate(*args, **options)


def as_fit(value: Any) -> Fit | None:
    """The fit that a value is or stands for; None if it is something else, such as a series."""
    if isinstance(value, Model):
        raise TypeError("This is a model, which has no data. Fit it first: model.fit(y).")
    if isinstance(value, Selection):
        return value.best
    return value if isinstance(value, Fit) else None


def critical_value(alpha: float, df: float = math.inf) -> float:
    """What Student's t, or by default a normal value, exceeds in size with probability alpha."""
    return float(-special.stdtrit(df, alpha / 2))


def sigma_ratios(df: float, paths: int, rng: np.random.Generator) -> np.ndarray:
    """A draw of the true sigma over its estimate for each path, which makes normal errors t."""
    return np.sqrt(df / rng.chisquare(df, paths))
