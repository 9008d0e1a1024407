import numpy as np
import pandas as pd
from scipy import signal, special
from statsmodels.tsa.arima_process import arma2ma
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from tsbook.questions import Number, Question, commas, number, pick, signed, table

ERRORS = [-8, -6, -5, -4, 4, 5, 6, 8]
FORM = "The smoothing parameters are in error-correction form."


def transition(phi):
    """The matrix that moves the level and the slope on by one step."""
    return np.array([[1, phi], [0, phi]])


def ask_simple_smoothing(rng):
    """Simple exponential smoothing by hand"""
    alpha = pick(rng, [0.2, 0.3, 0.4, 0.6, 0.8])
    start = pick(rng, [20, 30, 40, 50])
    x = [start + pick(rng, ERRORS) for _ in range(2)]
    age = pick(rng, [2, 3])
    first = start + alpha * (x[0] - start)
    second = first + alpha * (x[1] - first)

    def library(values):
        return pd.Series(values).ewm(alpha=alpha, adjust=False).mean().iloc[-1]

    return Question(
        rf"Simple exponential smoothing has $\alpha = {alpha}$ and $\ell_0 = {start}$. "
        f"The first two observations are {x[0]} and {x[1]}.",
        [
            Number(
                "Forecast $x_5$ from these two observations.",
                second,
                [
                    (1, rf"The first error is ${x[0] - start}$, so $\ell_1 = {number(first)}$."),
                    (1, rf"The next is ${number(x[1] - first)}$, so $\ell_2 = {number(second)}$."),
                    (1, "The forecast at every horizon is the last level."),
                ],
                slips=[(first, "Update the level with the second observation too.")],
                check=lambda: library([start, *x]),
            ),
            Number(
                rf"In a long series, what weight does $x_{{n-{age}}}$ have in $\ell_n$?",
                alpha * (1 - alpha) ** age,
                [
                    (
                        1,
                        "It is "
                        rf"$\alpha(1-\alpha)^{age} = {alpha} \times {number(1 - alpha)}^{age}$.",
                    )
                ],
                decimals=4,
                slips=[
                    (alpha * (1 - alpha) ** (age - 1), r"It is $x_n$ that has weight $\alpha$.")
                ],
                check=lambda: library([0, 1, *[0] * age]),
            ),
        ],
    )


def ask_holt(rng):
    """One step of Holt's method"""
    alpha = pick(rng, [0.4, 0.5, 0.6, 0.8])
    beta = pick(rng, [0.1, 0.2, 0.3])
    level = pick(rng, [50, 80, 100, 120])
    slope = pick(rng, [3, 4, 5])
    error = pick(rng, ERRORS)
    h = pick(rng, [3, 4, 5])
    x = level + slope + error
    new_level = level + slope + alpha * error
    new_slope = slope + beta * error

    def weighted_averages():
        updated = alpha * x + (1 - alpha) * (level + slope)
        return [updated, np.average([updated - level, slope], weights=[beta, alpha - beta])]

    return Question(
        rf"Holt's method has $\alpha = {alpha}$ and $\beta = {beta}$. {FORM} The states are "
        rf"$\ell_{{n-1}} = {level}$ and $b_{{n-1}} = {slope}$. You now observe $x_n = {x}$.",
        [
            Number(
                r"Find the level $\ell_n$.",
                new_level,
                [
                    (1, f"The forecast was {level + slope}, so the error is $e_n = {error}$."),
                    (1, rf"So $\ell_n = {level + slope} {signed(alpha * error)}$."),
                ],
                slips=[(level + alpha * (x - level), "The forecast includes the slope.")],
                check=lambda: weighted_averages()[0],
            ),
            Number(
                "Find the slope $b_n$.",
                new_slope,
                [(1, rf"It is $b_{{n-1}} + \beta e_n = {slope} {signed(beta * error)}$.")],
                slips=[(slope + alpha * beta * error, r"In this form, $\beta$ multiplies $e_n$.")],
                check=lambda: weighted_averages()[1],
            ),
            Number(
                f"Forecast $x_{{n+{h}}}$.",
                new_level + h * new_slope,
                [(1, rf"It is ${number(new_level)} + {h} \times {number(new_slope)}$.")],
                slips=[(new_level + h * slope, "Use the new slope.")],
                check=lambda: np.linalg.matrix_power(transition(1), h)[0] @ weighted_averages(),
            ),
        ],
    )


