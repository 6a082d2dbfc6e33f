"""What a user would write for the torus without us: the papers' formulas, in plain NumPy."""

from collections.abc import Callable
from functools import cache, partial
from itertools import combinations

import numpy as np
from scipy import special
from scipy.optimize import minimize
from scipy.spatial.distance import squareform

TAU = 2 * np.pi


def kato_pewsey_pdf(x, mu1, mu2, xi1, xi2, rho):
    r, a, b, c = abs(rho), 1 + xi1**2, 1 + xi2**2, 1 + rho**2
    d1, d2 = x[..., 0] - mu1, x[..., 1] - mu2
    cos1, cos2, shrink = np.cos(d1), np.cos(d2), (1 - xi1**2) * (1 - xi2**2)
    return (1 - rho**2) * shrink / TAU**2 / (
        a * b * c - 8 * r * xi1 * xi2
        - (2 * c * xi1 * b - 4 * r * a * xi2) * cos1
        - (2 * c * xi2 * a - 4 * r * b * xi1) * cos2
        - (2 * r * a * b - 4 * c * xi1 * xi2) * cos1 * cos2
        - 2 * rho * shrink * np.sin(d1) * np.sin(d2)
    )  # fmt: skip


def cauchy_from_uniform(z, phi):
    return (z + phi) / (1 + np.conj(phi) * z)


def kato_pewsey_draws(rng, size, mu1, mu2, xi1, xi2, rho):
    u, w = np.exp(1j * rng.uniform(0, TAU, (2, size or 1)))
    v = (u if rho > 0 else u.conj()) * cauchy_from_uniform(w, abs(rho))
    pair = (
        cauchy_from_uniform(u, xi1) * np.exp(1j * mu1),
        cauchy_from_uniform(v, xi2) * np.exp(1j * mu2),
    )
    return np.angle(np.column_stack(pair))


def best_of(depth: Callable, starts, bounds) -> float:
    return min(minimize(depth, start, method="L-BFGS-B", bounds=bounds).fun for start in starts)


def kato_pewsey_fit(x):
    first = np.exp(1j * x).mean(axis=0)
    starts = [[*np.angle(first), *abs(first), rho] for rho in (0.5, -0.5)]
    bounds = [(None, None)] * 2 + [(0, 0.999)] * 2 + [(-0.999, 0.999)]
    return best_of(lambda p: -np.log(kato_pewsey_pdf(x, *p)).sum(), starts, bounds)


def lag_cosines(u):
    """Return cos(u_j - u_k) for every pair j < k, on the last axis."""
    j, k = np.transpose(list(combinations(range(u.shape[-1]), 2)))
    return np.cos(u[..., j] - u[..., k])


def trivariate_pdf(cosines, a, b, c):
    squares = a * b / c, a * c / b, b * c / a
    top = np.sqrt(sum(s * s for s in squares) - 2 * (a * a + b * b + c * c)) / TAU**3
    return top / (sum(squares) + cosines @ [2 * a, 2 * b, 2 * c])


def trivariate_draws(rng, size, w, psi):
    z1, z2, z3 = np.exp(1j * rng.uniform(0, TAU, (3, size or 1)))
    z2 = cauchy_from_uniform(z2, psi * z1)
    phi = -(w[0] * z1 + w[1] * z2) / w[2]
    z3 = cauchy_from_uniform(z3, np.where(abs(phi) < 1, phi, 1 / phi.conj()))
    return np.angle(np.column_stack([z1, z2, z3])) % TAU


@np.errstate(invalid="ignore")  # The search passes through couplings of zero.
def trivariate_fit(u):
    cosines = lag_cosines(u)

    def depth(hub, edges):
        w = np.insert([edges[0] + edges[1], edges[0] - edges[1]], hub, 2.0)
        return -np.log(trivariate_pdf(cosines, w[0] * w[1], w[0] * w[2], w[1] * w[2])).sum()

    starts = [(0.5, 0.1), (-0.5, 0.1), (0.1, 0.5), (0.1, -0.5), (0.2, 0.1)]
    return min(best_of(partial(depth, hub), starts, [(-0.99, 0.98)] * 2) for hub in range(3))


def sine_model_marginal(t, kappa1, kappa2, lam):
    """Return the first angle's density at an offset `t`, up to a factor."""
    return np.exp(kappa1 * np.cos(t)) * special.i0(np.hypot(kappa2, lam * np.sin(t)))


def sine_model_log_total(*shapes):
    return np.log(TAU**2 * sine_model_marginal(np.arange(64) * (TAU / 64), *shapes).mean())


def sine_model_logpdf(mu1, mu2, kappa1, kappa2, lam):
    """Return the log density as a function, which keeps its normaliser."""
    log_total = sine_model_log_total(kappa1, kappa2, lam)

    def logpdf(x):
        d1, d2 = x[..., 0] - mu1, x[..., 1] - mu2
        return kappa1 * np.cos(d1) + kappa2 * np.cos(d2) + lam * np.sin(d1) * np.sin(d2) - log_total

    return logpdf


