import numpy as np
from scipy import linalg, optimize, stats
from statsmodels.tsa.arima_process import ArmaProcess

from tsbook.questions import Number, Question, number, pick, require, signed, table, yes_or_no

ERRORS = [-10, -8, -6, -5, 5, 6, 8, 10]


def model(noise, step):
    return (
        rf"A local level model has $\sigma_\varepsilon^2 = {noise}$ and $\sigma_\eta^2 = {step}$. "
    )


def levels_given(y, noise, step, mean=0, variance=np.inf):
    """The means and variances of all the levels, by one regression and with no recursion.

    The first level has the given mean and variance before y is seen. A missing y is nan.
    """
    differences = np.diff(np.eye(len(y)), axis=0)
    precision = np.diag(~np.isnan(y) / noise) + differences.T @ differences / step
    precision[0, 0] += 1 / variance
    totals = np.nan_to_num(y) / noise
    totals[0] += mean / variance
    covariance = np.linalg.inv(precision)
    return covariance @ totals, np.diag(covariance)


def ask_update(rng):
    """One step of the Kalman filter"""
    noise = pick(rng, [4, 6, 10, 12])
    step = pick(rng, [1, 2, 3])
    a = pick(rng, [20, 30, 50])
    P = pick(rng, [2, 3])
    error = pick(rng, ERRORS)
    predicted = P + step
    gain = predicted / (predicted + noise)

    def regression():
        return levels_given([np.nan, a + error], noise, step, a, P)

    return Question(
        model(noise, step) + rf"The filter has reached $a_{{t-1 \mid t-1}} = {a}$ and "
        rf"$P_{{t-1 \mid t-1}} = {P}$. You now observe $y_t = {a + error}$.",
        [
            Number(
                "Find the Kalman gain $K_t$.",
                gain,
                [
                    (1, rf"The prediction step gives $P_{{t \mid t-1}} = {P} + {step}$."),
                    (1, f"So $F_t = {predicted} + {noise}$, and $K_t = {predicted}/F_t$."),
                ],
                decimals=3,
                slips=[(P / (P + noise), r"Add $\sigma_\eta^2$ to the variance first.")],
                check=lambda: (regression()[0][1] - a) / error,
            ),
            Number(
                r"Find the filtered level $a_{t \mid t}$.",
                a + gain * error,
                [(1, f"The error is ${error}$, so the level is ${a} {signed(gain * error)}$.")],
                slips=[(a + (1 - gain) * error, "The gain is the weight of the new observation.")],
                check=lambda: regression()[0][1],
            ),
            Number(
                r"Find its variance $P_{t \mid t}$.",
                (1 - gain) * predicted,
                [
                    (
                        1,
                        rf"It is $(1 - K_t) P_{{t \mid t-1}} = {number(1 - gain)} \times "
                        f"{predicted}$.",
                    )
                ],
                slips=[((1 - gain) * P, "Use the predicted variance.")],
                check=lambda: regression()[1][1],
            ),
        ],
    )


def ask_smoother(rng):
    """A diffuse start, a missing value and the smoother"""
    noise = pick(rng, [2, 3, 4, 6])
    step = pick(rng, [1, 2, 3])
    first = pick(rng, [20, 30, 40, 50])
    error = pick(rng, ERRORS)
    predicted = noise + 2 * step
    gain = predicted / (predicted + noise)
    back = (noise + step) / predicted

    def regression():
        return levels_given([first, np.nan, first + error], noise, step)[0]

    return Question(
        model(noise, step) + f"You observe $y_1 = {first}$ and $y_3 = {first + error}$, but "
        "$y_2$ is missing. Use a diffuse start.",
        [
            Number(
                r"Find the filtered level $a_{3 \mid 3}$.",
                first + gain * error,
                [
                    (
                        1,
                        rf"The start is $a_{{1 \mid 1}} = {first}$ and $P_{{1 \mid 1}} = {noise}$.",
                    ),
                    (
                        1,
                        rf"There is no update at time 2, so $P_{{2 \mid 2}} = {noise + step}$ and "
                        rf"$P_{{3 \mid 2}} = {predicted}$.",
                    ),
                    (
                        1,
                        f"The gain is ${predicted}/{predicted + noise}$ and the error is "
                        f"${error}$, so the level is ${first} {signed(gain * error)}$.",
                    ),
                ],
                slips=[
                    (
                        first + error * (noise + step) / (2 * noise + step),
                        "The level takes two steps between the observations.",
                    )
                ],
                check=lambda: regression()[2],
            ),
            Number(
                r"Find the smoothed level $a_{2 \mid 3}$.",
                first + back * gain * error,
                [
                    (1, rf"We have $J_2 = P_{{2 \mid 2}}/P_{{3 \mid 2}} = {number(back)}$."),
                    (1, rf"So the level is ${first} + J_2 (a_{{3 \mid 3}} - {first})$."),
                ],
                slips=[(first, "That is the filtered level. The smoother also uses $y_3$.")],
                check=lambda: regression()[1],
            ),
        ],
    )


