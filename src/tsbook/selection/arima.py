"""Choosing an ARIMA model: first the differencing, then the orders within it."""

import math
from dataclasses import dataclass
from itertools import product

import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import Data, as_choice, as_count, is_seasonal
from .._core.sample import Sample, as_sample
from .._core.steps import DAY
from .._core.transforms import TransformChoice
from ..arima import ArimaFit
from ..arima._optimiser import MAX_ORDER
from ..arima._polynomials import Orders
from ._candidates import Candidates, can_win
from ._ranking import CRITERIA, Ranking
from ._specification import GIVEN, Specifier

DEFAULT_LIMITS = {"max_p": 2, "max_q": 2, "max_P": 1, "max_Q": 1}
MAX_MODELS = 2_000


@dataclass(frozen=True, repr=False)
class ArimaSelection(Ranking[ArimaFit]):
    """The `table` of the models tried, the `best` fit, and the `reasons` for each choice."""

    reasons: tuple[str, ...]

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        table = self.table
        criterion = CRITERIA[self.criterion]
        eligible = table["note"].str.split(", ").map(can_win)
        failed = table["llf"].isna() | table["note"].str.contains("not converged")
        passed_over = ~eligible & ~failed
        ahead = passed_over & (table[self.criterion] < getattr(self.best, self.criterion))
        count = (
            f"Of {len(table)} candidates, {failed.sum()} failed and {passed_over.sum()} were "
            f"passed over for near-unit or cancelling roots ({ahead.sum()} with a lower "
            f"{criterion}); see .table."
        )
        return *self._leaders(table[eligible]), [*self.reasons, count]


def select_arima(
    y: Data,
    d: int | None = None,
    D: int | None = None,
    period: int | None = None,
    max_p: int | None = None,
    max_q: int | None = None,
    max_P: int | None = None,
    max_Q: int | None = None,
    *,
    exog: Data | None = None,
    constant: bool | None = None,
    criterion: str = "aicc",
    transform: TransformChoice = None,
    calendar: Calendar = None,
) -> ArimaSelection:
    """Fit ARIMA(p,d,q)(P,D,Q) models, and rank them by `criterion`: "aicc", "aic" or "bic".

    All candidates share one d and D, because likelihoods of differently differenced data cannot
    be compared. What is not given is chosen first, and reported in `.reasons`:

    - The period comes from the dates. A working week with no weekly pattern, as in daily prices,
      has period 1.
    - D is 1 if an F test finds seasonality at the 1% level. It tests dummies in a regression
      of y on a trend and its own last value.
    - d comes from KPSS tests: at the 5% level for a first difference, and at the 0.1% level for a
      second, counting a seasonal difference as the first. With D = 1 and fewer than four seasonal
      cycles, d is 1, which keeps the prediction intervals wide enough.
    - A single seasonal difference keeps a drift. A single ordinary one keeps it if the mean
      change is further from zero than its standard error.

    With `exog`, the tests look at the residuals of a least-squares regression. `transform` is
    "log", a Box-Cox λ or "guerrero", as in `fit_arima`. The tests and likelihoods are then for the
    transformed series, but forecasts are in the units of y. No transform is chosen for you.

    Give any of `max_p`, `max_q` (by default 2), `max_P` or `max_Q` (by default 1), and every model
    up to those orders is fitted. Give none, and a seasonal search is pruned: it settles P and Q,
    and then tries every p and q. After a seasonal difference it takes P = 0 and Q = 1.

    `.table` has a row for each model tried, from the lowest criterion up. Its `note` names a failed
    fit, or near-unit or cancelling roots. `.best` is the first row with no note, or with notes on
    seasonal roots only, since a season that never changes needs such roots.
    No model scores below one nested in it. The best gets every start that `fit_arima` would give
    it; the others get fewer, so `fit_arima` sometimes finds them a higher likelihood.

    >>> from tsbook import load
    >>> passengers = load("airline_passengers")
    >>> select_arima(passengers, transform="log").best.name
    'ARIMA(2,0,0)(0,1,1)12'
    >>> select_arima(passengers, d=1, transform="log").best.name
    'ARIMA(0,1,1)(0,1,1)12'
    """
    as_choice(criterion, "criterion", tuple(CRITERIA))
    asks_for_season = period is None and bool(D or max_P or max_Q)
    sample = as_sample(y, exog, calendar, weekly=asks_for_season or is_seasonal(period))
    period, why_period = _period(sample, period, needed=bool(D))
    given = zip(DEFAULT_LIMITS, [max_p, max_q, max_P, max_Q], strict=True)
    limits = {name: limit for name, limit in given if limit is not None}
    grid = _grid(DEFAULT_LIMITS | limits, period)
    regression, reasons = Specifier(sample, period, transform).specify(d, D, constant)
    if regression.transform is not None:
        reasons.insert(0, f"Tests and likelihoods are for the {regression.transform.name} values.")

    candidates = Candidates(sample, regression, transform, criterion)
    if limits or period == 1:
        candidates.try_all(grid)
    else:
        how = candidates.try_pruned(grid)
        reasons.append(
            f"Pruned search: {how}, and then every p and q is tried. Give max_p, max_q, max_P or "
            f"max_Q to fit all {len(grid)} models."
        )
    best = candidates.best()
    if regression.D and "near-unit seasonal MA root" in best.flags:
        reasons.append("The seasonal MA root is near the unit circle: the season hardly changes.")
    return ArimaSelection(candidates.table(), best, criterion, (why_period, *reasons))


def _period(sample: Sample, given: int | None, needed: bool) -> tuple[int, str]:
    """The seasonal period, and where it came from."""
    period = sample.period(given, needed)
    timeline = sample.timeline
    if given is not None:
        source = GIVEN
    elif period > 1:
        source = "from the dates"
    elif timeline.trading and timeline.step_length == DAY:
        source = "trading days are taken to have no season; give a period to seek one"
    else:
        source = "no season is modelled"
    return period, f"Period {period}: {source}."


def _grid(limits: dict[str, int], period: int) -> list[Orders]:
    """Every (p, q, P, Q) within the limits, in increasing order."""
    sizes = [as_count(limit, name, 0, MAX_ORDER) + 1 for name, limit in limits.items()]
    if period == 1:
        sizes[2:] = [1, 1]
    if math.prod(sizes) > MAX_MODELS:
        raise ValueError(
            f"A grid of {math.prod(sizes):,} models is more than the limit of {MAX_MODELS:,}. "
            "Lower max_p, max_q, max_P or max_Q."
        )
    return [(p, q, P, Q) for p, q, P, Q in product(*map(range, sizes))]
