"""How covariates set each row's direction and concentration, and where a fit should start.

A link works on a point: its coefficients as one row, with angles in radians and a concentration on
its working scale. It gives the mean log-likelihood's derivatives by the chain rule, from those of
each row's term in its own direction and concentration.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from ..._circle.fitting.log_likelihood import log_likelihoods
from ..._core import scales
from ..._core.blocks import BLOCK
from ..._core.elementwise import INF, PI, TAU, Real, remainder
from ..._core.numerics.tangent import cos_sin
from ..._core.parameters import Parameter, choice, direction, unbounded
from ..._core.window import Window
from .cases import Cases
from .covariates import triangle_of

# A vector's length gives each kind of shape. The last two share their mean resultant length.
SHAPE_OF_LENGTH: dict[Any, Callable[[Real], Real]] = {
    scales.KAPPA: lambda length: length,
    scales.LENGTH: lambda length: length / (1.0 + np.sqrt(1.0 + length * length)),
    scales.SIGMA: lambda length: np.sqrt(2.0 * np.arcsinh(1.0 / length)),
}
_STEP = 2e-4
# Where a term is evaluated, in steps of its first and its second variable.
_FIRST, _SECOND = np.array([[0, 1, -1, 0, 1, 0, -1], [0, 0, 0, 1, 1, -1, -1]], float)[..., None]
# The slopes and the curvatures 11, 12 and 22, from the rises above the first of those places.
_RULES = 0.5 * np.array(
    [
        [1, -1, 0, 0, 0, 0],
        [0, 0, 1, 0, -1, 0],
        [2, 2, 0, 0, 0, 0],
        [-1, -1, -1, 1, -1, 1],
        [0, 0, 2, 0, 2, 0],
    ]
)
_ROWS_AT_ONCE = BLOCK // 2
_MOST_SCREENED = 400
_CLIMBS = 8


def differences(terms: Real, h: Real, k: Real, weights: Real) -> tuple[Real, ...]:
    """Return the terms' weighted sum, and each one's weighted slopes and curvatures."""
    terms[1:] -= terms[0]
    a, b, aa, ab, bb = parts = _RULES @ terms[1:]
    parts *= weights
    return terms[0] @ weights, a / h, b / k, aa / (h * h), ab / (h * k), bb / (k * k)


def _whitening(columns: Real, weights: Real) -> Real:
    """Return the matrix that makes the columns orthonormal under these weights."""
    return np.linalg.inv(triangle_of((columns.T * np.sqrt(weights)).T))


def _normal_points(count: int, dim: int) -> Real:
    return ndtri(qmc.Sobol(dim, scramble=False).random(count) + 0.5 / count)


class Link:
    """A link with one sample. Climbs use `basis`, whose coordinates need no scaling."""

    free: Real = True
    lower: Real = -INF
    # The greatest size of a coefficient.
    largest = INF

    def __init__(self, family: Any, cases: Cases) -> None:
        self.law, self.window, self.cases = family._law, family._window, cases
        self.scale = self.law.parameters[0].scale
        self.angles = self.window.centred(cases.values[:, 0])
        cells = cases.half_widths
        self.cells = None if cells is None else self.window.to_radians(cells[:, 0])
        self.weights = cases.counts / cases.size

    def terms(self, shape: Real, residuals: Real, rows: slice) -> Real:
        """Return the terms for several lines of residuals, with one shape or one for each."""
        law, flat = self.law(shape.ravel() if np.ndim(shape) else shape), residuals.ravel()
        if self.cells is None:
            return law.logpdf(flat).reshape(residuals.shape)
        cells = np.tile(self.cells[rows], len(residuals))
        return log_likelihoods(law, remainder(flat), cells).reshape(residuals.shape)

    @staticmethod
    def given(family: Any, arguments: dict[str, Any], design: Real) -> tuple[Real, Real]:
        """Return each row's shape and direction, in radians."""
        raise NotImplementedError

    @staticmethod
    def declared(family: Any, labels: list[str], sizes: Real) -> dict[str, Parameter]:
        """Return the parameters in a point's order, by label. `sizes` are the columns'."""
        raise NotImplementedError

    @staticmethod
    def is_mostly_flat(arguments: dict[str, Any], design: Real) -> bool:
        """Tell whether the direction makes its turn within a small part of the rows."""
        return False

    def arguments(self, point: Real) -> dict[str, Any]:
        """Return a point as the parameters of a law."""
        raise NotImplementedError

    @property
    def basis(self) -> Real:
        raise NotImplementedError

    def starts(self) -> Real:
        raise NotImplementedError

    def surface(self, point: Real) -> tuple[float, Real, Real]:
        """Return the mean log-likelihood, its gradient and its Hessian, in the `basis`."""
        starts = range(0, len(self.angles), _ROWS_AT_ONCE)
        parts = [self._share(point, slice(start, start + _ROWS_AT_ONCE)) for start in starts]
        height, gradient, hessian = map(sum, zip(*parts, strict=True))
        return height, gradient, hessian

    def _share(self, point: Real, rows: slice) -> tuple[float, Real, Real]:
        """Return what some rows add to the `surface`."""
        raise NotImplementedError

    def local(self, point: Real) -> tuple[Real, Real]:
        """Return the rows' concentration, or each one's, and the slopes of their two variables.

        The slopes have shape (rows, 2, parameters), in the `basis`.
        """
        raise NotImplementedError

    def shape_at(self, concentration: Real) -> Real:
        raise NotImplementedError

    def nearby(self, concentration: Real, residuals: Real, rows: slice) -> tuple[Real, Real, Real]:
        """Return the terms that `differences` needs, and the steps in the two variables."""
        raise NotImplementedError


