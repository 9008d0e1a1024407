from functools import cache

import numpy as np
import statsmodels.api as sm
from scipy import linalg, stats
from statsmodels.stats.diagnostic import acorr_breusch_godfrey
from statsmodels.tsa.arima_process import ArmaProcess

from tsbook import durbin_watson_bounds
from tsbook.questions import Choice, Number, Question, number, pick, require, table, yes_or_no

RESULTS = ["Reject", "Inconclusive", "Do not reject"]
bounds = cache(durbin_watson_bounds)


def ask_statistic(rng):
    """The Durbin-Watson statistic by hand"""
    u = rng.integers(-4, 5, 6)
    require(u.sum() == 0 and np.count_nonzero(u) >= 5)
    squares = u @ u
    differences = np.diff(u)
    numerator = differences @ differences
    products = u[1:] @ u[:-1]
    return Question(
        "A regression with an intercept has these residuals, in time order."
        + table({"$t$": range(1, 7), r"$\hat u_t$": u}),
        [
            Number(
                "Find the Durbin-Watson statistic.",
                numerator / squares,
                [
                    (1, f"The squares of the five differences add to {numerator}."),
                    (1, f"The squares of the six residuals add to {squares}."),
                    (1, f"DW is the ratio ${numerator} / {squares}$."),
                ],
                slips=[(numerator / (u[1:] @ u[1:]), "The denominator has all six residuals.")],
                check=lambda: sm.stats.durbin_watson(u),
            ),
            Number(
                "Find the exact sample autocorrelation $r$ of the residuals at lag 1.",
                products / squares,
                [
                    (1, f"The mean is zero, and the products of neighbours add to ${products}$."),
                    (1, f"So $r = {products} / {squares}$."),
                ],
                slips=[(1 - numerator / squares / 2, "That approximation omits the end term.")],
                check=lambda: sm.tsa.acf(u, nlags=1)[1],
            ),
        ],
    )


@cache
def simulated_bounds(n, regressors):
    """The 5% points of DW for the fastest and the slowest cosines."""
    noise = np.random.default_rng(0).normal(size=(n, 5000))
    angles = np.pi * (np.arange(n) + 0.5) / n
    points = []
    for cosines in range(n - regressors, n), range(1, regressors + 1):
        X = np.cos(np.outer(angles, [0, *cosines]))
        points.append(
            np.quantile(sm.stats.durbin_watson(noise - X @ (linalg.pinv(X) @ noise)), 0.05)
        )
    return points


def ask_bounds_test(rng):
    """The Durbin-Watson bounds test"""
    n = pick(rng, [20, 25, 30, 40])
    regressors = pick(rng, [2, 3])
    distance = pick(rng, range(80, 196, 2)) / 100
    sign = pick(rng, ["positive", "positive", "negative"])
    dw = distance if sign == "positive" else 4 - distance
    low, high = bounds(n, regressors)
    require(min(abs(distance - low), abs(distance - high)) > 0.05)
    case = int(distance > low) + int(distance > high)
    compared = "DW" if sign == "positive" else rf"$4 - \text{{DW}} = {number(distance)}$"
    position = ["below the lower bound", "between the bounds", "above the upper bound"][case]
    return Question(
        f"A regression on an intercept and {regressors} fixed regressors is fitted to {n} "
        f"observations. Its Durbin-Watson statistic is {dw:.2f}.",
        [
            Number(
                "Estimate the residuals' autocorrelation at lag 1. Ignore the end term.",
                1 - dw / 2,
                [(1, rf"DW is about $2(1 - r)$, so $r \approx 1 - {number(dw)} / 2$.")],
                slips=[(dw / 2 - 1, "A DW below 2 means a positive autocorrelation.")],
                # DW runs from 0 to 4 as r runs from 1 to -1.
                check=lambda: np.interp(dw, [0, 4], [1, -1]),
            ),
            Choice(
                f"Test for {sign} autocorrelation at the 5% level, using the bounds. "
                "What is the result for the null hypothesis of uncorrelated errors?",
                dict.fromkeys(
                    RESULTS,
                    r"Reject below $d_L$, and do not reject above $d_U$. For negative "
                    r"autocorrelation, use $4 - \text{DW}$.",
                ),
                RESULTS[case],
                [
                    (1, f"For $K = {regressors}$, $d_L = {low:.2f}$ and $d_U = {high:.2f}$."),
                    (1, f"For {sign} autocorrelation, compare {compared} with these bounds."),
                    (1, f"It is {position}."),
                ],
                check=lambda: RESULTS[np.searchsorted(simulated_bounds(n, regressors), distance)],
            ),
        ],
        tables=["durbin-watson"],
    )


