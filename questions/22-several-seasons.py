import numpy as np
import pandas as pd
from scipy import linalg, signal, stats

from tsbook import fourier_terms
from tsbook.questions import (
    Choice,
    Number,
    Question,
    number,
    pick,
    require,
    signed,
    table,
    yes_or_no,
)

HOURS = pd.date_range("2014-05-05", periods=3 * 168, freq="h")


def ask_split(rng):
    """Splitting a weekly pattern"""
    working = pick(rng, range(300, 900, 50))
    saturday = working - pick(rng, [280, 350, 420, 490])
    sunday = saturday - pick(rng, [70, 140, 210])
    values = np.array([*[working] * 5, saturday, sunday])
    daily = values.sum() / 7

    def regression():
        """Least squares, with day effects that are made to add up to zero."""
        effects = np.vstack([np.eye(6), -np.ones(6)])
        return np.linalg.solve(np.c_[np.ones(7), effects], values)

    rows = {
        "Day": ["Value"],
        "Monday to Friday": [working],
        "Saturday": [saturday],
        "Sunday": [sunday],
    }
    return Question(
        "A fixed weekly pattern of hourly demand has mean zero over the week. Here are its values "
        "at 08:00."
        + table(rows)
        + "Split the pattern into a daily and a weekly component, so that "
        "the weekly component adds up to zero over the seven days at each hour.",
        [
            Number(
                "Find the daily component at 08:00.",
                daily,
                [
                    (1, "It is the mean over the seven days."),
                    (1, rf"This is $(5 \times {working} {signed(saturday)} {signed(sunday)})/7$."),
                ],
                decimals=0,
                slips=[((working + saturday + sunday) / 3, "The first row stands for five days.")],
                check=lambda: regression()[0],
            ),
            Number(
                "Find the weekly component at 08:00 on Saturday.",
                saturday - daily,
                [(1, f"Subtract the daily component: ${saturday} {signed(-daily)}$.")],
                decimals=0,
                slips=[(saturday - working, "Compare with the average day, not a working day.")],
                check=lambda: regression()[6],
            ),
        ],
    )


def ask_baselines(rng):
    """Yesterday or last week?"""
    sd = pick(rng, [10, 20, 30])
    day = pick(rng, [0.6, 0.7, 0.8])
    week = pick(rng, [0.1, 0.2, 0.3])
    gap = pick(rng, [5, 10, 15, 20, 30, 40])
    yesterday = gap**2 + 2 * sd**2 * (1 - day)
    last_week = 2 * sd**2 * (1 - week)
    require(abs(np.log(yesterday / last_week)) > 0.1)
    better = "Yesterday" if yesterday < last_week else "Last week"

    def rmse(means, rho):
        products = sd**2 * linalg.toeplitz([1, rho]) + np.outer(means, means)
        return np.sqrt(np.array([1, -1]) @ products @ [1, -1])

    return Question(
        "Hourly demand is a fixed weekly pattern plus a stationary error. The error has mean "
        "zero, "
        rf"standard deviation {sd}, $\rho(24) = {day}$ and $\rho(168) = {week}$. At noon on "
        "Monday, "
        f"the pattern is {gap} higher than at noon on Sunday. You forecast noon on Monday.",
        [
            Number(
                "Find the RMSE of repeating the same hour of yesterday.",
                np.sqrt(yesterday),
                [
                    (
                        1,
                        "The forecast error has variance "
                        rf"$2\gamma(0)\{{1 - \rho(24)\}} = {number(yesterday - gap**2)}$.",
                    ),
                    (1, f"Add the squared bias, {gap**2}, and take the square root."),
                ],
                decimals=1,
                slips=[(np.sqrt(yesterday - gap**2), "The pattern differs between the two days.")],
                check=lambda: rmse([gap, 0], day),
            ),
            Number(
                "Find the RMSE of repeating the same hour of last week.",
                np.sqrt(last_week),
                [
                    (1, "The pattern cancels, so there is no bias."),
                    (1, rf"The MSE is $2\gamma(0)\{{1 - \rho(168)\}} = {number(last_week)}$."),
                ],
                decimals=1,
                slips=[(np.sqrt(last_week / 2), "Both values contain an error.")],
                check=lambda: rmse([gap, gap], week),
            ),
            Choice(
                "Which is better to repeat?",
                dict.fromkeys(["Yesterday", "Last week"], "Choose the smaller RMSE."),
                better,
                [(1, f"{better} gives the smaller RMSE.")],
                check=lambda: (
                    "Yesterday" if rmse([gap, 0], day) < rmse([0, 0], week) else "Last week"
                ),
            ),
        ],
    )


