import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference_values import A, B, cases, r_series
from scipy.linalg import toeplitz
from statsmodels.tsa.arima_process import arma_acovf

from tsbook import fit_arima, fourier_terms, ljung_box, load
from tsbook.arima import _multistart as multistart
from tsbook.arima import _optimiser as optimiser
from tsbook.arima._equations import root_flags
from tsbook.arima._likelihood import FilteredLikelihood

AIRLINE = (0, 1, 1), (0, 1, 1, 12)
ICE = r_series("Icecream")
MONTHS = pd.date_range("2020-01", periods=16, freq="MS")


def reference_fit(name):
    case = cases("arima")[name]
    y = r_series(case["dataset"].removeprefix("log "))
    y = np.log(y) if case["dataset"].startswith("log") else y
    return fit_arima(y, case["order"], case["seasonal"], constant=case["drift"] or None)


def assert_agrees(fit, expected):
    coef, se = (np.array(list(expected[key].values())) for key in ("coef", "se"))
    assert fit.llf == pytest.approx(expected["loglik"], abs=1e-4)
    assert (abs(fit.params - coef) < 0.01 * se).all()
    assert_allclose(fit.bse, se, rtol=0.02)
    assert fit.sigma2 == pytest.approx(expected["sigma2_ml"], rel=1e-3)
    assert fit.nobs == expected["nobs"] and fit.converged
    for criterion in "aic", "aicc", "bic":
        assert getattr(fit, criterion) == pytest.approx(expected[criterion], abs=2e-4)


@pytest.mark.parametrize("name", cases("arima"))
def test_fits_and_forecasts_match_r(name):
    fit, case = reference_fit(name), cases("arima")[name]
    exact, tight = case["exact"], case["tight"]
    assert_agrees(fit, exact)
    assert_allclose(fit.resid, exact["residuals"], atol=2e-3 * fit.sigma2**0.5)
    ahead, se = fit.forecast(len(tight["forecast"]), plug_in=True), np.array(tight["forecast_se"])
    assert (abs(ahead["mean"] - tight["forecast"]) < 0.005 * se).all()
    assert_allclose(ahead["se"], se, rtol=2e-3)
    assert_allclose((ahead["upper"] - ahead["mean"]) / se, 1.96, rtol=2e-3)
    assert_allclose((ahead["mean"] - ahead["lower"]) / se, 1.96, rtol=2e-3)


@pytest.mark.parametrize("name", cases("regression_ar_errors"))
def test_regressions_match_r(name):
    case, lake = cases("regression_ar_errors")[name], r_series("LakeHuron")
    data = {
        "icecream": ICE,
        "ge": r_series("GrunfeldGE"),
        "lake": pd.DataFrame({"level": lake, "t": lake.index - 1920}),
    }[name.split("_")[0]]
    response, *columns = case["formula"].replace("~", "+").split(" + ")
    fit = fit_arima(data[response], (case["p"], 0, 0), exog=data[columns])
    assert_agrees(fit, case["tight"])
    assert list(fit.params.index[case["p"] :]) == ["intercept", *columns]


@pytest.mark.parametrize("name", ["lh_ar1", "lake_ar2", "airline", "co2", "usacc"])
def test_ljung_box_of_a_fit_matches_r(name):
    case = cases("ljung_box")[name]
    test = ljung_box(reference_fit(name), case["lag"])
    assert test.df == case["df"]
    assert (test.statistic, test.pvalue) == pytest.approx((case["Q"], case["p"]), rel=1e-3)


MACRO, STORES = load("us_macro"), load("nsw_retail_sales")["department_stores_maud"]


# From R's arima on the differenced series, with reltol = 1e-14.
@pytest.mark.parametrize(
    "y, order, seasonal, llf, coefficients",
    [
        (load("lake_huron"), (0, 0, 1), None, -124.64752, [0.8302]),
        (load("sunspots").iloc[101:161], (0, 0, 1), None, -264.64056, [0.9281]),
        (STORES.iloc[128:278], (0, 1, 0), (0, 0, 1), -893.10220, [0.8442]),
        (load("us_gasoline").iloc[1014:1264], (2, 0, 2), None, -11.06652, [1.1077, -0.1724]),
        (
            MACRO["real_interest_pct"].dropna().iloc[81:141],
            (0, 2, 1),
            (1, 0, 1),
            -139.09253,
            [-1, -0.9695, 0.9106],
        ),
    ],
)
def test_neither_a_zero_gradient_nor_a_lower_maximum_ends_the_fit(
    y, order, seasonal, llf, coefficients
):
    fit = fit_arima(y, order, seasonal)
    assert fit.llf == pytest.approx(llf, abs=1e-4)
    assert_allclose(fit.params.iloc[: len(coefficients)], coefficients, atol=1e-3)


