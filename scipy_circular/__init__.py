"""Probability on the circle, as drop-in `scipy.stats` distributions."""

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
from ._torus.base import rv_torus_frozen
from ._torus.family import rv_torus
from ._torus.kato_pewsey import kato_pewsey
from ._torus.trivariate import trivariate_copula
from ._torus.wehrly_johnson import wehrly_johnson_copula

__all__ = [
    "Mobius",
    "circcauchy",
    "circuniform",
    "kato_pewsey",
    "kl_divergence",
    "rv_circular",
    "rv_circular_frozen",
    "rv_torus",
    "rv_torus_frozen",
    "trivariate_copula",
    "vonmises",
    "wehrly_johnson_copula",
    "wrap",
    "wrapcauchy",
    "wrapnorm",
    "wrapped",
]
