"""The GARCH model, and the function that fits it."""

from dataclasses import KW_ONLY, dataclass

import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import Data, as_choice, as_count
from .._core.models import Model
from .._core.sample import Sample
from ._estimation import estimate, mean_columns, refuse_prices
from ._returns import refuse_gaps, regressor_table
from ._shocks import DISTRIBUTIONS, NAMES, SHAPES
from ._variance import Egarch, Garch
from .results import GarchFit

MAX_ORDER = 50
EQUATIONS: dict[str, type[Garch | Egarch]] = {"GARCH": Garch, "EGARCH": Egarch}


@dataclass(frozen=True)
class GarchModel(Model[GarchFit]):
    """The model of `fit_garch` with no data, to `fit` to returns or to pass to `backtest`.

    >>> print(GarchModel(o=1, dist="t"))
    GJR-GARCH(1,1,1) with Student's t innovations
    """

    p: int = 1
    o: int = 0
    q: int = 1
    _: KW_ONLY
    vol: str = "GARCH"
    dist: str = "normal"
    lags: int = 0

    def __post_init__(self) -> None:
        as_choice(self.vol, "vol", tuple(EQUATIONS))
        as_choice(self.dist, "dist", tuple(DISTRIBUTIONS))
        as_count(self.p, "p", 1, MAX_ORDER)
        as_count(self.o, "o", 0, MAX_ORDER)
        as_count(self.q, "q", 0, MAX_ORDER)
        as_count(self.lags, "lags", 0, MAX_ORDER)

    def __str__(self) -> str:
        if self.o:
            family = "GJR-GARCH" if self.vol == "GARCH" else self.vol
            name = f"{family}({self.p},{self.o},{self.q})"
        elif self.q:
            name = f"{self.vol}({self.p},{self.q})"
        else:
            name = f"{self.vol.replace('GARCH', 'ARCH')}({self.p})"
        mean = f"an AR({self.lags}) mean and " if self.lags else ""
        return f"{name} with {mean}{NAMES[self.dist]} innovations"

    @property
    def _weekly(self) -> bool:
        return False

    def _fit(self, sample: Sample) -> GarchFit:
        refuse_gaps(sample.y)
        y = sample.y.to_numpy()
        x = regressor_table(sample, sample.exog, sample.y.index)
        nobs = len(y) - self.lags
        equation = EQUATIONS[self.vol](self.p, self.o, self.q)
        names = [*self._mean_names(x), *equation.parameter_names(), *SHAPES[self.dist]]
        if len(set(names)) < len(names):
            raise ValueError(f"Two parameters share a name in {names}. Rename the columns of exog.")
        if len(y) >= 10:  # fewer cannot show what kind of series they are
            refuse_prices(y, x.to_numpy(), self.lags)
        if nobs < 10 * len(names):
            raise ValueError(
                f"{len(y)} returns are too few for {len(names)} parameters. Use at least "
                f"{10 * len(names) + self.lags} (several hundred is usual), or a simpler model."
            )
        columns = mean_columns(y, x.to_numpy(), self.lags)
        return GarchFit(self, sample, estimate(y[self.lags :], columns, equation, self.dist), names)

    def _mean_names(self, x: pd.DataFrame) -> list[str]:
        slopes = [*(f"ar.L{lag + 1}" for lag in range(self.lags)), *x.columns]
        return ["intercept", *slopes] if slopes else ["mu"]


def fit_garch(
    returns: Data,
    p: int = 1,
    o: int = 0,
    q: int = 1,
    *,
    vol: str = "GARCH",
    dist: str = "normal",
    lags: int = 0,
    exog: Data | None = None,
    calendar: Calendar = None,
) -> GarchFit:
    """Fit r[t] = mu + e[t], where e[t] = s[t] z[t], by maximum likelihood. In GARCH(1,1)::

        s[t]² = omega + alpha[1] e[t-1]² + beta[1] s[t-1]²

    As in arch, `p` counts the alphas and `q` the betas, so `q=0` gives ARCH(p); `o=1` adds the
    GJR term gamma[1] e[t-1]² when e[t-1] < 0. With `vol="EGARCH"` and `o=1`::

        log s[t]² = omega + alpha[1] (|z[t-1]| - √(2/π)) + gamma[1] z[t-1]
                    + beta[1] log s[t-1]²

    z[t] has variance 1. It is Gaussian; or with `dist="t"`, Student's t on `nu` degrees of freedom;
    or with `dist="skewt"`, Hansen's skewed t, whose left tail is the longer if `lambda` < 0.

    With `lags` or `exog`, mu becomes intercept + ar.L1 r[t-1] + ... + b'x[t]. The lags are of
    the returns, not of a regression's errors, and the first `lags` returns are taken as given.

    The likelihood is arch's, on standardised returns, so the result is the same in any units.
    It can have several local maxima, and the search compares them. The recursion begins at
    the mean squared residual, as in Fiorentini, Calzolari and Panattoni's benchmark. In a working
    week, a closure of up to two weeks counts as one step, and a longer one is refused.

    >>> from tsbook import load
    >>> fit_garch(load("dem_gbp_returns")).params.round(4).to_dict()
    {'mu': -0.0062, 'omega': 0.0108, 'alpha[1]': 0.1531, 'beta[1]': 0.806}
    """
    model = GarchModel(p, o, q, vol=vol, dist=dist, lags=lags)
    return model.fit(returns, exog, calendar=calendar)
