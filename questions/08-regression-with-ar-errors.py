import numpy as np
import statsmodels.api as sm
from scipy import linalg, signal, stats
from statsmodels.tsa.arima_process import ArmaProcess

from tsbook.questions import Number, Question, number, pick, polynomial, require, table, yes_or_no


def error_covariance(phi, n):
    """The covariance matrix of n AR(1) errors whose innovations have variance 1."""
    return linalg.toeplitz(ArmaProcess.from_coeffs([phi]).acovf(n))


def ask_differencing(rng):
    """Differencing AR(1) errors"""
    phi = pick(rng, [0.1, 0.2, 0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
    gamma0 = pick(rng, [4, 5, 8, 10, 12, 20, 25])
    variance = 2 * gamma0 * (1 - phi)
    covariance = -gamma0 * (1 - phi) ** 2
    differences = ArmaProcess([1, -phi], [1, -1])
    return Question(
        rf"The error $u_t$ of a regression is AR(1) with $\phi = {phi}$, and the variance of "
        rf"$u_t$ is {gamma0}. We difference the regression, so its error becomes $\Delta u_t$.",
        [
            Number(
                r"Find the variance of $\Delta u_t$.",
                variance,
                [
                    (1, r"The variance of $u_t - u_{t-1}$ is $2\gamma(0) - 2\gamma(1)$."),
                    (1, rf"Here $\gamma(0) = {gamma0}$ and $\gamma(1) = {number(phi * gamma0)}$."),
                ],
                decimals=1,
                slips=[(2 * gamma0, "Neighbouring errors are correlated. Include the covariance.")],
                check=lambda: gamma0 * (1 - phi**2) * differences.acovf(1)[0],
            ),
            Number(
                r"Find the autocorrelation of $\Delta u_t$ at lag 1.",
                covariance / variance,
                [
                    (
                        1,
                        r"The covariance is $2\gamma(1) - \gamma(0) - \gamma(2) = "
                        f"{number(covariance)}$.",
                    ),
                    (1, r"Dividing by the variance gives $-(1 - \phi) / 2$."),
                ],
                decimals=3,
                slips=[
                    ((1 - phi) / 2, "Neighbouring differences share a term with opposite signs.")
                ],
                check=lambda: differences.acf(2)[1],
            ),
        ],
    )


def ask_transformation(rng):
    """The Prais-Winsten transformation"""
    phi = pick(rng, [-0.8, -0.6, 0.4, 0.5, 0.6, 0.8])
    y = rng.choice(range(10, 31), 3, replace=False)
    scale = np.sqrt(1 - phi**2)

    def whitened(z):
        return linalg.solve(linalg.cholesky(error_covariance(phi, 3), lower=True), z)

    return Question(
        rf"A regression with an intercept has AR(1) errors with $\phi = {phi}$. Its first three "
        f"responses are {y[0]}, {y[1]} and {y[2]}. We transform the data for GLS, keeping the "
        "first row, so that every error has the variance of the innovations.",
        [
            Number(
                "Find the transformed response $y_1^*$.",
                scale * y[0],
                [
                    (1, r"The first error has variance $\sigma^2 / (1 - \phi^2)$."),
                    (1, rf"So multiply {y[0]} by $\sqrt{{1 - \phi^2}} = {number(scale)}$."),
                ],
                slips=[(scale**2 * y[0], r"Take the square root of $1 - \phi^2$.")],
                check=lambda: whitened(y)[0],
            ),
            Number(
                "Find $y_3^*$.",
                y[2] - phi * y[1],
                [(1, rf"It is $y_3 - \phi y_2$, where $\phi y_2 = {number(phi * y[1])}$.")],
                slips=[(y[2] - phi * (y[1] - phi * y[0]), "Use the original $y_2$, not $y_2^*$.")],
                check=lambda: whitened(y)[2],
            ),
            Number(
                "What value does the intercept's column have in row 3, after the transformation?",
                1 - phi,
                [(1, r"The column of ones is transformed like the others, to $1 - \phi$.")],
                slips=[(1, "Transform the column of ones too.")],
                check=lambda: whitened(np.ones(3))[2],
            ),
        ],
    )


def ask_cochrane_orcutt(rng):
    """One round of Cochrane-Orcutt"""
    u = rng.integers(-4, 5, 6)
    u[-1] = -u[:-1].sum()
    products = u[1:] @ u[:-1]
    squares = u[:-1] @ u[:-1]
    require(0 < abs(u[-1]) < 5 and 0.2 * squares < products < 0.7 * squares)
    phi = products / squares
    constant = pick(rng, [2, 3, 4, 5])

    def library():
        return sm.OLS(u[1:], u[:-1]).fit().params[0]

    return Question(
        "The OLS regression of $y_t$ on an intercept and $x_t$ has these residuals."
        + table({"$t$": range(1, 7), r"$\hat u_t$": u}),
        [
            Number(
                r"Estimate $\phi$ by regressing $\hat u_t$ on $\hat u_{t-1}$, with no intercept.",
                phi,
                [
                    (1, f"The five products of neighbours add to {products}."),
                    (1, f"The squares of the first five residuals add to {squares}."),
                    (1, rf"So $\hat\phi = {products} / {squares}$."),
                ],
                decimals=3,
                slips=[(products / (u @ u), "The last residual is never a regressor. Omit it.")],
                check=library,
            ),
            Number(
                r"We regress $y_t - \hat\phi y_{t-1}$ on a column of ones and "
                rf"$x_t - \hat\phi x_{{t-1}}$. The coefficient of the ones is {constant}. "
                r"Estimate the intercept $\beta_0$ of the original regression.",
                constant / (1 - phi),
                [
                    (1, r"Quasi-differencing turns $\beta_0$ into $\beta_0 (1 - \phi)$."),
                    (1, f"So the estimate is ${constant} / {number(1 - phi)}$."),
                ],
                tolerance=0.04,
                slips=[(constant * (1 - phi), r"Divide by $1 - \hat\phi$. Do not multiply.")],
                check=lambda: signal.lfilter([1], [1, -library()], np.full(100, constant))[-1],
            ),
        ],
    )


def ask_output(rng):
    """Reading a regression with AR(1) errors"""
    phi = pick(rng, [0.5, 0.6, 0.7, 0.8, 0.9])
    slope = pick(rng, [0.6, 0.9, 1.2, 1.5, 1.8, 2.4])
    se = pick(rng, [0.3, 0.4, 0.5, 0.8, 1.2])
    sigma2 = pick(rng, [3, 4, 6, 9])
    require(abs(slope / se - 1.96) > 0.25)
    sd = np.sqrt(sigma2 / (1 - phi**2))
    return Question(
        "A regression with AR(1) errors is fitted to a long series by maximum likelihood.\n\n"
        f"```\n          estimate    se\nar.L1         {phi:.2f}  0.05\n"
        f"intercept    12.40  2.10\nx             {slope:.2f}  {se:.2f}\n"
        f"sigma2        {sigma2:.2f}\n```",
        [
            yes_or_no(
                "Is the coefficient of $x$ significant, in a two-sided test at 5%?",
                slope / se > 1.96,
                [
                    (1, f"The statistic is ${slope} / {se} = {number(slope / se, 2)}$."),
                    (1, "The coefficient is significant if this exceeds 1.96."),
                ],
                rule="Compare the estimate with 1.96 standard errors.",
                check=lambda: stats.norm.interval(0.95, slope, se)[0] > 0,
            ),
            Number(
                "Estimate the standard deviation of the regression error $u_t$.",
                sd,
                [
                    (1, "The row `sigma2` is the variance of the innovations, not of $u_t$."),
                    (1, rf"The variance of $u_t$ is $\sigma^2 / (1 - \phi^2) = {number(sd**2)}$."),
                    (1, "Take its square root."),
                ],
                slips=[
                    (np.sqrt(sigma2), "That is the standard deviation of the innovations."),
                    (sd**2, "That is the variance. Take its square root."),
                ],
                check=lambda: np.sqrt(sigma2 * error_covariance(phi, 1)[0, 0]),
            ),
        ],
        tables=["normal"],
    )


def ask_newey_west(rng):
    """A Newey-West standard error by hand"""
    u = rng.integers(-4, 5, 6)
    u[-1] = -u[:-1].sum()
    squares = u @ u
    first = u[1:] @ u[:-1]
    second = u[2:] @ u[:-2]
    require(abs(u[-1]) < 5 and first > 2)
    M = squares + 2 * (2 / 3 * first + 1 / 3 * second)

    def library():
        return sm.OLS(u, np.ones(6)).fit(cov_type="HAC", cov_kwds={"maxlags": 2}).bse[0]

    return Question(
        "A series is regressed on an intercept alone, so every $x_t$ is 1. Use the Newey-West "
        "method with $H = 2$, and without the factor $n / (n - k)$. The residuals are:"
        + table({"$t$": range(1, 7), r"$\hat u_t$": u}),
        [
            Number(
                r"Find $\hat M$, the estimated variance of $\sum x_t u_t$.",
                M,
                [
                    (
                        1,
                        "At lags 0, 1 and 2, the products of residuals add to "
                        f"${squares}$, ${first}$ and ${second}$.",
                    ),
                    (1, "The weights $1 - h / (H + 1)$ are $1$, $2/3$ and $1/3$."),
                    (1, rf"Lags 1 and 2 count twice, which gives $\hat M = {number(M)}$."),
                ],
                slips=[
                    ((M + squares) / 2, "Each pair of different times appears twice."),
                    (squares + 2 * (first + second), "Give lag $h$ the weight $1 - h / (H + 1)$."),
                ],
                check=lambda: (6 * library()) ** 2,
            ),
            Number(
                "Find the Newey-West standard error of the intercept.",
                np.sqrt(M) / 6,
                [
                    (1, r"Here $X'X = 6$, so the variance is $\hat M / 6^2$."),
                    (1, f"The standard error is the square root of ${number(M / 36)}$."),
                ],
                slips=[(np.sqrt(M / 6), r"The factor $(X'X)^{-1}$ is on both sides of $\hat M$.")],
                check=library,
            ),
        ],
    )


def ask_long_run_effect(rng):
    """The long-run effect in a dynamic regression"""
    phi = pick(rng, [0.2, 0.4, 0.5, 0.6, 0.75, 0.8])
    now = pick(rng, [1.5, 2, 3, 4])
    later = pick(rng, [-1, -0.5, 0.5, 1, 2])
    terms = polynomial([phi, now, later, 1], ["y_{t-1}", "x_t", "x_{t-1}", r"\varepsilon_t"])
    second = phi * now + now + later
    response = signal.lfilter([now, later], [1, -phi], np.ones(200))
    return Question(
        f"A dynamic regression is\n\n$$y_t = {terms}$$\n\n"
        "The regressor rises by one unit at time 1, and stays at its new level.",
        [
            Number(
                "By how much does this raise $y_2$?",
                second,
                [
                    (1, f"It raises $y_1$ by ${now}$."),
                    (
                        1,
                        "At time 2, all three of $y_1$, $x_2$ and $x_1$ are higher. They add "
                        f"${number(phi * now)}$, ${now}$ and ${later}$.",
                    ),
                ],
                slips=[
                    (now + later, "The rise in $y_1$ also raises $y_2$."),
                    (phi * now + later, "The rise is permanent, so $x_2$ is higher too."),
                ],
                check=lambda: response[1],
            ),
            Number(
                "Find the long-run effect on $y$.",
                (now + later) / (1 - phi),
                [
                    (
                        1,
                        "In the long run, $y_t$ and $y_{t-1}$ are higher by the same amount $a$. "
                        f"So $a = {phi} a + {number(now + later)}$.",
                    ),
                    (1, f"This gives $a = {number(now + later)} / {number(1 - phi)}$."),
                ],
                slips=[(now / (1 - phi), "Include the coefficient of $x_{t-1}$.")],
                check=lambda: response[-1],
            ),
        ],
    )


def ask_forecast(rng):
    """Forecasting from a regression with AR(1) errors"""
    intercept = pick(rng, [10, 20, 50])
    slope = pick(rng, [2, 3, 4])
    phi = pick(rng, [0.4, 0.5, 0.6, 0.8])
    sigma = pick(rng, [2, 3, 5])
    h = pick(rng, [2, 3])
    now, later = rng.choice(range(2, 10), 2, replace=False)
    error = pick(rng, [-8, -5, -4, 4, 5, 8])
    last = intercept + slope * now + error
    regression = intercept + slope * later
    forecast = regression + phi**h * error
    variance = sigma**2 * (1 - phi ** (2 * h)) / (1 - phi**2)

    def library():
        model = sm.tsa.ARIMA([0, 0, last], exog=[1, 0, now], order=(1, 0, 0))
        fit = model.filter([intercept, slope, phi, sigma**2], cov_type="none")
        return fit.get_forecast(h, exog=np.full(h, later))

    return Question(
        rf"A model has $y_t = {intercept} + {slope} x_t + u_t$. The errors are a Gaussian AR(1), "
        rf"with $\phi = {phi}$ and innovation variance $\sigma^2 = {sigma**2}$. We observe "
        f"$x_n = {now}$ and $y_n = {last}$, and we know that $x_{{n+{h}}} = {later}$.",
        [
            Number(
                f"Forecast $y_{{n+{h}}}$.",
                forecast,
                [
                    (1, f"The latest error is $u_n = {last} - {last - error} = {error}$."),
                    (1, rf"Its forecast is $\phi^{h} u_n = {number(phi**h * error)}$."),
                    (1, f"Add this to the regression at the future regressor, ${regression}$."),
                ],
                slips=[
                    (regression, "Add the forecast of the error."),
                    (regression + phi * error, r"Multiply the error by $\phi$ once for each step."),
                ],
                check=lambda: library().predicted_mean[-1],
            ),
            Number(
                "With known parameters, find the upper limit of its 95% prediction interval.",
                forecast + 1.96 * np.sqrt(variance),
                [
                    (
                        1,
                        rf"The error variance is $\sigma^2 (1 - \phi^{2 * h}) / (1 - \phi^2) = "
                        f"{number(variance)}$.",
                    ),
                    (
                        1,
                        rf"Add $1.96 \times {number(variance**0.5)}$ to the forecast.",
                    ),
                ],
                tolerance=0.02,
                slips=[(forecast + 1.96 * sigma, f"There are {h} unknown innovations, not one.")],
                check=lambda: library().conf_int()[-1, 1],
            ),
        ],
        tables=["normal"],
    )
