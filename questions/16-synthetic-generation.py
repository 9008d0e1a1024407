import numpy as np
from scipy import optimize, stats
from statsmodels.tsa.arima_process import arma_acf

from tsbook.questions import Number, Question, listed, number, pick, require, table, yes_or_no


def ask_richardson(rng):
    """Temperature in Richardson's generator"""
    means = {"dry": pick(rng, [22, 24, 26]), "wet": pick(rng, [16, 18, 19])}
    sds = {"dry": pick(rng, [4, 5]), "wet": pick(rng, [2, 3])}
    today, tomorrow = pick(rng, [("dry", "wet"), ("wet", "dry")])
    phi = pick(rng, [0.5, 0.6, 0.7, 0.8])
    z = pick(rng, [-2, -1.5, -1, 1, 1.5, 2])
    temperature = means[today] + z * sds[today]
    expected = means[tomorrow] + sds[tomorrow] * phi * z

    def conditional():
        """The mean and SD of one of two jointly normal temperatures, given the other."""
        scales = np.diag([sds[today], sds[tomorrow]])
        precision = np.linalg.inv(scales @ [[1, phi], [phi, 1]] @ scales)
        shift = -precision[1, 0] / precision[1, 1] * (temperature - means[today])
        return means[tomorrow] + shift, precision[1, 1] ** -0.5

    rows = {"Day": list(means), "Mean": list(means.values()), "SD": list(sds.values())}
    return Question(
        "In Richardson's generator, a month's daily temperatures have these parameters, in °C."
        + table(rows)
        + "The standardised temperature $z_t$ is a Gaussian AR(1) with variance 1 and "
        rf"$\phi = {phi}$. Today is {today}, with a temperature of {number(temperature)} °C. "
        f"The Markov chain makes tomorrow {tomorrow}.",
        [
            Number(
                "Given these facts, find the mean of tomorrow's temperature.",
                expected,
                [
                    (
                        1,
                        f"Today, $z_t = ({temperature:g} - {means[today]})/{sds[today]} = {z}$.",
                    ),
                    (1, rf"So $z_{{t+1}}$ has mean $\phi z_t = {number(phi * z)}$."),
                    (
                        1,
                        f"Multiply by {sds[tomorrow]} and add {means[tomorrow]}, the parameters "
                        f"for a {tomorrow} day.",
                    ),
                ],
                slips=[
                    (means[today] + sds[today] * phi * z, f"Tomorrow is {tomorrow}."),
                    (means[tomorrow] + sds[today] * phi * z, "Standardise today's value first."),
                ],
                check=lambda: conditional()[0],
            ),
            Number(
                "Given the same facts, find its standard deviation.",
                sds[tomorrow] * np.sqrt(1 - phi**2),
                [
                    (
                        1,
                        rf"For $z_t$ to have variance 1, its innovation has variance $1 - \phi^2 = "
                        f"{number(1 - phi**2)}$.",
                    ),
                    (1, rf"So the answer is ${sds[tomorrow]} \sqrt{{{number(1 - phi**2)}}}$."),
                ],
                slips=[(sds[tomorrow], "Knowing today's temperature reduces the variance.")],
                check=lambda: conditional()[1],
            ),
        ],
    )