@pytest.mark.parametrize("start", [-1, 0, 0.5, 1])
def test_a_single_search_leaves_a_minimum_on_the_unit_circle(start):
    likelihood = fit_arima(load("lake_huron"), (0, 0, 1))._likelihood
    assert optimiser.optimise(likelihood, np.array([start], float)).x == pytest.approx(0.8302, 1e-3)


@given(st.integers(0, 10_000), st.integers(15, 80), st.floats(-1.5, 1.5), st.integers(0, 1))
def test_no_ma1_on_a_fine_grid_beats_the_fit(seed, n, theta, sums):
    y = np.convolve(np.random.default_rng(seed).normal(size=n), [1, theta], "valid")
    fit = fit_arima(y.cumsum() if sums else y, (0, 0, 1))
    grid = [fit._likelihood(np.array([value])).deviance for value in np.linspace(-1, 1, 81)]
    assert fit._evaluation.deviance < min(grid) + 0.01


def test_advice_names_only_a_difference_that_was_taken():
    noise = np.random.default_rng(0).normal(size=200)
    assert "Try one difference fewer" in repr(fit_arima(noise, (0, 2, 1)))
    assert "Try one seasonal difference fewer" in repr(fit_arima(noise, (0, 0, 0), (0, 2, 1, 4)))
    undifferenced = repr(fit_arima(np.diff(noise, 2), (0, 0, 1)))
    assert "near-unit MA root" in undifferenced and "fewer" not in undifferenced


@pytest.mark.parametrize("factor", [1e-9, 10, 1e9])
def test_units_do_not_move_the_coefficients(factor):
    deaths = fit_arima(r_series("USAccDeaths") * factor, *AIRLINE)
    assert_allclose(deaths.params, [-0.4303, -0.5527], atol=1e-4)
    assert_allclose(fit_arima(np.multiply(A, factor), (0, 1, 1)).params, 0.4398, atol=1e-4)


@given(st.lists(st.floats(-9, 9), min_size=3, max_size=3), st.integers(0, 1), st.integers(0, 1))
def test_any_units_give_the_same_answer(powers, d, q):
    unit, *units = 10.0 ** np.array(powers)
    y, x = ICE["cons"].mask(ICE.index == 7)[:27], ICE[["income", "temp"]]
    plain = fit_arima(y, (1, d, q), exog=x, constant=True)
    scaled = fit_arima(y * unit, (1, d, q), exog=x * units, constant=True)
    change = np.r_[np.ones(1 + q), unit, unit / np.array(units)]
    assert (abs(scaled.params / change - plain.params) < 1e-3 * plain.bse).all()
    assert_allclose(scaled.bse / change, plain.bse, rtol=1e-3)
    assert scaled.llf + scaled.nobs * np.log(unit) == pytest.approx(plain.llf, abs=1e-6)
    assert_allclose(scaled.forecast(3, x * units) / unit, plain.forecast(3, x), rtol=1e-4)


def test_mean_and_intercept_are_told_apart():
    fit = fit_arima(A, (1, 0, 0))
    assert fit.params.to_dict() == pytest.approx({"ar.L1": 0.5534, "mean": 21.5129}, abs=1e-4)
    assert fit.intercept == pytest.approx(9.608, abs=1e-3)
    assert fit.equation == "(1 - 0.5534 B) (x_t - 21.51) = ε_t"
    assert "intercept c = 9.608" in repr(fit) and fit.equation in fit._repr_html_()
    test = ljung_box(fit, 5)
    assert (test.statistic, test.df, test.pvalue) == pytest.approx((16.3597, 4, 0.0025726), 1e-3)
    assert_allclose(fit.conf_int(0.1)["upper"], fit.params + 1.644854 * fit.bse, rtol=1e-6)


