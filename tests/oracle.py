"""The circular laws in mpmath, from their textbook formulas, and the accuracy that we promise."""

import math
from functools import cache

import mpmath

mp = mpmath.mp.clone()
mp.dps = 50

RELATIVE = 1e-13
ULPS = 4
SMALLEST_NORMAL = 2.3e-308


class Cauchy:
    def __init__(self, xi):
        self.xi = xi

    def pdf(self, angle):
        with mp.extradps(40):
            return (1 - self.xi**2) / (2 * mp.pi * (1 + self.xi**2 - 2 * self.xi * mp.cos(angle)))

    def piece(self, a, b):
        k = (1 + self.xi) / (1 - self.xi)
        with mp.extradps(40):
            upper, lower = (mp.atan2(k * mp.sin(x / 2), mp.cos(x / 2)) for x in (b, a))
            return (upper - lower) / mp.pi


class WrappedNormal:
    def __init__(self, sigma):
        self.sigma = sigma
        self.turns = range(-2 - int(3 * sigma), 3 + int(3 * sigma))

    def pdf(self, angle):
        return mp.fsum(mp.npdf(angle + 2 * mp.pi * j, 0, self.sigma) for j in self.turns)

    @cache  # noqa: B019
    def _tails(self, angle):
        turn, width = 2 * mp.pi, mp.sqrt(2) * self.sigma
        return [mp.erfc(abs(angle + turn * j) / width) for j in self.turns]

    def piece(self, a, b):
        return mp.fsum(abs(x - y) for x, y in zip(self._tails(a), self._tails(b), strict=True)) / 2


@cache
def _gauss_rule(degree=4):
    return mpmath.calculus.quadrature.GaussLegendre(mp).calc_nodes(degree, 200)


class VonMises:
    def __init__(self, kappa):
        self.kappa = kappa
        self.normaliser = 2 * mp.pi * mp.besseli(0, kappa)

    def pdf(self, angle):
        return mp.exp(self.kappa * mp.cos(angle)) / self.normaliser

    @cache  # noqa: B019
    def piece(self, a, b):
        total, kappa = mp.mpf(0), self.kappa
        while a < b and self.pdf(a) > total * 1e-30:
            end = min(b, a + 8 / (4 + mp.sqrt(kappa) + kappa * abs(mp.sin(a)) / 2))
            half = (end - a) / 2
            total += half * mp.fsum(w * self.pdf(a + half * (1 + x)) for x, w in _gauss_rule())
            a = end
        return total


LAWS = {
    "circcauchy": Cauchy,
    "wrapcauchy": Cauchy,
    "wrapnorm": WrappedNormal,
    "vonmises": VonMises,
}


