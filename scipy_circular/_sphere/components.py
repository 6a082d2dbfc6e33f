"""Many laws on one sphere at once. Each is a point of the unit ball, towards its pole."""

import numpy as np
from scipy.spatial.distance import cdist

from .._core.components import Components
from .._core.data.unit_vectors import lengths_of
from .._core.elementwise import Real

# A search stops here, when a component closes on one row.
OUTERMOST = 1.0 - 1e-13


def polar(points: Real) -> tuple[Real, Real]:
    """Return the poles and the radii. The centre of the ball gets the first axis."""
    radii = lengths_of(points)
    poles = np.where(radii[..., None] > 0.0, points, np.eye(1, points.shape[-1])[0])
    return poles / lengths_of(poles)[..., None], radii


def chords_from(point: Real, rows: Real) -> Real:
    """Return ``rows - point``, laid out so that NumPy works along long stretches of memory."""
    return np.subtract(rows, point, order="F" if len(point) < 16 else "C")


class SphereComponents(Components):
    """A subclass supplies `coefficients`, NaN outside the ball, and `derivatives` and `improve`."""

    def squares(self, points: Real) -> Real:
        """Return the squared distance from each point to each row, with no cancellation."""
        return cdist(points, self.data.values, "sqeuclidean")


def outer(first: Real, second: Real) -> Real:
    return first[:, :, None] * second[:, None]


def as_shares(weights: Real) -> Real:
    """Scale each row to a sum of 1. One with no weight at all becomes even."""
    shares = weights + 1e-300
    return shares / shares.sum(axis=1, keepdims=True)