class Vector(Link):
    """A point of the plane is linear in the covariates. Its angle and length set the law."""

    @staticmethod
    def given(family: Any, arguments: dict[str, Any], design: Real) -> tuple[Real, Real]:
        x, y = (b[0] + design @ b[1:] for b in (arguments["cos"], arguments["sin"]))
        return SHAPE_OF_LENGTH[family._law.parameters[0].scale](np.hypot(x, y)), np.arctan2(y, x)

    @staticmethod
    def declared(family: Any, labels: list[str], sizes: Real) -> dict[str, Parameter]:
        columns = list(enumerate(zip(["intercept", *labels], [1.0, *sizes], strict=True)))
        return {
            f"{axis}[{label}]": unbounded(f"{axis}[{j}]", 1.0 / size)
            for axis in ("cos", "sin")
            for j, (label, size) in columns
        }

    def arguments(self, point: Real) -> dict[str, Any]:
        return dict(zip(("cos", "sin"), point.reshape(2, -1), strict=True))

    @cached_property
    def _whitened(self) -> tuple[Real, Real]:
        columns = np.vstack([np.ones(len(self.angles)), self.cases.design.T]).T
        matrix = _whitening(columns, self.weights)
        return matrix, matrix.T @ columns.T

    @property
    def basis(self) -> Real:
        return np.kron(np.eye(2), self._whitened[0])

    def starts(self) -> Real:
        start = (
            2.0 * ((np.array(cos_sin(self.angles)) * self.weights) @ self._whitened[1].T).ravel()
        )
        if self.scale == scales.KAPPA:  # The log-likelihood is concave.
            return start[None]
        others = np.random.default_rng(0).normal(size=(_CLIMBS - 2, len(start)))
        return np.vstack([start, 4.0 * start, start + others * (8.0 / len(start)) ** 0.5])

    def local(self, point: Real) -> tuple[Real, Real]:
        columns = self._whitened[1]
        x, y = point.reshape(2, -1) @ columns
        c, s = (columns.T * wave[:, None] for wave in cos_sin(np.arctan2(y, x)))
        return np.hypot(x, y) + 1e-100, np.stack([np.c_[c, s], np.c_[-s, c]], axis=1)

    def shape_at(self, concentration: Real) -> Real:
        return SHAPE_OF_LENGTH[self.scale](concentration)

    def nearby(self, concentration: Real, residuals: Real, rows: slice) -> tuple[Real, Real, Real]:
        # Steps run along each vector and across it, where the curvatures differ greatly.
        h = _STEP * (1.0 + concentration)
        k = h * np.minimum(self.law(self.shape_at(concentration)).spread, 1.0)
        along, across = concentration + _FIRST * h, _SECOND * k
        shapes = self.shape_at(np.sqrt(along * along + across * across))
        return self.terms(shapes, residuals - np.arctan2(across, along), rows), h, k

    def _share(self, point: Real, rows: slice) -> tuple[float, Real, Real]:
        columns = self._whitened[1][:, rows]
        x, y = point.reshape(2, -1) @ columns
        length = np.sqrt(x * x + y * y) + 1e-100
        residuals, c, s = self.angles[rows] - np.arctan2(y, x), x / length, y / length
        nearby = self.nearby(length, residuals, rows)
        f, a, b, aa, ab, bb = differences(*nearby, self.weights[rows])
        xx = c * c * aa - 2.0 * c * s * ab + s * s * bb
        xy = c * s * (aa - bb) + (c * c - s * s) * ab
        first, mixed, second = ((columns * bend) @ columns.T for bend in (xx, xy, aa + bb - xx))
        gradient = np.append(columns @ (c * a - s * b), columns @ (s * a + c * b))
        return f, gradient, np.block([[first, mixed], [mixed, second]])


