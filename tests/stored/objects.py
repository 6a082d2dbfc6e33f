"""One of every kind of object that release 0.1.1 could store, and the numbers that each gives.

This module uses only that release's public interface, so that it runs under it too.
"""

import dataclasses
import re

import numpy as np
from scipy import stats

import scipy_circular as sc


class peaked_gen(sc.rv_circular):
    """A user's family with no symmetry, and a constructor and an attribute of its own."""

    def __init__(self, lean, **options):
        self.lean = lean
        super().__init__(**options)

    def _pdf(self, x, height):
        return (1 + height * np.cos(x)) * (1 + self.lean * np.sin(x)) / (2 * np.pi)

    def _argcheck(self, height):
        return (height >= 0) & (height < 1)


@dataclasses.dataclass
class Station:
    """A user's container."""

    name: str
    law: object


peaked = peaked_gen(0.4, name="peaked")
degrees = sc.vonmises.on(0, 360)
RHO = -np.array([[0, 5, 2, 1], [5, 0, -3, 2], [2, -3, 0, 4], [1, 2, 4, 0]]) / 10

# Simulated data. Those in `DRIFT` depend on their neighbours.
STEPS = np.arange(1.0, 41.0)
ANGLES = 1.0 + 0.5 * stats.norm.ppf(STEPS * 0.6180339887 % 1)
DRIFT = np.sort(ANGLES)
ROUNDED = np.degrees(ANGLES - 1.1).round(-1) % 360
PAIRS = np.c_[ANGLES, ANGLES + 0.6 * stats.norm.ppf(STEPS * 0.4142135624 % 1)]
WIND = np.c_[ANGLES, np.exp(0.4 * PAIRS[:, 1])]
GAPS = np.where(STEPS == 7, np.nan, ANGLES)


def seeded(law, seed=5):
    law.random_state = seed
    return law


def looked_at(result):
    """Fill an object's caches, as use does."""
    numbers(result)
    return result


def strong_map():
    """Return a map whose beta is too near the circle to hold its strength."""
    step = sc.Mobius(0.0, 0.999)
    return sc.Mobius(0.3) @ step @ step @ step @ step


def joint(copula, *marginals):
    dim = len(marginals)
    return sc.torus_joint(copula, marginals, [1, -1, 1, -1][:dim], [0, 0.7, -1.2, 2][:dim])


def wind(speed=None):
    copula = sc.wehrly_johnson_copula(sc.vonmises(1.5, loc=1))
    return joint(copula, degrees(2, 270), speed or stats.weibull_min(2, scale=8))


def three(*rho):
    return joint(sc.trivariate_copula(*rho), degrees(2, 40), sc.wrapnorm(0.7, 1), stats.gamma(3))


def four():
    return joint(copula(), degrees(2, 40), sc.circcauchy(0.3), stats.norm(1), sc.vonmises(1, 2))


def copula():
    return sc.torus_copula(RHO, 6.0)


def mardia():
    return sc.bivariate_vonmises((0.4, -2), (2, 1), [[0.5, 0.2], [-0.3, 1.5]])


