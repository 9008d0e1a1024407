import numpy as np
import statsmodels.api as sm
from scipy import linalg, signal
from statsmodels.tsa.adfvalues import mackinnonp
from statsmodels.tsa.arima_process import ArmaProcess

from tsbook import unit_root_tests
from tsbook.questions import (
    Choice,
    Number,
    Question,
    number,
    pick,
    polynomial,
    require,
    table,
    yes_or_no,
)

LEVELS = ["", "x_{t-1}", "x_{t-2}", r"\varepsilon_t", r"\varepsilon_{t-1}"]


def ar1(phi, n, rng):
    return signal.lfilter([1], [1, -phi], rng.normal(size=n))


def ask_dickey_fuller(rng):
    """The Dickey-Fuller test"""
    x = ar1(pick(rng, [0.85, 0.9, 0.97, 1]), 200, rng)
    trend = pick(rng, [False, True])
    code = "ct" if trend else "c"
    fit = sm.OLS(x[1:], sm.tsa.add_trend(x[:-1], code)).fit()
    phi = round(fit.params[0], 4)
    se = round(fit.bse[0], 4)
    tau = (phi - 1) / se
    critical = -3.41 if trend else -2.86
    require(abs(tau - critical) > 0.25 and se > 0.015)
    terms = "a constant, time" if trend else "a constant"

    def library():
        return sm.tsa.adfuller(x, 0, code, autolag=None, result_object=True)

    return Question(
        f"For a simulated series of 200 values, $x_t$ is regressed on {terms} and $x_{{t-1}}$. "
        f"The coefficient of $x_{{t-1}}$ is {phi:.4f}, with a standard error of {se:.4f}. "
        "The residuals are like white noise.",
        [
            Number(
                r"Find the Dickey-Fuller statistic $\tau$.",
                tau,
                [
                    (1, rf"Subtracting $x_{{t-1}}$ gives $\hat g = \hat\phi - 1 = {phi - 1:.4f}$."),
                    (1, rf"The standard error is unchanged, so $\tau = {phi - 1:.4f} / {se:.4f}$."),
                ],
                tolerance=0.03,
                slips=[(phi / se, r"The null hypothesis is $\phi = 1$, not $\phi = 0$.")],
                check=lambda: library().statistic,
            ),
            yes_or_no(
                "Does the test reject a unit root at the 5% level?",
                tau < critical,
                [
                    (
                        1,
                        f"For this regression, the critical value is ${critical}$.",
                    ),
                    (1, rf"The test rejects below it, and $\tau = {number(tau, 2)}$."),
                ],
                rule="Use the Dickey-Fuller value for this regression.",
                check=lambda: library().pvalue < 0.05,
            ),
        ],
        tables=["unit-root"],
    )


def ask_augmented_form(rng):
    """An AR(2) written in differences"""
    root = pick(rng, [1, 1, 1, 0.9, 0.8, 0.7])
    other = pick(rng, [-0.6, -0.5, -0.4, -0.2, 0.2, 0.3, 0.4, 0.5, 0.6])
    c = pick(rng, [1, 2, 3])
    phi = [round(root + other, 2), round(-root * other, 2)]
    g = round(sum(phi) - 1, 2)
    # Each column holds a regressor's weights on the two lagged values.
    regressors = [[1, 1], [0, -1]]
    return Question(
        f"The equation\n\n$$x_t = {polynomial([c, *phi, 1, 0], LEVELS)}$$\n\ncan be written as"
        "\n\n"
        r"$$\Delta x_t = c + g x_{t-1} + a_1 \Delta x_{t-1} + \varepsilon_t$$",
        [
            Number(
                "Find $a_1$.",
                -phi[1],
                [
                    (1, r"Substitute $x_{t-2} = x_{t-1} - \Delta x_{t-1}$."),
                    (1, r"The coefficient of $\Delta x_{t-1}$ is then $-\phi_2$."),
                ],
                slips=[(phi[1], "The substitution changes the sign.")],
                check=lambda: linalg.solve(regressors, [phi[0] - 1, phi[1]])[1],
            ),
            Number(
                "Find $g$.",
                g,
                [(1, r"Subtracting $x_{t-1}$ from both sides gives $g = \phi_1 + \phi_2 - 1$.")],
                slips=[(sum(phi), "Subtract $x_{t-1}$ from both sides.")],
                check=lambda: linalg.solve(regressors, [phi[0] - 1, phi[1]])[0],
            ),
            yes_or_no(
                "Does the equation have a unit root?",
                g == 0,
                [(1, r"Since $\phi(1) = -g$, there is a unit root if and only if $g = 0$.")],
                rule="Put $z = 1$ in the AR polynomial.",
                check=lambda: np.isclose(ArmaProcess.from_coeffs(phi).arroots, 1).any(),
            ),
        ],
    )