def sine_model_draws(rng, size, mu1, mu2, kappa1, kappa2, lam):
    """Draw the first angle by rejection, and the second from its von Mises conditional."""
    marginal = partial(sine_model_marginal, kappa1=kappa1, kappa2=kappa2, lam=lam)
    top = 1.01 * marginal(np.linspace(0, np.pi, 100)).max()
    t = by_rejection(rng, size, 1, lambda t: marginal(t[:, 0]) / top)[:, 0]
    pull = lam * np.sin(t)
    second = rng.vonmises(mu2 + np.arctan2(pull, kappa2), np.hypot(kappa2, pull))
    return np.column_stack([(t + mu1 + np.pi) % TAU - np.pi, second])


def sine_model_fit(x):
    """Climb on the sufficient statistics, so that the data are read once."""
    first, second = (np.array([np.cos(column), np.sin(column)]) for column in x.T)
    means, products = (first.mean(axis=1), second.mean(axis=1)), first @ second.T / len(x)

    def depth(p):
        (c1, c2), (s1, s2) = np.cos(p[:2]), np.sin(p[:2])
        terms = means[0] @ [c1, s1], means[1] @ [c2, s2], [-s1, c1] @ products @ [-s2, c2]
        return sine_model_log_total(*p[2:]) - p[2:] @ terms

    starts = [[*(np.arctan2(sine, cosine) for cosine, sine in means), 1, 1, lam] for lam in (1, -1)]
    return best_of(depth, starts, [(None, None)] * 2 + [(0, 200)] * 2 + [(-200, 200)])


def by_rejection(rng, size, dim, relative_density):
    kept, count = [], 0
    while count < size:
        u = rng.uniform(0, TAU, (size, dim))
        kept.append(u[rng.random(len(u)) < relative_density(u)])
        count += len(kept[-1])
    return np.vstack(kept)[:size]


@cache
def _grid_cosines():
    axis = np.arange(24) * (TAU / 24)
    return lag_cosines(np.stack(np.meshgrid(0, axis, axis, axis), axis=-1)).reshape(-1, 6)


def grid_normaliser(couplings):
    return np.mean(1 / (1 + _grid_cosines() @ (2 * couplings)))


def copula_pdf(rho):
    """Return the density of four angles as a function, which keeps its normaliser."""
    couplings = squareform(rho)
    total = TAU**4 * grid_normaliser(couplings)
    return lambda u: 1 / (total + lag_cosines(u) @ (2 * total * couplings))


def copula_fit(u):
    cosines = lag_cosines(u)

    def depth(couplings):
        return np.log(abs((1 + cosines @ (2 * couplings)) * grid_normaliser(couplings))).mean()

    bound = {"type": "ineq", "fun": lambda couplings: 0.49 - abs(couplings).sum()}
    return minimize(depth, np.full(6, -0.01), method="SLSQP", constraints=bound).x


_gauss_legendre = cache(np.polynomial.legendre.leggauss)


class OnAGrid:
    """The methods of a law in radians, from its density by quadrature on `nodes` points an axis."""

    def __init__(self, pdf: Callable, dim: int, low: float, nodes: int) -> None:
        self.pdf, self.dim, self.low = pdf, dim, low
        self.axis, self.step = low + np.arange(nodes) * (TAU / nodes), TAU / nodes
        self.gauss = _gauss_legendre(nodes)

    def _points(self, *axes):
        return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, self.dim)

    def _masses(self):
        x = self._points(*[self.axis] * self.dim)
        return x, self.pdf(x) * self.step**self.dim

    def prob(self, lower, upper):
        half, (nodes, weights) = 0.5 * (upper - lower), self.gauss
        x = self._points(*(lower[:, None] + half[:, None] * (nodes + 1)))
        values = self.pdf(x).reshape([len(nodes)] * self.dim)
        for width in half:
            values = width * (values @ weights)
        return values

    def cdf(self, x):
        return self.prob(np.full(self.dim, self.low), x)

    def trig_moment(self, p):
        x, masses = self._masses()
        return masses @ np.exp(1j * (x @ p))

    def entropy(self):
        masses = self._masses()[1]
        return -masses @ np.log(masses / self.step**self.dim)

    def corr(self):
        x, masses = self._masses()
        z = np.stack([np.cos(x.T), np.sin(x.T)], axis=1).reshape(2 * self.dim, -1)
        blocks = (z * masses @ z.T).reshape(self.dim, 2, self.dim, 2).swapaxes(1, 2)
        products = np.linalg.det(blocks)
        matrix = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
        return matrix[0, 1] if self.dim == 2 else matrix

    def mode(self):
        x, masses = self._masses()
        return minimize(lambda point: -np.log(self.pdf(point)), x[masses.argmax()]).x

    def marginal_pdf(self, x):
        """Return the density of all the angles but the last, at rows of points."""
        points = np.empty((len(x), len(self.axis), self.dim))
        points[..., :-1], points[..., -1] = x[:, None], self.axis
        return self.pdf(points.reshape(-1, self.dim)).reshape(len(x), -1).sum(axis=1) * self.step

    def conditional_pdf(self, x):
        """Return the density of the last angle given the rest, at rows of points."""
        return self.pdf(x) / self.marginal_pdf(x[:, :-1])


def lags(rng, count, size):
    """Return the floor of drawing some Cauchy lags and a uniform angle, `size` times."""

    def work():
        for _ in range(size // 10_000):
            rng.random(10_000)
            for _ in range(count):
                np.arctan(8 * rng.random(10_000) - 4)

    return "the generator and the arctangents", work
