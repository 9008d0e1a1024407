import numpy as np
import statsmodels.api as sm
from scipy import optimize, signal
from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp
from statsmodels.tsa.coint_tables import c_sjt

from tsbook.questions import (
    Choice,
    Number,
    Question,
    aligned,
    commas,
    number,
    pick,
    polynomial,
    require,
    signed,
    table,
    yes_or_no,
)


def levels_matrix(alpha, b):
    """The matrix of the VAR(1) for (y, x) that has this error correction."""
    return np.eye(2) + np.outer(alpha, [1, -b])


def ask_common_trend(rng):
    """Cancelling a common trend"""
    of_y = pick(rng, [1, 3, 5, 6, 7])
    of_x = pick(rng, [2, 4])
    variances = [pick(rng, [1, 2, 3, 4]), pick(rng, [2, 3, 4])]
    b = of_y / of_x
    equations = aligned(
        "y_t &= " + polynomial([of_y, 1], ["m_t", "v_{1t}"]), f"x_t &= {of_x} m_t + v_{{2t}}"
    )

    def covariance(t):
        return t * np.outer([of_y, of_x], [of_y, of_x]) + np.diag(variances)

    return Question(
        f"Two series follow{equations}where $m_t$ is a random walk. The terms $v_{{1t}}$ and "
        f"$v_{{2t}}$ are independent white noise, with variances {variances[0]} and "
        f"{variances[1]}.",
        [
            Number(
                "Find the number $b$ for which $y_t - b x_t$ is stationary.",
                b,
                [
                    (1, f"The combination contains $({of_y} - {of_x} b) m_t$."),
                    (1, f"The random walk cancels when $b = {of_y}/{of_x}$."),
                ],
                slips=[(1 / b, "That is the slope of $x$ on $y$.")],
                check=lambda: covariance(1e6)[0, 1] / covariance(1e6)[1, 1],
            ),
            Number(
                "Find the variance of this stationary combination.",
                variances[0] + b**2 * variances[1],
                [
                    (1, f"The combination is $v_{{1t}} - {number(b)} v_{{2t}}$."),
                    (
                        1,
                        rf"Its variance is ${variances[0]} + {number(b)}^2 \times {variances[1]}$.",
                    ),
                ],
                slips=[
                    (variances[0] + b * variances[1], "Square $b$ when it comes out of a variance.")
                ],
                check=lambda: np.array([1, -b]) @ covariance(100) @ [1, -b],
            ),
        ],
    )


def ask_engle_granger(rng):
    """The Engle-Granger test"""
    series = pick(rng, [2, 3])
    se = pick(rng, [0.02, 0.025, 0.04, 0.05])
    g = round(-se * pick(rng, [2.4, 3, 3.2, 3.6, 4, 4.4, 4.8]), 3)
    critical = mackinnoncrit(series, "c", np.inf)[1]
    require(abs(g / se - critical) > 0.12)
    reject = g / se < critical
    yes = "There is evidence of cointegration."
    no = "There is not enough evidence of cointegration."
    rule = "The null hypothesis is no cointegration. Use the Engle-Granger critical value."
    others = "another I(1) series" if series == 2 else "two other I(1) series"
    return Question(
        f"A long I(1) series is regressed on a constant and {others}. In the ADF regression for "
        rf"the residuals, the coefficient of $\hat u_{{t-1}}$ is ${g}$, with standard error {se}.",
        [
            Number(
                "Find the test statistic.",
                g / se,
                [(1, f"It is the coefficient divided by its standard error, ${g}/{se}$.")],
                slips=[((g - 1) / se, "The response is a difference, so the null value is 0.")],
                # This regression has the given coefficient and standard error.
                check=lambda: sm.OLS([g, se], [1, 0]).fit().tvalues[0],
            ),
            yes_or_no(
                "What do you conclude at the 5% level?",
                reject,
                [
                    (
                        1,
                        f"The Engle-Granger critical value for {series} series is "
                        f"${number(critical, 2)}$.",
                    ),
                    (
                        1,
                        f"The statistic is {'below' if reject else 'above'} it, so we "
                        f"{'reject' if reject else 'do not reject'} the null hypothesis of no "
                        "cointegration.",
                    ),
                ],
                rule=rule,
                words=(yes, no),
                check=lambda: mackinnonp(g / se, "c", series) < 0.05,
            ),
        ],
        tables=["unit-root"],
    )


