"""Lesson 9: one law for a position on the globe, a time of day and a size."""

import matplotlib.pyplot as plt
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

# Within one kind of storm the three parts are independent. Mixing two kinds ties them together.
clock = sc.vonmises.on(0, 24)
inland = sc.product(sc.spherical_cauchy(sc.from_latlon(5, 25), 0.8), clock(4, 16), stats.gamma(4))
at_sea = sc.product(sc.spherical_cauchy(sc.from_latlon(30, -50), 0.7), clock(2, 5), stats.gamma(9))
storms = sc.mixture([inland, at_sea], weights=[0.6, 0.4]).rvs(800, random_state=2)
PLACE, HOUR, DURATION = [0, 1, 2], 3, 4
print("Simulated storms: 800 rows of a unit vector, the local hour, and the duration in hours.")

# The fit is told only the families. BIC chooses the number of kinds.
fit = sc.estimate(sc.mixture(sc.product(sc.spherical_cauchy, clock, stats.gamma)), storms)
law = fit.dist
print(f"The fit finds {len(law.weights)} kinds, and its check has p = {fit.check.pvalue:.2f}.")
for weight, kind in zip(law.weights, law.components, strict=True):
    place, hour, duration = kind.parts
    latitude, longitude = sc.to_latlon(place.mu)
    print(
        f"{weight:.0%} lie about ({latitude:.0f}°, {longitude:.0f}°), come at {hour.mean():.0f} h "
        f"and last {duration.mean():.1f} h."
    )

figure = plt.figure(figsize=(10, 8.6), layout="constrained")
(everywhere, at_dawn), (hours, durations) = figure.subplots(2, 2, height_ratios=[3, 2])

# A marginal keeps the three columns of a unit vector together.
plot.sphere(storms[:, PLACE], law.marginal(PLACE), centre=(15, -10), ax=everywhere)
everywhere.set_title("Simulated storms, and the fitted marginal")

# A conditional is the same mixture, with the weights that the given values leave.
long_at_dawn = law.conditional({HOUR: 6, DURATION: 10})
plot.sphere(dist=long_at_dawn, centre=(15, -10), radius=180, ax=at_dawn)
at_dawn.set_title("Where a 10-hour storm at 6 am lies")

for name, position in {"0°, 20°E": (0, 20), "30°N, 45°W": (30, -45)}.items():
    there = law.conditional(dict(zip(PLACE, sc.from_latlon(*position), strict=True)))
    hour, duration = there.marginal(0), there.marginal(1)
    print(f"At {name}, the chance that a storm lasts over 8 hours is {duration.sf(8):.0%}.")
    times = [step / 10 for step in range(241)]
    hours.plot(times, hour.pdf(times), label=name)
    durations.plot(times, duration.pdf(times), label=name)
hours.set(title="The hour, given the place", xlabel="local hour", xticks=range(0, 25, 6))
durations.set(title="The duration, given the place", xlabel="hours")
hours.set_ylabel("density")
durations.legend()

figure.savefig("sphere_circle_and_line.png")
