"""Probability on the circle and the torus, as drop-in `scipy.stats` distributions."""

from . import results
from . import typing as typing  # Not in `__all__`, where it would hide the standard module.
from ._circle.algebra.divergence import kl_divergence
from ._circle.algebra.mobius import Mobius
from ._circle.algebra.wrapped import wrapped
from ._circle.base import rv_circular
from ._circle.families.cardioid import cardioid
from ._circle.families.cauchy import circcauchy, wrapcauchy
from ._circle.families.jones_pewsey import jones_pewsey
from ._circle.families.kato_jones import kato_jones
from ._circle.families.sine_skewed import sine_skewed
from ._circle.families.uniform import circuniform
from ._circle.families.vonmises import vonmises
from ._circle.families.wrapnorm import wrapnorm
from ._circle.frozen import rv_circular_frozen
from ._core.data.conversion import to_angles
from ._core.storage import publish as _publish
from ._core.window import wrap
from ._inference.compare import Comparison, compare
from ._inference.estimate import Estimate, estimate
from ._inference.regress import regress
from ._inference.summaries.autocorrelation import autocorrelation
from ._inference.summaries.correlation import circcorr
from ._inference.summaries.median import circmedian
from ._inference.summaries.moments import (
    circmean,
    circstd,
    circvar,
    mean_resultant_length,
    trig_moment,
)
from ._inference.summaries.shape import circkurtosis, circquantile, circskew
from ._inference.tests.goodness import goodness_of_fit
from ._inference.tests.homogeneity import homogeneity_test
from ._inference.tests.independence import independence_test
from ._inference.tests.rayleigh import rayleigh_test
from ._inference.tests.uniformity import uniformity_test
from ._migration import load_pickle
from ._models.abe_ley.family import abe_ley
from ._models.hidden.family import hidden_markov
from ._models.kde.build import kde
from ._models.markov.family import markov
from ._models.mixture.family import mixture
from ._models.overlap import overlap
from ._models.product import product
from ._models.regression.covariates import harmonics
from ._models.regression.law import Regression
from ._sphere.families.cauchy import spherical_cauchy
from ._sphere.families.poisson import poisson_kernel
from ._sphere.families.vonmises_fisher import vonmises_fisher
from ._sphere.geography import from_latlon, to_latlon
from ._sphere.mobius import SphereMobius
from ._torus.base import rv_torus_frozen
from ._torus.families.bivariate_vonmises.law import bivariate_vonmises
from ._torus.families.copula.law import torus_copula
from ._torus.families.kato_pewsey.law import kato_pewsey
from ._torus.families.tree.law import tree_copula
from ._torus.families.trivariate.law import trivariate_copula
from ._torus.families.wehrly_johnson import wehrly_johnson_copula
from ._torus.family import rv_torus
from ._torus.joint.family import torus_joint

__all__ = [
    "Comparison",
    "Estimate",
    "Mobius",
    "Regression",
    "SphereMobius",
    "abe_ley",
    "autocorrelation",
    "bivariate_vonmises",
    "cardioid",
    "circcauchy",
    "circcorr",
    "circkurtosis",
    "circmean",
    "circmedian",
    "circquantile",
    "circskew",
    "circstd",
    "circuniform",
    "circvar",
    "compare",
    "estimate",
    "from_latlon",
    "goodness_of_fit",
    "harmonics",
    "hidden_markov",
    "homogeneity_test",
    "independence_test",
    "jones_pewsey",
    "kato_jones",
    "kato_pewsey",
    "kde",
    "kl_divergence",
    "load_pickle",
    "markov",
    "mean_resultant_length",
    "mixture",
    "overlap",
    "poisson_kernel",
    "product",
    "rayleigh_test",
    "regress",
    "results",
    "rv_circular",
    "rv_circular_frozen",
    "rv_torus",
    "rv_torus_frozen",
    "to_angles",
    "sine_skewed",
    "spherical_cauchy",
    "to_latlon",
    "torus_copula",
    "torus_joint",
    "trig_moment",
    "tree_copula",
    "trivariate_copula",
    "uniformity_test",
    "vonmises",
    "vonmises_fisher",
    "wehrly_johnson_copula",
    "wrap",
    "wrapcauchy",
    "wrapnorm",
    "wrapped",
]

_publish(__name__)