class _Curve(Link):
    """The direction is `loc` plus a curve. A point begins with one concentration, and `loc`."""

    def curve(self, coefficients: Real, rows: Any = slice(None)) -> Real:
        """Return the curve at some rows, for each row of coefficients."""
        raise NotImplementedError

    def slopes(self, coefficients: Real, pulls: Real, rows: slice) -> tuple[Real, Real]:
        """Return each row's gradient as a column, and the sum of its Hessians times `pulls`."""
        raise NotImplementedError

    def candidates(self) -> list[Real]:
        """Return sets of coefficients. The best of each set are climbed from."""
        raise NotImplementedError

    @staticmethod
    def _shared(family: Any) -> dict[str, Parameter]:
        shape, window = family._law.parameters[0], family._window
        own = Parameter(
            family.shapes, shape.low, shape.high, shape.closed, shape.scale, shape.is_angle
        )
        return {
            own.name: own.in_unit(window.units_per_radian),
            "loc": direction("loc", window.period),
        }

    def _arguments(self, name: str, working: float, loc: float) -> dict[str, Any]:
        shape, window = float(self.scale.natural(working)), self.window
        shape = window.from_radians(shape) if self.law.parameters[0].is_angle else shape
        return {name: shape, "loc": float(window.wrap(window.from_radians(float(loc))))}

    @staticmethod
    def _in_radians(family: Any, arguments: dict[str, Any]) -> tuple[float, float]:
        window: Window = family._window
        shape = arguments[family.shapes]
        shape = window.to_radians(shape) if family._law.parameters[0].is_angle else shape
        return shape, window.to_radians(arguments["loc"])

    def starts(self) -> Real:
        return self.starts_among(self.candidates())

    def starts_among(self, sets: list[Real]) -> Real:
        count, starts = len(self.angles), []
        rows = np.random.default_rng(0).permutation(count)[:_MOST_SCREENED]
        # Single precision is enough to rank the candidates, and several times as fast.
        weights = (self.weights[rows] / self.weights[rows].sum()).astype(np.float32)
        for candidates in sets:
            errors = self.curve(candidates.astype(np.float32), rows)
            np.subtract(self.angles[rows].astype(np.float32), errors, out=errors)
            cosine, sine = np.cos(errors), np.sin(errors)
            means = cosine @ weights + 1j * (sine @ weights)
            # Neighbours of a better candidate would climb to its top. Small samples have more tops.
            left, lengths = abs(means), abs(means).clip(0.01, 0.999)
            for _ in range(_CLIMBS if count < _MOST_SCREENED else _CLIMBS // 4):
                if left[best := left.argmax()] < 0.0:
                    break
                starts.append([np.arctanh(lengths[best]), np.angle(means[best]), *candidates[best]])
                alike = cosine @ (weights * cosine[best]) + sine @ (weights * sine[best])
                across = sine @ (weights * cosine[best]) - cosine @ (weights * sine[best])
                left[1.0 - np.hypot(alike, across) < 0.1 * (1.0 - lengths[best])] = -1.0
        return np.array(starts)

    def local(self, point: Real) -> tuple[Real, Real]:
        slopes = np.zeros((len(self.angles), 2, len(point)))
        slopes[:, 0, 1] = slopes[:, 1, 0] = 1.0
        slopes[:, 0, 2:] = self.slopes(point[2:], self.weights, slice(None))[0].T
        return float(point[0]), slopes

    def shape_at(self, concentration: Real) -> Real:
        return self.scale.natural(concentration)

    def nearby(self, concentration: Real, residuals: Real, rows: slice) -> tuple[Real, Real, Real]:
        shapes = [self.shape_at(concentration + j * _STEP) for j in (0, 1, -1)]
        h = _STEP * min(self.law(shapes[0]).spread, 1.0)
        moved = residuals - _FIRST * h
        parts = zip(shapes, (moved[:3], moved[3:5], moved[5:]), strict=True)
        return np.concatenate([self.terms(*part, rows) for part in parts]), h, _STEP

    def _share(self, point: Real, rows: slice) -> tuple[float, Real, Real]:
        working, loc, coefficients = float(point[0]), point[1], point[2:]
        residuals = self.angles[rows] - loc - self.curve(coefficients[None], rows)[0]
        nearby = self.nearby(working, residuals, rows)
        f, a, b, aa, ab, bb = differences(*nearby, self.weights[rows])
        slopes, bends = self.slopes(coefficients, a, rows)
        hessian, mixed = np.empty((len(point),) * 2), ab.sum()
        hessian[:2, :2] = [bb.sum(), mixed], [mixed, aa.sum()]
        hessian[:2, 2:] = slopes @ ab, slopes @ aa
        hessian[2:, :2] = hessian[:2, 2:].T
        hessian[2:, 2:] = (slopes * aa) @ slopes.T + bends
        return f, np.concatenate([(b.sum(), a.sum()), slopes @ a]), hessian

    def __init__(self, family: Any, cases: Cases) -> None:
        super().__init__(family, cases)
        self.shape_name = family.shapes
        self.lower = np.append(2.0 * _STEP, np.full(len(self.basis) - 1, -INF))


class FisherLee(_Curve):
    """The curve is 2 atan(beta . x)."""

    @staticmethod
    def given(family: Any, arguments: dict[str, Any], design: Real) -> tuple[Real, Real]:
        shape, loc = _Curve._in_radians(family, arguments)
        return shape, loc + 2.0 * np.arctan(design @ arguments["beta"])

    @staticmethod
    def declared(family: Any, labels: list[str], sizes: Real) -> dict[str, Parameter]:
        return _Curve._shared(family) | {
            f"beta[{label}]": unbounded(f"beta[{j}]", 1.0 / sizes[j])
            for j, label in enumerate(labels)
        }

    @staticmethod
    def is_mostly_flat(arguments: dict[str, Any], design: Real) -> bool:
        return bool(np.median(abs(design @ arguments["beta"])) > 1.0)

    def arguments(self, point: Real) -> dict[str, Any]:
        return self._arguments(self.shape_name, *point[:2]) | {"beta": point[2:]}

    @cached_property
    def _whitened(self) -> tuple[Real, Real]:
        matrix = _whitening(self.cases.design, self.weights)  # Centring would change the model.
        return matrix, matrix.T @ self.cases.design.T

    @property
    def basis(self) -> Real:
        basis = np.eye(2 + self.cases.design.shape[1])
        basis[2:, 2:] = self._whitened[0]
        return basis

    def curve(self, coefficients: Real, rows: Any = slice(None)) -> Real:
        columns = self._whitened[1][:, rows].astype(coefficients.dtype, copy=False)
        return 2.0 * np.arctan(coefficients @ columns)

    def slopes(self, coefficients: Real, pulls: Real, rows: slice) -> tuple[Real, Real]:
        columns = self._whitened[1][:, rows]
        linear = coefficients @ columns
        slopes = columns * (2.0 / (1.0 + linear * linear))
        return slopes, -(slopes * (pulls * linear)) @ slopes.T

    def candidates(self) -> list[Real]:
        columns = self._whitened[1]
        # Given loc, the tangent of half of what is left is linear in the covariates.
        locs = np.arange(32) * (TAU / 32)
        cosine, sine = cos_sin(self.angles)
        plain, of_cosine, of_sine = (
            (columns * (self.weights * wave)) @ columns.T for wave in (1.0, cosine, sine)
        )
        # Least squares with weights cos²(left / 2), in which loc enters by its cosine and sine.
        c, s = np.cos(locs)[:, None, None], np.sin(locs)[:, None, None]
        along, across = (columns @ (self.weights * wave)[:, None] for wave in (cosine, sine))
        inverses = np.linalg.pinv(plain + c * of_cosine + s * of_sine, hermitian=True)
        solved = (inverses @ (c * across - s * along))[..., 0]
        dim = len(columns)
        points = _normal_points(256 if dim == 1 else 1024, dim + 1)
        axes = points[:, 1:] / np.linalg.norm(points[:, 1:], axis=1, keepdims=True)
        return [solved, axes * np.exp(0.5 + 1.8 * points[:, :1])]


class MobiusLink(_Curve):
    """The curve is the angle of (z + b)/(1 + conj(b) z), with z = exp(i sense x) and |b| <= 1."""

    free = np.array([True, True, True, True, False])
    largest = 1.0

    @staticmethod
    def _image(x: Real, real: Real, imag: Real, sense: Real) -> Real:
        c, s = (part.astype(x.dtype, copy=False) for part in cos_sin(x))
        s = s * sense
        return sense * x + 2.0 * np.arctan2(imag * c - real * s, 1.0 + real * c + imag * s)

    @staticmethod
    def given(family: Any, arguments: dict[str, Any], design: Real) -> tuple[Real, Real]:
        shape, loc = _Curve._in_radians(family, arguments)
        x = family._window.centred(design[:, 0])
        return shape, loc + MobiusLink._image(x, *arguments["b"], arguments["sense"])  # type: ignore[call-arg]

    @staticmethod
    def declared(family: Any, labels: list[str], sizes: Real) -> dict[str, Parameter]:
        pull = {f"b[{part}]": unbounded(f"b[{j}]", 0.3) for j, part in enumerate(("real", "imag"))}
        return _Curve._shared(family) | pull | {"sense": choice("sense")}

    @staticmethod
    def is_mostly_flat(arguments: dict[str, Any], design: Real) -> bool:
        return bool(np.hypot(*arguments["b"]) > 0.7)

    def arguments(self, point: Real) -> dict[str, Any]:
        working, loc, real, imag, sense = point
        b = complex(real, imag)
        if abs(b) > 1.0:  # The same map, in the other sense.
            loc, b, sense = loc + 2.0 * np.angle(b), 1.0 / b, -sense
        own = {"b": np.array([b.real, b.imag]), "sense": round(sense)}
        return self._arguments(self.shape_name, working, loc) | own

    @cached_property
    def _x(self) -> Real:
        return self.window.centred(self.cases.design[:, 0])

    @property
    def basis(self) -> Real:
        return np.eye(5)

    def curve(self, coefficients: Real, rows: Any = slice(None)) -> Real:
        x = self._x[rows].astype(coefficients.dtype, copy=False)
        return self._image(x, *coefficients.T[..., None])

    def slopes(self, coefficients: Real, pulls: Real, rows: slice) -> tuple[Real, Real]:
        real, imag, sense = coefficients
        cosine, sine = cos_sin(sense * self._x[rows])
        q = 1.0 / (cosine + real + 1j * (sine + imag))
        bend = 2.0 * (q * q) @ pulls
        bends = [[-bend.imag, -bend.real, 0.0], [-bend.real, bend.imag, 0.0], [0.0, 0.0, 0.0]]
        return np.array([2.0 * q.imag, 2.0 * q.real, 0.0 * pulls]), np.array(bends)

    def candidates(self) -> list[Real]:
        # A spiral that thickens towards the rim, where the map changes fastest.
        count = 512 if len(self.angles) < _MOST_SCREENED else 128
        places = np.arange(count)
        b = np.tanh(2.5 * np.sqrt(places / count)) * np.exp(1j * PI * (3.0 - 5.0**0.5) * places)
        return [np.c_[b.real, b.imag, np.full(count, sense)] for sense in (1.0, -1.0)]


LINKS: dict[str, type[Link]] = {"vector": Vector, "fisher-lee": FisherLee, "mobius": MobiusLink}
