"""A fit with all that is read from it, which R computes whether asked or not. On simulated data."""

import warnings
from functools import partial

import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from tsbook import fit_arima, select_arima

from .harness import growth, in_r, race, report, timed

STEPS = 24
MODELS = {  # the orders, and the AR and MA polynomials that make the data
    "AR(2)": ((2, 0, 0), (0, 0, 0, 12), [1, -0.6, -0.2], [1]),
    "ARMA(1,1)": ((1, 0, 1), (0, 0, 0, 12), [1, -0.7], [1, 0.4]),
    "(0,0,1)(0,0,1)12": ((0, 0, 1), (0, 0, 1, 12), [1], [1, 0.4, *[0] * 10, -0.5, -0.2]),
}
R_CODE = f"""
timed(function() {{
  fit <- suppressWarnings(arima(y, order, list(order = seasonal, period = 12)))
  ahead <- predict(fit, {STEPS})
  unname(c(sqrt(diag(fit$var.coef)), tail(residuals(fit), 10), ahead$pred, ahead$se))
}})
"""


def simulated(name, n):
    *_, ar, ma = MODELS[name]
    return 5 + lfilter(ma, ar, np.random.default_rng(n).normal(size=n + 100))[100:]


def ours(y, order, seasonal):
    fit = fit_arima(y, order, seasonal)
    ahead = fit.forecast(STEPS)
    return np.r_[fit.bse, fit.resid.iloc[-10:], ahead["mean"], ahead["se"]]


def statsmodels(y, order, seasonal):
    model = SARIMAX(y, np.ones(len(y)), order, seasonal, concentrate_scale=True)
    fit = model.fit(disp=False)
    return fit.bse, fit.resid, fit.get_forecast(STEPS, exog=np.ones(STEPS)).se_mean


def compare(name, n):
    y, (order, seasonal, *_) = simulated(name, n), MODELS[name]
    seconds, answer = timed(lambda: ours(y, order, seasonal))
    r = in_r(R_CODE, y=y, order=order, seasonal=seasonal[:3])
    peers = {
        "R arima": r["seconds"],
        "statsmodels": timed(lambda: statsmodels(y, order, seasonal))[0],
    }
    difference = {"differs from R by": abs(answer - r["answer"]).max()}
    return race(f"{name}, n = {n:,}", seconds, peers, **difference)


def fitting(name, n):
    return partial(ours, simulated(name, n), *MODELS[name][:2])


def selecting(n):
    y = simulated("(0,0,1)(0,0,1)12", n).cumsum()
    select_arima(y[:100], period=12)  # its imports are no part of the job
    return lambda: select_arima(y, period=12)


def run():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # statsmodels' remarks on its starting values
        rows = [compare(name, n) for n in (200, 20_000) for name in MODELS]
    report("A fit, its standard errors, residuals and forecast", rows)
    sizes = 2_000, 20_000, 200_000
    rows = [row for name in MODELS for row in growth(name, partial(fitting, name), sizes)]
    report("Ten times the data", rows + growth("select_arima", selecting, [200, 2_000, 20_000]))