def ask_error_correction(rng):
    """From a regression with lags to an error-correction model"""
    phi = pick(rng, [0.5, 0.6, 0.75, 0.8])
    now = pick(rng, [0.2, 0.3, 0.4, 0.5])
    before = pick(rng, [0.1, 0.2, 0.3])
    c = pick(rng, [1, 2, 3])
    a = c / (1 - phi)
    b = (now + before) / (1 - phi)
    x = pick(rng, [10, 20, 30])
    y = round(a + b * x) + pick(rng, [-6, -4, 4, 6])
    error = y - a - b * x
    change = now * 2 - (1 - phi) * error
    equation = aligned(
        f"y_t = {{}} & {c} + {phi} y_{{t-1}} + {now} x_t",
        rf"& + {before} x_{{t-1}} + \varepsilon_t",
    )
    return Question(
        rf"The series $x$ is I(1), $\varepsilon_t$ is white noise, and{equation}",
        [
            Number(
                "Find the long-run effect of $x$ on $y$.",
                b,
                [
                    (1, "In the long-run relation, set each lag equal to the present value."),
                    (1, f"The slope is $({now} + {before})/(1 - {phi})$."),
                ],
                slips=[
                    (now, "That is the short-run effect."),
                    (now / (1 - phi), "Include the coefficient of $x_{t-1}$."),
                ],
                check=lambda: signal.lfilter([now, before], [1, -phi], np.ones(200))[-1],
            ),
            Number(
                f"Find the equilibrium error $u_{{t-1}}$ if $y_{{t-1}} = {y}$ and "
                f"$x_{{t-1}} = {x}$.",
                error,
                [
                    (1, f"The long-run intercept is ${c}/(1 - {phi}) = {number(a)}$."),
                    (1, rf"So the error is ${y} - {number(a)} - {number(b)} \times {x}$."),
                ],
                slips=[(y - c - b * x, r"Divide the constant by $1 - \phi$ too.")],
                check=lambda: (
                    y - optimize.fixed_point(lambda v: c + phi * v + (now + before) * x, 0)
                ),
            ),
            Number(
                r"From those values, $x$ rises by 2. Find the expected value of $\Delta y_t$.",
                change,
                [
                    (
                        1,
                        rf"The model is $\Delta y_t = {now} \Delta x_t - {number(1 - phi)} "
                        rf"u_{{t-1}} + \varepsilon_t$.",
                    ),
                    (
                        1,
                        "So the expected change is "
                        f"${number(2 * now)} {signed(-(1 - phi) * error)}$.",
                    ),
                ],
                slips=[(2 * now, "Add the correction of the equilibrium error.")],
                check=lambda: c + phi * y + now * (x + 2) + before * x - y,
            ),
        ],
    )


def ask_output(rng):
    """The speed of adjustment, from the output of VECM"""
    alpha = [pick(rng, [-0.05, -0.1, -0.15, -0.2]), pick(rng, [0.04, 0.05, 0.1])]
    b = pick(rng, [0.5, 0.8, 1.2, 1.5, 2])
    phi = 1 + alpha[0] - b * alpha[1]
    rows = {"ec1, equation y": alpha[0], "ec1, equation x": alpha[1], "beta.1": 1, "beta.2": -b}
    output = "\n".join([f"{'coef':>24}", *(f"{name:<16}{v:8.4f}" for name, v in rows.items())])

    def eigenvalue():
        return min(np.linalg.eigvals(levels_matrix(alpha, b)).real)

    return Question(
        "A VECM of rank 1, with no lagged differences, is fitted to $y$ and $x$, in that order. "
        f"Here are estimates from its summary.\n\n```\n{output}\n```",
        [
            Number(
                "The equilibrium error is an AR(1). Find its coefficient.",
                phi,
                [
                    (1, f"The row `beta.2` is $-b$, so $b = {b}$."),
                    (
                        1,
                        rf"So $\phi = 1 + \alpha_1 - b\alpha_2 = 1 {signed(alpha[0])} "
                        f"{signed(-b * alpha[1])}$.",
                    ),
                ],
                decimals=3,
                slips=[
                    (1 + alpha[0], "Both series adjust."),
                    (1 + alpha[0] + b * alpha[1], "The row `beta.2` is $-b$, not $b$."),
                ],
                check=eigenvalue,
            ),
            Number(
                "Find the half-life of the equilibrium error.",
                np.log(0.5) / np.log(phi),
                [
                    (1, rf"We solve ${number(phi)}^h = 0.5$."),
                    (1, rf"So $h = \log 0.5 / \log {number(phi)}$."),
                ],
                decimals=1,
                slips=[(np.log(0.5) / np.log(1 - phi), r"Use $\phi$, the share that remains.")],
                check=lambda: optimize.brentq(lambda h: eigenvalue() ** h - 0.5, 0, 100),
            ),
        ],
    )