def ask_decomposition(rng):
    """Forecasting from an MSTL decomposition"""
    h = pick(rng, [4, 6, 9, 12, 16])
    last = pick(rng, range(4000, 4800, 100))
    sigma = pick(rng, [30, 40, 50])
    daily = [pick(rng, [-500, -400, -300]), pick(rng, [200, 300, 600])]
    daily.append(daily[1] + pick(rng, [-40, 30]))
    weekly = [pick(rng, [-250, -150]), pick(rng, [-350, -200]), pick(rng, [50, 100, 150])]
    adjusted = last - daily[0] - weekly[0]
    forecast = adjusted + daily[1] + weekly[2]
    times = ["$n$", f"$n - {24 - h}$", f"$n - {168 - h}$"]
    rows = {time: [d, w] for time, d, w in zip(times, daily, weekly, strict=True)}

    def by_cycles():
        """Fill in the last cycle of each component, and let both repeat."""
        components = pd.DataFrame([daily, weekly], [24, 168], [0, h - 24, h - 168])
        return last + sum(row[h - period] - row[0] for period, row in components.iterrows())

    return Question(
        f"MSTL gives these components of an hourly series, whose last value is $y_n = {last}$."
        + table({"Time": ["Daily", "Weekly"]} | rows)
        + "Treat the components as known, and the seasonally adjusted series as a Gaussian random "
        f"walk whose steps have standard deviation {sigma}.",
        [
            Number(
                f"Forecast $y_{{n+{h}}}$, by repeating the last cycle of each component.",
                forecast,
                [
                    (
                        1,
                        "Subtracting both components from $y_n$ gives the adjusted value "
                        f"{adjusted}.",
                    ),
                    (
                        1,
                        f"Take the daily value from time {times[1]}, and the weekly value from "
                        f"{times[2]}.",
                    ),
                    (1, f"The forecast is ${adjusted} {signed(daily[1])} {signed(weekly[2])}$."),
                ],
                decimals=0,
                slips=[
                    (last + daily[1] + weekly[2], "First remove the seasonality from $y_n$."),
                    (adjusted + daily[1] + weekly[1], "The weekly cycle is 168 hours long."),
                ],
                check=by_cycles,
            ),
            Number(
                "Find the upper limit of its 95% prediction interval.",
                forecast + 1.96 * sigma * np.sqrt(h),
                [
                    (
                        1,
                        "The forecast error has standard deviation "
                        rf"${sigma}\sqrt{{{h}}} = {number(sigma * np.sqrt(h), 2)}$.",
                    ),
                    (1, "Add 1.96 times this to the forecast."),
                ],
                decimals=0,
                tolerance=1,
                slips=[(forecast + 1.96 * sigma, "The variances of all the steps add.")],
                check=lambda: stats.norm(by_cycles(), linalg.norm([sigma] * h)).ppf(0.975),
            ),
        ],
        tables=["normal"],
    )


def ask_fourier_terms(rng):
    """Counting the regressors of a harmonic regression"""
    daily = pick(rng, range(5, 11))
    weekly = pick(rng, [8, 10, 15, 20, 25, 30])
    pairs = pick(rng, [2, 3, 4])
    shared = weekly // 7
    columns = 2 * (daily + weekly - shared)

    def library():
        return fourier_terms(HOURS, ["24h", "7D"], [daily, weekly]).shape[1]

    return Question(
        f"A regression for hourly data uses the first {daily} daily harmonics and the first "
        f"{weekly} weekly harmonics.",
        [
            Number(
                "How many different Fourier columns does it have?",
                columns,
                [
                    (
                        1,
                        "Weekly harmonic $7j$ is daily harmonic $j$. The number that are shared "
                        f"is {shared}.",
                    ),
                    (1, f"That leaves ${daily} + {weekly} - {shared}$ frequencies."),
                    (1, "Each frequency has a sine and a cosine."),
                ],
                decimals=0,
                slips=[
                    (2 * (daily + weekly), "Some weekly harmonics are also daily harmonics."),
                    (columns / 2, "Each frequency has two columns."),
                ],
                check=library,
            ),
            Number(
                "You add an intercept, an indicator of days off, and the interactions of that "
                f"indicator with the first {pairs} daily harmonics. How many regression "
                "coefficients are there now?",
                columns + 2 + 2 * pairs,
                [
                    (1, f"There are {2 * pairs} interactions, one for each sine and cosine."),
                    (1, f"The total is ${columns} + 2 + {2 * pairs}$."),
                ],
                decimals=0,
                slips=[(columns + 2 + pairs, "Each harmonic gives two interactions.")],
                check=lambda: (
                    library() + fourier_terms(HOURS, "24h", pairs).assign(off=1, c=1).shape[1]
                ),
            ),
        ],
    )


