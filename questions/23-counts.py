import numpy as np
import statsmodels.api as sm
from scipy import stats
from statsmodels.tsa.holtwinters import SimpleExpSmoothing

from tsbook.questions import (
    Choice,
    Number,
    Question,
    commas,
    number,
    pick,
    require,
    signed,
    table,
    yes_or_no,
)

SUPPORT = np.arange(400)


def ask_poisson_forecast(rng):
    """A forecast from a Poisson autoregression"""
    c = pick(rng, [-0.4, -0.2, 0.1, 0.2, 0.3, 0.5])
    phi = pick(rng, [0.3, 0.4, 0.5, 0.6])
    last = pick(rng, range(1, 9))
    log_mean = c + phi * np.log(1 + last)
    mean = np.exp(log_mean)
    require(mean < 3)
    zero = np.exp(-mean)
    one = mean * zero
    predictive = stats.poisson(np.e**c * (1 + last) ** phi)
    return Question(
        r"Given the past, the count $x_t$ is Poisson with mean $\lambda_t$, where"
        f"\n\n$$\\log \\lambda_t = {c} + {phi} \\log(1 + x_{{t-1}})$$\n\n"
        f"The latest count is $x_n = {last}$.",
        [
            Number(
                "Find the mean of the predictive distribution of $x_{n+1}$.",
                mean,
                [
                    (1, rf"Its logarithm is ${c} + {phi} \log {1 + last} = {number(log_mean)}$."),
                    (1, f"So the mean is $e^{{{number(log_mean)}}} = {number(mean)}$."),
                ],
                slips=[
                    (log_mean, "That is the logarithm of the mean."),
                    (np.exp(c) * last**phi, "Add 1 to the count before you take its logarithm."),
                ],
                check=lambda: SUPPORT @ predictive.pmf(SUPPORT),
            ),
            Number(
                "Find the probability that $x_{n+1}$ is 2 or more.",
                1 - zero - one,
                [
                    (1, rf"The probability of 0 is $e^{{-\lambda}} = {number(zero)}$."),
                    (1, rf"The probability of 1 is $\lambda e^{{-\lambda}} = {number(one)}$."),
                    (1, "Subtract both from 1."),
                ],
                decimals=3,
                tolerance=0.003,
                slips=[
                    (1 - zero, "That is the probability of 1 or more."),
                    (zero + one, "That is the probability of fewer than 2."),
                ],
                check=lambda: predictive.sf(1),
            ),
        ],
    )