OBJECTS = {
    # Families.
    "vonmises": lambda: sc.vonmises,
    "circcauchy": lambda: seeded(sc.circcauchy.on(0, 24)),
    "wrapcauchy": lambda: sc.wrapcauchy,
    "wrapnorm": lambda: seeded(sc.wrapnorm.on(-180, 180), np.random.default_rng(3)),
    "circuniform": lambda: sc.circuniform.on(0, 1),
    "rv_circular": lambda: seeded(peaked.on(0, 360)),
    "a user's family at home": lambda: peaked_gen(-0.2, name="other", a=0, b=24),
    "the family of a sum": lambda: (degrees(2, 30) + degrees(3, 50)).dist,
    "the family of a conditional": lambda: wind().conditional({1: 6.0}).dist,
    "kato_pewsey": lambda: seeded(sc.kato_pewsey.on(0, 360)),
    "bivariate_vonmises": lambda: sc.bivariate_vonmises,
    "trivariate_copula": lambda: sc.trivariate_copula.on(-180, 180),
    "wehrly_johnson_copula": lambda: sc.wehrly_johnson_copula,
    "torus_copula": lambda: sc.torus_copula,
    "torus_joint": lambda: sc.torus_joint,
    "torus_joint in a window": lambda: sc.torus_joint.on(-np.pi, np.pi),
    # Laws on the circle.
    "rv_circular_frozen": lambda: seeded(degrees(4, loc=350)),
    "array parameters": lambda: sc.wrapnorm([[0.5], [1.0]], loc=[0, 1, 2], scale=2),
    "a Cauchy law": lambda: sc.circcauchy.from_phi(0.5j),
    "a user's law": lambda: looked_at(peaked.on(0, 360)(0.6, loc=20)),
    "a sum": lambda: seeded(degrees(2, 30) + sc.wrapnorm.on(0, 360)(25, 100)),
    "a difference": lambda: sc.circcauchy(0.5, 1) - peaked(0.3),
    "sums": lambda: sc.vonmises([[1.0], [2.0]], 1) + sc.circcauchy([0.2, 0.7]),
    "a sum, moved": lambda: (sc.vonmises(2) + sc.vonmises(3) + [0.5, 1.0]).on(0, 24),
    "a multiple": lambda: 3 * degrees(20, 10),
    "a reflection": lambda: 1.0 - peaked(0.3, 0.5),
    "an image": lambda: degrees(2, 200).transform(sc.Mobius(0.4, 0.3 + 0.5j)),
    "images": lambda: peaked(0.5, [0, 1, 3]).transform(sc.Mobius(0.4, -0.6)),
    "a wrapped law": lambda: sc.wrapped(stats.expon(22, 3), 0, 24),
    "a wrapped Normal": lambda: sc.wrapped(stats.Normal(mu=8, sigma=0.5)),
    "a wrapped law, doubled": lambda: 2 * sc.wrapped(stats.laplace(3, 2), 0, 24).on(0, 360),
    # Laws on the torus.
    "rv_torus_frozen": lambda: sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), -0.7, seed=2),
    "Mardia's law": lambda: looked_at(mardia().on(0, 24)),
    "Mardia's marginal": lambda: mardia().on(0, 360).marginal(1),
    "Mardia's conditionals": lambda: mardia().conditional({0: [0.1, 2.0]}),
    "a trivariate copula": lambda: looked_at(sc.trivariate_copula(0.3, -0.4, -0.12)),
    "a copula of a sum": lambda: sc.wehrly_johnson_copula(degrees(2, 30) + degrees(3), -1),
    "a copula": lambda: copula().on(0, 360),
    "a copula's pair": lambda: copula().marginal([2, 0]),
    "its binding": lambda: copula().marginal([2, 0]).binding,
    "a copula's triple": lambda: copula().marginal([3, 0, 1]).on(0, 24),
    "a copula's conditional": lambda: seeded(copula()).conditional({1: 0.5}).marginal([2, 0]),
    "a copula's conditionals": lambda: (
        copula().marginal([0, 1, 3]).conditional({2: [0.5, 1.0], 0: 2.0})
    ),
    "a joint law": lambda: wind().on(0, 24),
    "directions given speeds": lambda: wind().conditional({1: [4.0, 9.0]}),
    "speeds given directions": lambda: wind().conditional({0: [250, 330]}),
    "a direction given a speed, doubled": lambda: 2 * wind().conditional({1: 4.0}),
    "two given the hub": lambda: three(0.3, 0.4, 0.12).conditional({0: 70}),
    "two given a spoke": lambda: three(0.3, -0.4, -0.12).conditional({2: 2.0}).on(0, 24),
    "two, swapped": lambda: three(-0.3, 0.12, -0.4).conditional({0: 70}).marginal([1, 0]),
    "three given one": lambda: four().conditional({1: 0.5}),
    "one of those": lambda: four().conditional({1: 0.5, 2: 0.3}).marginal(0),
    # Maps.
    "Mobius": lambda: sc.Mobius(0.4, -0.3 + 0.5j).on(0, 360),
    "a strong map": lambda: strong_map().inverse(),
    # Results.
    "Estimate": lambda: looked_at(sc.estimate(sc.vonmises, DRIFT)),
    "rounded": lambda: sc.estimate(degrees, ROUNDED, resolution=10),
    "taken as exact": lambda: sc.estimate(degrees, ROUNDED // 30 * 30, resolution=0),
    "weighted": lambda: sc.estimate(sc.wrapnorm, ANGLES, weights=STEPS % 3 + 0.5, floc=1.0),
    "by moments": lambda: looked_at(sc.estimate(sc.circcauchy, ANGLES, method="MM")),
    "scaled": lambda: sc.estimate(sc.vonmises, 2 * ANGLES, f0=3.0, fscale=2),
    "with a gap": lambda: sc.estimate(sc.vonmises, GAPS, nan_policy="omit"),
    "masked": lambda: sc.estimate(sc.vonmises, np.ma.masked_invalid(GAPS)),
    "spoiled": lambda: sc.estimate(sc.vonmises, GAPS, nan_policy="propagate"),
    "censored": lambda: sc.estimate(
        sc.vonmises, stats.CensoredData(ANGLES, interval=[[0, 1], [1, 3]])
    ),
    "of a frozen law": lambda: sc.estimate(sc.vonmises(3.0, 1.0), ANGLES),
    "of a user's family": lambda: sc.estimate(peaked, 3 * ANGLES),
    "along an axis": lambda: sc.estimate(sc.vonmises, PAIRS, axis=0),
    "on the torus": lambda: sc.estimate(sc.wehrly_johnson_copula, PAIRS, sc.vonmises, fq=1),
    "of a frozen pair": lambda: sc.estimate(mardia(), PAIRS.round(1), resolution=0.1),
    "of a joint law": lambda: sc.estimate(
        sc.torus_joint,
        WIND,
        sc.wehrly_johnson_copula,
        [sc.vonmises, (stats.lognorm, {"floc": 0})],
    ),
    "Comparison": lambda: sc.compare(
        ANGLES, {"a": sc.circcauchy, "b": (sc.vonmises, {"floc": 1})}, criterion="bic"
    ),
    "a failure": lambda: sc.compare([1.0] * 5, [sc.vonmises, sc.circuniform], resolution=0),
    "Ranked": lambda: sc.compare(ANGLES, [sc.vonmises])[0],
    "GoodnessOfFitResult": lambda: sc.goodness_of_fit(degrees, ROUNDED, n_resamples=19, rng=1),
    "SignificanceResult": lambda: sc.rayleigh_test(ANGLES),
    "parameters": lambda: sc.estimate(sc.vonmises, ANGLES).params,
    "Interval": lambda: sc.estimate(degrees, ROUNDED).confidence_interval(),
    # The rest.
    "functions": lambda: [sc.circmean, sc.vonmises(2).pdf],
    "containers": lambda: {"a": [Station("x", degrees(2))], "b": (sc.Mobius(1.0), {3: peaked})},
}

