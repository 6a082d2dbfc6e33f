"""The tests that SciPy ships for its circular laws and summaries, with ours in their place."""

import inspect
import itertools
import re
import warnings
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import settings
from scipy import stats

import scipy_circular as sc


class GenericFit(type(sc.vonmises)):
    fit = stats.rv_continuous.fit

    def _fitstart(self, data):
        return 1.0, 1.0, 1.0  # Ours would start it at the answer.


class VonMises(GenericFit):
    """Ours, above SciPy's generic optimiser: a test expects to find that as the parent's `fit`."""

    fit = type(sc.vonmises).fit


OURS = {
    "vonmises": VonMises(name="vonmises", shapes="kappa").centred(),
    "wrapcauchy": sc.wrapcauchy,
    **{name: getattr(sc, name) for name in ("circmean", "circvar", "circstd")},
}
if hasattr(stats, "circmedian"):
    OURS["circmedian"] = lambda *args, convention="arc-distance", **kwds: sc.circmedian(
        *args, convention=convention, **kwds
    )

# A pattern for a case's name, and why it must fail here.
EXEMPT = {
    "test_vonmises_rvs_gh4598": "draws follow cdf, where SciPy wraps them at 2 pi for any scale",
    "test_rvs_lie_on_circle scale=10000000000": "scale changes the unit, and so the turn",
    "test_vonmises_fit_equal_data": "one angle has no estimate: FitError, not kappa = 1e16",
    "test_vonmises_fit_bad_floc": "data that face away from floc give kappa = 0, not 2e-308",
    "test_circmean_accuracy_huge_input": "an angle of 1e17 is refused as a fill code",
    "input_validation": "the same ValueError, in words that name the value",
    "TestCircMedian.*dtype=float32": "results are always float64",
}
# Cases that must pass, but on which we warn and SciPy does not.
WARNINGS = {
    "test_vonmises_fit_unwrapped_data": "look like degrees",
    "TestCircMedian.(test_against_references.*ref=nan|test_edge_cases)": "no median",
}


def load(name):
    """Import SciPy's tests, which bring marks and Hypothesis settings of their own."""
    profile = settings.default
    with warnings.catch_warnings(action="ignore"):
        module = import_module(f"scipy.stats.tests.{name}")
    settings.register_profile("restored", profile)
    settings.load_profile("restored")
    return module


def parameter_sets(mark):
    """Yield the arguments of each case of a parametrisation, but for those that SciPy fails."""
    names, rows = mark.args
    names = re.findall(r"\w+", names) if isinstance(names, str) else names
    for row in rows:
        if not hasattr(row, "marks"):
            row = pytest.param(*(row if len(names) > 1 else [row]))
        if not any(mark.name == "xfail" for mark in row.marks):
            yield dict(zip(names, row.values, strict=True))


def cases(module, pattern):
    for suite in (item for name, item in vars(module).items() if re.fullmatch(pattern, name)):
        for name, test in vars(suite).items():
            if not name.startswith("test_"):
                continue
            marks = [mark for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
            marks = [mark for mark in marks if mark.args[0] != "xp"]
            for parts in itertools.product(*map(parameter_sets, marks)):
                arguments = {key: value for part in parts for key, value in part.items()}
                labels = [f"{key}={label(value)}" for key, value in arguments.items()]
                case = " ".join([f"{suite.__name__}.{name}", *labels])
                yield pytest.param(suite, name, arguments, id=case, marks=marks_for(case))


def marks_for(case):
    def matching(table):
        return [text for pattern, text in table.items() if re.search(pattern, case)]

    failures = [pytest.mark.xfail(reason=why, strict=True) for why in matching(EXEMPT)]
    return failures + [pytest.mark.filterwarnings(f"ignore:.*{w}") for w in matching(WARNINGS)]


def label(value):
    plain = value if np.isscalar(value) or value is None else "..."
    return getattr(value, "__name__", plain)


SUMMARIES = "test_circstats" if find_spec("scipy.stats.tests.test_circstats") else "test_morestats"
CASES = [
    *cases(load("test_distributions"), "TestVonMises|TestWrapCauchy"),
    *cases(load(SUMMARIES), "TestCirc.*"),
]


def test_the_tests_were_found():
    assert len({case.values[0] for case in CASES}) >= 4
    assert len(CASES) >= 120


@pytest.mark.parametrize(("suite", "name", "arguments"), CASES)
def test_shipped(suite, name, arguments, monkeypatch):
    ours_for = {id(getattr(stats, key)): value for key, value in OURS.items()}
    arguments = {key: ours_for.get(id(value), value) for key, value in arguments.items()}
    for key, value in OURS.items():
        monkeypatch.setattr(stats, key, value)
    instance = suite()
    getattr(instance, "setup_method", lambda: None)()
    test = getattr(instance, name)
    if "xp" in inspect.signature(test).parameters:
        arguments["xp"] = np
    test(**arguments)
