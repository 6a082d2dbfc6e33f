"""The graph of a matrix of couplings H, and how low ``c + conj(z) @ H @ z`` gets on the torus."""

from typing import Any, NamedTuple

import numpy as np

from ...._core.elementwise import Real

# Newton's equations have a condition number of the inverse square of the barrier's weight.
_LIGHTEST_BARRIER = 1e-7
_MAX_STEPS = 1000
# Forms have a constant of order 1. Far below this gap, the barrier's squares would overflow.
_NEGLIGIBLE = 1e-20


class Tree(NamedTuple):
    """The strongest spanning tree, rooted at node 0. Edge e joins node e + 1 to its parent."""

    parents: Real
    paths: Real  # paths[j, e] is 1 if edge e lies between the root and node j.

    @classmethod
    def strongest(cls, couplings: Real) -> Tree:
        """Grow it by Prim's rule. SciPy's sparse routines take longer to check their input."""
        sizes = abs(couplings)
        parents, paths = np.zeros(len(sizes), dtype=int), np.eye(len(sizes))[:, 1:]
        links, node = np.zeros(len(sizes)), 0
        for _ in range(len(sizes) - 1):
            sizes[:, node] = links[node] = -1.0
            stronger = sizes[node] > links
            links[stronger], parents[stronger] = sizes[node, stronger], node
            node = int(links.argmax())
            paths[node] += paths[parents[node]]
        return cls(parents[1:], paths)

    def edges(self, matrix: Real) -> Real:
        return matrix[np.arange(1, len(matrix)), self.parents]

    def lowest_point(self, couplings: Real) -> Real:
        """Return the angles at which every edge of the tree adds as little as it can."""
        return self.paths @ np.angle(-self.edges(couplings))


def _certified(couplings: Real, diagonal: Real) -> float:
    """Shift a diagonal until it makes the couplings semidefinite, and return its trace."""
    lowest = np.linalg.eigvalsh(couplings + np.diag(diagonal))[0]
    return float(diagonal.sum() - len(diagonal) * lowest)


def _least_diagonal(couplings: Real, constant: float, diagonal: Real) -> Real:
    """Lower a dominant diagonal by a barrier method, until its gap to `constant` is settled."""
    weight = scale = diagonal.mean()
    diagonal = diagonal + scale
    for _ in range(_MAX_STEPS):
        inverse = np.linalg.inv(couplings + np.diag(diagonal))
        slope = inverse.diagonal().real - 1.0 / weight
        step = np.linalg.solve(abs(inverse) ** 2, slope)
        decrement = abs(step @ slope) ** 0.5
        diagonal += step / (1.0 + decrement)
        if decrement < 0.5:
            settled = len(diagonal) * weight < 0.02 * abs(constant - diagonal.sum())
            weight *= 0.2
            if settled or weight <= _LIGHTEST_BARRIER * scale:
                break
    return diagonal


def floor(couplings: Real, constant: float) -> float:
    """Return a proven lower bound of the form.

    If a diagonal makes the couplings semidefinite, the form is at least the constant less its
    trace. The rows' absolute sums always do, which is the usual bound.
    """
    dominant = abs(couplings).sum(axis=1)
    z = np.exp(1j * Tree.strongest(couplings).lowest_point(couplings))
    tangent = -(z.conj() * (couplings @ z)).real
    trace = min(float(dominant.sum()), _certified(couplings, tangent))
    # The form takes the value `constant - tangent.sum()`, so no bound can be above that.
    if trace - tangent.sum() > max(1e-13 * trace, _NEGLIGIBLE):
        trace = min(trace, _certified(couplings, _least_diagonal(couplings, constant, dominant)))
    return constant - trace


def conditionals(rho: Real, z: Real, angles: Any) -> tuple[Real, Real, Real]:
    """Return D, and for some angles the a and b of ``D = a + 2 Re(conj(z) b)``."""
    pulls = (rho @ z.view(float)).view(complex)
    along = z.real * pulls.real + z.imag * pulls.imag
    denominator = 1.0 + along.sum(axis=0)
    return denominator, denominator - 2.0 * along[angles], pulls[angles]
