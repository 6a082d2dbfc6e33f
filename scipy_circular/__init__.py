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

__all__ = [
    "Mobius",
    "circcauchy",
    "circuniform",
    "kl_divergence",
    "rv_circular",
    "rv_circular_frozen",
    "vonmises",
    "wrap",
    "wrapcauchy",
    "wrapnorm",
    "wrapped",
]
