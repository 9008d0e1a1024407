import numpy as np
from scipy import signal, stats
from statsmodels.tsa.arima_process import arma_acovf

from tsbook.questions import (
    Number,
    Question,
    commas,
    number,
    pick,
    polynomial,
    require,
    signed,
    table,
)

ONE_SIDED = r"Use the one-sided spectral density, whose area from 0 to $1/2$ is the variance."


def from_autocovariances(gamma, f):
    """The spectral density as the DFT of the autocovariances, for f a multiple of 1/12."""
    return 4 * np.fft.fft(gamma, 240)[round(240 * f)].real - 2 * gamma[0]


def ask_aliasing(rng):
    """The alias of a fast cycle"""
    period = pick(rng, [5, 8, 10, 16, 20, 25])
    step = pick(rng, range(6, 37))
    f = step / period
    alias = abs(f - round(f))
    require(0.5 < f < 3 and 0.03 < alias < 0.46)

    def peak():
        frequencies, ordinates = signal.periodogram(np.cos(2 * np.pi * f * np.arange(400)))
        return frequencies[ordinates.argmax()]

    return Question(
        f"A sinusoid has a period of {period} hours. It is measured once every {step} hours.",
        [
            Number(
                "At what frequency does the periodogram have its peak, in cycles per time step?",
                alias,
                [
                    (1, f"The true frequency is ${step}/{period} = {number(f)}$ cycles per step."),
                    (1, f"The nearest integer is {round(f)}. The alias is the distance to it."),
                ],
                decimals=3,
                slips=[
                    (f, "That is the true frequency. The data show only frequencies up to 1/2."),
                    (1 - alias, "That is above the Nyquist frequency. Subtract it from 1."),
                ],
                check=peak,
            ),
            Number(
                "What period does the cycle appear to have, in hours?",
                step / alias,
                [
                    (1, f"The apparent period is $1/{number(alias)}$ steps."),
                    (1, f"Multiply by {step} hours for each step."),
                ],
                decimals=1,
                tolerance=0.01 * step / alias,
                slips=[(1 / alias, "That is in time steps. Convert it to hours.")],
                check=lambda: step / peak(),
            ),
        ],
    )


def ask_dft(rng):
    """A discrete Fourier transform by hand"""
    x = rng.integers(0, 10, 4)
    real = x[0] - x[2]
    imaginary = x[3] - x[1]
    require(real and imaginary and x[0] + x[2] != x[1] + x[3])
    squared = real**2 + imaginary**2
    return Question(
        "A series has four values."
        + table({"$t$": range(4), "$x_t$": x.tolist()})
        + r"Its DFT is $d_k = \sum_t x_t e^{-2\pi i kt/4}$.",
        [
            Number(
                "Find the amplitude of its sinusoid at frequency $1/4$.",
                np.sqrt(squared) / 2,
                [
                    (1, r"Since $e^{-2\pi i/4} = -i$, we have $d_1 = x_0 - i x_1 - x_2 + i x_3$."),
                    (1, f"So $d_1 = {polynomial([real, imaginary], ['', 'i'])}$."),
                    (1, rf"The amplitude is $2|d_1|/n = 2\sqrt{{{squared}}}/4$."),
                ],
                slips=[
                    (np.sqrt(squared), "That is $|d_1|$. Multiply it by $2/n$."),
                    (np.sqrt(squared) / 4, "The term $k = 3$ adds as much as the term $k = 1$."),
                ],
                check=lambda: np.hypot(
                    *np.linalg.lstsq([[1, 0], [0, 1], [-1, 0], [0, -1]], x - x.mean())[0]
                ),
            ),
            Number(
                "Find the one-sided periodogram ordinate $I(1/4)$.",
                squared / 2,
                [(1, rf"It is $2|d_1|^2/n = 2 \times {squared}/4$.")],
                slips=[(squared / 4, "The one-sided periodogram has a factor of 2.")],
                check=lambda: signal.periodogram(x)[1][1],
            ),
        ],
    )