def ask_seasonal_error(rng):
    """Forecasting with a seasonal AR error"""
    Phi = pick(rng, [0.4, 0.5, 0.6, 0.7, 0.8])
    sigma = pick(rng, [50, 80, 100])
    fitted = rng.choice(range(4200, 5800, 100), 3, replace=False).tolist()
    error = pick(rng, [-300, -200, 100, 200, 300])

    def carried():
        """The response of the error, hour by hour, to one unit at noon today."""
        return signal.lfilter([1], [1, *[0] * 23, -Phi], signal.unit_impulse(49))

    rows = {
        "Day": ["$m_t$"],
        "Today": fitted[:1],
        "Tomorrow": fitted[1:2],
        "The day after": fitted[2:],
    }
    return Question(
        "Hourly demand is $y_t = m_t + u_t$. Here $m_t$ is a known regression part, and "
        rf"$u_t = {Phi} u_{{t-24}} + \varepsilon_t$ with $\sigma = {sigma}$. The table gives "
        "$m_t$ at "
        "noon." + table(rows) + f"The last observation, at noon today, is {fitted[0] + error}.",
        [
            Number(
                "Forecast demand at noon tomorrow.",
                fitted[1] + Phi * error,
                [
                    (1, f"Today's error is ${error}$."),
                    (
                        1,
                        f"A fraction {Phi} is carried forward: "
                        f"${fitted[1]} {signed(Phi * error)}$.",
                    ),
                ],
                decimals=0,
                slips=[(fitted[1] + error, "Only part of the error is carried forward.")],
                check=lambda: fitted[1] + error * carried()[24],
            ),
            Number(
                "Forecast demand at noon on the day after tomorrow.",
                fitted[2] + Phi**2 * error,
                [
                    (
                        1,
                        f"Multiply the error by {Phi} again: "
                        f"${fitted[2]} {signed(Phi**2 * error)}$.",
                    )
                ],
                decimals=0,
                slips=[(fitted[2] + Phi * error, "The error shrinks again on the second day.")],
                check=lambda: fitted[2] + error * carried()[48],
            ),
            Number(
                "Find the standard deviation of the error in this second forecast.",
                sigma * np.sqrt(1 + Phi**2),
                [
                    (
                        1,
                        "The forecast error is "
                        rf"$\varepsilon_{{n+48}} + {Phi} \varepsilon_{{n+24}}$.",
                    ),
                    (1, rf"Its standard deviation is ${sigma}\sqrt{{1 + {Phi}^2}}$."),
                ],
                decimals=1,
                slips=[(sigma, "Tomorrow's innovation is unknown too.")],
                check=lambda: sigma * linalg.norm(carried()[:48]),
            ),
        ],
    )


def ask_comparison(rng):
    """Comparing a forecaster with repeating last week"""
    origins = pick(rng, [16, 21, 26, 31])
    baseline = pick(rng, [240, 260, 280, 300])
    gain = pick(rng, [20, 30, 40, 60, 80])
    sd = pick(rng, [80, 100, 120, 150])
    se = sd / np.sqrt(origins)
    critical = stats.t.isf(0.025, origins - 1)
    require(abs(gain / se - critical) > 0.25)
    clear = gain / se > critical

    def library():
        return stats.ttest_1samp(gain + sd * stats.zscore(np.arange(origins), ddof=1), 0)

    return Question(
        f"Forecasts of 24 hours are made from {origins} origins, which are far enough apart to be "
        f"independent. Repeating last week has an MAE of {baseline}, and MSTL has an MAE of "
        f"{baseline - gain}. The difference between their MAEs at one origin has a sample standard "
        f"deviation of {sd}.",
        [
            Number(
                "Find the lower limit of the 95% confidence interval for the mean gain from MSTL.",
                gain - critical * se,
                [
                    (
                        1,
                        f"The mean gain is {gain}, with standard error "
                        rf"${sd}/\sqrt{{{origins}}} = {number(se, 2)}$.",
                    ),
                    (
                        1,
                        f"The $t$ distribution with {origins - 1} degrees of freedom gives "
                        f"{number(critical, 3)}.",
                    ),
                    (1, rf"The limit is ${gain} - {number(critical, 3)} \times {number(se, 2)}$."),
                ],
                decimals=1,
                slips=[
                    (gain - critical * se / np.sqrt(24), "Count origins, not hours."),
                    (gain - 1.96 * se, "Use the $t$ distribution, because the sample is small."),
                ],
                check=lambda: library().confidence_interval().low,
            ),
            yes_or_no(
                "Is the gain significant at the 5% level, in a two-sided test?",
                clear,
                [(1, f"The interval {'excludes' if clear else 'contains'} zero.")],
                rule="The difference is significant if the interval excludes zero.",
                check=lambda: library().pvalue < 0.05,
            ),
        ],
        tables=["t"],
    )
