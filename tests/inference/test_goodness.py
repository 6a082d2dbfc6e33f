import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import scipy_circular as sc

from .custom import skewed

LAWS = [
    sc.circcauchy(0.6, 3.1),
    sc.vonmises(2.0, 3.1),
    sc.vonmises(1e5, 3.14),
    sc.wrapnorm.on(0, 24)(3.0, 23.5),
    sc.circuniform(),
    skewed(0.5, 0.6, 3.0),
]


@pytest.mark.parametrize("law", LAWS, ids=repr)
def test_statistics_follow_their_definitions(law):
    n = 40
    x = law.rvs(n, random_state=0)
    watson = sc.goodness_of_fit(law.dist, x, n_resamples=1)
    kuiper = sc.goodness_of_fit(law.dist, x, n_resamples=1, statistic="kuiper")
    u = watson.estimate.dist.cdf(x)
    cramer = stats.cramervonmises(u, "uniform").statistic
    assert_allclose(watson.statistic, cramer - n * (u.mean() - 0.5) ** 2, rtol=1e-10)
    sides = [stats.kstest(u, "uniform", alternative=side).statistic for side in ("less", "greater")]
    assert_allclose(kuiper.statistic, sum(sides), rtol=1e-10)
    assert watson.resolution is None


def test_null_distribution_of_a_known_law_is_watsons():
    law = sc.vonmises(2.0, 1.0)
    null = sc.goodness_of_fit(law, law.rvs(200, random_state=1), rng=1).null_distribution
    assert stats.kstest(np.pi * np.sqrt(null), "kstwobign").pvalue > 0.01


@pytest.mark.filterwarnings("ignore:.*outside the window")
def test_rounded_statistics_spread_each_cell_evenly():
    law = sc.vonmises.on(0, 360)(1.0, 10)
    x = 45 * np.round(law.rvs(30, random_state=2) / 45)
    edges = np.arange(-22.5, 360, 45)
    levels = law.cdf(edges) - law.cdf(edges[0])
    shares = np.r_[0, np.cumsum(np.histogram(x % 360, edges)[0])] / 30
    u = (np.arange(10**6) + 0.5) / 10**6
    gaps = np.interp(u, levels, shares) - u
    assert_allclose(sc.goodness_of_fit(law, x).statistic, 30 * gaps.var(), rtol=1e-8)
    assert_allclose(
        sc.goodness_of_fit(law, x, statistic="kuiper").statistic, np.ptp(shares - levels)
    )


@pytest.mark.parametrize("statistic", ["watson", "kuiper"])
@pytest.mark.parametrize("step", [1e-9, 10, 45])
def test_zero_and_the_unit_do_not_matter(statistic, step):
    x = step * np.round(sc.vonmises.on(0, 360).rvs(2.0, size=80, random_state=3) / step)
    options = {"statistic": statistic, "n_resamples": 1}
    degrees = sc.goodness_of_fit(sc.vonmises.on(0, 360), x, **options)
    radians = sc.goodness_of_fit(sc.vonmises, sc.wrap(np.radians(x) + 2), **options)
    assert_allclose(radians.statistic, degrees.statistic, rtol=1e-6)


@pytest.mark.parametrize(
    ("law", "step"), [(sc.circcauchy.on(0, 360)(0.7, 0), 10), (sc.wrapcauchy(0.5, 0), 0.25)]
)
def test_rounded_data_keep_the_size(law, step):
    samples = step * np.round(law.rvs((120, 300), random_state=4) / step)
    results = [
        sc.goodness_of_fit(law.dist, x, n_resamples=19, rng=i) for i, x in enumerate(samples)
    ]
    assert {result.resolution for result in results} == {step}
    assert stats.binomtest(sum(r.pvalue <= 0.05 for r in results), 120, 0.05).pvalue > 0.01
    assert abs(np.mean([r.pvalue for r in results]) - 0.525) < 0.08


@pytest.mark.parametrize("step", [1e-9, 10, 45])
def test_a_wrong_family_is_rejected(step):
    x = step * np.round(sc.circcauchy.on(0, 360).rvs(0.7, size=300, random_state=5) / step)
    assert sc.goodness_of_fit(sc.wrapnorm.on(0, 360), x, n_resamples=99, rng=0).pvalue == 0.01


def test_counts_are_repeated_observations():
    x, counts = np.arange(10, 360, 20), np.arange(18) % 5 + 1
    family = sc.vonmises.on(0, 360)
    weighted = sc.goodness_of_fit(family, x, weights=counts, n_resamples=50, rng=0)
    assert_allclose(
        [*weighted], [*sc.goodness_of_fit(family, np.repeat(x, counts), n_resamples=50, rng=0)]
    )
    with pytest.raises(ValueError, match="whole counts"):
        sc.goodness_of_fit(family, x, weights=counts + 0.5, weighting="counts")


def test_a_seed_gives_one_result_for_any_workers():
    x, y = sc.vonmises.rvs(2.0, size=(2, 300), random_state=7)

    def results(workers):
        options = {"n_resamples": 700, "rng": 8, "workers": workers}
        return [
            *sc.goodness_of_fit(sc.vonmises, x, **options).null_distribution,
            *sc.estimate(sc.vonmises, x).confidence_interval(method="bootstrap", **options).loc,
            sc.independence_test(x, y, method="permutation", **options).pvalue,
        ]

    with ThreadPoolExecutor(2) as pool:

        def like_a_cluster(function, jobs):
            return [pool.submit(pickle.loads(pickle.dumps(function)), job) for job in jobs]

        expected = results(1)
        assert_array_equal(results(pool.map), expected)
        assert_array_equal(results(like_a_cluster), expected)
    in_processes = sc.goodness_of_fit(sc.vonmises, x, n_resamples=700, rng=8, workers=2)
    assert_array_equal(in_processes.null_distribution, expected[:700])


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2.2, 4.1], {}, "at least 4 observations"),
        ([1, 2.2, 4.1, 5], {"statistic": "ks"}, "'watson', 'kuiper'"),
        ([1, 2.2, 4.1, 5], {"n_resamples": 0}, "at least 1"),
        ([1, 2.2, 4.1, 5], {"n_resamples": 10**12}, "limit"),
        ([1, 2.2, 4.1, 5], {"workers": 0}, "positive count"),
        (stats.CensoredData(interval=[[0, 1], [2, 3]]), {}, "censored"),
    ],
)
def test_bad_requests(x, options, message):
    with pytest.raises(ValueError, match=message):
        sc.goodness_of_fit(sc.vonmises, x, **options)
