import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import optimize, stats

from tsbook.questions import Number, Question, number, pick, require, signed, table, yes_or_no

DRIFTS = [-0.5, -0.4, -0.2, 0.2, 0.25, 0.4, 0.5]


def walk_covariance(n, sigma):
    """The covariance matrix of x_1, ..., x_n, from the matrix that forms cumulative sums."""
    sums = np.tri(n)
    return sigma**2 * sums @ sums.T


def correlation(covariance, i, j):
    return covariance[i, j] / np.sqrt(covariance[i, i] * covariance[j, j])


def ask_moments(rng):
    """The moments of a random walk with drift"""
    start = pick(rng, [10, 20, 50])
    c = pick(rng, DRIFTS)
    sigma = pick(rng, [2, 3, 4])
    t = pick(rng, [25, 36, 64, 100])
    early = pick(rng, [4, 9, 16])
    mean = start + c * t
    sd = sigma * np.sqrt(t)
    return Question(
        rf"A random walk with drift starts at $x_0 = {start}$ and follows"
        f"\n\n$$x_t = {c} + x_{{t-1}} + \\varepsilon_t$$\n\n"
        rf"where $\varepsilon_t$ is white noise with variance {sigma**2}.",
        [
            Number(
                f"Find the mean of $x_{{{t}}}$.",
                mean,
                [(1, rf"It is $x_0 + ct = {start} {signed(c)} \times {t} = {number(mean)}$.")],
                slips=[
                    (c * t, "Add the starting value."),
                    (start + c, "The drift is added at every step."),
                ],
                check=lambda: start + np.full(t, c).cumsum()[-1],
            ),
            Number(
                f"Find the standard deviation of $x_{{{t}}}$.",
                sd,
                [
                    (1, f"The variances of {t} innovations add, to give ${t * sigma**2}$."),
                    (1, f"The square root is ${number(sd)}$."),
                ],
                slips=[
                    (t * sigma**2, "That is the variance. Take its square root."),
                    (t * sigma, "Variances add, not standard deviations."),
                ],
                check=lambda: np.sqrt(walk_covariance(t, sigma)[-1, -1]),
            ),
            Number(
                f"Find the correlation of $x_{{{early}}}$ with $x_{{{t}}}$.",
                np.sqrt(early / t),
                [
                    (1, f"They share {early} innovations. The covariance is ${early * sigma**2}$."),
                    (
                        1,
                        "Divide by the two standard deviations, "
                        f"${number(sigma * np.sqrt(early))}$ and ${number(sd)}$.",
                    ),
                ],
                slips=[(early / t, "Divide by both standard deviations, not by one variance.")],
                check=lambda: correlation(walk_covariance(t, sigma), early - 1, t - 1),
            ),
        ],
    )


def ask_future_position(rng):
    """Where a random walk goes next"""
    c = pick(rng, DRIFTS)
    sigma = pick(rng, [2, 3, 5])
    t = pick(rng, [40, 60, 100])
    h = pick(rng, [4, 9, 16, 25])
    position = round(c * t) + pick(rng, [-15, -12, -8, 8, 12, 15])
    mean = position + c * h
    sd = sigma * np.sqrt(h)

    def precision():
        """The inverse covariance matrix of x_t and x_{t+h}, which gives the conditional normal."""
        times = [t - 1, t + h - 1]
        return np.linalg.inv(walk_covariance(t + h, sigma)[np.ix_(times, times)])

    def conditional_mean():
        inverse = precision()
        return c * (t + h) - inverse[1, 0] / inverse[1, 1] * (position - c * t)

    return Question(
        f"A random walk starts at $x_0 = 0$. It has drift $c = {c}$, and its innovations are "
        rf"Gaussian white noise with $\sigma = {sigma}$. You observe that "
        f"$x_{{{t}}} = {position}$. Use this observation in both parts.",
        [
            Number(
                f"Find the expected value of $x_{{{t + h}}}$.",
                mean,
                [
                    (1, f"The next {h} innovations are independent of the past, with mean zero."),
                    (1, rf"So only the drift is added: ${position} {signed(c)} \times {h}$."),
                ],
                slips=[
                    (c * (t + h), "The walk does not return to its mean. Start from where it is."),
                    (position, "Add the drift for each step."),
                ],
                check=conditional_mean,
            ),
            Number(
                f"Find the value that $x_{{{t + h}}}$ exceeds with probability 2.5%.",
                mean + 1.96 * sd,
                [
                    (1, f"The sum of {h} innovations is normal, with variance ${h * sigma**2}$."),
                    (1, rf"The value is ${number(mean)} + 1.96 \times {number(sd)}$."),
                ],
                decimals=1,
                slips=[
                    (mean + 1.96 * sigma, f"There are {h} unknown innovations, not one."),
                    (mean + 1.96 * sigma * np.sqrt(t + h), "Only future innovations are unknown."),
                ],
                check=lambda: stats.norm.isf(0.025, conditional_mean(), precision()[1, 1] ** -0.5),
            ),
        ],
        tables=["normal"],
    )


