"""Bad parameters and oversized requests are refused with their numbers."""

import numpy as np
import pytest
from scipy import stats

import scipy_circular as sc

PAIR = sc.kato_pewsey((0, 0), (0.5, 0.5), 0.5)
TRIPLE = sc.trivariate_copula(0.3, 0.4, 0.12)
COPULA = sc.wehrly_johnson_copula(sc.circcauchy(0.5))
JOINT = sc.torus_joint(COPULA, [sc.vonmises(1), stats.expon()])
EDGE = [[0, 1], [1, 0]]
REFUSED = {
    r"xi must be in \[0, 1\).*1.0": lambda: sc.kato_pewsey((0, 0), (0.5, 1), 0.5),
    r"rho must be in \(-1, 1\), not -1.0": lambda: sc.kato_pewsey((0, 0), (0, 0), -1),
    r"mu must have shape \(2,\)": lambda: sc.kato_pewsey(0, (0, 0), 0.5),
    "mu must be finite": lambda: sc.kato_pewsey((0, np.nan), (0, 0), 0.5),
    "kappa must be at least 0.*-1": lambda: sc.bivariate_vonmises((0, 0), (1, -1), EDGE),
    "the limit is 1e\\+10": lambda: sc.bivariate_vonmises((0, 0), (1e11, 1), EDGE),
    "model.*'tangent'": lambda: sc.bivariate_vonmises.fit(np.eye(2), model="tangent"),
    "must be positive.*-0.12": lambda: sc.trivariate_copula(0.3, 0.4, -0.12),
    r"smallest \|rho\|, 0.2, must be below": lambda: sc.trivariate_copula(0.3, 0.4, 0.2),
    "q must be 1 or -1, not 2": lambda: sc.wehrly_johnson_copula(sc.vonmises(1), 2),
    "frozen circular law": lambda: sc.wehrly_johnson_copula(stats.norm()),
    "valid scalar parameters": lambda: sc.wehrly_johnson_copula(sc.vonmises(-1)),
    "symmetric": lambda: sc.torus_copula([[0, 1], [0, 0]], 3),
    "zero diagonal": lambda: sc.torus_copula(np.eye(2), 3),
    "c1 = 1.5 is too small.*2.0": lambda: sc.torus_copula(EDGE, 1.5),
    "has a pole": lambda: sc.torus_copula(EDGE, 2),
    "limited to 100 angles, not 101": lambda: sc.torus_copula(np.zeros((101, 101)), 1),
    "limited to 6 angles, not 7": lambda: sc.torus_copula.fit(2 * np.eye(7), method="MLE"),
    "uniform marginals": lambda: sc.torus_joint(PAIR, [sc.vonmises(1)] * 2),
    "list of 2 marginals": lambda: sc.torus_joint(COPULA, [sc.vonmises(1)]),
    "frozen continuous law": lambda: sc.torus_joint(COPULA, [sc.vonmises(1), stats.poisson(2)]),
    "each sign must be 1 or -1": lambda: sc.torus_joint(COPULA, JOINT.marginals, [1, 0]),
    "scalar parameters, not": lambda: sc.torus_joint(COPULA, [stats.Normal(mu=[0, 1])] * 2),
    "law, such as.*not Uniform": lambda: sc.torus_joint(COPULA, [stats.Uniform(a=1, b=0)] * 2),
    "is not a copula": lambda: sc.torus_joint.fit(PAIR.rvs(30, 1), sc.kato_pewsey, sc.vonmises),
    "cannot be given as -1": lambda: JOINT.conditional({1: -1.0}),
    "its order must be 0": lambda: JOINT.trig_moment([1, 1]),
    "from 0 to 1, not 2": lambda: PAIR.marginal(2),
    "leave at least one free": lambda: PAIR.conditional({0: 1, 1: 1}),
    "exactly one free component": lambda: TRIPLE.conditional({0: [1, 2]}),
    "method.*'pearson'": lambda: PAIR.corr("pearson"),
    "limited to 100,000": lambda: TRIPLE.cdf(np.ones((100_001, 3))),
    "limited to 2000": lambda: PAIR.trig_moment([5000, -5000]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    with pytest.raises(ValueError, match=message):
        REFUSED[message]()


@pytest.mark.parametrize("law", [PAIR, COPULA, JOINT])
def test_the_cdf_warns_beyond_the_window(law):
    with pytest.warns(RuntimeWarning, match="7 lies outside the window") as caught:
        law.cdf([[1.0, 1.0], [7.0, 1.0]])
    assert caught[0].filename == __file__
