"""Probability on the circle and the torus, as drop-in `scipy.stats` distributions."""

from ._circle.base import rv_circular
from ._circle.cauchy import circcauchy, wrapcauchy
from ._circle.divergence import kl_divergence
from ._circle.frozen import rv_circular_frozen
from ._circle.mobius import Mobius
from ._circle.uniform import circuniform
from ._circle.vonmises import vonmises
from ._circle.wrapnorm import wrapnorm
from ._circle.wrapped import wrapped
from ._core.window import wrap
from ._inference.compare import Comparison, compare
from ._inference.correlation import circcorr
from ._inference.estimate import Estimate, estimate
from ._inference.goodness import goodness_of_fit
from ._inference.independence import independence_test
from ._inference.median import circmedian
from ._inference.rayleigh import rayleigh_test
from ._inference.summaries import circmean, circstd, circvar, mean_resultant_length, trig_moment
from ._torus.base import rv_torus_frozen
from ._torus.bivariate_vonmises import bivariate_vonmises
from ._torus.copula import torus_copula
from ._torus.family import rv_torus
from ._torus.joint import torus_joint
from ._torus.kato_pewsey import kato_pewsey
from ._torus.trivariate import trivariate_copula
from ._torus.wehrly_johnson import wehrly_johnson_copula

__all__ = [
    "Comparison",
    "Estimate",
    "Mobius",
    "bivariate_vonmises",
    "circcauchy",
    "circcorr",
    "circmean",
    "circmedian",
    "circstd",
    "circuniform",
    "circvar",
    "compare",
    "estimate",
    "goodness_of_fit",
    "independence_test",
    "kato_pewsey",
    "kl_divergence",
    "mean_resultant_length",
    "rayleigh_test",
    "rv_circular",
    "rv_circular_frozen",
    "rv_torus",
    "rv_torus_frozen",
    "torus_copula",
    "torus_joint",
    "trig_moment",
    "trivariate_copula",
    "vonmises",
    "wehrly_johnson_copula",
    "wrap",
    "wrapcauchy",
    "wrapnorm",
    "wrapped",
]