# These hold the private state of SciPy's random variables, which only the same SciPy can read.
WITH_VARIABLES = {
    "a wrapped variable": lambda: sc.wrapped(stats.Uniform(a=1, b=9)),
    "a joint law with a variable": lambda: wind(stats.Uniform(a=1, b=9)),
    "its variable": lambda: wind(stats.Uniform(a=1, b=9)).marginal(1),
}


def transformed_variables():
    normal, flat = stats.Normal(mu=1, sigma=0.5), stats.Uniform(a=-1, b=3)
    variables = [flat, 1 - 2 * stats.Normal(), stats.truncate(2 * normal, 0), abs(normal)]
    variables += [stats.Mixture([normal, flat], weights=[0.3, 0.7])]
    variables += [stats.order_statistic(flat, r=2, n=4)]
    return [[sc.wrapped(variable), wind(variable).marginal(1)] for variable in variables]


# Later releases refuse these data, but must open what was made from them.
REFUSED = {"a fill code": lambda: sc.estimate(degrees, [*ROUNDED, 999.0], resolution=0)}


def family_numbers(family):
    if isinstance(family, sc.rv_torus):
        return {"repr": repr(family)}
    return {"repr": repr(family), "law": numbers(family(*[0.5] * family.numargs, loc=0.3))}


def law_numbers(law):
    if hasattr(law, "predict"):
        return [law.link, repr(law.terms), law.predict(dict.fromkeys(law.terms, 0.5)).pdf(1.0)]
    if hasattr(law, "forecast"):
        return {"repr": repr(law), "logpdf": law.logpdf(law.rvs(5, random_state=0))}
    if hasattr(law, "dim") and re.search("spherical_|poisson_|_fisher", repr(law)):
        return {"repr": repr(law), "pdf": law.pdf(law.rvs(2, random_state=0))}
    if isinstance(law, sc.rv_torus_frozen):
        points = np.array([[0.3, 1.1, 2.0, 0.7], [2.5, 0.4, 1.0, 3.0]])[:, : law.dim]
        return {"pdf": law.pdf(points)}
    levels = np.reshape([0.2, 0.9], (2, 1, 1))
    x = law.ppf(levels)
    return {"ppf": x, "pdf": law.pdf(x), "support": law.support(), "name": law.dist.name}


def estimate_numbers(fit):
    names = "params", "dist", "labels", "loglik", "aic", "bic", "n_params", "n_obs", "resolution"
    found = {name: getattr(fit, name) for name in (*names, "weights", "stderr")}
    data = len(fit.data) if isinstance(fit.data, stats.CensoredData) else fit.data
    found["dist"] = None if np.isnan(fit.loglik) else fit.dist
    intervals = None if "bootstrap" in repr(fit) else fit.confidence_interval()
    return found | {"data": data, "intervals": intervals, "title": repr(fit).splitlines()[0]}


def numbers(x):
    """Return what an object gives through its public interface, in a form that JSON takes."""
    if x is None or isinstance(x, str):
        return x
    if isinstance(x, dict):
        return {str(key): numbers(value) for key, value in x.items()}
    if isinstance(x, sc.Estimate):
        return numbers(estimate_numbers(x))
    if isinstance(x, sc.Comparison):
        return numbers([list(x), x.failures, x.criterion])
    if type(x).__name__ == "SphereMobius" or (hasattr(x, "name") and hasattr(x, "_maximum")):
        return repr(x)
    if isinstance(x, sc.Mobius):
        return numbers([repr(x), x([0.3, 2.0]), np.log(x.derivative([0.3, 2.0]))])
    if isinstance(x, sc.rv_circular | sc.rv_torus):
        return numbers(family_numbers(x))
    if hasattr(x, "logpdf"):
        return numbers(law_numbers(x))
    if dataclasses.is_dataclass(x):
        return numbers(vars(x))
    if hasattr(x, "_asdict"):
        return numbers(x._asdict() | getattr(x, "__dict__", {}))
    if callable(x):
        return numbers(x([0.5, 1.0]))
    return list(map(numbers, x)) if np.iterable(x) else float(x)
