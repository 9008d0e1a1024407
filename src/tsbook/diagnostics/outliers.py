"""Finding spikes, temporary changes and level shifts, beside an ARIMA model."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import Data, as_count, as_number, is_seasonal
from .._core.models import MAX_STEPS
from .._core.results import Result
from .._core.sample import Sample, as_sample
from .._core.timeline import label
from .._core.transforms import TransformChoice, as_transform
from ..arima import ArimaFit, ArimaModel
from ..selection import select_arima
from ._outlier_search import SHIFT, Outlier, OutlierSearch, Whitener, shapes

MAX_VALUES = 30_000  # time grows with the square of this
ROUNDS = 3
SHORT_NAMES = {"additive outlier": "AO", "temporary change": "TC", "level shift": "LS"}


@dataclass(frozen=True, repr=False)
class Outliers(Result):
    """What `find_outliers` returns.

    `table` is indexed by time, with each outlier's `kind`, `effect` and `t` ratio. The effect is on
    the scale of `transform`: with "log", -0.1 is a fall of about 10%. `adjusted` is the series
    with the effects taken out, and `model` is the ARIMA model that was chosen for it.
    """

    table: pd.DataFrame
    adjusted: pd.Series
    transform: TransformChoice
    model: ArimaModel
    notes: tuple[str, ...]
    _sample: Sample = field(repr=False)

    def regressors(self, steps: int = 0) -> pd.DataFrame:
        """A column for each outlier, at the series' times and `steps` more, to use as `exog`."""
        index = self.adjusted.index
        if as_count(steps, "steps", 0, MAX_STEPS):
            index = index.append(self._sample.timeline.after(index, steps))
        kinds = self.table["kind"]
        found = list(zip(index.get_indexer(kinds.index), kinds, strict=True))
        names = [f"{SHORT_NAMES[kind]} {label(time)}" for time, kind in kinds.items()]
        return pd.DataFrame(shapes(found, len(index)), index, names)

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        shown = self.table.rename(index=label).rename_axis(None)
        return f"Outliers found: {len(shown)}", shown, list(self.notes)


def find_outliers(
    y: Data,
    period: int | None = None,
    exog: Data | None = None,
    *,
    transform: TransformChoice | Literal["auto"] = "auto",
    alpha: float = 0.05,
    calendar: Calendar = None,
) -> Outliers:
    """Find the additive outliers, temporary changes and level shifts in a series.

    An additive outlier moves one value. A temporary change shrinks by a factor 0.7 at each step.
    A level shift lasts. Each kind is tested at each time, as a regressor in the ARIMA model that
    `select_arima` chooses. The model is then chosen again for the adjusted series, and the search
    is repeated. The limit on the t ratio allows for the number of tests, so that a series with
    normal innovations and no outlier has a chance of about `alpha` of getting any.

    By default the search is made in logs if y is positive and that fits better. Known effects,
    such as holidays, go in `exog`. y may have gaps. A series that is mostly one value, such as
    daily rainfall, is refused.

    >>> from tsbook import load
    >>> passengers = load("airline_passengers")
    >>> passengers.iloc[29] = 400
    >>> find_outliers(passengers).table["kind"]
    date
    1951-06-01    additive outlier
    Name: kind, dtype: str
    """
    alpha = as_number(alpha, "alpha", 0, 1)
    sample = as_sample(y, exog, calendar, is_seasonal(period), min_length=16)
    if len(sample.y) > MAX_VALUES:
        raise ValueError(
            f"y has {len(sample.y):,} steps, more than the limit of {MAX_VALUES:,}. Search it a "
            "part at a time."
        )
    _refuse_mostly_one_value(sample.y)
    period = sample.period(period)
    adjusted = sample.y
    found: list[Outlier] = []
    for _ in range(ROUNDS):
        choice = _log_or_not(adjusted, sample, period) if transform == "auto" else transform
        box_cox = as_transform(choice, sample.y, period)
        values = sample.y.to_numpy() if box_cox is None else box_cox.apply(sample.y.to_numpy())
        power = None if box_cox is None else box_cox.power
        fit = select_arima(
            adjusted.to_numpy(), period=period, exog=_bare(sample), transform=power
        ).best
        search = OutlierSearch(values, fit._regression.past_design.T, Whitener(fit))
        before = found
        limit = search.critical(alpha)
        found = _with_shifts_confirmed(search.run(limit), search, limit, values, fit, sample)
        effects, ratios = search.estimate(found)
        values = values - shapes(found, len(values)) @ effects
        values = values if box_cox is None else box_cox.invert(values)
        adjusted = pd.Series(values, sample.y.index, name=sample.y.name)
        if found == before:
            break

    times = sample.y.index[[row for row, _ in found]]
    kinds = pd.array([kind for _, kind in found], "str")
    table = pd.DataFrame({"kind": kinds, "effect": effects, "t": ratios}, times)
    model = ArimaModel(fit.order, fit.seasonal_order, fit.model.constant, transform=choice)
    scale = (
        "" if box_cox is None else f" The model and the effects are for the {box_cox.name} values."
    )
    notes = (
        f"{sample.describe()}.",
        f"{fit.name}; the limit on |t| is {limit:.2f}, and a level shift's likelihood ratio must"
        f" exceed its square.{scale}",
    )
    return Outliers(table, adjusted, choice, model, notes, sample)