class Exact:
    """One family at given parameters, on a circle whose turn is exactly high - low."""

    relative = RELATIVE

    def __init__(self, name, shape, loc, low, high):
        self.parameters = name, shape, loc, low, high
        self.loc, self.low, self.high = map(mp.mpf, (loc, low, high))
        self.period = self.high - self.low
        self.radians = 2 * mp.pi / self.period
        self.law = LAWS[name](mp.mpf(shape) * (self.radians if name == "wrapnorm" else 1))

    def _centred(self, x):
        offset = x - self.loc
        return (offset - self.period * mp.nint(offset / self.period)) * self.radians

    def pdf(self, x):
        return self.law.pdf(self._centred(x)) * self.radians

    def integral(self, a, b):
        """Integrate the density from a to b, in pieces between mode and antimode."""
        a, b = mp.mpf(a), mp.mpf(b)
        if b < a:
            return -self.integral(b, a)
        if b - a < 1e-35:
            return (b - a) * self.pdf(a)
        half, total = self.period / 2, mp.mpf(0)
        for n in range(int(mp.floor((a - self.loc) / half)), int(mp.ceil((b - self.loc) / half))):
            ends = max(a, self.loc + n * half), min(b, self.loc + (n + 1) * half)
            total += self._piece(*sorted(abs(self._centred(x)) for x in ends), below=n % 2)
        return total

    def _piece(self, near, far, below):
        """Integrate between two distances from loc, on one side of it."""
        return self.law.piece(near, far)

    def cdf(self, x):
        return self.integral(self.low, x)

    def sf(self, x):
        return self.integral(x, self.high)

    def prob(self, a, b):
        return self.integral(a, b if b >= a else b + self.period)

    def logpdf(self, x):
        return mp.log(self.pdf(x))

    def logcdf(self, x):
        return mp.log(p) if (p := self.cdf(x)) < 0.5 else mp.log1p(-self.sf(x))

    def logsf(self, x):
        return mp.log(p) if (p := self.sf(x)) < 0.5 else mp.log1p(-self.cdf(x))

    def neighbours(self):
        """Yield the laws whose loc or shape is a few ulps away. xi is held to its exact value."""
        name, shape, loc, low, high = self.parameters
        yield Exact(name, shape, nudged(loc), low, high)
        if LAWS[name] is not Cauchy:
            yield Exact(name, nudged(shape), loc, low, high)

    def excess(self, method, values, *points):
        """Return the worst error of `values` over its allowance; at most 1 passes."""
        exact = getattr(self, method)(*points)
        if method == "logpdf" and exact == -mp.inf:  # Four ulps away, the density is not zero.
            nearby = max(next(self.neighbours()).logpdf(*points), self.logpdf(nudged(*points)))
            return 0 if max(values) <= nearby else math.inf
        if mp.isinf(exact):
            return 0 if all(value == exact for value in values) else math.inf
        error = max(abs(value - exact) if math.isfinite(value) else math.inf for value in values)
        allowance = self.relative * abs(exact) + SMALLEST_NORMAL
        if error > allowance:
            allowance += sum(
                abs(getattr(law, method)(*points) - exact) for law in self.neighbours()
            )
            for i, x in enumerate(points):
                inwards = 1 if x < (self.low + self.high) / 2 else -1
                moved = (*points[:i], nudged(x, inwards), *points[i + 1 :])
                allowance += abs(getattr(self, method)(*moved) - exact)
        return float(error / allowance)

    def brackets(self, method, value, q):
        """Tell whether the true quantile is within the allowance of `value`."""
        tail = "cdf" if method == "ppf" else "sf"
        reach = self.relative * abs(value) + SMALLEST_NORMAL
        ends = sorted(getattr(self, tail)(mp.mpf(value) + s) for s in (-reach, reach))
        miss = max(ends[0] - q, q - ends[1]) - ULPS * math.ulp(q)
        if miss <= 0:
            return True
        here = getattr(self, tail)(value)
        return miss <= sum(abs(getattr(law, tail)(value) - here) for law in self.neighbours())


class Formula:
    """A density up to a constant, of any form, integrated on panels that are halved as needed."""

    def __init__(self, density, shapes):
        self._density = lambda angle: density(angle, *shapes)
        self._total = self._integral(-mp.pi, 0) + self._integral(0, mp.pi)

    def pdf(self, angle):
        with mp.extradps(40):
            return self._density(angle) / self._total

    def piece(self, a, b):
        return self._integral(a, b) / self._total

    def _rule(self, a, b):
        half = (b - a) / 2
        return half * mp.fsum(w * self._density(a + half * (1 + x)) for x, w in _gauss_rule(3))

    @cache  # noqa: B019
    def _panels(self, a, b):
        """Return (start, end, integral) for panels on which one rule has 16 digits."""
        middle = (a + b) / 2
        whole = self._rule(a, b)
        if abs(self._rule(a, middle) + self._rule(middle, b) - whole) <= 1e-16 * whole:
            return [(a, b, whole)]
        return self._panels(a, middle) + self._panels(middle, b)

    def _integral(self, a, b):
        side = (mp.mpf(0), +mp.pi) if a + b > 0 else (-mp.pi, mp.mpf(0))
        return mp.fsum(
            whole if a <= start and end <= b else self._rule(max(a, start), min(b, end))
            for start, end, whole in self._panels(*side)
            if start < b and a < end
        )


_formula = cache(Formula)


class ExactRow(Exact):
    """The same for a row of the table of families, with shapes in the window's unit."""

    def __init__(self, row, shapes, loc, low, high):
        self.row, self.parameters, self.relative = row, (shapes, loc, low, high), row.tolerance
        self.loc, self.low, self.high = map(mp.mpf, (loc, low, high))
        self.period = self.high - self.low
        self.radians = 2 * mp.pi / self.period
        units = (self.radians if p.is_angle else 1 for p in row.family._law.parameters)
        self.law = _formula(row.density, tuple(map(mp.fmul, shapes, units, strict=True)))

    def _piece(self, near, far, below):
        return self.law.piece(-far, -near) if below else self.law.piece(near, far)

    def neighbours(self):
        shapes, loc, *ends = self.parameters
        yield ExactRow(self.row, shapes, nudged(loc), *ends)
        for i, shape in enumerate(shapes):
            moved = (*shapes[:i], nudged(shape, -1 if shape > 0 else 1), *shapes[i + 1 :])
            yield ExactRow(self.row, moved, loc, *ends)


def nudged(x, direction=1):
    return mp.mpf(x) + direction * ULPS * mp.mpf(math.ulp(x))
