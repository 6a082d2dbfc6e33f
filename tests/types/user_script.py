"""A user's program: mypy checks its types, and test_types.py checks them as it runs."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import scipy_circular as sc
from scipy_circular import results

Array = NDArray[np.float64]

# Families and laws on the circle
compass = sc.vonmises.on(0, 360)
wind = assert_type(compass(4.0, loc=350), sc.rv_circular_frozen)
x = assert_type(wind.rvs(200, random_state=1), Array)
assert_type(wind.rvs(random_state=1), np.float64)
assert_type(wind.pdf(10), np.float64)
assert_type(wind.pdf(x), Array)
assert_type(wind.cdf([10, 20]), Array)
assert_type(wind.ppf(0.5), np.float64)
assert_type(wind.prob(315, 45), np.float64)
assert_type(wind.mean(), np.float64)
assert_type(wind.entropy(), np.float64)
assert_type(wind.circstd(), np.float64)
assert_type(wind.expect(np.cos), np.float64)
assert_type(wind.trig_moment(1), np.complex128)
assert_type(wind.modes(), Array)
assert_type(wind.region(0.5), Array)
assert_type(wind.enclosed(10), np.float64)
assert_type(wind.on(0, 24), sc.rv_circular_frozen)
assert_type(2 * wind - wind, sc.rv_circular_frozen)
assert_type(sc.sine_skewed(wind, 0.5), sc.rv_circular_frozen)
assert_type(sc.sine_skewed(compass), sc.rv_circular)
assert_type(sc.kl_divergence(wind, wind + 10), np.float64)
assert_type(sc.overlap(wind, wind + 10), np.float64)

assert_type(compass.pdf(10, 4.0, loc=350), np.float64)
assert_type(compass.pdf(10, [1.0, 4.0]), Array)
assert_type(compass([1.0, 4.0]).pdf(10), Array)
assert_type(compass(4.0, loc=x).mean(), Array)
assert_type(compass.rvs(4.0, size=3, random_state=1), Array)
assert_type(compass.fit(x)[0], np.float64)
assert_type(compass.fit(x.reshape(4, 50), axis=1)[0], Array)

assert_type(sc.circcauchy(0.5).phi, np.complex128)
assert_type(sc.wrapcauchy.on(0, 360).freeze(0.5).on(0, 24).phi, np.complex128)
assert_type(sc.circcauchy.from_phi(0.6j).transform(sc.Mobius(beta=0.5)).phi, np.complex128)
assert_type(sc.Mobius(beta=0.5)(x), Array)

# Summaries and tests
assert_type(sc.wrap(x), Array)
assert_type(sc.to_angles(["N", "SW"]), Array)
assert_type(sc.circmean(x, high=360), np.float64)
assert_type(sc.circmedian(x, high=360), np.float64)
assert_type(sc.trig_moment(x, high=360), np.complex128)
means: Array = sc.circmean(x.reshape(4, 50), high=360, axis=1)
assert_type(sc.rayleigh_test(x, high=360).pvalue, np.float64)
assert_type(sc.uniformity_test(x, high=360), results.HypothesisResult)
assert_type(sc.homogeneity_test(x[:100], x[100:], high=360, rng=1).statistic, np.float64)
assert_type(sc.goodness_of_fit(compass, x, n_resamples=19, rng=1).pvalue, float)

# Estimates and comparisons
fit = assert_type(sc.estimate(compass, x), sc.Estimate[np.float64])
assert_type(fit.params.kappa, np.float64)
assert_type(fit.stderr.loc, np.float64)
assert_type(fit.aic, float)
assert_type(fit.n_params, int)
assert_type(fit.covariance, Array)
assert_type(fit.check.pvalue, float)
assert_type(fit.dist.pdf(10), np.float64)
assert_type(fit.dist.cdf(x), Array)
assert_type(fit.confidence_interval().kappa, results.Interval)
assert_type(fit.confidence_interval().loc.low, np.float64)
assert_type(fit.derived(lambda law: law.circstd()).value, np.float64)
assert_type(sc.kl_divergence(fit.dist, wind), np.float64)

ranking = assert_type(sc.compare(x, [sc.vonmises, sc.circcauchy], high=360), sc.Comparison)
assert_type(ranking.best, sc.Estimate)
assert_type(ranking[0].weight, float)
assert_type([row.name for row in ranking], list[str])

# Regression
speeds = np.linspace(0, 1, len(x))
line = assert_type(sc.regress(compass, x, speeds), sc.Estimate)
assert_type(line.predict([0.2, 0.8]).ppf(0.5), Array)
assert_type([test.pvalue for test in line.test_terms().values()][0], np.float64)

# Mixtures and kernel densities
two = sc.mixture([wind, wind + 180], weights=[0.4, 0.6])
assert_type(two.on(0, 24).pdf(x), Array)
assert_type(sc.mixture(compass, 2).name, str)
assert_type(sc.kde(x, high=360).pdf(10), np.float64)

# The torus
pair = sc.kato_pewsey.on(0, 360)((20, 100), (0.3, 0.6), rho=0.5)
rows = assert_type(pair.rvs(100, random_state=1), Array)
assert_type(pair.rho, float)
assert_type(pair.mu, Array)
assert_type(pair.pdf([10, 20]), np.float64)
assert_type(pair.logpdf(rows), Array)
assert_type(pair.prob([0, 0], [90, 90]), np.float64)
assert_type(pair.entropy(), np.float64)
assert_type(pair.mode(), Array)
assert_type(pair.marginal(0).pdf(x), Array)
assert_type(pair.conditional({0: 10}).cdf(20), np.float64)
assert_type(sc.kato_pewsey.on(0, 360).fit(rows)[2], float)
assert_type(sc.product(wind, wind).pdf(rows), Array)

# Series
chain = sc.hidden_markov([wind, wind + 180], [[0.9, 0.1], [0.2, 0.8]])
series = assert_type(chain.rvs(50, random_state=1), Array)
assert_type(chain.logpdf(series), Array)
assert_type(chain, sc.typing.HiddenMarkov)
assert_type(chain.transitions, Array)
assert_type(chain.forecast(series).pdf(10), np.float64)
assert_type(sc.autocorrelation(series, high=360), np.float64)

# The sphere
cap = sc.vonmises_fisher([0, 0, 1], 10)
points = assert_type(cap.rvs(50, random_state=1), Array)
assert_type(cap.kappa, float)
assert_type(cap.pdf([0, 0, 1]), np.float64)
assert_type(cap.pdf(points), Array)
assert_type(sc.spherical_cauchy([0, 0, 1], 0.5).xi, float)
assert_type(sc.vonmises_fisher.fit(points)[0], Array)
assert_type(sc.from_latlon(50, 10), Array)


def mistakes() -> None:
    """Strict mypy reports any of these comments that has no error to silence."""
    wind.pfd(10)  # type: ignore[attr-defined]
    wind.pdf(10, 4.0)  # type: ignore[call-overload]
    sc.circmean(x, hihg=360)  # type: ignore[call-overload]
    sc.circmean(x, nan_policy="drop")  # type: ignore[call-overload]
    sc.estimate(x, compass)  # type: ignore[call-overload]
    sc.estimate(compass, x, dependence="series")  # type: ignore[call-overload]
    sc.compare(x, criterion="dic")  # type: ignore[arg-type]
    sc.regress(compass, x, speeds, wieghts=x)  # type: ignore[call-arg]
    sc.overlap(wind, 0.5)  # type: ignore[arg-type]
    fit.confidence_interval(method="wold")  # type: ignore[arg-type]
    fit.params.kappa.upper()  # type: ignore[attr-defined]
    fit.aic.upper()  # type: ignore[attr-defined]