def test_drift_is_a_straight_line():
    fit = fit_arima(B, (0, 1, 0), constant=True)
    assert_allclose(fit.forecast(3)["mean"], [129.4545, 131.9091, 134.3636], atol=1e-4)
    assert len(fit.resid) == 11
    assert np.sqrt(np.mean(fit.resid**2)) == pytest.approx(1.4993, abs=1e-4)
    assert_allclose(fit.fittedvalues, np.add(B[:-1], 27 / 11))
    assert fit.equation == "(1 - B) (x_t - 2.455 t) = ε_t"
    walk = fit_arima(B, (0, 1, 0))
    assert_allclose(walk.forecast(2)["mean"], 127)
    assert "no constant" in repr(walk)


def test_seasonal_drift_is_for_one_step():
    y = r_series("AirPassengers")
    fit = fit_arima(y, (0, 0, 0), (0, 1, 0), constant=True)
    assert fit.intercept == pytest.approx(y.diff(12).mean()) == 12 * fit.params["drift"]


def test_trend_with_ar_errors():
    fit = fit_arima(A, (1, 0, 0), exog=np.arange(1, 17))
    assert_allclose(fit.params, [0.5050, 19.9374, 0.18397], rtol=2e-4)
    assert fit.equation == "y_t = 19.94 + 0.184 x1 + u_t\n(1 - 0.505 B) u_t = ε_t"
    phi, intercept, slope = fit.params
    expected = intercept + 17 * slope + phi * (A[-1] - intercept - 16 * slope)
    assert fit.forecast(1, [17])["mean"].item() == pytest.approx(expected)


def test_absent_rows_are_gaps_and_forecasts_are_dated():
    fit = fit_arima(pd.Series(A, MONTHS).drop(MONTHS[[3, 9]]), (1, 0, 0))
    assert fit.params["ar.L1"] == pytest.approx(0.5132, abs=1e-4)
    assert list(fit.resid.index[fit.resid.isna()]) == list(MONTHS[[3, 9]])
    assert fit.forecast(1).index[0] == pd.Timestamp("2021-05-01")
    years = pd.Series(A, list(range(2000, 2016)))
    assert list(fit_arima(years, (1, 0, 0)).forecast(2).index) == [2016, 2017]


@given(st.sets(st.integers(1, 70), max_size=5), st.tuples(*[st.integers(0, 1)] * 4))
def test_gaps_match_the_multivariate_normal(gaps, orders):
    p, q, P, Q = orders
    y = r_series("USAccDeaths").reset_index(drop=True)
    y[list(gaps)] = np.nan
    fit = fit_arima(y, (p, 0, q), (P, 0, Q, 12))
    seasonal = lambda name, sign: np.r_[1, np.zeros(11), sign * fit.params.get(name, 0)]  # noqa: E731
    ar = np.convolve([1, -fit.params.get("ar.L1", 0)], seasonal("ar.S.L12", -1))
    ma = np.convolve([1, fit.params.get("ma.L1", 0)], seasonal("ma.S.L12", 1))
    covariance = toeplitz(arma_acovf(ar, ma, 75, fit.sigma2))
    seen, centred = y.dropna().index, y.dropna() - fit.params["mean"]
    past, cross = covariance[np.ix_(seen, seen)], covariance[72:, seen]
    root = np.linalg.cholesky(past)
    z = np.linalg.solve(root, centred)
    llf = -z @ z / 2 - np.log(root.diagonal() * np.sqrt(2 * np.pi)).sum()
    assert fit.llf == pytest.approx(llf, abs=1e-4)
    assert_allclose(fit.resid.dropna() / fit.sigma2**0.5, z, atol=1e-4)
    assert_allclose(fit.fittedvalues[seen], y.dropna() - z * root.diagonal(), rtol=1e-5)
    gain, ahead = np.linalg.solve(past, cross.T).T, fit.forecast(3, plug_in=True)
    assert_allclose(ahead["mean"], fit.params["mean"] + gain @ centred, rtol=1e-6)
    assert_allclose(ahead["se"] ** 2, np.diag(covariance[72:, 72:] - gain @ cross.T), rtol=1e-4)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("gaps", [[], [20, 21, 70]])
