import numpy as np
import pandas as pd
import pytest
from arch import arch_model
from arch.data import sp500
from arch.univariate import GARCH, ConstantMean, StudentsT
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from reference_values import cases
from scipy import signal, stats
from statsmodels.tools.numdiff import approx_fprime

from tsbook import correlogram, fit_garch, ljung_box, load, simulate
from tsbook.garch._gradient import value_and_gradient

DEM = load("dem_gbp_returns")
PRICES = sp500.load()["Adj Close"]
SP500 = 100 * np.log(PRICES).diff()
FIT = fit_garch(DEM)
R = cases("garch")["dem2gbp"]


@pytest.fixture(scope="module")
def gjr():
    return fit_garch(SP500[:"2014"], o=1, dist="t", lags=1)


@pytest.fixture(scope="module")
def regression():
    x = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (6010, 2)), columns=["a", "b"])
    e = simulate.garch(6010, omega=0.1, alpha=0.1, beta=0.8, rng=1).to_numpy()
    y = pd.Series(signal.lfilter([1], [1, -0.5, 0.2], 3 + x @ [2, -1] + e))
    return y, x, fit_garch(y[:6000], lags=2, exog=x)


def test_the_published_benchmark():
    assert list(FIT.params.index) == ["mu", "omega", "alpha[1]", "beta[1]"]
    assert FIT.params.tolist() == approx([-0.00619041, 0.0107613, 0.153134, 0.805974], abs=1e-5)
    assert FIT.bse.tolist() == approx([0.00846212, 0.00285271, 0.0265228, 0.0335527], rel=2e-4)
    robust = [0.00918935, 0.00649319, 0.0535317, 0.0724614]
    assert FIT.bse_robust.tolist() == approx(robust, rel=2e-4)
    assert (FIT.llf, FIT.aic) == approx((-1106.608, 2221.216), abs=1e-3)
    assert FIT.persistence == approx(0.959108, abs=1e-5)
    assert FIT.persistence**FIT.half_life == approx(0.5)


def test_volatility_and_its_forecasts_are_r_s():
    assert (FIT.volatility.iloc[:5] ** 2).tolist() == approx(R["h_first5"], abs=1e-5)
    assert FIT.volatility.iloc[-1] ** 2 == approx(R["h_last"], abs=1e-5)
    assert FIT.forecast(12)["volatility"].tolist() == approx(R["forecast_sd"], abs=1e-5)
    assert FIT.forecast(900)["volatility"].iloc[-1] == approx(FIT.long_run_volatility)
    loss = 2.326348 * R["forecast_sd"][0] - R["coef"]["mu"]
    assert FIT.value_at_risk().to_dict() == approx({1975: loss}, abs=2e-5)


@settings(max_examples=10)
@given(st.floats(-12, 12), st.floats(-100, 100))
def test_any_units_give_the_same_model(power, shift):
    scale = 10**power
    fit, units = fit_garch(scale * (DEM + shift)), np.array([scale, scale**2, 1, 1])
    assert (fit.params / units - [shift, 0, 0, 0]).tolist() == approx(FIT.params.tolist(), abs=1e-5)
    assert (fit.bse / units).tolist() == approx(FIT.bse.tolist(), rel=1e-3)
    assert fit.llf == approx(FIT.llf - 1974 * np.log(scale), abs=1e-4)
    assert fit.value_at_risk().item() / scale + shift == approx(
        FIT.value_at_risk().item(), abs=1e-4
    )


