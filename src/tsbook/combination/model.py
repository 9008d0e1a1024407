"""The equally weighted mean of several fits, as a model that keeps the contract."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import Data, is_seasonal
from .._core.models import Columns, Fit, UnivariateModel, critical_value
from .._core.sample import Sample, as_sample
from .._core.transforms import TransformChoice, as_transform
from ..arima import ArimaFit
from ..smoothing import EtsAverage
from ..smoothing._decomposition import seasonal_indices
from ._members import fit_members, methods_within_days, usual_methods

MAX_LENGTH = 1500  # the members see only the latest values, which bounds their time
MAX_PERIOD = 100  # a longer season has too many parameters for the members, so it is subtracted
CYCLES = 8  # of a long season, from which its pattern is estimated
MAX_WIDTH = 10  # the most that a member's interval counts for, as a multiple of the median


@dataclass(frozen=True)
class CombinationModel(UnivariateModel["CombinationFit"]):
    """The combination that `forecast` describes, with no data. `backtest` takes one.

    With a `transform`, as in `fit_arima`, the methods forecast the transformed values.

    >>> from tsbook import load
    >>> list(CombinationModel().fit(load("nile")).members)
    ['ETS', 'Theta', 'ARIMA', 'airline']
    """

    period: int | None = None
    transform: TransformChoice = field(default=None, kw_only=True)

    def fit(
        self, y: Data, exog: Data | None = None, *, calendar: Calendar = None
    ) -> "CombinationFit":
        """Fit each method to the series, which may be constant."""
        if exog is not None:
            raise ValueError("The combination has no regressors. Leave out exog, or use fit_arima.")
        return self._fit(as_sample(y, None, calendar, self._weekly, varying=False))

    @property
    def _weekly(self) -> bool | None:
        return is_seasonal(self.period)

    def _fit(self, sample: Sample) -> "CombinationFit":
        return CombinationFit(self, sample)


class CombinationFit(Fit):
    """The mean of several fits. `members` holds them by name, and `left_out` says why any is not.

    If a long season was subtracted first, `pattern` holds one cycle of it, from the first time to
    be forecast, and the members describe what remains. Otherwise `pattern` is None.
    """

    def __init__(self, model: CombinationModel, sample: Sample) -> None:
        super().__init__(model, sample)
        period = sample.period(model.period)
        self.transform = as_transform(model.transform, sample.y, period)
        self._floor = 0.0 if self.transform is None and sample.y.min() >= 0 else -np.inf
        if self.transform is not None:
            sample = replace(sample, y=self.transform.apply(sample.y))
        self._values = sample.y
        week = (sample.timeline.week or 0) if model.period is None else 0
        seasons = [season for season in (week, period) if 2 < 2 * season <= len(sample.y)]

        self.pattern = None
        self._inflation = 1.0
        if seasons and (seasons[0] == week or period > MAX_PERIOD):
            cycles = min(len(sample.y) // seasons[0], CYCLES)
            sample = sample.rows(slice(-cycles * seasons[0], None))
            self.pattern = seasonal_indices(sample.y.to_numpy(), seasons[0], multiplicative=False)
            sample = replace(sample, y=sample.y - np.tile(self.pattern, cycles))
            # A mean of k cycles takes 1/k from the variance of past errors and adds it to new ones.
            self._inflation = np.sqrt((cycles + 1) / (cycles - 1))
        if period not in seasons or period > MAX_PERIOD:
            period = 1

        recent = sample.y.iloc[-MAX_LENGTH:]
        recent = recent.iloc[recent.notna().argmax() :]
        methods = methods_within_days(period, week) if week in seasons else usual_methods(period)
        self.members, self.left_out = fit_members(methods, replace(sample, y=recent))
        self.converged = all(fit.converged for fit in self.members.values())

    @property
    def fittedvalues(self) -> pd.Series:
        """The mean of the members' one-step forecasts, from the first time that all have one."""
        return self._in_data_units(self._fitted).rename("fitted")

    @property
    def _fitted(self) -> pd.Series:
        table = pd.concat([fit.fittedvalues for fit in self.members.values()], axis=1, sort=True)
        times = self.y.index[self.y.index >= table.dropna().index[0]]
        fitted = table.mean(axis=1).reindex(times) + self._season(np.arange(-len(times), 0))
        return fitted.clip(lower=self._floor)

    @property
    def resid(self) -> pd.Series:
        """The one-step errors, at the times of `fittedvalues`."""
        fitted = self._fitted
        return (self._values.loc[fitted.index] - fitted).rename("residual")

    @property
    def description(self) -> str:
        """What was combined, in words."""
        if "naive" in self.members:
            text = f"The naive forecast. {next(iter(self.left_out.values()))}"
        else:
            names = [_name(method, fit) for method, fit in self.members.items()]
            text = f"The mean of: {'; '.join(names)}."
            text += "".join(f" No {name}: {why}" for name, why in self.left_out.items())
        if self.pattern is not None:
            text += f" A pattern of {len(self.pattern)} steps was subtracted, and added back."
        if self.transform is not None:
            text += f" The methods were fitted to the {self.transform.name} values."
        return text

    def _season(self, ahead: np.ndarray) -> np.ndarray:
        """The subtracted pattern at these steps, where 0 is the first time to be forecast."""
        if self.pattern is None:
            return np.zeros(len(ahead))
        return self.pattern[ahead % len(self.pattern)]

    def _forecast(
        self, steps: int, exog: pd.DataFrame | None, alpha: float, plug_in: bool
    ) -> Columns:
        mean, se, margin = self._combined(steps, alpha, plug_in)
        if self.transform is not None:
            return self._columns(mean, se, np.divide(margin, se, out=np.zeros(steps), where=se > 0))
        lower = np.maximum(mean - margin, self._floor)
        return {"mean": mean, "se": se, "lower": lower, "upper": mean + margin}

    def _combined(self, steps: int, alpha: float, plug_in: bool) -> tuple[np.ndarray, ...]:
        """The mean, its se and the interval's half-width, before any transform is undone."""
        parts = [fit._forecast(steps, None, alpha, plug_in) for fit in self.members.values()]
        mean = np.mean([part["mean"] for part in parts], axis=0) + self._season(np.arange(steps))
        mean = np.maximum(mean, self._floor)
        se = _mean_width([part["se"] for part in parts])
        margin = _mean_width([part["upper"] - part["mean"] for part in parts])

        # Each member takes its own model as true, so their disagreement is a further error.
        disagreement = np.std([part["mean"] for part in parts], axis=0)
        se = self._inflation * np.hypot(se, disagreement)
        margin = self._inflation * np.hypot(margin, critical_value(alpha) * disagreement)
        return mean, se, margin

    def _simulate(
        self,
        shape: tuple[int, int],
        exog: pd.DataFrame | None,
        rng: np.random.Generator,
        bootstrap: bool,
        plug_in: bool,
    ) -> np.ndarray:
        """Each path has one member's errors, stretched to the combination's 80% interval."""
        steps, paths = shape
        mean, _, margin = self._combined(steps, 0.2, plug_in)
        fits = list(self.members.values())
        sources = rng.integers(len(fits), size=paths)
        errors = np.empty(shape)
        for source in np.unique(sources):
            chosen = sources == source
            own = fits[source]._forecast(steps, None, 0.2, plug_in)
            own_margin = own["upper"] - own["mean"]
            stretch = np.divide(margin, own_margin, out=np.zeros(steps), where=own_margin > 0)
            values = fits[source]._simulate((steps, chosen.sum()), None, rng, bootstrap, plug_in)
            errors[:, chosen] = (values - own["mean"][:, None]) * stretch[:, None]
        return np.maximum(mean[:, None] + errors, self._floor)

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        return f"Combination: {self._sample.describe()}", pd.DataFrame(), [self.description]


def _mean_width(widths: list[np.ndarray]) -> np.ndarray:
    """The mean at each step. Far ahead, a multiplicative model's width can grow without limit."""
    ordered = np.sort(np.abs(widths), axis=0)  # a width that overflows can have either sign
    lower_median = ordered[(len(widths) - 1) // 2]
    return np.fmin(ordered, MAX_WIDTH * lower_median).mean(axis=0)


def _name(method: str, fit: Fit) -> str:
    if isinstance(fit, EtsAverage):
        return f"{len(fit.weights)} ETS models, averaged"
    if isinstance(fit, ArimaFit):
        return f"{fit.name} with drift" if "drift" in fit.params else fit.name
    return method
