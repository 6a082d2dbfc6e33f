"""Lesson 7: move the sliders to see what the Cauchy and Kato-Pewsey parameters do."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backends import BackendFilter, backend_registry
from matplotlib.widgets import Slider

import scipy_circular as sc
from scipy_circular import plot

# Each slider's lowest, highest and first value.
RANGES = {
    "μ₀": (-np.pi, np.pi, 0.5),
    "ξ₀": (0.0, 0.95, 0.5),
    "μ₁": (-np.pi, np.pi, 0.0),
    "ξ₁": (0.0, 0.95, 0.3),
    "ρ": (-0.95, 0.95, 0.5),
}

figure = plt.figure(figsize=(10, 6.6))
circle = figure.add_axes((0.06, 0.33, 0.35, 0.53), projection="polar")
square = figure.add_axes((0.54, 0.33, 0.35, 0.53))
sliders = {}
for row, (name, (low, high, first)) in enumerate(RANGES.items()):
    track = figure.add_axes((0.2, 0.19 - 0.04 * row, 0.6, 0.03))
    sliders[name] = Slider(track, name, low, high, valinit=first, valfmt="%.2f", color="#0072B2")


def redraw(_=None):
    mu0, xi0, mu1, xi1, rho = (slider.val for slider in sliders.values())
    law = sc.kato_pewsey((mu0, mu1), (xi0, xi1), rho)
    circle.clear()
    square.clear()

    # Whatever rho is, the first angle is circular Cauchy with direction mu0 and concentration xi0.
    plot.density(law.marginal(0), ax=circle)
    circle.set_title("Circular Cauchy: μ₀ and ξ₀", y=1.15)
    plot.torus(dist=law, marginals=False, ax=square)
    square.set_title(f"Kato–Pewsey: correlation {law.corr():.2f}", y=1.15)
    figure.canvas.draw_idle()


for slider in sliders.values():
    slider.on_changed(redraw)
redraw()

figure.savefig("explorer.png")
if plt.get_backend().lower() not in backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE):
    plt.show()