@pytest.mark.parametrize(
    "options",
    [
        {"p": 5, "q": 0},
        {"p": 2},
        {"p": 2, "o": 2, "q": 2},
        {"dist": "t"},
        {"o": 1, "dist": "t", "lags": 2},
        {"dist": "skewt"},
    ],
)
def test_other_models_agree_with_arch_on_well_scaled_returns(options):
    fit = fit_garch(SP500, **options)
    model = arch_model(SP500.dropna(), mean="AR", **options)
    peer = model.fit(disp="off", backcast=float((fit.resid**2).mean()), tol=1e-9)
    assert fit.params.tolist() == approx(peer.params.tolist(), rel=2e-3, abs=1e-4)
    assert fit.llf == approx(peer.loglikelihood, abs=1e-3)
    ours, theirs = fit.forecast(5, plug_in=True), peer.forecast(horizon=5)
    assert ours["mean"].tolist() == approx(theirs.mean.iloc[0].tolist(), abs=1e-4)
    assert ours["variance"].tolist() == approx(theirs.residual_variance.iloc[0].tolist(), rel=1e-3)
    assert (ours["se"] ** 2).tolist() == approx(theirs.variance.iloc[0].tolist(), rel=1e-3)
    # arch treats an estimate on a limit as free. Its matrices give the errors with that held.
    free = fit.params.abs().to_numpy() > 1e-6
    assert fit.bse.notna().tolist() == free.tolist()
    information = np.linalg.inv(model.compute_param_cov(peer.params.to_numpy(), robust=False))
    score_variance = information @ peer.param_cov.to_numpy() @ information
    classic = np.linalg.inv(information[free][:, free])
    robust = classic @ score_variance[free][:, free] @ classic
    assert fit.bse[free].tolist() == approx(np.diag(classic) ** 0.5, rel=0.01)
    assert fit.bse_robust[free].tolist() == approx(np.diag(robust) ** 0.5, rel=0.01)


@pytest.mark.parametrize("scale", [1, 1e-2, 1e6])
def test_egarch_is_arch_s_in_any_units(scale):
    returns = SP500.dropna()
    options = {"o": 1, "vol": "EGARCH", "dist": "skewt"}
    fit = fit_garch(scale * returns, **options)
    peer = arch_model(returns, **options).fit(disp="off", backcast=returns.var(), tol=1e-9)
    expected = peer.params.copy()
    expected["mu"] *= scale
    expected["omega"] += (1 - expected["beta[1]"]) * np.log(scale**2)
    assert ((fit.params - expected.to_numpy()).abs() < 0.02 * fit.bse).all()
    assert fit.llf + len(returns) * np.log(scale) == approx(peer.loglikelihood, abs=0.01)
    assert fit.bse_robust.iloc[2:].tolist() == approx(peer.std_err.iloc[2:].tolist(), rel=0.03)
    assert fit.volatility.iloc[-1] / scale == approx(peer.conditional_volatility.iloc[-1], rel=1e-3)
    assert fit.one_step(fit.y)["volatility"].tolist() == approx(fit.volatility.tolist())
    typical = np.exp(np.log(fit.simulate(700, 300, rng=0).abs()).iloc[200:].mean(axis=None))
    typical_z = np.exp(np.log(fit.std_resid.abs()).mean())
    assert fit.long_run_volatility == approx(typical / typical_z, rel=0.08)


@pytest.mark.parametrize("size, at", [(30, 100), (100, 100), (1000, 100), (1000, 900)])
@pytest.mark.parametrize("dist", ["normal", "t"])
def test_a_huge_outlier_does_not_stop_the_search_short(size, at, dist):
    returns = DEM.to_numpy()[:1000].copy()
    returns[at] = size
    # An early outlier is best met by a variance that only decays, and t shocks by one that forgets.
    rivals = [[1e-4, 0, beta] for beta in (0.99, 0.995, 0.998)]
    rivals += [[returns.var(), 0, 0], [0.25, 0.75, 0]]
    model = arch_model(returns, dist=dist, rescale=False)
    bounds = np.tile([1e-12, 1e12], (1000, 1))
    shape = [3.0] if dist == "t" else []
    llf = fit_garch(returns, dist=dist).llf
    for theta in rivals:
        start = np.mean(returns**2)
        h = model.volatility.compute_variance(
            np.array(theta), returns, np.empty(1000), start, bounds
        )
        assert llf > model.distribution.loglikelihood(shape, returns, h)


def test_dates_and_degrees_of_freedom(gjr):
    assert gjr.volatility.index.equals(SP500[:"2014"].index[2:])
    assert gjr.forecast(3).index.strftime("%m-%d").tolist() == ["01-01", "01-02", "01-05"]
    assert ljung_box(gjr, lags=10).df == 9
    assert ljung_box(gjr).statistic == ljung_box(gjr.resid / gjr.volatility).statistic
    assert "GJR-GARCH(1,1,1) with an AR(1) mean and Student's t" in repr(gjr)