def ask_read_periodogram(rng):
    """Reading a periodogram"""
    n = pick(rng, [120, 180, 240, 360])
    k = pick(rng, [5, 6, 10, 12, 15, 20, 30])
    variance = pick(rng, [10, 20, 25, 40])
    share = pick(rng, [0.2, 0.3, 0.4, 0.6])
    ordinate = round(n * variance * share)
    ordinates = rng.integers(5, 60, 5)
    place = pick(rng, range(5))
    ordinates[place] = ordinate
    lines = [f"{k - place + i:>3}{value:>10}" for i, value in enumerate(ordinates)]
    output = "\n".join([f"{'k':>3}{'density':>10}", *lines])
    unit = np.cos(2 * np.pi * k * np.arange(n) / n)
    sinusoid = unit * np.sqrt(ordinate / signal.periodogram(unit)[1][k])
    return Question(
        rf"A monthly series has $n = {n}$ values and sample variance $\hat\gamma(0) = {variance}$. "
        "Here is part of its one-sided periodogram, with frequency in cycles per month. It "
        f"includes the largest ordinate.\n\n```\n{output}\n```",
        [
            Number(
                "Find the period of the largest ordinate, in months.",
                n / k,
                [(1, f"Its frequency is $k/n = {k}/{n}$, so its period is ${n}/{k}$.")],
                decimals=1,
                slips=[(k, "That is the number of cycles in the record.")],
                check=lambda: 1 / np.fft.rfftfreq(n)[k],
            ),
            Number(
                "What proportion of the variance is at that frequency?",
                share,
                [
                    (1, f"Its variance is $I(f_k)/n = {ordinate}/{n} = {number(ordinate / n)}$."),
                    (1, f"Divide this by the sample variance, {variance}."),
                ],
                slips=[(ordinate / variance, "Multiply the ordinate by the spacing, $1/n$.")],
                check=lambda: sinusoid.var() / variance,
            ),
            Number(
                "Find the amplitude of the sinusoid at that frequency.",
                np.sqrt(2 * ordinate / n),
                [
                    (1, "A sinusoid of amplitude $A$ has variance $A^2/2$."),
                    (1, rf"So $A = \sqrt{{2 \times {number(ordinate / n)}}}$."),
                ],
                slips=[(np.sqrt(ordinate / n), "That is its standard deviation.")],
                check=sinusoid.max,
            ),
        ],
    )


def ask_from_autocovariances(rng):
    """The spectral density from the autocovariances"""
    gamma = [pick(rng, range(8, 16)), pick(rng, [-4, -3, -2, 2, 3, 4]), pick(rng, [-2, -1, 1, 2])]
    require(gamma[0] > 2 * (abs(gamma[1]) + abs(gamma[2])))
    period = pick(rng, [2, 3, 4, 6])
    cosines = np.cos(2 * np.pi * np.array([1, 2]) / period).round(6)
    terms = polynomial(
        [2 * gamma[0], 4 * gamma[1], 4 * gamma[2]], ["", r"\cos 2\pi f", r"\cos 4\pi f"]
    )
    density = 2 * gamma[0] + 4 * cosines @ gamma[1:]
    return Question(
        rf"A stationary process has $\gamma(0) = {gamma[0]}$, $\gamma(1) = {gamma[1]}$ and "
        rf"$\gamma(2) = {gamma[2]}$. Its autocovariances at longer lags are zero. {ONE_SIDED}",
        [
            Number(
                "Find $S(0)$.",
                2 * gamma[0] + 4 * (gamma[1] + gamma[2]),
                [
                    (1, f"By the definition, $S(f) = {terms}$."),
                    (1, "At $f = 0$, both cosines equal 1."),
                ],
                decimals=0,
                slips=[
                    (gamma[0] + 2 * sum(gamma[1:]), "The one-sided density is twice this."),
                    (2 * sum(gamma), "Include the negative lags."),
                ],
                check=lambda: from_autocovariances(gamma, 0),
            ),
            Number(
                f"Find the spectral density at a period of {period} time steps.",
                density,
                [
                    (1, f"The frequency is $f = 1/{period}$."),
                    (1, f"The two cosines are ${number(cosines[0])}$ and ${number(cosines[1])}$."),
                ],
                decimals=0,
                slips=[(density / 2, "The one-sided density is twice this.")],
                check=lambda: from_autocovariances(gamma, 1 / period),
            ),
        ],
    )


def ask_arma_spectrum(rng):
    """The spectral density of an ARMA(1,1)"""
    phi = pick(rng, [-0.6, -0.5, -0.2, 0.2, 0.5, 0.6, 0.8])
    theta = pick(rng, [-0.7, -0.4, -0.3, 0.3, 0.4, 0.7])
    require(abs(phi + theta) > 0.25)
    sigma2 = pick(rng, [2, 3, 4])
    period = pick(rng, [3, 4, 6])
    cosine = round(np.cos(2 * np.pi / period), 6)
    top = 1 + 2 * theta * cosine + theta**2
    bottom = 1 - 2 * phi * cosine + phi**2
    at_zero = 2 * sigma2 * ((1 + theta) / (1 - phi)) ** 2
    gamma = arma_acovf([1, -phi], [1, theta], 120, sigma2)
    return Question(
        "A stationary process follows\n\n"
        rf"$$x_t = {phi} x_{{t-1}} + \varepsilon_t {signed(theta)} \varepsilon_{{t-1}}$$"
        "\n\n" + rf"where $\varepsilon_t$ is white noise with variance {sigma2}. {ONE_SIDED}",
        [
            Number(
                "Find $S(0)$.",
                at_zero,
                [
                    (1, r"Use $2\sigma^2 |1 + \theta z|^2 / |1 - \phi z|^2$, with $z = 1$."),
                    (
                        1,
                        rf"This is ${2 * sigma2} ({number(1 + theta)} / {number(1 - phi)})^2$.",
                    ),
                ],
                slips=[
                    (at_zero / 2, r"White noise has the spectral density $2\sigma^2$."),
                    (2 * sigma2 * (1 + theta) / (1 - phi), "Square the gain."),
                ],
                check=lambda: from_autocovariances(gamma, 0),
            ),
            Number(
                f"Find $S(1/{period})$.",
                2 * sigma2 * top / bottom,
                [
                    (
                        1,
                        rf"Here $\cos 2\pi f = {number(cosine)}$, so $|1 + \theta z|^2 = "
                        rf"1 + 2\theta \cos 2\pi f + \theta^2 = {number(top)}$.",
                    ),
                    (1, rf"In the same way, $|1 - \phi z|^2 = {number(bottom)}$."),
                    (1, rf"So $S(f) = {2 * sigma2} \times {number(top)} / {number(bottom)}$."),
                ],
                slips=[(2 * sigma2 * bottom / top, "The MA polynomial is the numerator.")],
                check=lambda: from_autocovariances(gamma, 1 / period),
            ),
        ],
    )


