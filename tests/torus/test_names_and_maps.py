"""Components by name, Möbius images on the torus, and the papers' constants."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import scipy_circular as sc

from .table import gauss_box

BOUND = sc.wehrly_johnson_copula
THREE = sc.trivariate_copula(-2, -1, 0.5)
STATION = sc.torus_joint(
    THREE, [sc.vonmises.on(0, 360)(2, 40), sc.wrapnorm(1), stats.gamma(3)], [1, -1, 1], [0, 1, 2]
)
MAPS = [sc.Mobius(0.7, 0.3 - 0.2j), sc.Mobius(-2.0, -0.4j), None]


def test_a_law_fitted_to_a_table_knows_its_columns():
    table = pd.DataFrame(STATION.rvs(200, random_state=1), columns=["am", "pm", "speed"])
    family = sc.torus_joint(sc.tree_copula, [sc.vonmises.on(0, 360), sc.vonmises, stats.gamma])
    law = pickle.loads(pickle.dumps(sc.estimate(family, table))).dist
    by_name = law.marginal(["speed", "am"]).conditional({"am": table.am})
    assert_array_equal(by_name.median(), law.marginal([2, 0]).conditional({1: table.am}).median())
    assert law.on(0, 24).conditional({"pm": 3}).names == ("am", "speed")
    assert pickle.loads(pickle.dumps(law.conditional({"pm": 3}))).names == ("am", "speed")
    assert law.marginal([2, "pm"]).names == ("speed", "pm")


def test_a_derived_quantity_may_use_the_names():
    rows = sc.kato_pewsey((0, 1), (0.5, 0.6), 0.4).rvs(100, random_state=1)
    fit = sc.estimate(sc.kato_pewsey, pd.DataFrame(rows, columns=["phi", "psi"]))
    by_name, by_index = (fit.derived(lambda law, j=j: law.marginal(j).var()) for j in ("psi", 1))
    assert by_name == by_index


def test_mistakes_with_names():
    with pytest.raises(ValueError, match="has no names"):
        THREE.marginal("a")
    with pytest.raises(ValueError, match="all 3 components"):
        THREE.named("abc")
    for key in "a", "z":
        with pytest.raises(ValueError, match="exactly one of"):
            THREE.named(["a", "a", "b"]).conditional({key: 1.0})


@pytest.mark.parametrize("q", [1, -1])
def test_kato_pewsey_is_the_image_of_its_copula(q):
    image = BOUND(sc.circcauchy(0.6), q).transform([sc.Mobius(0.4, 0.3), sc.Mobius(-2, 0.7)])
    law = sc.kato_pewsey((0.4, -2), (0.3, 0.7), 0.6 * q).on(0, 2 * np.pi)
    x = law.rvs(6, random_state=1)

    def answers(law):
        given = law.conditional({1: x[:, 1]})
        return np.hstack([
            law.pdf(x), law.cdf(x), law.prob(x, x + 1e-9), law.entropy(), law.corr(),
            given.trig_moment(1), law.marginal(1).trig_moment(1),
        ])  # fmt: skip

    assert_allclose(answers(image), answers(law), 1e-8)


@pytest.mark.parametrize(
    "law",
    [
        THREE.on(0, 360),
        STATION,
        STATION.conditional({2: 3.0}),
        sc.product(sc.vonmises.on(0, 360)(2), sc.circcauchy(0.4), stats.gamma(3)),
        sc.mixture([sc.kato_pewsey((j, -j), (0.3, 0.5), 0.4) for j in (0, 2)], weights=[0.3, 0.7]),
    ],
    ids=["copula", "joint", "conditional", "product", "mixture"],
)
def test_images_follow_the_change_of_variables(law):
    image = pickle.loads(pickle.dumps(law.transform(MAPS[: law.dim])))
    x = law.rvs(5, random_state=1)
    y, stretch = x.copy(), 1.0
    for j in 0, 1:
        own = MAPS[j].on(*law.marginal(j).support())
        y[:, j], stretch = own(x[:, j]), stretch * own.derivative(x[:, j])
    assert_allclose(image.pdf(y) * stretch, law.pdf(x), 1e-9)
    assert_allclose(image.prob(y[0], y[0] + 0.3), gauss_box(image.pdf, y[0], y[0] + 0.3, 16), 1e-7)
    draws = image.rvs(1000, random_state=1)
    assert stats.kstest(draws[:, 1], image.marginal(1).cdf).pvalue > 1e-3


def test_mistakes_with_maps():
    with pytest.raises(ValueError, match="a list of 3"):
        THREE.transform(MAPS[:2])
    with pytest.raises(ValueError, match="being on the line"):
        STATION.transform(MAPS[:1] * 3)


@pytest.mark.parametrize("rho", [0.55, -0.3])
def test_kato_and_pewseys_constants_give_the_density(rho):
    law = sc.kato_pewsey((0.4, -2), (0.3, 0.6), rho)
    x, c = law.rvs(9, random_state=1), law.constants
    (cos1, cos2), (sin1, sin2) = np.cos(x - law.mu).T, np.sin(x - law.mu).T
    below = c.c0 - c.c1 * cos1 - c.c2 * cos2 - c.c3 * cos1 * cos2 - c.c4 * sin1 * sin2
    assert_allclose((1 - rho**2) * 0.91 * 0.64 / (4 * np.pi**2 * below), law.pdf(x), 1e-12)


@pytest.mark.parametrize("rho", [(0.3, 0.4, 0.12), (-2, 0.5, -1), (0.5, -3, -7)])
def test_the_trivariate_constants_give_the_density(rho):
    law = sc.trivariate_copula(*rho)
    u, (c1, c2) = law.rvs(9, random_state=1), law.constants
    assert_allclose(c2 / (c1 + 2 * np.cos(u[:, [0, 0, 1]] - u[:, [1, 2, 2]]) @ rho), law.pdf(u))


@pytest.mark.parametrize(
    "binding", [sc.circcauchy(0.8, 1), sc.vonmises(300), sc.circcauchy(0.9999)]
)
def test_arrays_of_conditionals_have_each_ones_summaries(binding):
    law = sc.torus_joint(BOUND(binding), [sc.vonmises(1), sc.vonmises.on(0, 360)(5, 350)])
    given = np.linspace(-3, 3, 5)

    def answers(one):
        return [one.trig_moment(1), one.trig_moment(-3), one.circvar(), *one.interval(0.9)]

    singly = [answers(law.conditional({0: x})) for x in given]
    assert_allclose(np.transpose(answers(law.conditional({0: given}))), singly, 1e-10, 1e-11)


def test_a_table_is_read_by_the_names_of_the_law():
    pd = pytest.importorskip("pandas")
    truth = sc.product(sc.vonmises(3, 1), sc.vonmises(1, -2))
    table = pd.DataFrame(truth.rvs(60, random_state=1), columns=["phi", "psi"])
    for family in sc.kato_pewsey, sc.mixture(sc.product(sc.vonmises, sc.vonmises), 1):
        law = sc.estimate(family, table).dist
        assert_allclose(law.logpdf(table[["psi", "phi"]]), law.logpdf(table.to_numpy()))
