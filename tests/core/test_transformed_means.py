"""The mean of a back-transformed forecast, where the forecast is very uncertain."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tsbook import fit_arima, fit_ets

SALES = pd.Series([12.0, 15, 31, 24, 60, 170, 150, 410])  # made up


@pytest.mark.parametrize("fitter, form", [(fit_arima, (0, 2, 1)), (fit_ets, "AAN")])
def test_a_short_series_has_a_mean_near_its_median_and_an_exact_interval(fitter, form):
    logs = fitter(np.log(SALES), form).forecast(20)
    ahead = fitter(SALES, form, transform="log").forecast(20)
    assert np.exp(logs["se"].iloc[-1] ** 2 / 2) > 1000  # the lognormal mean over its median
    assert (ahead["mean"] / ahead["median"]).max() == approx(np.exp(np.sqrt(8) / 4))
    assert ahead["upper"].tolist() == approx(np.exp(logs["upper"]).tolist())


@pytest.mark.parametrize("power", [-0.05, 0.05])
def test_a_power_near_zero_is_as_safe_as_logs(power):
    ahead = fit_arima(SALES, (0, 2, 1), transform=power).forecast(10)
    assert (ahead["mean"] / ahead["median"]).between(1, 3).all()


def test_a_skewed_series_keeps_its_whole_bias_adjustment():
    y = np.random.default_rng(0).lognormal(0, 1.5, 5000)
    ahead = fit_arima(y, (0, 0, 0), transform="log").forecast(1)
    assert ahead["mean"].item() == approx(np.exp(1.5**2 / 2), rel=0.1)


def test_counts_near_zero_keep_their_mean():
    y = np.random.default_rng(0).poisson(0.05, 400)
    ahead = fit_arima(y, (0, 0, 0), transform=0.5).forecast(1)
    roots = np.random.default_rng(1).normal(np.sqrt(y).mean(), np.sqrt(y).std(), 200_000)
    assert ahead["mean"].item() == approx(np.mean(np.maximum(roots, 0) ** 2), rel=0.03)