def ask_chain_variance(rng):
    """The variance of a total in the chain model"""
    wet = pick(rng, [0.2, 0.25, 0.3, 0.4])
    phi = pick(rng, [0.2, 0.25, 0.4, 0.5])
    shape = pick(rng, [0.5, 0.6, 0.8])
    scale = pick(rng, [5, 10])
    n = pick(rng, [90, 120, 150])
    amounts = n * wet * shape * scale**2
    independent = n * wet * (1 - wet) * (shape * scale) ** 2
    count = independent * (1 + phi) / (1 - phi)

    def by_matrices():
        """Sum the autocovariances that the transition matrix gives."""
        p01 = wet * (1 - phi)
        matrix = np.array([[1 - p01, p01], [1 - p01 - phi, p01 + phi]])
        amount = stats.gamma.moment
        mean = wet * amount(1, shape, scale=scale)
        both_wet = [wet * np.linalg.matrix_power(matrix, h)[1, 1] for h in range(1, 30)]
        gamma = np.array(both_wet) * (mean / wet) ** 2 - mean**2
        return np.sqrt(n * (wet * amount(2, shape, scale=scale) - mean**2 + 2 * gamma.sum()))

    return Question(
        rf"In a stationary chain model, a day is wet with probability $\pi = {wet}$, and the chain "
        rf"has autocorrelation ${phi}^h$ at lag $h$. Wet days have gamma amounts with shape "
        f"$k = {shape}$ and scale $b = {scale}$ mm. Consider the total rain in $n = {n}$ days.",
        [
            Number(
                "Find the mean of the total, in mm.",
                n * wet * shape * scale,
                [(1, rf"It is $n \pi k b = {n} \times {wet} \times {shape} \times {scale}$.")],
                decimals=1,
                slips=[(n * shape * scale, "Not every day is wet.")],
                check=lambda: stats.binom.mean(n, wet) * stats.gamma.mean(shape, scale=scale),
            ),
            Number(
                "Find its standard deviation, in mm. Use the approximation for large $n$.",
                np.sqrt(amounts + count),
                [
                    (1, rf"The amounts contribute $n \pi k b^2 = {number(amounts)}$."),
                    (
                        1,
                        rf"For independent days, the number of wet days would contribute "
                        rf"$n \pi (1 - \pi)(kb)^2 = {number(independent)}$.",
                    ),
                    (
                        1,
                        rf"Multiplying this by $(1 + \phi)/(1 - \phi)$ gives ${number(count, 2)}$.",
                    ),
                    (1, rf"The standard deviation is $\sqrt{{{number(amounts + count, 2)}}}$."),
                ],
                decimals=1,
                slips=[
                    (np.sqrt(amounts), "The number of wet days varies too."),
                    (np.sqrt(amounts + independent), "Allow for the chain's autocorrelation."),
                ],
                check=by_matrices,
            ),
        ],
    )


def ask_wetness(rng):
    """The wetness model"""
    w = pick(rng, [0.04, 0.05, 0.1])
    fast = pick(rng, [0.4, 0.5, 0.6])
    slow = pick(rng, [0.98, 0.99])
    lag = pick(rng, [2, 3, 5, 10])
    cutoff = pick(rng, [0.3, 0.5, 0.7])
    height = pick(rng, [0.4, 0.8, 1.2, 1.5])
    power = pick(rng, [0.5, 1.5, 2])
    shape = pick(rng, [2, 3])
    scale = pick(rng, [2, 3, 4])
    z = round(cutoff + height, 1)
    parts = [(1 - w) * fast**lag, w * slow**lag]
    return Question(
        "In a wetness model, the fast and slow parts have AR coefficients "
        rf"$\phi_F = {fast}$ and $\phi_S = {slow}$. The slow part has a share $w = {w}$ of the "
        f"variance of the wetness $z_t$. The rain in mm is\n\n"
        f"$$x_t = (z_t - {cutoff})_+^{{{power}}} \\, G_t$$\n\n"
        f"where $G_t$ is gamma with shape {shape} and scale {scale}.",
        [
            Number(
                f"Find the autocorrelation of the wetness at lag {lag}.",
                sum(parts),
                [
                    (
                        1,
                        r"The parts are independent, so $\rho_z(h) = (1 - w)\phi_F^h + w\phi_S^h$.",
                    ),
                    (1, f"This is ${number(parts[0])} + {number(parts[1])}$."),
                ],
                decimals=3,
                slips=[
                    (((1 - w) * fast + w * slow) ** lag, "A sum of two AR(1)s is not an AR(1)."),
                ],
                check=lambda: np.average(
                    [arma_acf([1, -phi], [1], lag + 1)[lag] for phi in (fast, slow)],
                    weights=[1 - w, w],
                ),
            ),
            Number(
                f"Find the mean rain on a day when $z_t = {z}$, in mm.",
                height**power * shape * scale,
                [
                    (1, f"The wetness exceeds the cutoff by {height}."),
                    (
                        1,
                        rf"The gamma has mean $kb$, so the answer is ${height}^{{{power}}} "
                        rf"\times {shape * scale}$.",
                    ),
                ],
                slips=[(z**power * shape * scale, "Subtract the cutoff first.")],
                check=lambda: stats.gamma.mean(shape, scale=scale * (z - cutoff) ** power),
            ),
        ],
    )


