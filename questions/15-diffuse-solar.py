import numpy as np
import pandas as pd
import pvlib
import statsmodels.api as sm
from scipy import optimize, special

from tsbook import solar
from tsbook.questions import Number, Question, number, pick, require, signed, table, yes_or_no


def sine(degrees):
    return np.sin(np.radians(degrees))


def cosine(degrees):
    return np.cos(np.radians(degrees))


def ask_elevation(rng):
    """The solar elevation and the length of the day"""
    latitude = pick(rng, range(30, 56, 5))
    declination = pick(rng, [-20, -15, -10, 10, 15, 20])
    time = pick(rng, [9, 10, 14, 15])
    omega = 15 * (time - 12)
    a = sine(latitude) * sine(declination)
    b = cosine(latitude) * cosine(declination)
    height = a + b * cosine(omega)
    sunset = np.degrees(np.arccos(-a / b))

    def library(hour_angle):
        angles = np.radians([latitude, hour_angle, declination])
        return 90 - np.degrees(pvlib.solarposition.solar_zenith_analytical(*angles))

    return Question(
        rf"A site is at latitude ${latitude}^\circ$ north. The sun's declination is "
        rf"${declination}^\circ$.",
        [
            Number(
                f"Find the solar elevation at solar time {time:02}:00, in degrees.",
                np.degrees(np.arcsin(height)),
                [
                    (1, rf"The hour angle is $\omega = 15^\circ ({time} - 12) = {omega}^\circ$."),
                    (
                        1,
                        rf"We have $a = \sin\lambda \sin\delta = {number(a)}$ and "
                        rf"$b = \cos\lambda \cos\delta = {number(b)}$.",
                    ),
                    (1, rf"So $\sin\alpha = a + b \cos\omega = {number(height)}$."),
                ],
                decimals=1,
                slips=[
                    (np.degrees(np.arccos(height)), "That is the zenith angle."),
                    (90 - latitude + declination, "That is the elevation at noon."),
                ],
                check=lambda: library(omega),
            ),
            Number(
                "Find the time from sunrise to sunset, in hours.",
                2 * sunset / 15,
                [
                    (1, rf"The sun sets at $\omega_0 = \arccos(-a/b) = {sunset:.2f}^\circ$."),
                    (1, r"The Earth turns through $2\omega_0$, at $15^\circ$ an hour."),
                ],
                slips=[
                    (sunset / 15, "That is the time from noon to sunset."),
                    (24 - 2 * sunset / 15, "That is the night. Check the sign of $-a/b$."),
                ],
                check=lambda: 2 * optimize.brentq(library, 0, 180) / 15,
            ),
        ],
    )


def ask_clearness(rng):
    """The clearness index and the direct beam"""
    elevation = pick(rng, [25, 30, 35, 40, 50, 60])
    top = 1366 * sine(elevation)
    ghi = round(top * pick(rng, [0.45, 0.5, 0.55, 0.6, 0.65]) / 10) * 10
    dhi = round(ghi * pick(rng, [0.4, 0.5, 0.6]) / 10) * 10
    clear = pick(rng, [0.72, 0.75, 0.8])

    def library():
        return pvlib.irradiance.clearness_index(ghi, 90 - elevation, 1366)

    return Question(
        rf"With the sun at an elevation of ${elevation}^\circ$, the global horizontal irradiance "
        f"is {ghi} W/m² and the diffuse horizontal irradiance is {dhi} W/m². Above the "
        "atmosphere, the direct normal irradiance is 1366 W/m². A cloudless sky would have a "
        f"clearness of {clear}. Treat the elevation as constant.",
        [
            Number(
                "Find the clearness index.",
                ghi / top,
                [
                    (1, rf"With no atmosphere, $G_0 = 1366 \sin {elevation}^\circ = {top:.1f}$."),
                    (1, f"So $k = G/G_0 = {ghi}/{top:.1f}$."),
                ],
                slips=[
                    (ghi / 1366, r"The ground is horizontal, so multiply 1366 by $\sin\alpha$.")
                ],
                check=library,
            ),
            Number(
                "Find the clear-sky index.",
                ghi / top / clear,
                [(1, f"It is $k/c = {number(ghi / top)}/{clear}$.")],
                slips=[(ghi / top * clear, "Divide by the clearness of the cloudless sky.")],
                check=lambda: pvlib.irradiance.clearsky_index(ghi, clear * top),
            ),
            Number(
                "Find the direct normal irradiance at the ground, in W/m².",
                (ghi - dhi) / sine(elevation),
                [
                    (1, r"Use $G = D + N \sin\alpha$."),
                    (1, rf"So $N = {ghi - dhi} / \sin {elevation}^\circ$."),
                ],
                decimals=0,
                tolerance=1,
                slips=[(ghi - dhi, "That is the direct irradiance on horizontal ground.")],
                check=lambda: pvlib.irradiance.dni(
                    pd.Series([ghi]), pd.Series([dhi]), pd.Series([90 - elevation])
                ).item(),
            ),
        ],
    )