def test_statsmodels_agrees_at_our_coefficients(unit, gaps):
    y = r_series("USAccDeaths") * unit
    y.iloc[gaps] = np.nan
    fit = fit_arima(y, (1, 1, 0), (0, 1, 1))
    theirs, ahead = fit.to_statsmodels(), fit.forecast(14, plug_in=True)
    assert theirs.llf == pytest.approx(fit.llf, abs=1e-3)
    assert_allclose(theirs.forecast(14), ahead["mean"], rtol=1e-5)
    assert_allclose(theirs.get_forecast(14).se_mean, ahead["se"], rtol=1e-4)
    assert_allclose(theirs.fittedvalues[fit.resid.index], fit.fittedvalues, 1e-5)


def test_statsmodels_agrees_on_a_long_seasonal_series():
    y = np.random.default_rng(0).normal(size=1512)
    fit = fit_arima(y[12:] + 0.5 * y[11:-1] + 0.4 * y[:-12], (2, 0, 0), (1, 0, 0, 12))
    assert fit.to_statsmodels().llf == pytest.approx(fit.llf, abs=1e-4)


def test_statsmodels_gets_the_constant_and_regressors():
    fit = fit_arima(ICE["cons"], (1, 0, 0), exog=ICE[["price", "temp"]])
    theirs = fit.to_statsmodels()
    assert theirs.llf == pytest.approx(fit.llf)
    assert_allclose(theirs.params[fit.params.index], fit.params)


def test_regressors_are_matched_by_date_and_name():
    data = ICE.set_axis(pd.date_range("2000", periods=30, freq="MS"))
    y, x = data["cons"][:26], data[["price", "temp"]]
    by_position = fit_arima(y, (1, 0, 0), exog=x[:26].to_numpy())
    by_date = fit_arima(y, (1, 0, 0), exog=x[::-1])
    expected = by_position.forecast(4, x[26:].to_numpy())
    assert_allclose(by_date.forecast(4, data[["temp", "cons", "price"]]), expected)
    undated = x[26:].reset_index(drop=True)[["temp", "price"]]
    assert_allclose(by_date.forecast(4, undated), expected)
    backwards = fit_arima(y[::-1], (1, 0, 0), exog=x[:26].to_numpy()[::-1])
    assert_allclose(backwards.params, by_date.params)
    for wrong in None, x["temp"], data[["income", "temp"]]:
        with pytest.raises(ValueError, match=r"future values of the regressors \['price', 'temp"):
            by_date.forecast(4, wrong)
    with pytest.raises(ValueError, match="no value at 1 of the 5 .* 2002-07-01"):
        by_date.forecast(5, x)
    with pytest.raises(ValueError, match="no regressors"):
        fit_arima(y, (1, 0, 0)).forecast(4, x)


def test_a_doubtful_fit_says_so(monkeypatch):
    noise = np.random.default_rng(0).normal(size=200)
    assert "near-unit MA root" in repr(fit_arima(noise, (0, 2, 1)))
    assert "near-unit AR root" in repr(fit_arima(1000 + noise.cumsum(), (1, 0, 0), constant=False))
    assert "Warning" not in repr(reference_fit("airline"))
    monkeypatch.setattr(optimiser, "MAX_STEPS", 1)
    unfinished = reference_fit("airline")
    assert not unfinished.converged and "not converged" in repr(unfinished)


def test_a_later_change_to_the_data_does_not_reach_the_fit():
    y = np.array(A, float)
    fit = fit_arima(y, (1, 0, 0))
    y[:] = 0
    assert list(fit.y) == A


DEATHS, T = r_series("USAccDeaths"), np.arange(16.0)