def test_an_estimate_on_a_limit_is_named(gjr):
    assert gjr.bse.isna().tolist() == [name == "alpha[1]" for name in gjr.params.index]
    assert "no standard error: alpha[1]" in gjr._repr_html_()
    integrated = fit_garch(DEM, dist="t")
    assert integrated.long_run_volatility == integrated.half_life == np.inf
    assert "no long-run variance" in repr(integrated)


def test_held_out_value_at_risk_follows_the_recursion_by_hand(gjr):
    c, phi, omega, alpha, gamma, beta, nu = gjr.params
    z = stats.t.ppf(0.05, nu) * np.sqrt(1 - 2 / nu)
    last, e, variance = gjr.y.iloc[-1], gjr.resid.iloc[-1], gjr.volatility.iloc[-1] ** 2
    expected = {}
    for day, value in SP500["2015":].items():
        variance = omega + (alpha + gamma * (e < 0)) * e**2 + beta * variance
        expected[day] = -(c + phi * last + z * variance**0.5)
        e, last = value - c - phi * last, value
    assert gjr.value_at_risk(0.95, SP500["2015":]).to_dict() == approx(expected)
    assert gjr.value_at_risk(0.95, SP500)["2015":].to_dict() == approx(expected)
    from_array = gjr.value_at_risk(0.95, SP500["2015":].to_numpy())
    assert from_array.tolist() == approx(list(expected.values()))
    assert gjr.one_step(gjr.y)["volatility"].tolist() == approx(gjr.volatility.tolist())


def test_regression_recovers_its_coefficients(regression):
    y, x, fit = regression
    truth = {"intercept": 3, "ar.L1": 0.5, "ar.L2": -0.2, "a": 2, "b": -1}
    truth |= {"omega": 0.1, "alpha[1]": 0.1, "beta[1]": 0.8}
    assert ((fit.params - pd.Series(truth)).abs() < 3.5 * fit.bse).all()
    peer = arch_model(y[:6000], x[:6000], "ARX", lags=2).fit(disp="off", cov_type="classic")
    assert fit.bse.tolist() == approx(peer.std_err.tolist(), rel=0.03)
    other = fit_garch(y[:6000].to_numpy(), lags=2, exog=x[:6000].to_numpy() * [1e9, 1e-9])
    assert (other.params[["x1", "x2"]] * [1e9, 1e-9]).tolist() == approx(
        fit.params[["a", "b"]].tolist()
    )


def test_regression_forecasts_match_regressors_by_name_and_time(regression):
    y, x, fit = regression
    ahead = fit.forecast(10, x[["b", "a"]])
    assert ahead.equals(fit.forecast(10, x[6000:].to_numpy()))
    by_hand = fit.params.iloc[:5] @ [1, y[5999], y[5998], *x.loc[6000]]
    assert ahead.loc[6000, "mean"] == approx(by_hand)
    assert fit.one_step(y[6000:], x).loc[6000].tolist() == approx(ahead.iloc[0, :3].tolist())
    with pytest.raises(ValueError, match=r"regressors \['a', 'b'\]"):
        fit.forecast(2)
    with pytest.raises(ValueError, match="no value"):
        fit.forecast(11, x)


def test_a_long_series_with_a_trace_of_clustering_reaches_arch_s_maximum():
    noise = simulate.arma(20_000, rng=0)
    peer = arch_model(noise).fit(disp="off", backcast=noise.var())
    assert fit_garch(noise).llf > peer.loglikelihood - 0.01


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("first", range(0, 1700, 500))
def test_two_betas_reach_what_arch_does_from_either(first, p):
    returns = DEM.to_numpy()[first : first + 250]
    fit = fit_garch(returns, p, 0, 2)
    for betas in [0.8, 0], [0, 0.8]:
        start = np.array([0, 0.1 * returns.var(), *[0.1 / p] * p, *betas])
        peer = arch_model(returns, p=p, q=2, rescale=False).fit(
            disp="off", backcast=float((fit.resid**2).mean()), starting_values=start
        )
        assert fit.llf > peer.loglikelihood - 0.01