def ask_kpss(rng):
    """The KPSS test"""
    x = 5 * ar1(pick(rng, [0.3, 0.8]), 100, rng)
    sums = np.cumsum(x - x.mean())
    total = int(float(f"{sums @ sums:.3g}"))
    gamma = sm.tsa.acovf(x, nlag=2, fft=False).round(1)
    V = gamma[0] + 2 * (2 / 3 * gamma[1] + 1 / 3 * gamma[2])
    statistic = total / (100**2 * V)
    require(abs(statistic - 0.46) > 0.08 and statistic < 1)
    results = ["Reject stationarity", "Do not reject stationarity", "Reject a unit root"]

    def library():
        return unit_root_tests(x, lags=0, kpss_lags=2).kpss

    return Question(
        "We subtract the mean from a simulated series of 100 values. The squares of the "
        f"cumulative sums $C_t$ of the residuals add to {total}. The residuals have these sample "
        "autocovariances." + table({"Lag $h$": range(3), r"$\hat\gamma(h)$": gamma}),
        [
            Number(
                "Find the KPSS statistic, with $H = 2$ lags.",
                statistic,
                [
                    (
                        1,
                        r"The weights of lags 1 and 2 are $2/3$ and $1/3$, and each counts twice.",
                    ),
                    (1, rf"So the long-run variance is $\hat V = {number(V, 2)}$."),
                    (1, rf"The statistic is ${total} / (100^2 \hat V)$."),
                ],
                tolerance=0.015,
                slips=[(total / (100**2 * gamma[0]), "Divide by the long-run variance.")],
                check=lambda: library().statistic,
            ),
            Choice(
                "The 5% critical value is 0.46. What is the result of the test?",
                dict.fromkeys(results, "The null hypothesis is stationarity. Large values reject."),
                results[int(statistic < 0.46)],
                [(1, "The null hypothesis is stationarity. Reject it above the critical value.")],
                check=lambda: results[int(library().pvalue > 0.05)],
            ),
        ],
    )


def ask_order_of_integration(rng):
    """Choosing the number of differences"""
    d = pick(rng, [0, 1, 1, 2])
    rows = {"Series": ["ADF", "KPSS"]}
    for order, name in enumerate(["$x_t$", r"$\Delta x_t$", r"$\Delta^2 x_t$"]):
        if order < d:
            rows[name] = [-pick(rng, range(80, 250)) / 100, pick(rng, range(60, 150)) / 100]
        else:
            adf = pick(rng, range(330, 500)) / 100 + 3 * (order - d)
            rows[name] = [-adf, pick(rng, range(8, 35)) / 100 / (1 + 2 * (order - d))]
    statistics = [values[0] for values in list(rows.values())[1:]]
    results = ["Both suggest a unit root", "Both suggest stationarity", "They disagree"]
    orders = ["$d = 0$", "$d = 1$", "$d = 2$"]

    def rejects():
        return [mackinnonp(tau) < 0.05 for tau in statistics]

    return Question(
        "Here are the ADF and KPSS statistics for a long series and its differences. Each test "
        "has a constant and no trend. Test at the 5% level, where the KPSS critical value is 0.46."
        + table(rows, 2, zeros=True),
        [
            Choice(
                "What do the two tests suggest about $x_t$?",
                dict.fromkeys(results, "The two tests have opposite null hypotheses."),
                results[int(d == 0)],
                [
                    (1, f"ADF {'does not reject' if d else 'rejects'} a unit root, at $-2.86$."),
                    (1, f"KPSS {'rejects' if d else 'does not reject'} stationarity."),
                ],
                check=lambda: results[int(rejects()[0])],
            ),
            Choice(
                "Which $d$ do the tests suggest for an ARIMA model?",
                dict.fromkeys(orders, "Stop at the first series that appears stationary."),
                orders[d],
                [
                    (
                        1,
                        f"The first series that both tests find stationary is {list(rows)[d + 1]}.",
                    ),
                    (1, "A further difference would be overdifferencing."),
                ],
                check=lambda: orders[rejects().index(True)],
            ),
        ],
        tables=["unit-root"],
    )


