"""The one module that reaches for SciPy's private names.

Any release of SciPy may move one. That must cost the feature that needs it, and not the import.
"""

import copy
import operator
from collections.abc import Callable
from importlib import import_module
from typing import Any

import scipy
from scipy.stats import CensoredData, uniform


def _moved(name: str, feature: str) -> ImportError:
    return ImportError(
        f"{feature} needs SciPy's private {name}, which SciPy {scipy.__version__} does not have; "
        "upgrade scipy_circular, or install an earlier SciPy"
    )


def _private(module: str, name: str, feature: str) -> Any:
    """Return a private object, or else a stand-in that fails when it is called."""
    try:
        return getattr(import_module(module), name)
    except ImportError, AttributeError:

        class Moved(Exception):  # An exception, so that `except` can name it too.
            def __init__(self, *_: Any) -> None:
                raise _moved(f"{module}.{name}", feature)

        return Moved


check_random_state = _private("scipy._lib._util", "check_random_state", "random_state")
FitDataError = _private("scipy.stats._continuous_distns", "FitDataError", "fitting a marginal")
ShapeInfo = _private(
    "scipy.stats._distn_infrastructure", "_ShapeInfo", "scipy.stats.fit or make_distribution"
)
_SMALL_SAMPLES = "scipy.stats._axis_nan_policy"
_SmallSampleWarning = _private(_SMALL_SAMPLES, "SmallSampleWarning", "summarising an empty slice")
rv_continuous_frozen: Any = type(uniform())


def small_sample_warning(message: str, *, omitted: bool, several: bool) -> Any:
    """Return SciPy's warning of an empty slice, with its words too, so that its filters apply."""
    name = f"too_small_{'nd' if several else '1d'}_{'omit' if omitted else 'not_omit'}"
    theirs = _private(_SMALL_SAMPLES, name, "summarising an empty slice")
    return _SmallSampleWarning(f"{theirs if isinstance(theirs, str) else ''} ({message})".lstrip())


def censored_parts(data: CensoredData) -> tuple[Any, Any, Any, Any]:
    """Return the exact, left-censored, right-censored and interval values."""
    try:
        return data._uncensored, data._left, data._right, data._interval
    except AttributeError as error:
        raise _moved(f"CensoredData.{error.name}", "reading censored data") from error


def refrozen(law: Any, values: list[Any]) -> Any:
    """Return ``law.dist(*values)``, without the millisecond in which SciPy rebuilds the family."""
    other = copy.copy(law)
    other.args, other.kwds = tuple(values), {}
    other.a, other.b = law.dist._get_support(*values[:-2])
    return other


def shape_domains(family: Any) -> list[tuple[float, float]]:
    """Return the bounds of each shape of a family on the line; infinite if it declares none."""
    if not hasattr(family, "_shape_info"):
        return [(-float("inf"), float("inf"))] * int(family.numargs)
    return [(float(info.endpoints[0]), float(info.endpoints[1])) for info in family._shape_info()]


def variable_recipe(variable: Any, stats: Any, call: Callable[..., Any]) -> Any:
    """Rebuild a random variable by ``call(function, ...)``; None if no public call makes it.

    The functions are attributes of `stats`. Only the class's name and the instance's state are
    read, and SciPy has kept those since 1.15.
    """
    kind, state = type(variable).__name__, vars(variable)
    given, inner = state.get("_original_parameters", {}), state.get("_dist")
    match kind:
        case "Mixture":
            return call(stats.Mixture, state["_components"], weights=state["_weights"])
        case "ShiftedScaledDistribution":
            scaled = call(operator.mul, inner, given.get("scale", 1.0))
            return call(operator.add, scaled, given.get("loc", 0.0))
        case "TruncatedDistribution":
            return call(stats.truncate, inner, given["lb"], given["ub"])
        case "FoldedDistribution":
            return call(stats.abs, inner)
        case "OrderStatisticDistribution":
            return call(stats.order_statistic, inner, r=given["r"], n=given["n"])
        case "Normal" | "StandardNormal" | "Uniform" | "Logistic":
            return call(getattr(stats, kind.removeprefix("Standard")), **given)
    return None