def ask_damped_trend(rng):
    """Forecasts from a damped trend"""
    phi = pick(rng, [0.8, 0.85, 0.9, 0.95])
    level = pick(rng, [100, 150, 200, 250])
    slope = pick(rng, [-6, -4, -3, 3, 4, 5, 6])
    total = phi + phi**2 + phi**3

    def repeated(h):
        return np.linalg.matrix_power(transition(phi), h)[0] @ [level, slope]

    return Question(
        rf"The damped trend method has $\phi = {phi}$. Its last level is $\ell_n = {level}$, "
        f"and its last slope is $b_n = {slope}$.",
        [
            Number(
                "Forecast $x_{n+3}$.",
                level + total * slope,
                [
                    (1, rf"The slope is multiplied by $\phi + \phi^2 + \phi^3 = {number(total)}$."),
                    (1, f"So the forecast is ${level} {signed(total * slope)}$."),
                ],
                slips=[
                    (level + total / phi * slope, "The first step is damped too."),
                    (level + phi**3 * slope, "Add the slopes of all three steps."),
                ],
                check=lambda: repeated(3),
            ),
            Number(
                "Find the limit of the forecast as the horizon grows.",
                level + slope * phi / (1 - phi),
                [
                    (1, rf"The powers add up to $\phi/(1-\phi) = {number(phi / (1 - phi))}$."),
                    (1, f"So the limit is ${level} {signed(slope * phi / (1 - phi))}$."),
                ],
                slips=[(level + slope / (1 - phi), r"The sum starts at $\phi$, not at 1.")],
                check=lambda: repeated(1000),
            ),
        ],
    )


def ask_holt_winters(rng):
    """One step of the multiplicative Holt-Winters method"""
    alpha = pick(rng, [0.3, 0.4, 0.5])
    gamma = pick(rng, [0.2, 0.3, 0.4])
    trend = pick(rng, [100, 200])
    slope = pick(rng, [2, 4, 5])
    factors = rng.permutation([0.7, 0.8, 1.2, 1.3]).tolist()
    factor = factors[0]
    adjusted = pick(rng, [-20, -10, 10, 20])
    error = adjusted * factor
    x = round((trend + adjusted) * factor)
    return Question(
        rf"The multiplicative Holt-Winters method has $\alpha = {alpha}$ and $\gamma = {gamma}$. "
        f"{FORM} After the fourth quarter of a year, the level is {trend - slope} and the slope "
        f"is {slope}. These are the latest seasonal factors."
        + table({"Quarter": [1, 2, 3, 4], "Factor": factors})
        + f"The next observation is {x}.",
        [
            Number(
                "Find the one-step forecast error.",
                error,
                [
                    (1, rf"The forecast was ${trend} \times {factor} = {number(trend * factor)}$."),
                    (1, f"The error is {x} minus this forecast."),
                ],
                decimals=1,
                slips=[(x - trend * factors[3], "Use the factor of the first quarter.")],
                check=lambda: x - transition(1)[0] @ [trend - slope, slope] * factor,
            ),
            Number(
                "Find the new level.",
                trend + alpha * adjusted,
                [
                    (1, f"Dividing the error by the factor {factor} gives ${adjusted}$."),
                    (1, f"So the level is ${trend} {signed(alpha * adjusted)}$."),
                ],
                slips=[(trend + alpha * error, "Divide the error by the seasonal factor first.")],
                check=lambda: np.average([x / factor, trend], weights=[alpha, 1 - alpha]),
            ),
            Number(
                "Find the new seasonal factor for this quarter.",
                factor + gamma * error / trend,
                [(1, rf"It is ${factor} + {gamma} \times ({number(error)}/{trend})$.")],
                decimals=3,
                slips=[(factor + gamma * error, "Divide the error by the level plus the slope.")],
                check=lambda: np.average([x / trend, factor], weights=[gamma, 1 - gamma]),
            ),
        ],
    )


def ask_model_choice(rng):
    """Counting parameters, and Akaike weights"""
    trend = pick(rng, ["N", "A", "Ad"])
    frequency, s = pick(rng, [("quarterly", 4), ("monthly", 12)])
    names = [f"ETS(M,{trend},M)", f"ETS(M,{trend},A)", f"ETS(A,{trend},A)"]
    gaps = rng.permutation([0, pick(rng, [1, 2]), pick(rng, [3, 4, 5])])
    aicc = pick(rng, range(600, 900, 10)) + gaps
    smoothing = {"N": 2, "A": 3, "Ad": 4}[trend]
    states = s + (trend != "N")
    terms = np.exp(-gaps / 2)
    rows = {name: [value] for name, value in zip(names, aicc, strict=True)}

    def library():
        # statsmodels lists all s seasonal values but no variance, so its total is the same.
        options = {"trend": None if trend == "N" else "add", "damped_trend": trend == "Ad"}
        return ETSModel(np.ones(48), seasonal="add", seasonal_periods=s, **options).k_params

    return Question(
        f"Three models are fitted to a {frequency} series." + table({"Model": ["AICc"]} | rows),
        [
            Number(
                f"Find the number of parameters $k$ of {names[0]}. Include the initial states "
                r"and $\sigma^2$.",
                smoothing + states + 1,
                [
                    (
                        1,
                        f"There are {smoothing} smoothing or damping parameters, and one variance.",
                    ),
                    (1, f"There are {states} free initial states, of which {s - 1} are seasonal."),
                ],
                decimals=0,
                tolerance=0.1,
                slips=[(smoothing + states + 2, "The seasonal factors must average 1.")],
                check=library,
            ),
            Number(
                f"Find the Akaike weight of {names[0]} among these three models.",
                terms[0] / terms.sum(),
                [
                    (1, f"The AICc values exceed the lowest by {commas(gaps)}."),
                    (
                        1,
                        "Multiplying each by $-1/2$ and taking exponentials gives "
                        f"{commas(terms)}.",
                    ),
                    (1, f"Divide the first by their sum, {number(terms.sum())}."),
                ],
                decimals=3,
                slips=[(terms[0], "The weights must add up to 1.")],
                check=lambda: special.softmax(-aicc / 2)[0],
            ),
        ],
    )


