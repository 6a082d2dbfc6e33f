"""Lesson 8: mixtures, for data with several clusters."""

import matplotlib.pyplot as plt

import scipy_circular as sc
from scipy_circular import plot

figure = plt.figure(figsize=(11, 6.6), layout="constrained")

# One law cannot describe two prevailing winds. Without a size, `mixture` chooses one by BIC.
compass = sc.vonmises.on(0, 360)
wind = sc.mixture([compass(5, 230), compass(8, 40)], weights=[0.65, 0.35]).rvs(1000, random_state=1)
winds = sc.estimate(sc.mixture(compass), wind)
print("Simulated wind: 1000 directions.")
for weight, part in zip(winds.dist.weights, winds.dist.components, strict=True):
    print(f"{weight:.0%} of the time it blows from about {part.mean():.0f}°.")
ax = winds.plot(ax=figure.add_subplot(121, projection="polar"), orientation="compass")
ax.set_title("Simulated wind, and its components")

# A product joins independent angles, yet a mixture of products has dependence.
degrees = sc.vonmises.on(-180, 180)
shapes = [(30, -65, 25, -40), (8, -110, 9, 150), (40, 60, 25, 40)]
parts = [sc.product(degrees(a, phi), degrees(b, psi)) for a, phi, b, psi in shapes]
angles = sc.mixture(parts, weights=[0.5, 0.42, 0.08]).rvs(3000, random_state=1)
backbone = sc.estimate(sc.mixture(sc.product(degrees, degrees), 3), angles).dist

# The second cluster lies across 180°, so the plot cuts that axis elsewhere.
ax = plot.torus(angles, backbone, labels=["φ", "ψ"], ax=figure.add_subplot(122))
ax.child_axes[0].set_title("Simulated backbone angles, by cluster")

figure.savefig("mixtures.png")