def _refuse_mostly_one_value(y: pd.Series) -> None:
    """A robust standard deviation is then zero, so every other value would be an outlier."""
    shares = y.value_counts(normalize=True)
    if shares.iloc[0] > 0.5:
        raise ValueError(
            f"{shares.iloc[0]:.0%} of the values of y are {shares.index[0]:g}, so every other "
            "value would count as an outlier. Search totals over a longer step, as in "
            "y.resample('MS').sum(), or look at the other values directly."
        )


def _with_shifts_confirmed(
    found: list[Outlier],
    search: OutlierSearch,
    limit: float,
    values: np.ndarray,
    fit: ArimaFit,
    sample: Sample,
) -> list[Outlier]:
    """Keep each level shift, from the weakest up, only if it passes a likelihood ratio test.

    Persistence can pass for a shift, and a shift for persistence, so a t ratio from one model
    misleads either way. This test refits a model that allows both, with and without the shift.
    """
    model = ArimaModel((1, 1, 1), fit.seasonal_order, constant=fit.seasonal_order[1] == 0)
    exog = pd.DataFrame(_bare(sample), range(len(values)))
    weakest_first = [found[i] for i in abs(search.estimate(found)[1]).argsort()]
    for shift in [outlier for outlier in weakest_first if outlier[1] == SHIFT]:
        others = [outlier for outlier in found if outlier != shift]
        effects = np.delete(search.estimate(found)[0], found.index(shift))
        cleaned = values - shapes(others, len(values)) @ effects
        step = exog.assign(shift=shapes([shift], len(values))[:, 0])
        if 2 * (model.fit(cleaned, step).llf - model.fit(cleaned, exog).llf) < limit**2:
            found = others
    return search.pruned(found, limit)


def _bare(sample: Sample) -> np.ndarray | None:
    """The regressors as an array, since the calendar is already settled."""
    design = sample.design(sample.exog)
    return None if design is None else design.fillna(0).to_numpy()


def _log_or_not(y: pd.Series, sample: Sample, period: int) -> TransformChoice:
    """ "log" if the logs have the higher likelihood, in a model that suits most series."""
    if min(y.min(), sample.y.min()) <= 0:
        return None
    seasonal = (0, 1, 1, period) if 1 < period < y.count() / 3 else None
    values = y.to_numpy()
    try:
        plain = ArimaModel((0, 1, 1), seasonal).fit(values)
        logs = ArimaModel((0, 1, 1), seasonal, transform="log").fit(values)
    except ValueError:  # gaps can leave a season with no value
        return None
    log_jacobian = -logs.nobs * np.log(y).mean()
    return "log" if logs.llf + log_jacobian > plain.llf else None
