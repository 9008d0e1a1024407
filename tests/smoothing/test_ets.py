"""ETS models against R, against algebra, and on awkward input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from reference_values import cases, smoothing_series
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.numdiff import approx_hess
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import tsbook
from tsbook import EtsModel, fit_ets
from tsbook.smoothing._recursion import explodes

AIR = tsbook.load("airline_passengers")
NILE = tsbook.load("nile")
ESTIMATED = {name: case for name, case in cases("ets").items() if "auto" not in name}


def at_r_values(case, y):
    state = case["initial_state"]
    fixed = {name: case["par"].get(name) for name in ("alpha", "beta", "gamma", "phi")}
    seasons = [value for name, value in state.items() if name.startswith("s")][::-1]
    states = {"level": state["l"], "slope": state.get("b"), "seasons": seasons or None}
    return fit_ets(y, case["method"], **fixed, **states)


@pytest.mark.parametrize("name", cases("ets_fixed"))
def test_fixed_parameters_give_r_s_numbers(name):
    case = cases("ets_fixed")[name]
    fit = at_r_values(case, smoothing_series(name))
    first = case["fitted_first"]
    assert fit.fittedvalues.iloc[: len(first)].tolist() == approx(first, rel=1e-8)
    assert fit.fittedvalues.iloc[-3:].tolist() == approx(case["fitted_last"], rel=1e-8)
    assert fit.llf == approx(case["loglik_gaussian"], rel=1e-8)
    assert fit.sigma2 == approx(case["sigma2_ml"], rel=1e-7)
    assert fit.states["level"].iloc[-1] == approx(case["final_state"]["l"], rel=1e-8)
    path = case["zero_error_path"]
    assert fit.forecast(len(path))["mean"].tolist() == approx(path, rel=1e-8)


# With a damped trend and multiplicative seasonality, R's forecast departs from its own recursion.
@pytest.mark.parametrize("name", [name for name in ESTIMATED if name != "air_MAM_damped"])
def test_plug_in_intervals_are_r_s(name):
    case = ESTIMATED[name]
    fit = at_r_values(case, smoothing_series(name))
    theirs = np.subtract(case["forecast"]["upper95"], case["forecast"]["mean"])
    ahead = fit.forecast(len(theirs), plug_in=True)
    ours = (ahead["upper"] - ahead["mean"]) * np.sqrt(case["sigma2_R"] / fit.sigma2)
    # Only with additive errors is the width proportional to sigma.
    tolerance = 1e-6 if "(A" in fit.name else 3e-3
    if fit.name == "ETS(A,N,A)":
        tolerance = 1e-4  # R adds gamma one step early here, which the next test rules out
    assert ours.tolist() == approx(theirs.tolist(), rel=tolerance)


@pytest.mark.parametrize("form", ["ANA", "MAdA", "MAM", "MAdM"])
def test_plug_in_variances_match_a_large_simulation(form):
    fit = fit_ets(AIR, form, alpha=0.3, gamma=0.6)
    simulated = fit.simulate(26, 100_000, rng=0, plug_in=True).std(axis=1)
    assert fit.forecast(26, plug_in=True)["se"].tolist() == approx(simulated.tolist(), rel=0.01)


@pytest.mark.parametrize("name", ESTIMATED)
def test_the_likelihood_is_never_below_r_s_in_any_units(name):
    case = ESTIMATED[name]
    y = smoothing_series(name)
    fit = fit_ets(y, case["method"])
    assert fit.converged and fit.llf >= case["loglik_gaussian"] - 1e-6
    assert fit.aicc + 2 * fit.llf == approx(case["aicc_R"] + 2 * case["loglik_R"])
    for unit in 1e-6, 1e6:
        other = fit_ets(y * unit, case["method"])
        assert other.llf + len(y) * np.log(unit) == approx(fit.llf, abs=1e-4)
        assert other.forecast(5).to_numpy() / unit == approx(fit.forecast(5).to_numpy(), rel=1e-3)


def test_a_maximum_that_r_misses_is_found():
    assert fit_ets(AIR, "AAA").llf > -564.99  # R stops at -612.44
    assert fit_ets(AIR, "MAM").llf > -522.50  # R stops at -528.90
    short = [73.6, 73.3, 74.4, 76.5, 78.6, 79.3, 79.7, 80.5, 82.0, 82.6, 83.1, 78.1]
    assert fit_ets(short, "MAN").llf > -23.26  # R's value; two starts cross on the way up


def test_an_additive_model_ignores_a_huge_offset():
    assert fit_ets(NILE + 1e10, "AAN").llf == approx(fit_ets(NILE, "AAN").llf, abs=0.01)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(0.05, 0.95), st.floats(0, 1), st.floats(0.8, 0.98), st.sampled_from([40, 400]))
def test_the_damped_trend_matches_statsmodels(alpha, share, phi, n):
    y = pd.Series(np.random.default_rng(0).normal(size=n).cumsum())
    theirs = ETSModel(y, trend="add", damped_trend=True).smooth([alpha, alpha * share, phi, 1, 0.5])
    fit = fit_ets(y, "AAdN", alpha=alpha, beta=alpha * share, phi=phi, level=1, slope=0.5)
    assert fit.fittedvalues.tolist() == approx(theirs.fittedvalues.tolist(), abs=1e-8)
    assert fit.forecast(3)["mean"].tolist() == approx(theirs.forecast(3).tolist())


def test_no_smoothing_makes_it_a_regression():
    design = np.column_stack([np.ones(20), np.arange(1, 21)])
    ols = OLS(NILE.to_numpy()[:20], design).fit()
    fit = fit_ets(NILE.iloc[:20], "AAN", alpha=0, beta=0)
    assert fit.params[["level", "slope"]].tolist() == approx(ols.params, rel=1e-3)
    assert fit.bse[["level", "slope"]].tolist() == approx(ols.bse, rel=1e-4)
    limits = ols.get_prediction([[1, 21], [1, 22]]).conf_int(obs=True)
    assert fit.forecast(2)[["lower", "upper"]].to_numpy() == approx(limits, rel=1e-4)


@pytest.mark.parametrize("units", [1e-9, 1, 1e9])
def test_alpha_has_the_standard_error_of_the_equivalent_arima_model(units):
    # R gives sqrt(arima(Nile, c(0, 1, 1))$var.coef) = 0.1143. It treats the first level otherwise.
    assert fit_ets(units * NILE, "ANN").bse["alpha"] == approx(0.1143, rel=0.03)


@pytest.mark.parametrize("error", ["add", "mul"])
def test_standard_errors_match_the_hessian_of_statsmodels_likelihood(error):
    fit = fit_ets(NILE, f"{error[0].upper()}NN")
    hessian = approx_hess(fit.params.to_numpy(), ETSModel(NILE.to_numpy(float), error).loglike)
    variances = np.linalg.inv(-hessian).diagonal() * 100 / 98  # our divisor allows for 2 estimates
    assert fit.bse.tolist() == approx(np.sqrt(variances), rel=0.01)


def test_a_fixed_parameter_limits_the_others():
    params = fit_ets(AIR, "MAM", beta=0.02, gamma=0.7).params
    assert params[["beta", "gamma"]].tolist() == [0.02, 0.7]
    assert 0.02 <= params["alpha"] <= 0.3 + 1e-12
    assert params.filter(like="season").mean() == approx(1)


def test_a_gap_leaves_the_states_to_run_on():
    fit = fit_ets([10, 14, np.nan, 20], "AAN", alpha=0.5, beta=0.25, level=9, slope=1)
    assert fit.fittedvalues.tolist() == approx([10, 11, 14.25, 16])
    assert fit.nobs == 3 and fit.resid.isna().tolist() == [False, False, True, False]


def test_a_gap_acts_as_a_value_equal_to_its_forecast():
    fit = fit_ets(AIR.drop(AIR.index[[1, 5, 50, 51, 52, 100]]), "MAM")
    seasons = fit.params.filter(like="season")
    fixed = fit.params.drop(seasons.index).to_dict()
    filled = fit_ets(fit.y.fillna(fit.fittedvalues), "MAM", seasons=seasons.tolist(), **fixed)
    assert filled.forecast(12)["mean"].tolist() == approx(fit.forecast(12)["mean"].tolist())


def test_an_exact_line_is_continued():
    ahead = fit_ets(np.arange(20.0), "AAN").forecast(2)
    assert approx(np.tile([20, 21], (3, 1))) == ahead[["mean", "lower", "upper"]].to_numpy().T


def test_multiplicative_errors_fit_a_series_that_grows_a_thousandfold():
    t = np.arange(72)
    y = np.exp(0.1 * t + 0.8 * np.sin(t * np.pi / 6))
    assert (fit_ets(y, "MAA", 12).fittedvalues > 0).all()


@pytest.mark.parametrize("beta, expected", [(0.02, False), (0.45, True)])
def test_an_explosive_recursion_is_recognised(beta, expected):
    y = np.r_[1.0, np.zeros(1199)]
    fit = fit_ets(y, "AAA", 12, alpha=0.5, beta=beta, gamma=0.5, level=0, slope=0, seasons=[0] * 12)
    assert (fit.resid.iloc[-12:].abs().max() > 1) == expected
    assert explodes(np.array([[0.5], [beta], [0.5], [1]]), 12, len(y)).item() == expected


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: fit_ets(AIR - 104, "MNN"), "above 0, and y is 0 at 1949-11-01.*additive"),
        (lambda: fit_ets(AIR, "MAM", transform="log"), "one or the other"),
        (lambda: fit_ets(AIR, "AAdM"), "Use 'MAdM'"),
        (lambda: fit_ets(AIR, "ZZZ"), "select_ets"),
        (lambda: fit_ets(NILE, "ANA"), "period of 2 or more"),
        (lambda: fit_ets(AIR[:20], "ANA"), "two full cycles"),
        (lambda: fit_ets(AIR.mask(AIR.index.month == 3), "ANA"), "in 11 seasons"),
        (lambda: fit_ets(np.arange(800.0), "ANA", 365), "fourier_terms"),
        (lambda: fit_ets(NILE.iloc[:6], "AAN"), "needs 7 values, and y has 6"),
        (lambda: fit_ets(NILE, "ANN", beta=0.1), "has no beta"),
        (lambda: fit_ets(NILE, "ANN", alpha=1.2), "from 0 to 1"),
        (lambda: fit_ets(NILE, "AAN", alpha=0.1, beta=0.3), "multiply beta by alpha"),
        (lambda: fit_ets(AIR, "ANA", seasons=[1, -1]), "2 values. Give 12"),
        (lambda: fit_ets(NILE, "MNN", level=-5), "below zero"),
        (lambda: fit_ets(NILE).forecast(20_000), "1 to 10,000"),
        (lambda: EtsModel().fit(NILE, NILE), "no regressors"),
    ],
)
def test_a_refusal_gives_the_reason(call, message):
    with pytest.raises(ValueError, match=message):
        call()