def ask_missing_values(rng):
    """Filling missing values, and resampling"""
    first = pick(rng, range(10, 30))
    before = first + pick(rng, [-3, -2, 2, 4])
    step = pick(rng, [-2, 2, 3, 4])
    after = before + 3 * step
    observed = [first, before, after]
    days = pd.date_range("2020-03-01", periods=5)
    series = pd.Series([first, before, np.nan, np.nan, after], days)
    return Question(
        "The pandas series `x` holds five daily values, all in the same month. Two are missing."
        + table({"Day": range(1, 6), "`x`": [first, before, "NaN", "NaN", after]}),
        [
            Number(
                "What does `x.interpolate()` give for day 4?",
                before + 2 * step,
                [
                    (1, f"The line from day 2 to day 5 changes by ${step}$ a day."),
                    (1, f"Day 4 is two days after the value {before}."),
                ],
                decimals=1,
                slips=[((before + after) / 2, "Day 4 is two thirds of the way across the gap.")],
                check=lambda: series.interpolate().iloc[3],
            ),
            Number(
                'What does `x.resample("MS").mean()` give for the month?',
                np.mean(observed),
                [(1, f"pandas skips missing values, so the mean is ${sum(observed)} / 3$.")],
                slips=[(sum(observed) / 5, "A missing value is skipped, not counted as zero.")],
                check=lambda: series.resample("MS").mean().iloc[0],
            ),
            Number(
                "What does `x.ffill().diff()` give for day 5?",
                after - before,
                [
                    (1, f"`ffill` repeats the last known value, so day 4 becomes {before}."),
                    (1, f"The first difference is ${after} - {before}$."),
                ],
                decimals=0,
                slips=[(step, "That follows `interpolate`. `ffill` uses only the past.")],
                check=lambda: series.ffill().diff().iloc[4],
            ),
        ],
    )