def ask_standard_error(rng):
    """The true standard error of a slope"""
    phi = pick(rng, [-0.5, 0.4, 0.5, 0.6, 0.7, 0.8])
    a = pick(rng, [0.5, 0.6, 0.8, 0.9])
    se = pick(rng, [0.2, 0.4, 0.5])
    slope = pick(rng, [0.8, 1, 1.2, 1.5, 2])
    factor = (1 + phi * a) / (1 - phi * a)
    ratio = slope / (se * np.sqrt(factor))

    def summed():
        return 2 * ArmaProcess.from_coeffs([phi]).acf(100) @ a ** np.arange(100) - 1

    return Question(
        f"In a long series, OLS gives a slope of {slope} with a usual standard error of {se}. "
        rf"The errors are AR(1) with $\phi = {phi}$. The only regressor is fixed, and its sample "
        f"ACF is close to ${a}^h$.",
        [
            Number(
                "By what factor $C$ must we multiply the usual variance of the slope?",
                factor,
                [
                    (1, rf"With $a = {a}$, $C = 1 + 2 \sum (\phi a)^h$, summed over $h \ge 1$."),
                    (
                        1,
                        r"This geometric series gives $C = (1 + \phi a) / (1 - \phi a)$, "
                        rf"where $\phi a = {number(phi * a)}$.",
                    ),
                ],
                slips=[((1 + phi) / (1 - phi), "The ACF of the regressor matters too.")],
                check=summed,
            ),
            Number(
                "Find the corrected $t$ statistic for a true slope of zero.",
                ratio,
                [
                    (
                        1,
                        rf"The true standard error is ${se} \sqrt{{C}} = {number(slope / ratio)}$.",
                    ),
                    (1, f"So $t = {slope} / {number(slope / ratio)}$."),
                ],
                tolerance=0.03,
                slips=[
                    (slope / (se * factor), "$C$ multiplies the variance. Take its square root.")
                ],
                check=lambda: slope / np.sqrt(se**2 * summed()),
            ),
        ],
    )


def ask_omitted_variable(rng):
    """The ACF of an error that contains an omitted variable"""
    b = pick(rng, [0.5, 2, 3])
    variance = pick(rng, [2, 4, 8])
    a = pick(rng, [0.5, 0.6, 0.8, 0.9])
    sigma2 = pick(rng, [2, 4, 6, 12])
    lag = pick(rng, [1, 2, 3])
    omitted = b**2 * variance
    total = omitted + sigma2

    def covariances():
        w = variance * linalg.toeplitz(ArmaProcess.from_coeffs([a]).acf(4))
        weights = np.hstack([b * np.eye(4), np.eye(4)])
        return weights @ linalg.block_diag(w, sigma2 * np.eye(4)) @ weights.T

    return Question(
        rf"A regression has the error $u_t = {b} w_t + \varepsilon_t$. The omitted variable $w_t$ "
        rf"has variance {variance} and ACF ${a}^h$. The term $\varepsilon_t$ is white noise with "
        f"variance {sigma2}, and is uncorrelated with $w$.",
        [
            Number(
                "Find the variance of $u_t$.",
                total,
                [(1, rf"The two variances add: ${b}^2 \times {variance} + {sigma2}$.")],
                decimals=1,
                slips=[(b * variance + sigma2, "Square the coefficient of $w_t$.")],
                check=lambda: covariances()[0, 0],
            ),
            Number(
                f"Find the autocorrelation of $u_t$ at lag {lag}.",
                omitted * a**lag / total,
                [
                    (
                        1,
                        "Only $w$ contributes to the autocovariance, which is "
                        rf"${number(omitted)} \times {number(a**lag)}$.",
                    ),
                    (1, f"Divide this by the variance, ${number(total)}$."),
                ],
                decimals=3,
                slips=[(a**lag, "Multiply by the share of the variance that comes from $w$.")],
                check=lambda: covariances()[0, lag] / covariances()[0, 0],
            ),
        ],
    )