@pytest.mark.parametrize(
    "options", [{}, {"p": 2, "o": 1, "q": 2, "dist": "t"}, {"o": 2, "dist": "skewt", "lags": 2}]
)
def test_the_gradient_is_that_of_arch_s_likelihood(options):
    estimates = fit_garch(DEM[:600], **options)._estimates
    point = 0.9 * estimates.best + 0.01
    value, gradient = value_and_gradient(estimates.likelihood, point)
    assert value == approx(estimates.likelihood.value(point))
    assert gradient == approx(approx_fprime(point, estimates.likelihood.value, centered=True), 1e-4)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["normal", "t"]), st.integers(0, 1))
def test_faint_clustering_reaches_the_best_that_arch_finds_from_any_beta(seed, dist, o):
    returns = simulate.garch(400, omega=0.3, alpha=0.03, beta=0.65, rng=seed).to_numpy()
    fit = fit_garch(returns, o=o, dist=dist)
    model = arch_model(returns, o=o, dist=dist, rescale=False)
    for beta in 0.01, 0.6, 0.98:
        start = np.array([0, 0.99 - beta, 0.01, *[0] * o, beta, *[20] * (dist == "t")])
        backcast = float((fit.resid**2).mean())
        peer = model.fit(disp="off", backcast=backcast, starting_values=start, show_warning=False)
        assert fit.llf > peer.loglikelihood - 0.01


def test_shocks_of_one_size_leave_the_likelihood_flat():
    assert "too flat for standard errors" in repr(fit_garch(np.tile([-1, 1], 200)))


def test_a_long_run_of_zeros_does_not_stop_the_climb():
    returns = np.insert(simulate.arma(1000, rng=0).to_numpy(), 500, np.zeros(300))
    peer = arch_model(returns).fit(disp="off", backcast=returns.var())
    assert fit_garch(returns).llf > peer.loglikelihood - 0.01


@pytest.mark.parametrize("at, dist", [(500, "t"), (1000, "t"), (1000, "normal")])
def test_a_halt_in_trading_that_leaves_no_maximum_is_refused(at, dist):
    with pytest.raises(ValueError, match="run of equal returns"):
        fit_garch(np.insert(DEM.to_numpy()[:1000], at, np.zeros(100)), dist=dist)


def test_rescaling_a_fit_s_series_in_place_leaves_its_forecasts_alone():
    fit = fit_garch(DEM)
    for series in fit.volatility, fit.resid:
        series *= np.sqrt(252)
        series.iloc[-1] = 99
    pd.testing.assert_frame_equal(fit.forecast(3), FIT.forecast(3))
    pd.testing.assert_frame_equal(fit.one_step(DEM), FIT.one_step(DEM))