def ask_filter(rng):
    """The gain of a filter"""
    period = pick(rng, [8, 10, 12, 20])
    m = pick(rng, [3, 4, 5, 7])
    amplitude = pick(rng, [4, 5, 10, 20])
    density = pick(rng, [20, 50, 100])
    top = np.sin(np.pi * m / period)
    bottom = m * np.sin(np.pi / period)
    gain = 2 * np.sin(np.pi / period)

    def library(weights):
        return abs(signal.freqz(weights, worN=[1 / period], fs=1)[1][0])

    return Question(
        f"This question is about the effect of two filters at a period of {period} time steps.",
        [
            Number(
                f"A sinusoid with this period has amplitude {amplitude}. Find its amplitude "
                f"after a moving average of {m} terms with equal weights.",
                amplitude * top / bottom,
                [
                    (1, r"The gain is $|\sin(\pi m f) / \{m \sin(\pi f)\}|$. Use radians."),
                    (1, f"With $f = 1/{period}$, this is ${number(top)} / {number(bottom)}$."),
                    (1, f"Multiply the amplitude, {amplitude}, by the gain."),
                ],
                slips=[
                    (amplitude * (top / bottom) ** 2, "For an amplitude, do not square the gain.")
                ],
                check=lambda: amplitude * library(np.ones(m) / m),
            ),
            Number(
                f"A stationary process has spectral density {density} at this period. Find the "
                "spectral density of its first difference at the same period.",
                density * gain**2,
                [
                    (1, rf"The gain of the difference is $2 \sin(\pi f) = {number(gain)}$."),
                    (1, f"Multiply the spectral density, {density}, by the square of the gain."),
                ],
                decimals=1,
                slips=[(density * gain, "For a spectral density, square the gain.")],
                check=lambda: density * library([1, -1]) ** 2,
            ),
        ],
    )


def ask_confidence_interval(rng):
    """A confidence interval for a spectral density"""
    m = pick(rng, [3, 5])
    ordinates = [pick(rng, range(4, 40)) for _ in range(m)]
    require(sum(ordinates) % m == 0)
    mean = sum(ordinates) // m
    degrees = [3, 5, 6, 10]
    points = {
        "2.5%": stats.chi2.ppf(0.025, degrees).round(3),
        "97.5%": stats.chi2.ppf(0.975, degrees).round(3),
    }
    low, high = (row[degrees.index(2 * m)] for row in points.values())

    def limit(probability):
        """The mean of m exponential variables has a gamma distribution."""
        return np.mean(ordinates) / stats.gamma.ppf(probability, m, scale=1 / m)

    return Question(
        f"The periodogram ordinates at {m} neighbouring frequencies are "
        f"{commas(ordinates[:-1])} and {ordinates[-1]}. Their mean estimates "
        "$S(f)$ at the middle frequency. Ignore its bias. The table gives quantiles of "
        r"$\chi^2_\nu$." + table({r"$\nu$": degrees} | points, 3),
        [
            Number(
                "Find the lower limit of the 95% confidence interval for $S(f)$.",
                2 * m * mean / high,
                [
                    (1, rf"The smoothed periodogram is $\hat S = {mean}$."),
                    (1, rf"Each ordinate has 2 degrees of freedom, so $\nu = {2 * m}$."),
                    (
                        1,
                        rf"The lower limit uses the 97.5% point: ${2 * m} \times {mean} / {high}$.",
                    ),
                ],
                decimals=1,
                slips=[
                    (m * mean / stats.chi2.ppf(0.975, m), r"Use $\nu = 2m$, not $m$."),
                    (mean * low / (2 * m), r"Solve for $S$: the quantile is in the denominator."),
                ],
                check=lambda: limit(0.975),
            ),
            Number(
                "Find the upper limit.",
                2 * m * mean / low,
                [(1, rf"It uses the 2.5% point: ${2 * m} \times {mean} / {low}$.")],
                decimals=1,
                tolerance=0.2,
                slips=[(m * mean / stats.chi2.ppf(0.025, m), r"Use $\nu = 2m$, not $m$.")],
                check=lambda: limit(0.025),
            ),
        ],
    )
