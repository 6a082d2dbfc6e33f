"""Lesson 6: the trivariate copula's slices and modes, and a joint law with a speed."""

import matplotlib.pyplot as plt
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

figure = plt.figure(figsize=(11, 8.6), layout="constrained")
top, bottom = figure.subfigures(2, height_ratios=[3, 5])

# A negative coupling draws two angles together, and a positive one pushes them apart. Three
# angles cannot all be opposite each other, so the pair with the weakest coupling gives way.
copula = sc.trivariate_copula.on(0, 360)(2, 1, 0.5)
print("The couplings are 2 for angles 0 and 1, 1 for angles 0 and 2, and 0.5 for angles 1 and 2.")
print("Each is positive, so it pushes its pair apart. Angle 0, in the two strongest, is the hub.")
print(f"The density is highest at {copula.mode().round()} degrees: both others oppose the hub.")
print(f"It is lowest at {copula.antimode().round()}, where all three agree.")

# Turning all three angles together changes nothing, so every slice is the same picture, shifted,
# and the modes form a closed line.
firsts = [45, 90, 225, 270]
ax = plot.slices(copula, given=0, at=firsts, ax=top.add_subplot())
for first, panel in zip(firsts, ax.child_axes, strict=True):
    panel.plot(*sc.wrap(copula.mode()[1:] + first, 0, 360), "*", color="black", markersize=10)
top.suptitle(
    "A trivariate copula that pushes θ₁ (coupling 2) and θ₂ (coupling 1) away from θ₀\n"
    "Given θ₀, both are likeliest 180° from it (star). Each contour encloses the share in the key."
)

# The copula's marginals are uniform, so any others can be put in their place, even on the line.
compass = sc.vonmises.on(0, 360)
truth = sc.torus_joint(copula, [compass(2, 200), compass(1, 160), stats.weibull_min(2, scale=8)])
wind = truth.rvs(600, random_state=1)
print("Simulated wind: 600 days of direction at 6 am, direction at noon, and speed at noon.")

marginals = [compass, compass, (stats.weibull_min, {"floc": 0})]
law = sc.torus_joint(*sc.torus_joint.fit(wind, sc.trivariate_copula, marginals))
morning_and_speed, names = law.marginal([0, 2]), ["direction at 6 am", "speed at noon (m/s)"]
print(f"Over all days, the chance of more than 10 m/s at noon is {law.marginal(2).sf(10):.0%}.")
for direction in 160, 200, 240:
    chance = morning_and_speed.conditional({0: direction}).sf(10)
    print(f"After {direction}° at 6 am, the chance of more than 10 m/s at noon is {chance:.0%}.")

left, right = bottom.subplots(1, 2)
plot.torus(wind[:, [0, 2]], morning_and_speed, labels=names, ax=left)
left.set_title("Simulated wind, and the fitted joint law")
plot.slices(morning_and_speed, at=[160, 200, 240], labels=["6 am", names[1]], ax=right)
right.set_title("Speed, given the morning's direction")
right.axvline(10, color="grey", linewidth=0.8, label="10 m/s")
right.legend()

figure.savefig("copulas.png")