def ask_kinds_of_trend(rng):
    """Differencing a deterministic or a stochastic trend"""
    is_walk = pick(rng, [True, False])
    start = pick(rng, [5, 10, 20])
    slope = pick(rng, [0.2, 0.5, 1.5, 2])
    sigma2 = pick(rng, [3, 4, 5, 9])
    t = pick(rng, [10, 20, 30])
    if is_walk:
        model = rf"x_t = {slope} + x_{{t-1}} + \varepsilon_t, \quad x_0 = {start}"
        levels = f"The value is a constant plus the sum of {t} innovations. Their variances add."
        difference = rf"{slope} + \varepsilon_t"
        shared = "Neighbouring differences share no innovation, so their covariance is zero."
        covariance = walk_covariance(t, np.sqrt(sigma2))
    else:
        model = rf"x_t = {start} + {slope} t + \varepsilon_t"
        levels = "The line is not random, so the variance is that of one innovation."
        difference = rf"{slope} + \varepsilon_t - \varepsilon_{{t-1}}"
        shared = (
            r"Neighbouring differences share $\varepsilon_{t-1}$, with opposite signs. "
            f"Their covariance is $-{sigma2}$, and we divide it by their variance."
        )
        covariance = sigma2 * np.eye(t)
    differenced = np.diff(np.diff(covariance, axis=0), axis=1)
    variance = sigma2 if is_walk else 2 * sigma2
    return Question(
        f"A process follows\n\n$${model}$$\n\n"
        rf"where $\varepsilon_t$ is white noise with variance {sigma2}.",
        [
            Number(
                f"Find the variance of $x_{{{t}}}$.",
                t * sigma2 if is_walk else sigma2,
                [(1, levels)],
                decimals=0,
                slips=[(sigma2 if is_walk else t * sigma2, "Do the innovations accumulate?")],
                check=lambda: covariance[-1, -1],
            ),
            Number(
                r"Find the variance of $\Delta x_t$.",
                variance,
                [
                    (1, rf"Subtracting gives $\Delta x_t = {difference}$."),
                    (1, f"Each innovation here contributes {sigma2}. The total is {variance}."),
                ],
                decimals=0,
                slips=[(2 * sigma2 if is_walk else sigma2, "Count the innovations that remain.")],
                check=lambda: differenced[-1, -1],
            ),
            Number(
                r"Find the correlation of $\Delta x_t$ with $\Delta x_{t-1}$.",
                0 if is_walk else -0.5,
                [(2, shared)],
                slips=[(-0.5 if is_walk else 0, "Do the two differences share an innovation?")],
                check=lambda: correlation(differenced, -1, -2),
            ),
        ],
    )


def ask_small_drift(rng):
    """Estimating a drift, and how long it takes to be seen"""
    c = pick(rng, [-0.5, -0.25, -0.2, 0.1, 0.2, 0.25, 0.5])
    sigma = pick(rng, [2, 3, 4, 5])
    n = pick(rng, [40, 60, 80, 100])
    start = pick(rng, [60, 80, 100])
    end = round(start + c * n)
    steps = 4 * sigma**2 / c**2
    return Question(
        rf"A random walk with drift has innovations with $\sigma = {sigma}$. It starts at "
        f"$x_0 = {start}$, and reaches $x_{{{n}}} = {end}$.",
        [
            Number(
                f"Estimate the drift by the mean of the {n} first differences.",
                c,
                [
                    (1, "In the sum of the differences, all values cancel but the first and last."),
                    (1, f"So the mean is $({end} - {start}) / {n} = {c}$."),
                ],
                slips=[(end / n, "Subtract the starting value.")],
                # Any path between the two ends must give the same mean.
                check=lambda: np.diff(np.geomspace(start, end, n + 1)).mean(),
            ),
            Number(
                "Suppose that your estimate is the true drift $c$. At what time $t$ does the "
                "total drift $|c| t$ equal two standard deviations of $x_t$?",
                steps,
                [
                    (1, rf"We need ${abs(c)} t = 2 \times {sigma} \sqrt{{t}}$."),
                    (1, rf"So $\sqrt{{t}} = {number(np.sqrt(steps))}$, and we square this."),
                ],
                decimals=0,
                slips=[(np.sqrt(steps), r"That is $\sqrt{t}$. Square it.")],
                check=lambda: optimize.brentq(lambda t: abs(c) * t - 2 * sigma * t**0.5, 1, 1e5),
            ),
        ],
    )