def ask_closure(rng):
    """The closure test"""
    elevation = pick(rng, [20, 30, 40, 50, 60])
    dni = pick(rng, range(300, 801, 50))
    dhi = pick(rng, range(80, 201, 20))
    total = dhi + dni * sine(elevation)
    ghi = round(total * pick(rng, [0.7, 0.75, 0.92, 0.95, 1.05, 1.08, 1.3, 1.4]) / 10) * 10
    gap = abs(total - ghi)
    require(max(total, ghi) < 0.9 * 1366 * sine(elevation))
    require(abs(gap / ghi - 0.15) > 0.04 and abs(gap - 20) > 2)
    suspect = gap / ghi > 0.15

    def library():
        beam = pvlib.irradiance.beam_component(0, 180, 90 - elevation, 180, dni)
        return dhi + beam

    return Question(
        rf"With the sun at an elevation of ${elevation}^\circ$, three sensors read $G = {ghi}$ "
        f"(global), $D = {dhi}$ (diffuse) and $N = {dni}$ (direct normal), all in W/m². An hour "
        "fails the closure test if $G$ differs from the value that $D$ and $N$ imply by more "
        "than both 20 W/m² and 15% of $G$.",
        [
            Number(
                "What global irradiance do $D$ and $N$ imply, in W/m²?",
                total,
                [
                    (1, r"The direct irradiance on the ground is $N \sin\alpha$."),
                    (1, rf"So the total is ${dhi} + {dni} \sin {elevation}^\circ$."),
                ],
                decimals=0,
                tolerance=1,
                slips=[
                    (dhi + dni, "The beam is spread over a larger area of ground."),
                    (dhi + dni * cosine(elevation), "Use the sine of the elevation."),
                ],
                check=library,
            ),
            yes_or_no(
                "Does this hour fail the closure test?",
                suspect,
                [
                    (1, f"The difference is {gap:.0f} W/m², which is {gap / ghi:.0%} of $G$."),
                    (1, "This exceeds both limits." if suspect else "This is less than 15%."),
                ],
                hint="Both limits must be exceeded. Express the difference as a percentage of $G$.",
                check=lambda: abs(library() - ghi) > max(20, 0.15 * ghi),
            ),
        ],
    )


def ask_logistic(rng):
    """The logistic model of the diffuse fraction"""
    intercept = pick(rng, [-5, -4.8, -4.5, -4])
    slope = pick(rng, [7.5, 8, 8.5])
    top = pick(rng, [600, 800, 1000])
    k = pick(rng, [0.3, 0.4, 0.45, 0.65, 0.7])
    target = pick(rng, [0.2, 0.25, 0.75, 0.8])
    ghi = round(k * top)
    z = intercept + slope * k
    d = 1 / (1 + np.exp(z))
    log_ratio = np.log((1 - target) / target)

    def curve(clearness):
        return special.expit(-intercept - slope * clearness)

    return Question(
        "At a site, the diffuse fraction $d$ depends on the clearness index $k$ through\n\n"
        rf"$$d = \frac{{1}}{{1 + e^{{{intercept} + {slope} k}}}}$$",
        [
            Number(
                f"In one hour the global irradiance is {ghi} W/m², and the extraterrestrial "
                f"irradiance is {top} W/m². Estimate the diffuse irradiance, in W/m².",
                d * ghi,
                [
                    (1, f"The clearness is $k = {ghi}/{top} = {k}$."),
                    (1, f"The exponent is ${number(z)}$, so $d = {number(d)}$."),
                    (1, "The diffuse irradiance is $D = dG$."),
                ],
                decimals=0,
                tolerance=1,
                slips=[
                    (d * top, "Multiply by the global irradiance, not by $G_0$."),
                    ((1 - d) * ghi, "That is the direct part. Check the sign of the exponent."),
                ],
                check=lambda: ghi * curve(ghi / top),
            ),
            Number(
                f"At what clearness is the diffuse fraction {target}?",
                (log_ratio - intercept) / slope,
                [
                    (1, rf"The exponent equals $\log\{{(1 - d)/d\}} = {number(log_ratio)}$."),
                    (1, f"So $k = ({number(log_ratio)} {signed(-intercept)}) / {slope}$."),
                ],
                slips=[((-log_ratio - intercept) / slope, "The ratio is direct over diffuse.")],
                check=lambda: optimize.brentq(lambda k: curve(k) - target, 0, 1),
            ),
        ],
    )