def ask_validation(rng):
    """Validating a generator by a Monte Carlo p-value"""
    counts = rng.multinomial(200, stats.binom.pmf(range(5), 4, pick(rng, [0.15, 0.2, 0.3, 0.4])))
    observed = pick(rng, [2, 3, 4])
    years = pick(rng, [20, 25])
    as_many = counts[observed:].sum()
    p = as_many / 200
    require(abs(p - 0.05) > 0.015 and counts[observed] > 0)
    failures = counts @ np.arange(5)
    paths = np.repeat(np.arange(5), counts)
    return Question(
        f"A tank is tested on 200 synthetic paths of {years} years each. The table counts the "
        "paths by their number of failed years."
        + table({"Failed years": range(5), "Paths": counts.tolist()})
        + f"On the real record of {years} years, the tank fails in {observed} years. "
        "The generator was not fitted to these failures.",
        [
            Number(
                "Estimate the tank's reliability under the generator, as a proportion.",
                1 - failures / (200 * years),
                [
                    (1, f"Multiply each number of failed years by its paths, and add: {failures}."),
                    (1, rf"The reliability is $1 - {failures}/(200 \times {years})$."),
                ],
                decimals=3,
                slips=[(counts[0] / 200, "Reliability is the probability for one year.")],
                check=lambda: np.mean((years - paths) / years),
            ),
            Number(
                "Find the one-sided Monte Carlo p-value for the hypothesis that the generator is "
                "right. The alternative is that it gives too few failures. Use the proportion of "
                "the 200 paths.",
                p,
                [
                    (1, f"Count the paths with at least {observed} failed years: {as_many}."),
                    (1, "Divide by 200."),
                ],
                decimals=3,
                slips=[(p - counts[observed] / 200, "Include the paths that equal the record.")],
                check=lambda: 1 - stats.percentileofscore(paths, observed, "strict") / 100,
            ),
            yes_or_no(
                "Do you reject the generator at the 5% level?",
                p < 0.05,
                [(1, f"The p-value is {'below' if p < 0.05 else 'above'} 0.05.")],
                hint="Reject when the p-value is below 0.05.",
                check=lambda: observed > np.quantile(paths, 0.95),
            ),
        ],
    )


def ask_tank(rng):
    """The volume in a tank"""
    capacity = pick(rng, [5, 6, 7, 8])
    demand = pick(rng, [3, 4])
    supply = [pick(rng, [0, 0, 0, 1, 2, 6, 7, 9]) for _ in range(6)]
    net = np.array(supply) - demand
    volumes = [capacity]
    unmet = []
    for change in net:
        unmet.append(max(0, -volumes[-1] - change))
        volumes.append(min(capacity, max(0, volumes[-1] + change)))
    require(sum(unmet) > 0 and 0 < volumes[-1] < capacity)

    def best_operation():
        """A linear program for each day's unmet demand and overflow, with both minimised."""
        cumulative = np.tril(np.ones((6, 6)))
        effect = np.hstack([cumulative, -cumulative])
        total = np.cumsum(net)
        limits = np.r_[-total, capacity + total]
        solution = optimize.linprog(np.ones(12), np.vstack([effect, -effect]), limits).x
        return capacity + total[-1] + effect[-1] @ solution, solution[:6].sum()

    return Question(
        f"A tank holds {capacity} units and starts full. The demand is {demand} units a day. "
        "Each day's supply meets that day's demand first. Water above the capacity is lost, and "
        "demand that is not met is not supplied later."
        + table({"Day": range(1, 7), "Supply": supply}),
        [
            Number(
                "Find the volume at the end of day 6.",
                int(volumes[-1]),
                [
                    (1, f"Supply minus demand is {listed(net)}."),
                    (1, f"Add each in turn, and keep the volume between 0 and {capacity}."),
                    (1, f"The volumes are {listed(volumes[1:])}."),
                ],
                decimals=0,
                tolerance=0.25,
                slips=[(capacity + net.sum(), "Apply both limits on every day.")],
                check=lambda: best_operation()[0],
            ),
            Number(
                "In total, how many units of demand are not met?",
                int(sum(unmet)),
                [
                    (1, "Demand is not met when the volume would otherwise become negative."),
                    (1, f"The amounts for the six days are {listed(unmet)}."),
                ],
                decimals=0,
                tolerance=0.25,
                check=lambda: best_operation()[1],
            ),
        ],
    )