def ask_interval(rng):
    """Holt's model: its forecast variance and its ARIMA form"""
    alpha = pick(rng, [0.4, 0.5, 0.6, 0.7, 0.8])
    beta = pick(rng, [0.1, 0.2, 0.3])
    sigma = pick(rng, [2, 3, 4, 5])
    psi = [alpha + beta, alpha + 2 * beta]
    variance = sigma**2 * (1 + psi[0] ** 2 + psi[1] ** 2)

    def from_arima():
        weights = arma2ma([1, -2, 1], [1, alpha + beta - 2, 1 - alpha], 3)
        return 1.96 * sigma * np.linalg.norm(weights)

    def second_differences():
        weights = [np.linalg.matrix_power(transition(1), j)[0] @ [alpha, beta] for j in (1, 2)]
        return signal.lfilter([1, -2, 1], 1, [1, *weights])[1]

    return Question(
        rf"An ETS(A,A,N) model has $\alpha = {alpha}$, $\beta = {beta}$ and $\sigma = {sigma}$. "
        f"{FORM} Treat the parameters and the states as known.",
        [
            Number(
                "Find half the width of the 95% prediction interval three steps ahead.",
                1.96 * np.sqrt(variance),
                [
                    (
                        1,
                        rf"Since $\psi_j = \alpha + j\beta$, we have $\psi_1 = {number(psi[0])}$ "
                        rf"and $\psi_2 = {number(psi[1])}$.",
                    ),
                    (
                        1,
                        "The variance is "
                        rf"$\sigma^2(1 + \psi_1^2 + \psi_2^2) = {number(variance)}$.",
                    ),
                    (1, "Multiply its square root by 1.96."),
                ],
                slips=[
                    (1.96 * sigma * np.sqrt(1 + 2 * alpha**2), "Innovations change the slope too.")
                ],
                check=from_arima,
            ),
            Number(
                r"The model can be written as $(1 - B)^2 x_t = (1 + \theta_1 B + \theta_2 B^2)"
                r"\varepsilon_t$. Find $\theta_1$.",
                alpha + beta - 2,
                [
                    (
                        1,
                        r"The coefficient of $B$ in $(1 - B)^2(1 + \psi_1 B + \dots)$ is "
                        r"$\psi_1 - 2$.",
                    ),
                    (1, r"So $\theta_1 = \alpha + \beta - 2$."),
                ],
                slips=[(alpha - 1, "That is the coefficient for simple smoothing.")],
                check=second_differences,
            ),
        ],
        tables=["normal"],
    )


def ask_theta(rng):
    """A forecast by the Theta method"""
    alpha = pick(rng, [0.2, 0.25, 0.4, 0.8])
    level = pick(rng, [60, 80, 120, 150])
    slope = pick(rng, [-3, -2, -1.2, 1.2, 2, 3, 4])
    h = pick(rng, [4, 5, 7, 9])
    first = level + slope / (2 * alpha)

    def mean_of_two(horizon):
        line = pd.Series(slope * np.arange(1, 201))
        doubled = 2 * level - line.ewm(alpha=alpha, adjust=False).mean().iloc[-1]
        return (slope * (200 + horizon) + doubled) / 2

    return Question(
        rf"Simple smoothing of a long series, with $\alpha = {alpha}$, ends at the level "
        rf"$\ell_n = {level}$. The least-squares slope of the series is $b = {slope}$. "
        r"Use the Theta method, and take $(1 - \alpha)^n$ to be zero.",
        [
            Number(
                "Forecast $x_{n+1}$.",
                first,
                [
                    (1, r"The forecast at horizon $h$ is $\ell_n + (b/2)(h - 1 + 1/\alpha)$."),
                    (1, f"At $h = 1$ this is ${level} {signed(first - level)}$."),
                ],
                slips=[
                    (level + slope / 2, r"The level is $1/\alpha$ steps behind the next value.")
                ],
                check=lambda: mean_of_two(1),
            ),
            Number(
                f"Forecast $x_{{n+{h}}}$.",
                first + (h - 1) * slope / 2,
                [(1, f"Each of the {h - 1} further steps adds $b/2 = {number(slope / 2)}$.")],
                slips=[(first + (h - 1) * slope, "The drift is half of the slope.")],
                check=lambda: mean_of_two(h),
            ),
        ],
    )