def ask_dispersion(rng):
    """The Pearson dispersion and a corrected test"""
    rows = pick(rng, [43, 53, 63, 83])
    dispersion = pick(rng, [1.8, 2, 2.4, 2.5, 3, 3.2, 4])
    squares = round(dispersion * (rows - 3))
    se = pick(rng, [0.1, 0.15, 0.2, 0.25])
    coefficient = pick(rng, [0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
    z = coefficient / se / np.sqrt(dispersion)
    require(coefficient / se > 2.1 and abs(z - 1.96) > 0.15 and z < 3.5)
    lines = [("const", 0.6, 0.12), ("log_lag", 0.4, 0.08), ("holiday", coefficient, se)]
    output = "\n".join(
        [f"{'coef':>15}{'std err':>9}", *(f"{n:<8}{b:7.3f}{s:9.3f}" for n, b, s in lines)]
    )
    significant = z > 1.96

    def library():
        """Counts with one mean, whose squared Pearson residuals have the stated sum."""
        groups = np.arange(rows) % 3
        signs = np.resize([1.0, -1.0], rows)
        signs -= np.array([signs[groups == group].mean() for group in groups])
        counts = 100 + 10 * signs * np.sqrt(squares / (signs @ signs))
        return sm.GLM(counts, np.eye(3)[groups], family=sm.families.Poisson())

    def corrected_z():
        model = library()
        usual = model.fit().bse[0]
        return coefficient / (se * model.fit(scale="X2").bse[0] / usual)

    return Question(
        f"A Poisson autoregression with one regressor is fitted to {rows} rows.\n\n"
        f"```\n{output}\n```\n\nThe squared Pearson residuals add up to {squares}.",
        [
            Number(
                "Find the Pearson dispersion.",
                dispersion,
                [(1, f"There are 3 coefficients, so it is ${squares} / ({rows} - 3)$.")],
                slips=[(squares / rows, "Subtract the number of coefficients from the rows.")],
                check=lambda: library().fit(scale="X2").scale,
            ),
            Number(
                r"Suppose that the variance of each count is this multiple of its mean. "
                "Find the corrected $z$ statistic for `holiday`.",
                z,
                [
                    (
                        1,
                        rf"The corrected standard error is ${se} \sqrt{{{dispersion}}} = "
                        f"{number(coefficient / z)}$.",
                    ),
                    (1, f"So $z = {coefficient} / {number(coefficient / z)}$."),
                ],
                slips=[
                    (coefficient / se, "The printed standard error assumes a dispersion of 1."),
                    (coefficient / se / dispersion, "Use the square root of the dispersion."),
                ],
                check=corrected_z,
            ),
            yes_or_no(
                "Is `holiday` significant in a two-sided test at the 5% level?",
                significant,
                [(1, f"The corrected statistic is {'above' if significant else 'below'} 1.96.")],
                rule="Compare the corrected statistic with 1.96.",
                check=lambda: 2 * stats.norm.sf(corrected_z()) < 0.05,
            ),
        ],
        tables=["normal"],
    )


def ask_negative_binomial(rng):
    """The negative binomial distribution"""
    mean = pick(rng, [k / 2 for k in range(2, 17)])
    kappa = pick(rng, [0.2, 0.25, 0.4, 0.5, 2])
    r = 1 / kappa
    p = r / (r + mean)
    require(p**r > 0.03)
    # A Poisson distribution, averaged over a fine grid of the gamma factor.
    grid = (np.arange(2000) + 0.5) / 2000
    return Question(
        rf"A negative binomial forecast of a count has mean $\lambda = {number(mean)}$. "
        rf"Its parameter $\kappa$, which statsmodels reports as `alpha`, is {kappa}.",
        [
            Number(
                "Find the variance of the predictive distribution.",
                mean + kappa * mean**2,
                [(1, rf"It is $\lambda + \kappa\lambda^2 = {number(mean + kappa * mean**2)}$.")],
                slips=[
                    (mean, "That is the Poisson variance."),
                    (mean + r * mean**2, r"Multiply $\lambda^2$ by $\kappa$, not by $1/\kappa$."),
                ],
                check=lambda: stats.nbinom(r, p).var(),
            ),
            Number(
                "Find the probability that the count is zero.",
                p**r,
                [
                    (1, rf"We have $r = 1/\kappa = {number(r)}$."),
                    (1, rf"So $p = r/(r + \lambda) = {number(p)}$."),
                    (1, f"The probability of zero is $p^r = {number(p**r)}$."),
                ],
                decimals=3,
                slips=[(np.exp(-mean), "That is the Poisson probability.")],
                check=lambda: np.exp(-mean * kappa * stats.gamma.ppf(grid, r)).mean(),
            ),
        ],
    )


def draw_distribution(rng):
    """Probabilities of the counts 0 to 3, in tenths."""
    return (1 + rng.multinomial(6, [0.3, 0.3, 0.25, 0.15])) / 10


def show_distribution(probabilities):
    return table({"Count": range(4), "Probability": probabilities})


def ask_crps(rng):
    """The CRPS and a quantile of a count forecast"""
    probabilities = draw_distribution(rng)
    actual = pick(rng, range(4))
    tau = pick(rng, [0.25, 0.55, 0.75, 0.85])
    cdf = probabilities.cumsum()
    counts = np.arange(4)
    gaps = cdf - (actual <= counts)
    quantile = int(np.sum(cdf < tau))

    def from_distances():
        between = np.abs(counts[:, None] - counts)
        return probabilities @ between[actual] - probabilities @ between @ probabilities / 2

    return Question(
        f"A count has this predictive distribution.{show_distribution(probabilities)}"
        f"The count that is then observed is {actual}.",
        [
            Number(
                f"Find the {tau} quantile of the predictive distribution.",
                quantile,
                [
                    (
                        1,
                        f"The cumulative probabilities $F(y)$ are ${commas(cdf)}$.",
                    ),
                    (1, f"The first that is at least {tau} belongs to the count {quantile}."),
                ],
                decimals=0,
                check=lambda: stats.rv_discrete(values=(counts, probabilities)).ppf(tau),
            ),
            Number(
                "Find the CRPS.",
                gaps @ gaps,
                [
                    (
                        1,
                        rf"Subtract 1 from $F(y)$ for each $y \ge {actual}$.",
                    ),
                    (1, f"This gives ${commas(gaps)}$."),
                    (1, f"The sum of their squares is ${number(gaps @ gaps)}$."),
                ],
                tolerance=0.005,
                slips=[
                    (np.abs(gaps).sum(), "Square each difference before you add."),
                    (
                        np.sum((probabilities - (actual == counts)) ** 2),
                        "Use the cumulative probabilities.",
                    ),
                ],
                check=from_distances,
            ),
        ],
    )


def ask_pit(rng):
    """The randomised PIT and its histogram"""
    probabilities = draw_distribution(rng)
    actual = pick(rng, [1, 2, 3])
    v = pick(rng, [0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    below = probabilities[:actual].sum()
    top = below + probabilities[actual]
    shapes = {
        "Too narrow": ([62, 26, 24, 26, 62], "the first and last bins", "in the tails"),
        "Too wide": ([16, 50, 68, 50, 16], "the middle bins", "near the centre"),
        "Too high": ([78, 50, 34, 24, 14], "the first bins", "in the lower tail"),
        "Too low": ([14, 24, 34, 50, 78], "the last bins", "in the upper tail"),
    }
    fault = pick(rng, shapes)
    heights, bins, place = shapes[fault]
    heights = heights + rng.permutation([-3, -1, 0, 1, 3])

    def from_normal_scores():
        scores = np.repeat(stats.norm.ppf([0.1, 0.3, 0.5, 0.7, 0.9]), heights)
        if abs(scores.mean()) > 0.25:
            return "Too low" if scores.mean() > 0 else "Too high"
        return "Too narrow" if scores.std() > 0.88 else "Too wide"

    return Question(
        f"One of a model's forecasts is this distribution.{show_distribution(probabilities)}"
        "The PIT values of 200 such forecasts are counted in five equal bins, from the lowest "
        f"values to the highest.{table({'Bin': range(1, 6), 'Number': heights.tolist()})}",
        [
            Number(
                f"For the forecast in the first table, the count {actual} is observed. "
                f"Find the randomised PIT when the uniform random number is $v = {v}$.",
                below + v * probabilities[actual],
                [
                    (1, f"$F({actual - 1}) = {number(below)}$ and $F({actual}) = {number(top)}$."),
                    (1, rf"So $U = {number(below)} + {v} \times {number(top - below)}$."),
                ],
                tolerance=0.005,
                slips=[(top, "That is the top of the jump. Choose a point within the jump.")],
                check=lambda: np.interp(actual + v, range(5), [0, *probabilities.cumsum()]),
            ),
            Choice(
                "What is the main fault of the 200 predictive distributions?",
                dict.fromkeys(
                    shapes, "A small PIT is an observation in the forecast's lower tail."
                ),
                fault,
                [
                    (1, f"Calibrated forecasts give about 40 in each bin, but {bins} have more."),
                    (1, f"Too many observations fell {place}: the forecasts were {fault.lower()}."),
                ],
                check=from_normal_scores,
            ),
        ],
    )


def ask_croston(rng):
    """Croston's method and its correction"""
    alpha = pick(rng, [0.1, 0.2, 0.4])
    sizes = [pick(rng, range(2, 10)) for _ in range(3)]
    intervals = [pick(rng, range(2, 6)) for _ in range(3)]
    require(len(set(sizes)) == 3 and len(set(intervals)) > 1)
    weeks = np.cumsum(intervals)
    size = [sizes[0]]
    interval = [intervals[0]]
    for new_size, new_interval in zip(sizes[1:], intervals[1:], strict=True):
        size.append(size[-1] + alpha * (new_size - size[-1]))
        interval.append(interval[-1] + alpha * (new_interval - interval[-1]))
    rate = size[-1] / interval[-1]

    def library(values):
        model = SimpleExpSmoothing(values, initialization_method="known", initial_level=values[0])
        return model.fit(smoothing_level=alpha, optimized=False).forecast(1)[0]

    return Question(
        f"In weeks 1 to {weeks[-1] + 2}, a part had only these orders."
        f"{table({'Week': weeks.tolist(), 'Units': sizes})}"
        rf"Use Croston's method with $\alpha = {alpha}$. Start the estimates at the first size "
        f"and the first interval, which is {intervals[0]} weeks.",
        [
            Number(
                f"Forecast the demand in week {weeks[-1] + 3}.",
                rate,
                [
                    (1, f"The smoothed sizes are ${commas(size)}$."),
                    (
                        1,
                        f"The intervals are ${commas(intervals)}$, so the smoothed "
                        f"intervals are ${commas(interval)}$.",
                    ),
                    (
                        1,
                        "Weeks with no order change nothing, so the forecast is "
                        f"${number(size[-1])} / {number(interval[-1])} = {number(rate)}$.",
                    ),
                ],
                slips=[(size[-1], "That is the size of an order. Divide by the interval.")],
                check=lambda: library(sizes) / library(intervals),
            ),
            Number(
                "Correct this forecast by the Syntetos-Boylan approximation.",
                (1 - alpha / 2) * rate,
                [(1, rf"Multiply it by $1 {signed(-alpha / 2)} = {number(1 - alpha / 2)}$.")],
                slips=[
                    ((1 - alpha) * rate, r"The factor is $1 - \alpha/2$."),
                    (rate / (1 - alpha / 2), "Croston's forecast is too high, so reduce it."),
                ],
                check=lambda: library(sizes) / library(intervals) / (1 + alpha / (2 - alpha)),
            ),
        ],
    )


def ask_zero_forecast(rng):
    """The MAE for intermittent demand"""
    p = pick(rng, [0.1, 0.15, 0.2, 0.25, 0.3, 0.4])
    size = pick(rng, [4, 5, 6, 8, 10, 12, 15, 20])
    mean = p * size
    above = size - mean
    population = np.repeat([0, size], [round(20 * (1 - p)), round(20 * p)])
    return Question(
        f"Each week, the demand for a part is {size} units with probability {p}, and zero "
        "otherwise. The weeks are independent.",
        [
            Number(
                "The forecast is the mean demand per week. Find its expected absolute error.",
                2 * (1 - p) * mean,
                [
                    (1, rf"The forecast is ${p} \times {size} = {number(mean)}$."),
                    (
                        1,
                        rf"The expected absolute error is ${number(1 - p)} \times {number(mean)} "
                        rf"+ {p} \times {number(above)}$.",
                    ),
                ],
                slips=[(mean, "That is the forecast. Now find its error in each kind of week.")],
                check=lambda: np.abs(population - population.mean()).mean(),
            ),
            Number(
                "Find the smallest expected absolute error that any constant forecast can have.",
                mean,
                [
                    (1, "The median is best. It is zero, because most weeks have no demand."),
                    (1, rf"Its expected absolute error is ${p} \times {size} = {number(mean)}$."),
                ],
                slips=[(2 * (1 - p) * mean, "The mean minimises the squared error, not this one.")],
                check=lambda: (
                    np.abs(population - np.linspace(-1, size, size + 2)[:, None]).mean(axis=1).min()
                ),
            ),
        ],
    )