def ask_brl(rng):
    """The Boland-Ridley-Lauret model"""
    time = pick(rng, [10, 11, 13, 14])
    elevation = pick(rng, [30, 40, 50])
    k = [pick(rng, [0.3, 0.4, 0.5, 0.6, 0.7]) for _ in range(3)]
    require(k[0] != k[2])
    top = pick(rng, [8, 10])
    daily = pick(rng, [0.4, 0.5, 0.6])
    persistence = (k[0] + k[2]) / 2
    z = -5.38 + 6.63 * k[1] + 0.006 * time - 0.007 * elevation + 1.75 * daily + 1.31 * persistence
    predictors = pd.DataFrame([[k[1], time, elevation, daily, persistence]], columns=solar.BRL)
    return Question(
        "The BRL model gives the diffuse fraction as $1/(1 + e^z)$, where\n\n"
        r"$$\begin{aligned} z = {}& -5.38 + 6.63 k + 0.006 T \\ "
        r"& - 0.007 \alpha + 1.75 K + 1.31 p \end{aligned}$$"
        f"\n\nOn one day the global irradiation is {number(daily * top)} kWh/m², and the "
        f"extraterrestrial irradiation is {top} kWh/m². At solar time $T = {time}$ the elevation "
        rf"is $\alpha = {elevation}$ degrees. The table gives the clearness of three hours."
        + table({"$T$": [time - 1, time, time + 1], "$k$": k}),
        [
            Number(
                f"Find the persistence of clearness $p$ at $T = {time}$.",
                persistence,
                [(1, f"It is the mean of the two neighbours, $({k[0]} + {k[2]})/2$.")],
                slips=[(np.mean(k), "Leave out the hour itself.")],
                check=lambda: np.convolve(k, [0.5, 0, 0.5], "valid").item(),
            ),
            Number(
                f"Estimate the diffuse fraction at $T = {time}$.",
                1 / (1 + np.exp(z)),
                [
                    (1, f"The daily clearness is $K = {number(daily * top)}/{top} = {daily}$."),
                    (1, f"With $k = {k[1]}$, the exponent is $z = {number(z)}$."),
                    (1, f"So $d = 1/(1 + {number(np.exp(z))})$."),
                ],
                slips=[
                    (1 / (1 + np.exp(-z)), "That is the direct fraction. Check the sign of $z$.")
                ],
                check=lambda: solar.brl(predictors).item(),
            ),
        ],
    )