def ask_steady_state(rng):
    """The variances from the differences, and the steady state"""
    q = pick(rng, [0.5, 1.2, 2, 3, 6, 8])
    noise = pick(rng, [5, 10, 15, 20, 25, 30, 40])
    variance = noise * (q + 2)
    p = (q + np.sqrt(q**2 + 4 * q)) / 2

    def theta():
        """The MA(1) coefficient of the differences, which is the gain minus 1."""
        return optimize.brentq(lambda t: t / (1 + t**2) + noise / variance, -1, 0)

    def ratio():
        autocovariances = ArmaProcess(ma=[1, theta()]).acovf(2)
        return (1 + theta()) ** 2 / -autocovariances[1]

    return Question(
        f"The differences of a local level model have variance {number(variance)}. Their "
        f"autocovariance at lag 1 is ${-noise}$.",
        [
            Number(
                "Find the signal-to-noise ratio $q$.",
                q,
                [
                    (1, rf"The autocovariance gives $\sigma_\varepsilon^2 = {noise}$."),
                    (
                        1,
                        r"The variance is $\sigma_\eta^2 + 2\sigma_\varepsilon^2$, so "
                        rf"$\sigma_\eta^2 = {number(q * noise)}$ and $q = {q}$.",
                    ),
                ],
                slips=[(q + 1, "Each difference contains two noise terms.")],
                check=ratio,
            ),
            Number(
                "Find the Kalman gain in the steady state.",
                p / (p + 1),
                [
                    (
                        1,
                        r"The ratio $p = P_{t \mid t-1}/\sigma_\varepsilon^2$ solves "
                        "$p^2 = qp + q$.",
                    ),
                    (1, f"The positive root is $p = {number(p)}$."),
                    (1, "The gain is $p/(p + 1)$."),
                ],
                decimals=3,
                slips=[(q / (q + 1), "The previous level is uncertain too, so $p$ exceeds $q$.")],
                check=lambda: 1 + theta(),
            ),
        ],
    )


def ask_forecast(rng):
    """Intervals for a future level and a future observation"""
    noise = pick(rng, [9, 12, 16, 20])
    step = pick(rng, [1, 2, 3])
    a = pick(rng, [50, 80, 100])
    P = pick(rng, [4, 5, 6])
    h = pick(rng, [3, 4, 5])
    of_level = P + h * step

    def regression():
        return levels_given([np.nan] * (h + 1), noise, step, a, P)[1][-1]

    return Question(
        model(noise, step) + rf"At the end of the data, $a_{{n \mid n}} = {a}$ and "
        rf"$P_{{n \mid n}} = {P}$. Treat the two variances as known.",
        [
            Number(
                rf"Find the variance of the level $\mu_{{n+{h}}}$, given the data.",
                of_level,
                [
                    (1, f"There are {h} prediction steps, and no update."),
                    (1, rf"So the variance is ${P} + {h} \times {step}$."),
                ],
                decimals=0,
                slips=[(of_level + noise, "The level does not contain the observation noise.")],
                check=regression,
            ),
            Number(
                f"Find the upper limit of the 95% prediction interval for $y_{{n+{h}}}$.",
                a + 1.96 * np.sqrt(of_level + noise),
                [
                    (1, f"Adding the noise gives the variance {of_level + noise}."),
                    (1, rf"The limit is ${a} + 1.96 \sqrt{{{of_level + noise}}}$."),
                ],
                slips=[(a + 1.96 * np.sqrt(of_level), "An observation has its own noise too.")],
                check=lambda: stats.norm(a, np.sqrt(regression() + noise)).ppf(0.975),
            ),
        ],
        tables=["normal"],
    )