def ask_sequent_peak(rng):
    """The sequent peak algorithm"""
    demand = pick(rng, [3, 4, 5])
    supply = [pick(rng, [0, 0, 1, 2, 6, 7, 9]) for _ in range(6)]
    require(sum(supply) >= 6 * (demand - 1))

    def steps(demand):
        total = np.cumsum([0, *(np.array(supply) - demand)])
        falls = np.maximum.accumulate(total) - total
        return total, int(falls.max())

    def by_trial(demand):
        """Try each capacity in turn, until the store never lacks energy."""
        for capacity in range(50):
            volumes = [capacity]
            for amount in supply:
                volumes.append(min(capacity, volumes[-1] + amount - demand))
            if min(volumes) >= 0:
                return capacity

    total, capacity = steps(demand)
    higher_total, higher_capacity = steps(demand + 1)
    require(capacity > demand - min(supply))
    return Question(
        f"A battery starts full, and must meet a demand of {demand} kWh a day. The table gives "
        "the supply in kWh. Use time steps of one day. The battery may become empty, provided "
        "that all demand is met." + table({"Day": range(1, 7), "Supply": supply}),
        [
            Number(
                "Find the smallest sufficient capacity, in kWh.",
                capacity,
                [
                    (
                        1,
                        f"From $Y_0$, the cumulative supply minus demand is {listed(total)}.",
                    ),
                    (1, "For each day, find the fall from the highest earlier value."),
                    (1, f"The largest fall is {capacity}."),
                ],
                decimals=0,
                tolerance=0.25,
                slips=[
                    (-total.min(), "Measure the fall from the earlier peak, not from zero."),
                    (demand - min(supply), "Consider several days together."),
                ],
                check=lambda: by_trial(demand),
            ),
            Number(
                f"Find it again for a demand of {demand + 1} kWh a day.",
                higher_capacity,
                [
                    (1, f"The cumulative values become {listed(higher_total)}."),
                    (1, f"The largest fall from an earlier peak is {higher_capacity}."),
                ],
                decimals=0,
                tolerance=0.25,
                slips=[(capacity + 1, "The extra demand occurs on every day of the fall.")],
                check=lambda: by_trial(demand + 1),
            ),
        ],
    )


def ask_p90(rng):
    """The P90 of yearly irradiation"""
    mean = pick(rng, range(1100, 2001, 100))
    sd = pick(rng, [40, 50, 60, 80])
    n = pick(rng, [1, 2, 3, 4])
    wider = sd * np.sqrt(1 + 1 / n)
    record = "one year" if n == 1 else f"{n} years"
    weights = np.r_[1, np.full(n, -1 / n)]
    return Question(
        "The yearly irradiation at a site is normal and independent from year to year. Its "
        f"standard deviation is known to be {sd} kWh/m². A record of {record} has a mean of "
        f"{mean} kWh/m².",
        [
            Number(
                "Find the P90 in kWh/m², treating the record's mean as the true mean.",
                mean - 1.282 * sd,
                [
                    (1, "The P90 is exceeded with probability 90%, so it is the 10% quantile."),
                    (1, rf"It is ${mean} - 1.282 \times {sd}$."),
                ],
                decimals=0,
                tolerance=1,
                slips=[
                    (mean + 1.282 * sd, "That is exceeded with probability 10%."),
                    (mean - 1.645 * sd, "One tail holds the whole 10%."),
                ],
                check=lambda: stats.norm.isf(0.9, mean, sd),
            ),
            Number(
                "Find the P90 for a new year, allowing for the error in the record's mean.",
                mean - 1.282 * wider,
                [
                    (1, r"A new year minus the record's mean has variance $\sigma^2 (1 + 1/n)$."),
                    (1, f"With $n = {n}$, its standard deviation is ${number(wider, 2)}$."),
                    (1, rf"The P90 is ${mean} - 1.282 \times {number(wider, 2)}$."),
                ],
                decimals=0,
                tolerance=1,
                slips=[
                    (mean - 1.282 * sd / np.sqrt(n), "Include the variance of the new year."),
                    (mean - 1.282 * sd * (1 + 1 / n), "Take the square root of $1 + 1/n$."),
                ],
                check=lambda: stats.norm.isf(0.9, mean, sd * np.linalg.norm(weights)),
            ),
        ],
        tables=["normal"],
    )
