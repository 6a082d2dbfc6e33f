"""The declared types are the true ones, and `help` shows them in few words."""

import inspect
import pickle
import re
import runpy
import subprocess
import sys
import typing
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import scipy_circular as sc
from scipy_circular import plot, sklearn, testing
from scipy_circular._core.elementwise import Real

X = [0.1, 0.5, 0.4, 1.1, 0.9, 1.6]
MODULES = sc, sc.results, sc.typing, plot, sklearn, testing
CALLED = {sc.Mobius, sc.SphereMobius, sc.rv_circular, sc.rv_circular_frozen, sc.rv_torus}
CALLED |= {getattr(sklearn, name) for name in sklearn.__all__}


def test_asserted_types_hold_at_run_time(monkeypatch):
    def assert_type(value, kind):
        if kind == NDArray[np.float64]:
            assert isinstance(value, np.ndarray)
            assert value.dtype == np.float64
            assert value.ndim
        else:
            assert isinstance(value, typing.get_origin(kind) or kind)
        return value

    monkeypatch.setattr(typing, "assert_type", assert_type)
    runpy.run_path(str(Path(__file__).with_name("user_script.py")))


def with_subclasses(kind):
    yield kind
    for subclass in kind.__subclasses__():
        yield from with_subclasses(subclass)


def public_callables():
    """Yield the exported functions, and the methods of each kind of law, family and result."""
    exports = [getattr(module, name) for module in MODULES for name in module.__all__]
    yield from filter(inspect.isfunction, exports)
    kinds = {found if inspect.isclass(found) else type(found) for found in exports}
    # Laws that are not exported are found through the base that all of them share.
    bases = {base for kind in kinds for base in kind.__mro__ if is_ours(base)}
    for kind in {kind for base in bases for kind in with_subclasses(base)}:
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            is_public = name == "__call__" or not name.startswith("_")
            is_called = name == "__init__" and kind in CALLED
            if (is_public or is_called) and is_ours(method):
                yield method


def is_ours(found):
    return found.__module__.startswith("scipy_circular")


CALLABLES = sorted(
    set(public_callables()), key=lambda found: (found.__module__, found.__qualname__)
)


def shown(function):
    """Return the signature as IPython shows it, with evaluated annotations and no `self`."""
    signature = inspect.signature(function)
    rest = [found for name, found in signature.parameters.items() if name != "self"]
    return str(signature.replace(parameters=rest))


def test_signatures_are_readable():
    assert {sc.compare, sc.rv_circular.pdf, sc.Estimate.derived, plot.rose} <= set(CALLABLES)
    unreadable = [
        f"{found.__module__}.{found.__qualname__}"
        for found in CALLABLES
        if re.search(r"numpy\._|scipy_circular\._|_Supports", shown(found))
    ]
    assert not unreadable, "name these types with a `type` alias"


def test_only_what_can_be_anything_is_any():
    untyped = {
        f"{found.__qualname__.rpartition('<locals>.')[2]}: {name}"
        for found in CALLABLES
        for name, kind in annotations(found).items()
        if kind is Any or kind is Real
    }
    assert untyped == {
        "FamilyLike.__call__: return",
        "load_pickle: return",
        "record: return",
        # Overloads give the types of the usual cases.
        "to_angles: values",
        "to_angles: return",
        # A library author's own objects.
        "check_conditionals: dist",
        "circular_laws: family",
        "torus_laws: family",
    }, "take a type from _core/hints.py"


def annotations(function):
    """Return those of the result and the named parameters. The others belong to each family."""
    signature = inspect.signature(function)
    return {"return": signature.return_annotation} | {
        name: found.annotation
        for name, found in signature.parameters.items()
        if name != "self" and found.kind not in (found.VAR_POSITIONAL, found.VAR_KEYWORD)
    }


@pytest.mark.parametrize(
    ("function", "name", "call"),
    [
        (sc.circcorr, "method", lambda: sc.circcorr(X, X, "?")),
        (sc.circmean, "nan_policy", lambda: sc.circmean(X, nan_policy="?")),
        (sc.circmedian, "convention", lambda: sc.circmedian(X, convention="?")),
        (sc.estimate, "dependence", lambda: sc.estimate(sc.vonmises, X, dependence="?")),
        (sc.estimate, "weighting", lambda: sc.estimate(sc.vonmises, X, weighting="?")),
        (sc.homogeneity_test, "method", lambda: sc.homogeneity_test(X, X, method="?")),
        (sc.independence_test, "method", lambda: sc.independence_test(X, X, method="?")),
        (sc.regress, "link", lambda: sc.regress(sc.vonmises, X, X, "?")),
        (sc.to_angles, "cycle", lambda: sc.to_angles(X, cycle="?")),
        (sc.uniformity_test, "method", lambda: sc.uniformity_test(X, "?")),
    ],
)
def test_declared_choices_are_those_that_an_error_offers(function, name, call):
    with pytest.raises(ValueError, match="use one of") as error:
        call()
    kind = annotations(function)[name]
    declared, offered = repr(getattr(kind, "__value__", kind)), str(error.value).split(";")[1]
    assert set(re.findall("'(.*?)'", declared)) == set(re.findall("'(.*?)'", offered))


def test_pickle_finds_each_class_where_it_claims_to_be():
    modules = [module for name, module in sys.modules.items() if name.startswith("scipy_circular")]
    kinds = {
        found for module in modules for found in vars(module).values() if inspect.isclass(found)
    }
    for kind in filter(is_ours, kinds):
        assert pickle.loads(pickle.dumps(kind)) is kind


def test_signatures_need_no_extra():
    program = (
        "import inspect, sys; sys.modules.update(matplotlib=None, pandas=None)\n"
        "from scipy_circular import Estimate\n"
        "print(inspect.signature(Estimate.plot), inspect.signature(Estimate.to_frame))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).endswith(b"DataFrame\n")


def test_results_print_bare_numbers():
    fit = sc.estimate(sc.vonmises, X)
    share = fit.derived(lambda law: law.prob(0, 1))
    assert repr(share).startswith(f"Derived(value={share.value}, interval=Interval(low=0.")
    assert "np." not in repr((fit.params, fit.stderr, fit.confidence_interval()))
