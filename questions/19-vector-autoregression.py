import numpy as np
from scipy import stats
from statsmodels.tsa.vector_ar.var_model import VARProcess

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

COEFFICIENTS = [-0.4, -0.3, -0.2, 0.2, 0.3, 0.4, 0.5, 0.6]
LAGS = ["x_{t-1}", "y_{t-1}"]


def system(A):
    rows = [
        f"{name}_t &= " + polynomial([*row, 1], [*LAGS, rf"\varepsilon_{{{name}t}}"])
        for name, row in zip("xy", A, strict=True)
    ]
    return aligned(*rows)


def stable_matrix(rng):
    A = rng.choice(COEFFICIENTS, (2, 2))
    require(max(abs(np.linalg.eigvals(A))) < 0.85)
    return A


def process(A, covariance=((1, 0), (0, 1))):
    return VARProcess(np.array([A]), None, np.array(covariance))


def ask_stability(rng):
    """The stability of a VAR(1)"""
    a = pick(rng, [0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    d = pick(rng, [0.2, 0.3, 0.4, 0.5, 0.6])
    b = pick(rng, [0.2, 0.3, 0.4, 0.6, 0.8])
    c = pick(rng, [0.2, 0.3, 0.5, 0.9])
    A = np.array([[a, b], [c, d]])
    determinant = round(a * d - b * c, 4)
    largest = (a + d + np.sqrt((a + d) ** 2 - 4 * determinant)) / 2
    require(abs(largest - 1) > 0.05 and determinant != 0)
    stable = largest < 1
    equation = polynomial([1, -round(a + d, 4), determinant], [r"\lambda^2", r"\lambda", ""])
    return Question(
        f"Consider this VAR(1), whose innovations are vector white noise.{system(A)}",
        [
            Number(
                "Find the largest eigenvalue of its coefficient matrix.",
                largest,
                [
                    (
                        1,
                        "The eigenvalues solve "
                        rf"$({a} - \lambda)({d} - \lambda) = {number(b * c)}$.",
                    ),
                    (1, f"This is ${equation} = 0$."),
                    (1, f"Its solutions are ${number(largest)}$ and ${number(a + d - largest)}$."),
                ],
                slips=[
                    (max(a, d), "The coefficients off the diagonal matter too."),
                    (1 / largest, "That is a root. The eigenvalues are reciprocals of the roots."),
                ],
                check=lambda: max(np.linalg.eigvals(A).real),
            ),
            yes_or_no(
                "Is the VAR stable?",
                stable,
                [(1, f"The largest modulus is {'less' if stable else 'greater'} than 1.")],
                hint={
                    "Yes": "Every eigenvalue must have modulus less than 1.",
                    "No": "Eigenvalues, unlike roots, must be inside the circle.",
                },
                check=lambda: process(A).is_stable(),
            ),
        ],
    )


def ask_output(rng):
    """The mean and a forecast from the output of VAR"""
    A = stable_matrix(rng)
    mean = rng.choice([2, 4, 5, 10], 2, replace=False)
    c = (mean - A @ mean).round(4)
    last = mean + rng.choice([-2, -1, 1, 2, 3], 2)
    first = c + A @ last
    second = c + A @ first
    rows = zip(["const", "L1.x", "L1.y"], [c, *A.T], strict=True)
    output = "\n".join([f"{'x':>12}{'y':>7}", *(f"{n:<5}{x:7.2f}{y:7.2f}" for n, (x, y) in rows)])
    equations = [polynomial(row.round(4), [r"\mu_x", r"\mu_y"]) for row in np.eye(2) - A]

    def by_matrix(h):
        return np.linalg.matrix_power(np.vstack([np.c_[A, c], [0, 0, 1]]), h) @ [*last, 1]

    return Question(
        "Here is the attribute `params` of a stable VAR(1), fitted by statsmodels. It has one "
        f"column for each equation.\n\n```\n{output}\n```\n\n"
        f"The latest values are $x_n = {last[0]}$ and $y_n = {last[1]}$.",
        [
            Number(
                "Forecast $y_{n+2}$.",
                second[1],
                [
                    (1, f"The column `x` gives the forecast ${number(first[0])}$ for $x_{{n+1}}$."),
                    (1, f"The column `y` gives the forecast ${number(first[1])}$ for $y_{{n+1}}$."),
                    (1, "Put both forecasts into the equation for $y$."),
                ],
                slips=[
                    (first[1], "That is the forecast one step ahead."),
                    (c[1] + A[1] @ [last[0], first[1]], "Replace $x_{n+1}$ by its forecast."),
                ],
                check=lambda: by_matrix(2)[1],
            ),
            Number(
                "Find the mean of $y_t$.",
                mean[1],
                [
                    (1, r"The means solve $(\mathbf{I} - \mathbf{A})\mu = \mathbf{c}$."),
                    (
                        1,
                        f"So ${equations[0]} = {number(c[0])}$ and "
                        f"${equations[1]} = {number(c[1])}$.",
                    ),
                    (1, rf"The solution is $\mu_x = {mean[0]}$ and $\mu_y = {mean[1]}$."),
                ],
                slips=[(c[1] / (1 - A[1, 1]), "The mean of $x$ enters the equation for $y$.")],
                check=lambda: by_matrix(500)[1],
            ),
        ],
    )


def ask_order(rng):
    """Choosing the order of a VAR"""
    K = pick(rng, [2, 3, 4])
    N = pick(rng, [100, 200, 400])
    falls = rng.choice([0.5, 1.6, 2.5], 2) * K**2 * np.log(N) / N / 1.2
    require(falls[0] >= falls[1])
    logdet = (pick(rng, [3, 4, 5]) - np.cumsum([0, *falls])).round(2)
    counts = K * (K * np.arange(1, 4) + 1)
    bic = logdet + counts * np.log(N) / N
    require(np.diff(np.sort(bic))[0] > 0.015)
    best = str(bic.argmin() + 1)

    def from_likelihood(p):
        loglik = N * -stats.multivariate_normal(cov=np.exp(logdet[p - 1] / K) * np.eye(K)).entropy()
        constant = N * K * np.log(2 * np.pi * np.e)
        return (-2 * loglik - constant + np.ones((K, 1 + K * p)).size * np.log(N)) / N

    return Question(
        f"Three VAR models with constants are fitted to {K} series, on the same $N = {N}$ rows."
        + table({"Order": ["1", "2", "3"], r"$\log\det\tilde\Sigma$": logdet}, 2, zeros=True)
        + r"With $k$ coefficients, BIC is $\log\det\tilde\Sigma + (k \log N)/N$.",
        [
            Number(
                "Find the BIC of the VAR(2).",
                bic[1],
                [
                    (1, f"Each equation has {2 * K + 1} coefficients, so $k = {counts[1]}$."),
                    (1, f"BIC is ${number(logdet[1])} + {number(bic[1] - logdet[1])}$."),
                ],
                decimals=3,
                slips=[
                    (logdet[1] + (2 * K + 1) * np.log(N) / N, "Count all the equations."),
                    (logdet[1] + 2 * K**2 * np.log(N) / N, "Count the constants too."),
                ],
                check=lambda: from_likelihood(2),
            ),
            Choice(
                "Which order does BIC choose?",
                {p: "" if p == best else "Another order has a smaller BIC." for p in "123"},
                best,
                [
                    (1, f"The three values of BIC are {commas(bic, 3)}."),
                    (1, "Choose the smallest."),
                ],
                check=lambda: str(min([1, 2, 3], key=from_likelihood)),
            ),
        ],
    )


def ask_granger(rng):
    """A Granger causality test"""
    p = pick(rng, [2, 3, 4])
    df = pick(rng, [30, 40, 60, 80])
    N = df + 2 * p + 1
    full = pick(rng, [120, 180, 240])
    restricted = full + pick(rng, range(6, 60, 3))
    statistic = (restricted - full) / p / (full / df)
    critical = stats.f.isf(0.05, p, df)
    require(abs(statistic - critical) > 0.5)
    options = {
        "The past of $x$ helps to forecast $y$.": "Compare the statistic with its critical value.",
        "There is not enough evidence that the past of $x$ helps to forecast $y$.": (
            "Compare the statistic with its critical value."
        ),
        "Changing $x$ would change $y$.": "A Granger test is only about forecasts.",
        "The past of $y$ helps to forecast $x$.": "That needs the equation for $x$.",
    }
    helps, unclear, *_ = options

    def r_squared():
        """The share of the restricted sum of squares that the extra lags explain."""
        return 1 - full / restricted

    return Question(
        f"The series $x$ and $y$ are stationary. A regression of $y_t$ on a constant and {p} lags "
        f"of both series has {N} rows, and a residual sum of squares of {full}. Without the lags "
        f"of $x$, on the same rows, the sum is {restricted}.",
        [
            Number(
                "Find the $F$ statistic for Granger causality.",
                statistic,
                [
                    (
                        1,
                        f"There are {p} restrictions and ${N} - {2 * p + 1} = {df}$ residual "
                        "degrees of freedom.",
                    ),
                    (1, f"So $F = ({restricted - full}/{p}) / ({full}/{df})$."),
                ],
                slips=[
                    (statistic * p, "Divide by the number of restrictions."),
                    (statistic * full / restricted, "The denominator comes from the larger model."),
                ],
                check=lambda: stats.f.isf(stats.beta.sf(r_squared(), p / 2, df / 2), p, df),
            ),
            Choice(
                "What do you conclude at the 5% level?",
                options,
                helps if statistic > critical else unclear,
                [
                    (1, f"The critical value of $F({p}, {df})$ is {number(critical, 2)}."),
                    (
                        1,
                        f"We {'reject' if statistic > critical else 'do not reject'} the null "
                        "hypothesis that the lags of $x$ have zero coefficients.",
                    ),
                ],
                check=lambda: (
                    helps if stats.beta.sf(r_squared(), p / 2, df / 2) < 0.05 else unclear
                ),
            ),
        ],
        tables=["F"],
    )


def ask_responses(rng):
    """Orthogonalised impulse responses and a variance decomposition"""
    A = stable_matrix(rng)
    first = pick(rng, [2, 3])
    shared = pick(rng, [-2, -1, 1, 2])
    own = pick(rng, [1, 2, 3])
    covariance = [[first**2, first * shared], [first * shared, shared**2 + own**2]]
    later = [A[1, 0] * first + A[1, 1] * shared, A[1, 1] * own]
    part = shared**2 + later[0] ** 2
    total = part + own**2 + later[1] ** 2

    def library():
        return process(A, covariance).orth_ma_rep(1)[:, 1, 0]

    return Question(
        f"In the VAR(1){system(A)}the innovations of $x$ and $y$ have variances {covariance[0][0]} "
        f"and {covariance[1][1]}, and covariance ${covariance[0][1]}$. Use orthogonal shocks of "
        "one standard deviation, with $x$ ordered first.",
        [
            Number(
                "Find the response of $y$ one step after the first shock.",
                later[0],
                [
                    (
                        1,
                        rf"The Cholesky factor $\mathbf{{P}}$ has rows $({first}, 0)$ and "
                        f"$({shared}, {own})$.",
                    ),
                    (1, f"So the shock moves $x$ by {first} and $y$ by ${shared}$ at once."),
                    (
                        1,
                        "One step later, $y$ moves by "
                        f"${number(A[1, 0] * first)} {signed(A[1, 1] * shared)}$.",
                    ),
                ],
                slips=[(A[1, 0] * first, "The first shock also moves $y$ at once.")],
                check=lambda: library()[1],
            ),
            Number(
                "Find the share of the first shock in the two-step forecast error variance of $y$, "
                "as a proportion.",
                part / total,
                [
                    (
                        1,
                        f"The responses of $y$ to the second shock are {own} and "
                        f"${number(later[1])}$.",
                    ),
                    (
                        1,
                        "The squares of the two responses to the first shock add up to "
                        f"{number(part)}.",
                    ),
                    (1, f"Divide by the sum of all four squares, {number(total)}."),
                ],
                decimals=3,
                slips=[(shared**2 / covariance[1][1], "That is the share at horizon 1.")],
                check=lambda: sum(library() ** 2) / process(A, covariance).mse(2)[1, 1, 1],
            ),
        ],
    )


def ask_interval(rng):
    """A prediction interval from a VAR(1)"""
    A = stable_matrix(rng)
    variances = [pick(rng, [4, 5, 9]), pick(rng, [2, 3, 4])]
    shared = pick(rng, [-2, -1, 1, 2])
    covariance = [[variances[0], shared], [shared, variances[1]]]
    squares = A[1] ** 2 @ variances
    cross = 2 * A[1, 0] * A[1, 1] * shared
    variance = variances[1] + squares + cross
    error = polynomial(
        [1, *A[1]], [r"\varepsilon_{y,n+2}", r"\varepsilon_{x,n+1}", r"\varepsilon_{y,n+1}"]
    )

    def library():
        return process(A, covariance).mse(2)[1, 1, 1]

    return Question(
        f"In the Gaussian VAR(1){system(A)}the innovations of $x$ and $y$ have variances "
        f"{variances[0]} and {variances[1]}, and covariance ${shared}$.",
        [
            Number(
                "Find the variance of the error in forecasting $y$ two steps ahead.",
                variance,
                [
                    (1, f"The error is ${error}$."),
                    (
                        1,
                        "The variances of its three terms add up to "
                        f"{number(variances[1] + squares)}.",
                    ),
                    (1, f"Twice the covariance of the last two terms adds ${number(cross)}$."),
                ],
                slips=[(variance - cross, "Innovations at the same time are correlated.")],
                check=library,
            ),
            Number(
                "Find half the width of the 95% prediction interval at this horizon.",
                1.96 * np.sqrt(variance),
                [(1, rf"It is $1.96 \sqrt{{{number(variance)}}}$.")],
                slips=[(1.96 * variance, "Take the square root of the variance.")],
                check=lambda: stats.norm(0, np.sqrt(library())).ppf(0.975),
            ),
        ],
        tables=["normal"],
    )
