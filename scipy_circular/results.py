"""The types of the small results, for `isinstance`, annotations and pickles."""

from ._core.records import Interval, SignificanceResult, record
from ._core.storage import publish
from ._inference.check import Check
from ._inference.compare import Ranked
from ._inference.derived import Derived
from ._inference.tests.goodness import GoodnessOfFitResult
from ._inference.tests.result import HypothesisResult
from ._sphere.geography import LatLon

__all__ = [
    "Check",
    "Derived",
    "GoodnessOfFitResult",
    "HypothesisResult",
    "Interval",
    "LatLon",
    "Ranked",
    "SignificanceResult",
    "record",
]

publish(__name__)