@pytest.mark.parametrize(
    "y, arguments, message",
    [
        ([7] * 24, {}, "constant"),
        (T, {"order": (0, 1, 0), "constant": True}, "no noise"),
        (A, {"exog": A}, "no noise"),
        (A[:4], {}, "Too few .* 4 values .* at least 5"),
        (A, {"seasonal_order": (0, 1, 1, 12)}, "Too few"),
        (A, {"seasonal_order": (0, 1, 1)}, "period"),
        (A, {"order": (1, 0)}, r"\(p, d, q\)"),
        (A, {"order": (-1, 0, 0)}, "p must be"),
        (A, {"order": (0, 2, 0), "constant": True}, "polynomial trend"),
        (A, {"constant": "c"}, "True, False or None"),
        (A, {"exog": np.c_[T, 1e6 * T + 3]}, "'x2' is collinear"),
        (A, {"exog": np.ones(16)}, r"collinear with \['intercept'\]"),
        (A, {"exog": T[:10]}, "10 rows for 16"),
        (A, {"exog": np.where(T == 5, np.nan, T)}, "no value at 1 "),
        (A, {"exog": pd.Series(T, name="ar.L1")}, "Rename"),
        (
            DEATHS,
            {"seasonal_order": (0, 1, 0), "exog": fourier_terms(DEATHS.index, 12, 1)},
            "zero throughout after differencing",
        ),
        (DEATHS.mask(DEATHS.index.month == 3), {"seasonal_order": (0, 1, 0)}, "season with no"),
        (np.tile([1, np.nan, 2], 9000), {"seasonal_order": (1, 0, 0, 365)}, "too large"),
    ],
)
def test_bad_input_is_refused_in_words(y, arguments, message):
    with pytest.raises(ValueError, match=message):
        fit_arima(y, **{"order": (1, 0, 0), **arguments})


@pytest.mark.parametrize("n, period", [(40, 4), (300, 24)])
@given(st.tuples(*[st.integers(0, 2)] * 4), st.integers(0, 1000))
def test_the_gradient_is_the_slope_of_the_deviance(n, period, orders, seed):
    rng = np.random.default_rng(seed)
    likelihood = FilteredLikelihood(
        rng.normal(size=(2, n)), np.array([5, 38]), np.ones(1), orders, period
    )
    x = rng.uniform(-0.45, 0.45, sum(orders))
    slopes = [
        (optimiser.evaluate(likelihood, x + h)[0] - optimiser.evaluate(likelihood, x - h)[0]) / 2e-6
        for h in 1e-6 * np.eye(len(x))
    ]
    assert_allclose(optimiser.evaluate(likelihood, x)[1](), slopes, atol=1e-5)


@pytest.mark.parametrize(
    "parts, flags",
    [
        ([[0.5], [0.5], [], [-0.9]], []),
        ([[0.5], [-0.47], [], []], ["cancelling roots"]),
        ([[0.98], [-0.9], [], []], []),
        ([[1.5, -0.501], [], [], []], ["near-unit AR root"]),
        ([[], [], [0.3], [-1.0]], ["near-unit seasonal MA root"]),
    ],
)
def test_suspect_roots(parts, flags):
    assert root_flags(parts) == flags


@pytest.mark.parametrize("order", [(2, 0, 0), (3, 0, 1), (2, 1, 2)])
@pytest.mark.parametrize("y", [np.sin(0.7 * np.arange(120)), np.arange(120.0) ** 2])
def test_a_series_without_noise_is_flagged_and_still_forecast(y, order):
    fit = fit_arima(y[:-1], order, (1, 0, 0, 4))
    assert "near-unit" in repr(fit)
    assert np.mean(fit.resid**2) == pytest.approx(fit.sigma2, rel=0.01)
    assert fit.forecast(1)["mean"].item() == pytest.approx(y[-1], rel=0.01)


def test_warm_starts_from_several_maxima_keep_up_with_separate_fits(monkeypatch):
    fits = [
        [fit_arima(load(name).iloc[:end], (p, 1, q)) for end in range(50, 90)]
        for name in ("nile", "lake_huron")
        for p, q in ((1, 1), (2, 2))
    ]

    def shortfalls(row):
        warm_start = multistart.WarmStart()
        return [
            warm_start.best_optimum(fit._likelihood, len(fit.y)).deviance - fit._evaluation.deviance
            for fit in row
        ]

    followed = np.array([shortfalls(row) for row in fits])
    assert followed[:, :: multistart.RESTART_AFTER].max() < 0.002  # where every start is tried
    monkeypatch.setattr(multistart, "KEEP_WITHIN", 0)
    best_alone = np.array([shortfalls(row) for row in fits])
    assert (followed > 0.1).sum() < (best_alone > 0.1).sum()