def ask_structural(rng):
    """Forecasting from the state of a basic structural model"""
    level = pick(rng, [100, 120, 150, 200])
    slope = pick(rng, [-3, -2, 2, 3, 4])
    seasons = rng.choice([-12, -9, -5, 4, 7, 10], 3, replace=False).tolist()
    following = -sum(seasons)
    require(following != 0)

    def by_matrix(h):
        trend = [[1, 1], [0, 1]]
        seasonal = linalg.companion(np.ones(4))
        transition = np.linalg.matrix_power(linalg.block_diag(trend, seasonal), h)
        return np.array([1, 0, 1, 0, 0]) @ transition @ [level, slope, *seasons]

    names = [r"$\mu_n$", "$b_n$", "$S_n$", "$S_{n-1}$", "$S_{n-2}$"]
    rows = {name: [value] for name, value in zip(names, [level, slope, *seasons], strict=True)}
    return Question(
        "A basic structural model is fitted to a quarterly series. Here is the filtered state "
        "at the last time $n$." + table({"State": ["Mean"]} | rows),
        [
            Number(
                "Forecast $y_{n+1}$.",
                level + slope + following,
                [
                    (
                        1,
                        "Four seasonal values have expected sum zero, so the next is "
                        f"${following}$.",
                    ),
                    (
                        1,
                        "Add the level and the slope: "
                        f"${level} {signed(slope)} {signed(following)}$.",
                    ),
                ],
                decimals=0,
                slips=[(level + slope + seasons[0], "$S_n$ belongs to another quarter.")],
                check=lambda: by_matrix(1),
            ),
            Number(
                "Forecast $y_{n+6}$.",
                level + 6 * slope + seasons[2],
                [
                    (1, "Time $n + 6$ is in the same quarter as time $n - 2$."),
                    (1, f"Add six slopes: ${level} {signed(6 * slope)} {signed(seasons[2])}$."),
                ],
                decimals=0,
                slips=[(level + slope + seasons[2], "The slope is added at every step.")],
                check=lambda: by_matrix(6),
            ),
        ],
    )


def ask_law(rng):
    """Reading the effect of a law from a structural model"""
    beta = -pick(rng, range(12, 36, 2)) / 100
    se = pick(rng, [0.04, 0.05, 0.08, 0.1, 0.12, 0.15])
    z = beta / se
    require(abs(abs(z) - 1.96) > 0.25)
    upper = beta + 1.96 * se
    significant = abs(z) > 1.96
    factor = stats.lognorm(se, scale=np.exp(beta))
    return Question(
        "A structural model is fitted to the logarithm of monthly casualties. The regressor "
        "`law` is 0 before a new law and 1 afterwards."
        f"\n\n```\n       coef     se\nlaw  {beta:6.3f}  {se:5.3f}\n```",
        [
            Number(
                "Estimate the change in casualties, in per cent. A fall is negative.",
                100 * np.expm1(beta),
                [
                    (1, rf"Casualties are multiplied by $\exp({beta}) = {number(np.exp(beta))}$."),
                    (1, "Subtract 1, and multiply by 100."),
                ],
                decimals=1,
                slips=[(100 * beta, "The coefficient is a change in the logarithm.")],
                check=lambda: 100 * (factor.median() - 1),
            ),
            Number(
                "Find the upper limit of the 95% confidence interval for this change.",
                100 * np.expm1(upper),
                [
                    (
                        1,
                        "For the coefficient it is "
                        rf"${beta} + 1.96 \times {se} = {number(upper)}$.",
                    ),
                    (1, "Convert this limit to per cent in the same way."),
                ],
                decimals=1,
                slips=[(100 * np.expm1(beta - 1.96 * se), "That is the lower limit.")],
                check=lambda: 100 * (factor.ppf(0.975) - 1),
            ),
            yes_or_no(
                "Is the change significant at the 5% level, in a two-sided test?",
                significant,
                [(1, f"The interval {'excludes' if significant else 'contains'} zero.")],
                hint={
                    "Yes": "The interval contains zero.",
                    "No": "The whole interval is below zero.",
                },
                check=lambda: stats.chi2.sf(z**2, 1) < 0.05,
            ),
        ],
        tables=["normal"],
    )
