"""The declared types are the true ones, and `help` shows them in few words."""

import inspect
import re
import runpy
import typing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scipy_circular as sc
from scipy_circular import plot
from scipy_circular._core.elementwise import Real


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
    exports = [
        getattr(module, name) for module in (sc, sc.results, plot) for name in module.__all__
    ]
    yield from filter(inspect.isfunction, exports)
    exports += [sc.mixture(sc.vonmises), sc.hidden_markov(sc.vonmises, 2)]
    kinds = {found if inspect.isclass(found) else type(found) for found in exports}
    # Laws that are not exported are found through the base that all of them share.
    bases = {base for kind in kinds for base in kind.__mro__ if is_ours(base)}
    for kind in {kind for base in bases for kind in with_subclasses(base)}:
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            is_public = name == "__call__" or not name.startswith("_")
            is_called = name == "__init__" and kind in exports
            if (is_public or is_called) and is_ours(method):
                yield method


def is_ours(found):
    return found.__module__.startswith("scipy_circular")


CALLABLES = sorted(
    set(public_callables()), key=lambda found: (found.__module__, found.__qualname__)
)


def test_signatures_are_readable():
    assert {sc.compare, sc.rv_circular.pdf, sc.Estimate.derived, plot.rose} <= set(CALLABLES)
    unreadable = [
        f"{found.__module__}.{found.__qualname__}"
        for found in CALLABLES
        if re.search(r"numpy\._|scipy_circular\._|_Supports", str(inspect.signature(found)))
    ]
    assert not unreadable, "name these types with a `type` alias"


def test_no_public_result_is_left_as_real():
    untyped = [f.__qualname__ for f in CALLABLES if f.__annotations__.get("return") is Real]
    assert not untyped, "`Real` is Any; take a type from _core/hints.py"