def ask_var_to_vecm(rng):
    """From a VAR to a VECM, and its distant forecasts"""
    alpha = [pick(rng, [-0.1, -0.2, -0.3, -0.4]), pick(rng, [0.1, 0.2])]
    b = pick(rng, [0.5, 1.5, 2])
    A = levels_matrix(alpha, b).round(4)
    x = pick(rng, [10, 20, 30])
    y = round(b * x) + pick(rng, [-4, 4, 6, 8])
    trend = alpha[1] * y - alpha[0] * x
    limit = trend / (b * alpha[1] - alpha[0])
    rows = [
        f"{name}_t &= " + polynomial([*row, 1], ["y_{t-1}", "x_{t-1}", rf"\varepsilon_{{{i}t}}"])
        for name, i, row in zip("yx", "12", A, strict=True)
    ]

    def common_direction():
        values, vectors = np.linalg.eig(A)
        return vectors[:, values.argmax()]

    return Question(
        f"Two cointegrated series follow this VAR(1).{aligned(*rows)}"
        f"The latest values are $y_n = {y}$ and $x_n = {x}$.",
        [
            Number(
                "The cointegrating vector for $(y_t, x_t)'$ is $(1, -b)'$. Find $b$.",
                b,
                [
                    (
                        1,
                        rf"The matrix $\Pi = \mathbf{{A}} - \mathbf{{I}}$ has rows $({alpha[0]}, "
                        f"{number(A[0, 1])})$ and $({alpha[1]}, {number(A[1, 1] - 1)})$.",
                    ),
                    (1, f"Both rows are multiples of $(1, {-b})$."),
                ],
                slips=[(-b, "The second entry of the vector is $-b$.")],
                check=lambda: common_direction()[0] / common_direction()[1],
            ),
            Number(
                "Find the limit of the forecast of $x$ as the horizon grows.",
                limit,
                [
                    (1, f"The adjustment coefficients are ${alpha[0]}$ and ${alpha[1]}$."),
                    (
                        1,
                        f"The common trend is ${alpha[1]} y_t + {-alpha[0]} x_t$. It is a random "
                        f"walk, so its forecast stays at {number(trend)}.",
                    ),
                    (
                        1,
                        f"In the limit $y = {b} x$, so "
                        f"${number(b * alpha[1] - alpha[0])} x = {number(trend)}$.",
                    ),
                ],
                slips=[(x, "The series $x$ adjusts too."), (y / b, "The series $y$ adjusts too.")],
                check=lambda: np.linalg.matrix_power(A, 300)[1] @ [y, x],
            ),
        ],
    )


def ask_trace_test(rng):
    """Choosing the rank by the trace test"""
    N = pick(rng, [100, 150, 200])
    values = [
        pick(rng, [0.08, 0.1, 0.2, 0.25]),
        pick(rng, [0.03, 0.05, 0.12]),
        pick(rng, [0.005, 0.01]),
    ]
    require(values[0] > values[1])
    terms = -N * np.log(1 - np.array(values))
    traces = [terms[r:].sum() for r in range(3)]
    critical = [round(c_sjt(3 - r, 0)[1], 1) for r in range(3)]
    require(all(abs(np.subtract(traces, critical)) > 0.5))
    rank = next(r for r in range(3) if traces[r] < critical[r])

    def likelihood_ratio(r):
        """Each eigenvalue that is used multiplies the determinant by its own factor."""
        determinants = np.cumprod([1, *(1 - np.array(values))])
        return N * np.log(determinants[r] / determinants[3])

    return Question(
        f"Johansen's method is applied to three I(1) series that drift, with $N = {N}$ rows. Its "
        f"eigenvalues are {values[0]}, {values[1]} and {values[2]}. Here are the 5% critical "
        "values of the trace test." + table({"Rank": ["0", "1", "2"], "Critical value": critical}),
        [
            Number(
                "Find the trace statistic for rank 1.",
                traces[1],
                [
                    (1, "It uses the eigenvalues after the first."),
                    (
                        1,
                        "It is "
                        rf"$-{N}(\log {number(1 - values[1])} + \log {number(1 - values[2])})$.",
                    ),
                ],
                decimals=1,
                slips=[
                    (traces[0], "That is the statistic for rank 0."),
                    (terms[1], "Include the last eigenvalue too."),
                ],
                check=lambda: likelihood_ratio(1),
            ),
            Choice(
                "How many common trends does the test find?",
                {
                    str(count): "Find the first rank that is not rejected, and subtract it from 3."
                    for count in range(4)
                },
                str(3 - rank),
                [
                    (
                        1,
                        f"The statistics for ranks 0, 1 and 2 are {commas(traces, 1)}.",
                    ),
                    (1, f"The first rank that is not rejected is {rank}."),
                    (1, f"The number of common trends is $3 - {rank}$."),
                ],
                check=lambda: str(sum(likelihood_ratio(r) < critical[r] for r in range(3))),
            ),
        ],
    )
