"""Granger's test, with the cause and the effect named."""

import numpy as np
import pandas as pd
from scipy import special

from .._core.checks import Data, as_choice, as_count
from .._core.least_squares import residual_sum_of_squares
from .._core.results import HypothesisTest
from ._system import as_system, require_rows, standardised


def granger_test(
    *,
    cause: Data,
    effect: Data,
    lags: int,
    given: Data | None = None,
    unit_roots: bool | None = None,
) -> HypothesisTest:
    """Test whether the past of `cause` helps to forecast `effect`, beyond the past of `effect`.

    This is the F test that all `lags` coefficients of `cause` are zero, in the regression of
    `effect` on a constant and the lags of both, and of any other series that are `given`.

    On series with a unit root that test rejects far too often. With `unit_roots=True`, the
    regression gets one more lag of every series, which is not tested. This restores the test's
    size (the method of Toda and Yamamoto). By default it is done unless the ADF test rejects a
    unit root in every series.

    >>> from tsbook import load
    >>> changes = load("sales_leading_indicator").diff()
    >>> test = granger_test(cause=changes["indicator"], effect=changes["sales"], lags=3)
    >>> round(test.statistic, 1)
    615.1
    """
    as_choice(unit_roots, "unit_roots", (None, True, False))
    lags = as_count(lags, "lags")
    others = [] if given is None else pd.DataFrame(given).items()
    table, timeline = as_system([("effect", effect), ("cause", cause), *others])
    width = table.shape[1]
    require_rows(len(table), lags + 1, 1 + width * (lags + 1), spare=3)
    values = standardised(table)
    if unit_roots is None:
        unit_roots = any(_may_have_unit_root(column, lags) for column in values.T)

    depth = lags + unit_roots
    y = values[depth:, 0]
    past = np.hstack([values[depth - lag : -lag] for lag in range(1, depth + 1)])
    design = np.column_stack([past, np.ones(len(y))])
    tested = 1 + width * np.arange(lags)
    unrestricted = residual_sum_of_squares(design, y)
    restricted = residual_sum_of_squares(np.delete(design, tested, axis=1), y)
    if restricted < 1e-18 * len(y):
        raise ValueError("effect follows exactly from the past, so there is no noise to test.")
    df = len(y) - design.shape[1]
    statistic = (restricted - unrestricted) / lags / (unrestricted / df)

    notes = [f"F has {lags} and {df} degrees of freedom. {timeline.describe(table['effect'])}."]
    if unit_roots:
        notes.append("One more lag was fitted but not tested, to allow for unit roots.")
    return HypothesisTest(
        name="Granger causality test",
        symbol="F",
        statistic=statistic,
        pvalue=float(special.fdtrc(lags, df, max(statistic, 0))),
        null=f"{_name(cause, 'cause')} does not help to forecast {_name(effect, 'effect')}",
        df=lags,
        notes=tuple(notes),
    )


def _may_have_unit_root(values: np.ndarray, lags: int) -> bool:
    from arch.unitroot import ADF

    # At the 1% level, since the extra lag costs only a little power where it is not needed.
    return bool(ADF(values, lags=lags - 1).pvalue > 0.01)


def _name(series: Data, role: str) -> str:
    return str(series.name) if isinstance(series, pd.Series) and series.name else f"the {role}"