def ask_lagged_response(rng):
    """The bias from a lagged dependent variable"""
    beta = pick(rng, [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    phi = pick(rng, [-0.6, -0.5, -0.4, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    require(beta != -phi)
    b = (beta + phi) / (1 + beta * phi)
    r = b * beta * phi
    rho = ArmaProcess(np.convolve([1, -beta], [1, -phi])).acf

    def from_covariances():
        residual = np.array([1, -rho(2)[1], 0])
        difference = residual - np.roll(residual, 1)
        covariance = linalg.toeplitz(rho(3))
        return difference @ covariance @ difference / (residual @ covariance @ residual)

    return Question(
        rf"A series follows $y_t = {beta} y_{{t-1}} + u_t$, where $u_t$ is AR(1) with "
        rf"$\phi = {phi}$. We regress $y_t$ on $y_{{t-1}}$ by OLS, in a very long series.",
        [
            Number(
                "Find the limit of the OLS slope.",
                b,
                [
                    (1, "The series is an AR(2), and the slope tends to its ACF at lag 1."),
                    (
                        1,
                        r"This is $b = (\beta + \phi) / (1 + \beta\phi) = "
                        f"{number(beta + phi)} / {number(1 + beta * phi)}$.",
                    ),
                ],
                slips=[(beta, "OLS is inconsistent here, so it does not tend to the true slope.")],
                check=lambda: rho(2)[1],
            ),
            Number(
                "Find the limit of the Durbin-Watson statistic of the residuals.",
                2 * (1 - r),
                [
                    (1, rf"Their autocorrelation $r$ tends to $b \beta \phi = {number(r)}$."),
                    (1, "DW tends to $2(1 - r)$."),
                ],
                slips=[(2 * (1 - phi), "That is DW for the true errors, not for the residuals.")],
                check=from_covariances,
            ),
        ],
    )


def ask_durbins_h(rng):
    """Durbin's h"""
    n = pick(rng, [50, 64, 80, 100, 120])
    se = pick(rng, [0.04, 0.05, 0.06, 0.07, 0.08])
    r = pick(rng, range(5, 26)) / 100
    variance = 1 - n * se**2
    h = r * np.sqrt(n / variance)
    require(abs(h - 1.645) > 0.15)

    def sd_of_r():
        # r is the difference of two correlated terms, as in the chapter's derivation.
        covariance = np.array([[1 / n, se**2], [se**2, se**2]])
        return np.sqrt([1, -1] @ covariance @ [1, -1])

    return Question(
        f"A regression of $y_t$ on $x_t$ and $y_{{t-1}}$ is fitted to {n} observations. The "
        f"coefficient of $y_{{t-1}}$ has a standard error of {se}. The residuals have an "
        f"autocorrelation of {r} at lag 1.",
        [
            Number(
                "Find Durbin's $h$.",
                h,
                [
                    (1, rf"$\hat V$ is the squared standard error, ${number(se**2)}$."),
                    (1, rf"So $1 - n \hat V = {number(variance)}$."),
                    (1, rf"Then $h = {r} \sqrt{{{n} / {number(variance)}}}$."),
                ],
                slips=[(r * np.sqrt(n), r"Divide $n$ by $1 - n \hat V$ under the square root.")],
                check=lambda: r / sd_of_r(),
            ),
            yes_or_no(
                "Is there significant positive autocorrelation, in a one-sided test at 5%?",
                h > 1.645,
                [(1, "Under the null hypothesis $h$ is standard normal. Reject if $h > 1.645$.")],
                rule="Put the whole 5% in the upper tail.",
                check=lambda: stats.norm.sf(r, scale=sd_of_r()) < 0.05,
            ),
        ],
        tables=["normal"],
    )


def ask_breusch_godfrey(rng):
    """The Breusch-Godfrey test"""
    n = pick(rng, [40, 50, 60, 80])
    p = pick(rng, [2, 3, 4])
    X = sm.add_constant(rng.normal(size=(n, 2)))
    y = ArmaProcess.from_coeffs([0.35]).generate_sample(n, distrvs=rng.standard_normal)
    u = y - X @ linalg.lstsq(X, y)[0]
    auxiliary = np.column_stack([X, sm.tsa.lagmat(u, p)])
    r_squared = round(1 - linalg.lstsq(auxiliary, u)[1] / (u @ u), 3)
    critical = stats.chi2.isf(0.05, p)
    require(abs(n * r_squared - critical) > 0.7)

    def library():
        return acorr_breusch_godfrey(sm.OLS(y, X).fit(), nlags=p, result_object=True)

    return Question(
        f"A regression on an intercept and two regressors is fitted to {n} simulated "
        f"observations. Its {n} residuals are then regressed on the same terms and on {p} of "
        f"their own lags. This auxiliary regression has $R^2 = {r_squared:.3f}$.",
        [
            Number(
                "Find the Breusch-Godfrey statistic, in its chi-squared form.",
                n * r_squared,
                [(1, rf"The statistic is $n R^2 = {n} \times {r_squared:.3f}$.")],
                decimals=1,
                check=lambda: library().lm,
            ),
            yes_or_no(
                "Does the test reject uncorrelated errors at the 5% level?",
                n * r_squared > critical,
                [
                    (1, f"There are {p} degrees of freedom, one for each lag."),
                    (1, f"Reject if the statistic exceeds the critical value, {critical:.2f}."),
                ],
                rule="Only the lags count as degrees of freedom.",
                check=lambda: library().lmpval < 0.05,
            ),
        ],
        tables=["chi-squared"],
    )
