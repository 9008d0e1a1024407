"""The tests that choose the differences and the drift. Each gives its reason in words.

The thresholds were set by forecast accuracy on the series of the M1 and Tourism competitions.
"""

import numpy as np
from scipy import special

from .._core.least_squares import residual_sum_of_squares

SEASON_LEVEL = 0.01
KPSS_FIRST = 0.46  # the 5% critical value
KPSS_SECOND = 1.17  # the 0.1% critical value: a needless second difference makes forecasts stray
FEW_CYCLES = 4  # with fewer, a wandering level cannot be told from a steady drift
CLEAR_DRIFT = 1  # an estimate with a true t ratio beyond 1 has a smaller squared error than zero
ROUNDING = 1e-10  # variation below this share of a series' size is rounding error


def seasonal_differences(x: np.ndarray, period: int) -> tuple[int, str]:
    """One if an F test finds seasonality, however mild."""
    if len(x) < 2 * period + 6:
        return 0, "the series is too short to lose a season"
    if _is_constant(x[period:] - x[:-period], x):
        raise ValueError(
            f"y repeats exactly every {period} steps, apart from any straight line or regressors, "
            "so there is no noise to model. Check that y is the column you meant."
        )
    pvalue = season_pvalue(x, period)
    shown = "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.3f}"
    if pvalue < SEASON_LEVEL:
        return 1, f"an F test finds seasonality at the {SEASON_LEVEL:.0%} level ({shown})"
    return 0, f"an F test finds no season at the {SEASON_LEVEL:.0%} level ({shown})"


def season_pvalue(x: np.ndarray, period: int) -> float:
    """The F test of seasonal dummies, in a regression of x_t on a constant, t and x_{t-1}.

    The lag allows for autocorrelation, which would otherwise pass for a season.
    """
    time = np.arange(len(x) - 1)
    columns = np.column_stack([x[1:], x[:-1], time])
    columns = (columns - columns.mean(axis=0)) / (x.std(), x.std(), len(x))
    # Subtracting each season's mean is the same as adding a dummy for each season.
    means = np.array([columns[season::period].mean(axis=0) for season in range(period)])
    adjusted = columns - means[time % period]
    without_dummies = residual_sum_of_squares(columns[:, 1:], columns[:, 0])
    with_dummies = residual_sum_of_squares(adjusted[:, 1:], adjusted[:, 0])
    if without_dummies < ROUNDING**2 * len(x):
        return 1.0
    df_residual = len(time) - period - 2
    unexplained = min(with_dummies / without_dummies, 1)
    return float(special.betainc(df_residual / 2, (period - 1) / 2, unexplained))


def ordinary_differences(x: np.ndarray, D: int, period: int) -> tuple[int, str]:
    """Difference until KPSS accepts stationarity, but at most twice, counting the D seasonal ones.

    A second difference of either kind needs much stronger evidence than a first. But a
    short seasonal series gets both kinds: without the second, its intervals are too narrow.
    """
    from arch.unitroot import KPSS

    if D == 1 and len(x) < FEW_CYCLES * period:
        return 1, f"fewer than {FEW_CYCLES} seasonal cycles cannot show that the trend is steady"
    w = x
    for _ in range(D):
        w = w[period:] - w[:-period]
    d = 0
    findings = []
    while d + D < 2:
        if _is_constant(w, x):
            return d, "that leaves a constant"
        lags = int(3 * np.sqrt(len(w)) / 13)  # as in R's auto.arima
        statistic = KPSS(w / w.std(), lags=lags).stat
        limit, which = (KPSS_SECOND, "second") if d + D else (KPSS_FIRST, "first")
        findings.append(f"{statistic:.2f} at d = {d} (a {which} difference needs over {limit})")
        if statistic <= limit:
            break
        w = np.diff(w)
        d += 1
    return d, f"KPSS is {' and '.join(findings)}" if findings else "two differences are enough"


def drift(t_ratio: float) -> tuple[bool, str]:
    """Keep a drift if the mean change is further from zero than its standard error."""
    is_clear = bool(abs(t_ratio) > CLEAR_DRIFT)
    side = "beyond" if is_clear else "within"
    return is_clear, f"the mean change has a t ratio of {t_ratio:.2f}, {side} ±{CLEAR_DRIFT}"


def _is_constant(differences: np.ndarray, x: np.ndarray) -> bool:
    return bool(differences.std() < ROUNDING * abs(x).max())