def ask_usual_test(rng):
    """The usual test of a correlation"""
    df = pick(rng, [20, 25, 30, 40, 60])
    n = df + 2
    r = pick(rng, [-0.6, -0.5, -0.45, -0.3, -0.2, -0.15, 0.15, 0.2, 0.3, 0.45, 0.5, 0.6])
    t = r * np.sqrt(df / (1 - r**2))
    critical = stats.t.isf(0.025, df)
    require(abs(abs(t) - critical) > 0.2)
    rejects = abs(t) > critical

    def regression():
        """A regression on two orthogonal patterns, mixed to have correlation r."""
        angles = 2 * np.pi * np.arange(n) / n
        x = np.cos(angles)
        return stats.linregress(x, r * x + np.sqrt(1 - r**2) * np.sin(angles))

    return Question(
        f"The first differences of two random walks are iid and normal. A sample of $n = {n}$ "
        f"pairs of differences has correlation $r = {r}$. One series of differences is "
        "regressed on the other, with an intercept.",
        [
            Number(
                "Find the $t$ statistic of the slope.",
                t,
                [
                    (1, r"The statistic is $r \sqrt{n - 2} / \sqrt{1 - r^2}$."),
                    (1, rf"This is ${r} \sqrt{{{df}}} / \sqrt{{{number(1 - r**2)}}}$."),
                ],
                slips=[(r * np.sqrt(df) / (1 - r**2), "Take the square root of $1 - r^2$.")],
                check=lambda: regression().slope / regression().stderr,
            ),
            yes_or_no(
                "Is the slope significant in a two-sided test at the 5% level?",
                rejects,
                [
                    (1, f"With {df} degrees of freedom, the critical value is ${critical:.3f}$."),
                    (
                        1,
                        f"Here $|t| = {number(abs(t), 2)}$, which is "
                        f"{'larger' if rejects else 'smaller'}.",
                    ),
                ],
                hint={
                    "Yes": "Use the upper 2.5% point of Student's $t$.",
                    "No": "Compare $|t|$ with the upper 2.5% point.",
                },
                check=lambda: regression().pvalue < 0.05,
            ),
        ],
        tables=["t"],
    )


def ask_levels_and_differences(rng):
    """Reading regressions in levels and in differences"""
    x = rng.normal(size=122).cumsum()
    y = pick(rng, [0, 0, -0.5, 0.5]) * x + rng.normal(size=122).cumsum()
    levels = stats.linregress(x, y)
    changes = stats.linregress(np.diff(x), np.diff(y))
    slope = round(changes.slope, 3)
    se = round(changes.stderr, 3)
    t = slope / se
    require(abs(levels.slope) > 4 * levels.stderr and (0.3 < abs(t) < 1.4 or abs(t) > 3))
    in_levels = pd.Series(y - levels.slope * x).autocorr()
    in_changes = pd.Series(np.diff(y - changes.slope * x)).autocorr()
    require(in_levels > 0.8 and abs(in_changes) < 0.1)
    related = "There is evidence of a relationship"
    unrelated = "There is no good evidence of a relationship"
    rows = {
        "Regression": ["Levels", "Differences"],
        "Slope": [levels.slope, slope],
        "Standard error": [levels.stderr, se],
        "Residual correlation": [in_levels, in_changes],
    }

    def library():
        return sm.OLS(np.diff(y), sm.add_constant(np.diff(x))).fit()

    return Question(
        "A simulated series $y_t$ of 122 values is regressed on another, $x_t$, in levels and "
        "in differences. The table gives the usual standard errors, and the correlation of "
        "each residual with the one before it." + table(rows, 3, zeros=True),
        [
            Number(
                "For only one of the regressions is the usual test valid. Find the $t$ "
                "statistic of its slope.",
                t,
                [
                    (
                        1,
                        "The test needs uncorrelated errors. The residuals in levels are highly "
                        "correlated, so we use the differences.",
                    ),
                    (1, f"The statistic is ${slope:.3f} / {se:.3f} = {number(t, 2)}$."),
                ],
                decimals=1,
                slips=[
                    (
                        round(levels.slope, 3) / round(levels.stderr, 3),
                        "The residuals in levels are correlated, so that test is not valid.",
                    )
                ],
                check=lambda: library().tvalues[1],
            ),
            yes_or_no(
                "What do you conclude at the 5% level?",
                abs(t) > 2,
                [
                    (1, "With about 120 degrees of freedom, the critical value is $1.98$."),
                    (
                        1,
                        f"Here $|t|$ is {'larger' if abs(t) > 2 else 'smaller'}, so the test "
                        f"{'rejects' if abs(t) > 2 else 'does not reject'} a slope of zero.",
                    ),
                ],
                hint={
                    related: "The regression in levels may be spurious.",
                    unrelated: "The slope in differences is significant.",
                },
                words=(related, unrelated),
                check=lambda: library().pvalues[1] < 0.05,
            ),
        ],
        tables=["t"],
    )