def ask_clustered(rng):
    """A clustered standard error"""
    q = [pick(rng, [-4, -3, -2, -1, 1, 2, 3, 4]) for _ in range(4)]
    q.append(-sum(q))
    require(0 < abs(q[-1]) < 6)
    information = pick(rng, [10, 20, 25])
    estimate = pick(rng, [0.4, 0.5, 0.8, 1.2, 1.5])
    squares = sum(value**2 for value in q)
    se = np.sqrt(squares) / information

    def library():
        """A regression with two rows in each week, which has these sums."""
        derivative = np.full(10, np.sqrt(information / 10))
        resid = np.repeat(q, 2) / (2 * derivative)
        clusters = {"groups": np.repeat(range(5), 2), "use_correction": False}
        model = sm.OLS(estimate * derivative + resid, derivative)
        return model.fit(cov_type="cluster", cov_kwds=clusters)

    return Question(
        rf"Nonlinear least squares with one parameter gives $\hat\beta = {estimate}$, and "
        rf"$\mathbf{{J}}'\mathbf{{J}} = {information}$. The table gives $\hat q_j$, the sum of "
        "derivative times residual over the hours of week $j$. Use the large-sample formulas, "
        "although there are only five weeks." + table({"$j$": range(1, 6), r"$\hat q_j$": q}),
        [
            Number(
                r"Find the standard error of $\hat\beta$, clustered by week.",
                se,
                [
                    (1, rf"The sum of squares is $M = \sum \hat q_j^2 = {squares}$."),
                    (1, f"The variance is $M / {information}^2 = {number(se**2)}$."),
                    (1, "Take the square root."),
                ],
                decimals=3,
                slips=[
                    (se**2, "That is the variance. Take its square root."),
                    (np.sqrt(squares / information), r"Divide by $\mathbf{J}'\mathbf{J}$ twice."),
                ],
                check=lambda: library().bse[0],
            ),
            Number(
                r"Find the lower limit of the 95% confidence interval for $\beta$.",
                estimate - 1.96 * se,
                [(1, rf"It is ${estimate} - 1.96 \times {number(se)}$.")],
                slips=[(estimate - 1.645 * se, "Each tail holds 2.5%, not 5%.")],
                check=lambda: library().conf_int()[0, 0],
            ),
        ],
        tables=["normal"],
    )


def ask_panel(rng):
    """Irradiance on a tilted panel"""
    tilt = pick(rng, [30, 40, 45, 60])
    elevation = pick(rng, [25, 30, 35, 40])
    ghi = pick(rng, [300, 350, 400])
    d = pick(rng, [0.2, 0.3, 0.4, 0.6])
    albedo = pick(rng, [0.2, 0.25, 0.6])
    require(elevation + tilt < 90)
    ratio = sine(elevation + tilt) / sine(elevation)
    sky = (1 + cosine(tilt)) / 2
    direct = ghi * (1 - d) * ratio
    diffuse = ghi * d * sky
    reflected = ghi * albedo * (1 - sky)

    def library():
        dni = ghi * (1 - d) / sine(elevation)
        return pvlib.irradiance.get_total_irradiance(
            tilt, 180, 90 - elevation, 180, dni, ghi, d * ghi, albedo=albedo
        )

    return Question(
        rf"At noon the sun is in the south, at an elevation of ${elevation}^\circ$. A panel is "
        rf"tilted towards the south by ${tilt}^\circ$, so the sun is ${elevation + tilt}^\circ$ "
        f"above its plane. The global horizontal irradiance is {ghi} W/m², the diffuse fraction "
        f"is {d}, and the albedo is {albedo}. The sky is isotropic.",
        [
            Number(
                "Find the direct irradiance on the panel, in W/m².",
                direct,
                [
                    (
                        1,
                        rf"We have $R = \sin {elevation + tilt}^\circ / \sin {elevation}^\circ = "
                        f"{number(ratio)}$.",
                    ),
                    (1, f"Multiply $R$ by the direct part, $(1 - d)G = {number(ghi * (1 - d))}$."),
                ],
                decimals=0,
                tolerance=1,
                slips=[
                    (ghi * ratio, "Only the fraction $1 - d$ of the light is direct."),
                    (direct * sine(elevation), r"Divide by $\sin\alpha$ to get the beam $N$."),
                ],
                check=lambda: library()["poa_direct"],
            ),
            Number(
                "Find the total plane of array irradiance, in W/m².",
                direct + diffuse + reflected,
                [
                    (
                        1,
                        rf"The sky's share of the view is $F = (1 + \cos {tilt}^\circ)/2 = "
                        f"{number(sky)}$.",
                    ),
                    (1, f"The diffuse part is $dGF = {diffuse:.1f}$."),
                    (1, rf"The ground adds $\rho_g G (1 - F) = {reflected:.1f}$. Add all three."),
                ],
                decimals=0,
                tolerance=1.5,
                slips=[
                    (direct + diffuse, "Add the light that the ground reflects."),
                    (direct + ghi * d + reflected, "A tilted panel faces only part of the sky."),
                ],
                check=lambda: library()["poa_global"],
            ),
        ],
    )
