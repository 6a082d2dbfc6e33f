"""Names for annotations and `isinstance`: what our calls return, and what they accept.

The classes are not for calling. Their objects come from the families and functions of the package.
"""

from ._circle.families.cauchy import cauchy_frozen
from ._core.data.conversion import Codes, Cycle
from ._core.data.dataset import DataLike
from ._core.data.observations import Axis
from ._core.hints import (
    Angles,
    AnyLaw,
    Array,
    Axes,
    Booleans,
    Candidates,
    Complexes,
    Correlation,
    Covariates,
    DataFrame,
    Dependence,
    Distribution,
    Entry,
    FamilyLike,
    FitMethod,
    Floats,
    Given,
    Integers,
    Integrand,
    LawArray,
    LawLike,
    LinkName,
    NanPolicy,
    Numbers,
    Objects,
    OptionalArray,
    Orientation,
    PerSample,
    PlotKind,
    Progress,
    Resolution,
    RowOptions,
    Seed,
    Weighting,
    Windows,
)
from ._core.records import Record
from ._core.storage import publish
from ._inference.resampling import Workers
from ._models.abe_ley.law import AbeLey
from ._models.hidden.family import HiddenFamily
from ._models.hidden.law import HiddenMarkov
from ._models.kde.circle import CircularKernelDensity
from ._models.kde.torus import TorusKernelDensity
from ._models.markov.family import MarkovFamily
from ._models.markov.law import Markov
from ._models.mixture.base import MixtureLaw
from ._models.mixture.circle import CircularMixture
from ._models.mixture.family import MixtureFamily
from ._models.mixture.frozen import JointMixture
from ._models.mixture.line import LineMixture
from ._models.product import Product, ProductFamily
from ._sphere.families.cauchy import SphericalCauchy
from ._sphere.families.poisson import PoissonKernel
from ._sphere.families.vonmises_fisher import VonMisesFisher
from ._sphere.family import SphereFamily
from ._sphere.law import SphereLaw
from ._torus.families.bivariate_vonmises.law import BivariateVonMises
from ._torus.families.copula.law import TorusCopula
from ._torus.families.kato_pewsey.law import KatoPewsey
from ._torus.families.tree.law import TreeCopula
from ._torus.families.trivariate.law import Trivariate
from ._torus.families.wehrly_johnson import WehrlyJohnson
from ._torus.joint.law import TorusJoint
from ._torus.regions import Region

__all__ = [
    "AbeLey",
    "Angles",
    "AnyLaw",
    "Array",
    "Axes",
    "Axis",
    "BivariateVonMises",
    "Booleans",
    "Candidates",
    "CircularKernelDensity",
    "CircularMixture",
    "Codes",
    "Complexes",
    "Correlation",
    "Covariates",
    "Cycle",
    "DataFrame",
    "DataLike",
    "Dependence",
    "Distribution",
    "Entry",
    "FamilyLike",
    "FitMethod",
    "Floats",
    "Given",
    "HiddenFamily",
    "HiddenMarkov",
    "Integers",
    "Integrand",
    "JointMixture",
    "KatoPewsey",
    "LawArray",
    "LawLike",
    "LineMixture",
    "LinkName",
    "Markov",
    "MarkovFamily",
    "MixtureFamily",
    "MixtureLaw",
    "NanPolicy",
    "Numbers",
    "Objects",
    "OptionalArray",
    "Orientation",
    "PerSample",
    "PlotKind",
    "PoissonKernel",
    "Product",
    "ProductFamily",
    "Progress",
    "Record",
    "Region",
    "Resolution",
    "RowOptions",
    "Seed",
    "SphereFamily",
    "SphereLaw",
    "SphericalCauchy",
    "TorusCopula",
    "TorusJoint",
    "TorusKernelDensity",
    "TreeCopula",
    "Trivariate",
    "VonMisesFisher",
    "WehrlyJohnson",
    "Weighting",
    "Windows",
    "Workers",
    "cauchy_frozen",
]

publish(__name__)