def ask_orders_and_drift(rng):
    """The orders and the drift of an ARIMA model"""
    phi = pick(rng, [-0.6, -0.5, 0.2, 0.4, 0.5, 0.6, 0.8])
    theta = pick(rng, [0, 0, -0.3, 0.3, 0.7])
    c = pick(rng, [0.3, 0.6, 1.2, 2, 3])
    ar = [round(1 + phi, 1), -phi]
    q = int(theta != 0)
    options = {
        "ARIMA(1,1,0)": "Count the lagged innovations.",
        "ARIMA(1,1,1)": "Count the lagged innovations.",
        f"ARIMA(2,0,{q})": "The AR coefficients sum to 1, so there is a unit root.",
        f"ARIMA(2,1,{q})": "One of the two AR factors is the difference.",
    }

    def from_roots():
        process = ArmaProcess.from_coeffs(ar, [theta] * q)
        d = np.isclose(process.arroots, 1).sum()
        return f"ARIMA({2 - d},{d},{len(process.maroots)})"

    return Question(
        f"A series follows\n\n$$x_t = {polynomial([c, *ar, 1, theta], LEVELS)}$$",
        [
            Choice(
                "Which model is this?",
                options,
                f"ARIMA(1,1,{q})",
                [
                    (1, "The AR coefficients sum to 1, so $1 - B$ is a factor."),
                    (1, f"The AR polynomial is $({polynomial([1, -phi], ['', 'B'])})(1 - B)$."),
                    (1, f"There is {'one' if q else 'no'} lagged innovation, so $q = {q}$."),
                ],
                check=from_roots,
            ),
            Number(
                "By how much does the series rise in each step, on average?",
                c / (1 - phi),
                [
                    (1, rf"The differences have intercept $c = {c}$ and $\phi = {phi}$."),
                    (1, rf"Their mean is $c / (1 - \phi) = {c} / {number(1 - phi)}$."),
                ],
                slips=[(c, "That is the intercept. The drift is the mean of the differences.")],
                check=lambda: np.diff(signal.lfilter([c], [1, -ar[0], -ar[1]], np.ones(200)))[-1],
            ),
        ],
    )