@pytest.mark.parametrize("seed", range(4))
def test_white_noise_fits_at_least_as_well_as_constant_variance(seed):
    noise = simulate.arma(300, rng=seed)
    assert fit_garch(noise).llf >= stats.norm.logpdf(noise, *stats.norm.fit(noise)).sum() - 1e-6


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: fit_garch(PRICES), "prices"),
        (lambda: fit_garch(np.log(PRICES), lags=1), "prices"),
        (lambda: fit_garch(PRICES[:30]), "prices"),
        (lambda: fit_garch(DEM.cumsum()), "prices"),
        (lambda: fit_garch(DEM[:30]), "too few"),
        (lambda: fit_garch([7] * 99), "constant"),
        (lambda: fit_garch(DEM.mask(DEM.index == 9)), "missing"),
        (lambda: fit_garch(DEM, dist="cauchy"), "dist"),
        (lambda: fit_garch(DEM, vol="FIGARCH"), "vol"),
        (lambda: FIT.forecast(2, alpha=1e-5), "simulate"),
        (lambda: FIT.expected_shortfall(0.025), "0.99"),
        (lambda: fit_garch(DEM, p=0), "p must"),
        (lambda: fit_garch(DEM, exog=np.ones(1974)), "constant or a combination"),
        (lambda: fit_garch(DEM, exog=DEM), "exactly"),
        (lambda: fit_garch(DEM, exog=DEM.abs().rename("omega")), "share a name"),
        (lambda: FIT.forecast(10**9), "steps"),
        (lambda: FIT.forecast(1, [1.0]), "no regressors"),
        (lambda: FIT.value_at_risk(0.01), "0.99"),
        (lambda: FIT.one_step(DEM / 100), "differ"),
        (lambda: FIT.one_step(pd.Series([0.1], [3000])), "carry on"),
        (lambda: FIT.one_step(pd.Series([0.1], [1977])), "missing"),
        (lambda: FIT.one_step(PRICES.to_numpy()), "same units"),
        (lambda: FIT.one_step(SP500), "Index these"),
        (lambda: simulate.garch(9, omega=1, alpha=0.2, beta=0.8), "no long-run variance"),
        (lambda: simulate.garch(9, omega=1, alpha=0.2, beta=0.7999999), "too long"),
        (lambda: simulate.garch(9, omega=1, alpha=0.1, beta=-0.2), "0 or more"),
        (lambda: simulate.garch(10**5, omega=1, alpha=0.1, paths=10**4), "limit"),
    ],
)
def test_bad_input_is_refused_in_words(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_paths_have_the_moments_of_the_algebra_from_the_first_value():
    paths = simulate.garch(2, omega=0.2, alpha=0.15, beta=0.65, paths=400_000, rng=0)
    first, second = paths.to_numpy() ** 2
    assert first.mean() == approx(1, abs=0.01)
    assert np.mean(first**2) == approx(3 * (1 - 0.8**2) / (1 - 0.8**2 - 2 * 0.15**2), rel=0.03)
    rho = 0.15 * (1 - 0.15 * 0.65 - 0.65**2) / (1 - 2 * 0.15 * 0.65 - 0.65**2)
    assert np.corrcoef(first, second)[0, 1] == approx(rho, abs=0.015)


def test_arch_squares_are_an_autoregression():
    squares = simulate.garch(200_000, omega=1, alpha=0.2, rng=0) ** 2
    assert correlogram(squares, 3)["pacf"].tolist() == approx([0.2, 0, 0], abs=0.02)


@pytest.mark.parametrize("paths", [None, 3])
def test_a_fit_recovers_a_simulated_model(paths):
    truth = {"omega": 0.1, "alpha": 0.1, "beta": 0.8}
    drawn = simulate.garch(25_000, **truth, paths=paths, rng=2)
    assert drawn.equals(simulate.garch(25_000, **truth, paths=paths, rng=2))
    fit = fit_garch(drawn if paths is None else drawn[2])
    assert ((fit.params - [0, *truth.values()]).abs() < 3.5 * fit.bse).all()


def test_a_fit_recovers_a_gjr_model_with_t_shocks_that_arch_simulated():
    truth = [0.5, 0.1, 0.05, 0.15, 0.8, 7]
    model = ConstantMean(volatility=GARCH(1, 1, 1), distribution=StudentsT(seed=2))
    fit = fit_garch(model.simulate(truth, 25_000)["data"], o=1, dist="t")
    assert ((fit.params - truth).abs() < 3.5 * fit.bse).all()


@settings(max_examples=10)
@given(st.integers(0, len(SP500) - 301), st.sampled_from([0, 15]), st.integers(0, 1))
def test_short_windows_get_an_allowed_model_that_arch_cannot_improve(first, outlier, o):
    returns = SP500.to_numpy()[first + 1 : first + 301].copy()
    returns[100] += outlier
    fit = fit_garch(returns, o=o)
    assert fit.params[["omega", "alpha[1]", "beta[1]"]].min() >= 0 and fit.persistence < 1 + 1e-9
    model = arch_model(returns, o=o, rescale=False)
    nearby = 0.999 * fit.params + 1e-5
    peer = model.fit(disp="off", backcast=float((fit.resid**2).mean()), starting_values=nearby)
    assert fit.llf > peer.loglikelihood - 0.01