def ask_point_forecasts(rng):
    """Point forecasts from ARIMA(1,1,1)"""
    phi = pick(rng, [-0.5, 0.2, 0.4, 0.5, 0.6, 0.8])
    theta = pick(rng, [-0.3, 0.3, 0.4, 0.7])
    c = pick(rng, [0.5, 1, 2])
    last = pick(rng, range(40, 101, 10))
    change = pick(rng, [-4, -2, 2, 3, 5])
    residual = pick(rng, [-2, -1, 1, 2])
    first = c + phi * change + theta * residual
    second = c + phi * first
    terms = polynomial([c, phi, 1, theta], ["", "w_{t-1}", *LEVELS[3:]])

    def in_levels():
        ar = np.convolve([1, -phi], [1, -1])
        start = signal.lfiltic([1], ar, [last, last - change])
        return signal.lfilter([1], ar, [c + theta * residual, c], zi=start)[0]

    return Question(
        f"The differences $w_t = x_t - x_{{t-1}}$ of a series follow\n\n$$w_t = {terms}$$\n\n"
        f"The last two values are $x_{{n-1}} = {last - change}$ and $x_n = {last}$. "
        rf"The last residual is $\hat\varepsilon_n = {residual}$.",
        [
            Number(
                "Forecast $x_{n+1}$.",
                last + first,
                [
                    (1, rf"Use $w_n = {change}$, and replace $\varepsilon_{{n+1}}$ by zero."),
                    (1, rf"The forecast of $w_{{n+1}}$ is ${number(first)}$."),
                    (1, f"Add this to the last value, {last}."),
                ],
                slips=[
                    (first, "That is the forecast of the difference. Add the last value."),
                    (last + c + phi * change, "The last residual is known. Include its term."),
                ],
                check=lambda: in_levels()[0],
            ),
            Number(
                "Forecast $x_{n+2}$.",
                last + first + second,
                [
                    (
                        1,
                        "Both innovations are now in the future. So the forecast of $w_{n+2}$ is "
                        rf"$c + \phi \hat w_{{n+1 \mid n}} = {number(second)}$.",
                    ),
                    (1, f"Add this to the previous forecast, ${number(last + first)}$."),
                ],
                slips=[(last + second, "Add both forecast differences to the last value.")],
                check=lambda: in_levels()[1],
            ),
        ],
    )


def ask_forecast_variance(rng):
    """The impulse response and forecast error of ARIMA(1,1,1)"""
    phi = pick(rng, [-0.5, 0.2, 0.4, 0.5, 0.6, 0.8])
    theta = pick(rng, [-0.7, -0.3, 0.3, 0.4])
    sigma = pick(rng, [2, 3, 4, 5])
    weights = np.array([1, phi + theta, phi * (phi + theta)])
    psi = weights.cumsum()
    variance = sigma**2 * psi @ psi
    in_levels = ArmaProcess(np.convolve([1, -phi], [1, -1]), [1, theta])
    return Question(
        rf"An ARIMA(1,1,1) model has known parameters, with $\sigma^2 = {sigma**2}$:"
        f"\n\n$$({polynomial([1, -phi], ['', 'B'])})(1 - B) x_t = "
        rf"({polynomial([1, theta], ['', 'B'])}) \varepsilon_t$$",
        [
            Number(
                "Find the standard error of the forecast of $x_{n+3}$ made at time $n$.",
                np.sqrt(variance),
                [
                    (
                        1,
                        r"The impulse response of the differences starts $1$, $\phi + \theta = "
                        rf"{number(weights[1])}$, $\phi(\phi + \theta) = {number(weights[2])}$.",
                    ),
                    (
                        1,
                        rf"Its cumulative sums are $\psi_0 = 1$, $\psi_1 = {number(psi[1])}$ and "
                        rf"$\psi_2 = {number(psi[2])}$.",
                    ),
                    (
                        1,
                        rf"The variance is $\sigma^2 \sum \psi_j^2 = {number(variance)}$.",
                    ),
                    (1, "The standard error is its square root."),
                ],
                tolerance=0.02,
                slips=[
                    (sigma * linalg.norm(weights), "Those weights are for the differences."),
                    (sigma * np.sqrt(3), "That is the standard error for a random walk."),
                ],
                check=lambda: sigma * linalg.norm(in_levels.arma2ma(3)),
            ),
            Number(
                "Find the permanent effect of an innovation of size 1.",
                (1 + theta) / (1 - phi),
                [
                    (1, r"The weights $\psi_j$ tend to $\theta(1) / \phi(1)$."),
                    (1, f"This is ${number(1 + theta)} / {number(1 - phi)}$."),
                ],
                slips=[((1 - theta) / (1 - phi), "Put $B = 1$ in the MA polynomial.")],
                check=lambda: in_levels.arma2ma(200)[-1],
            ),
        ],
    )
