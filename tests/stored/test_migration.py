"""What release 0.1.1 stored opens whole. `write.py` wrote the files, with that release."""

import io
import json
import pickle
import zipfile
from functools import cache
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

from .objects import OBJECTS, WITH_VARIABLES, numbers, transformed_variables
from .test_pickles import assert_same, private_names

with zipfile.ZipFile(Path(__file__).with_name("0.1.1.zip")) as archive:
    EXPECTED = json.loads(archive.read("numbers.json"))
    FILES = [archive.read(f"protocol {protocol}.pickle") for protocol in range(6)]
    REFUSED = archive.read("refused.pickle")
    VARIABLES = archive.read("SciPy 1.17.1.pickle")
    TRANSFORMED = {v: archive.read(f"variables {v}.pickle") for v in ("1.15.3", "1.17.1")}


# Intervals are computed on demand, and Wald's for a SciPy law's positive shape are now on the log
# scale. They must be those of the same fit today.
joint = EXPECTED["of a joint law"]["intervals"]["marginals"][1]
parts = sc.wehrly_johnson_copula, [sc.vonmises, (stats.lognorm, {"floc": 0})]
today = sc.estimate(sc.torus_joint, OBJECTS["of a joint law"]().data, *parts, dependence="none")
joint["s"] = numbers(today.confidence_interval().marginals[1].s)


@cache
def loaded():
    return {k: v for stored in FILES for k, v in sc.load_pickle(io.BytesIO(stored)).items()}


@pytest.mark.parametrize("name", OBJECTS)
def test_old_objects_give_their_numbers_and_can_be_stored_again(name):
    old = loaded()[name]
    # Errors and intervals come from differences and searches; all else is evaluated.
    assert_same(numbers(old), EXPECTED[name], 1e-9, searched=1e-4)
    stored = pickle.dumps(old)
    assert not private_names(stored)
    assert_same(numbers(sc.load_pickle(io.BytesIO(stored))), numbers(old), 1e-9)


def test_old_laws_of_scipys_random_variables():
    expected = {name: EXPECTED[name] for name in WITH_VARIABLES}
    assert_same(numbers(sc.load_pickle(io.BytesIO(VARIABLES))), expected, 1e-9)


@pytest.mark.parametrize("scipy_release", TRANSFORMED)
def test_variables_that_scipy_itself_no_longer_reads(scipy_release):
    old = sc.load_pickle(io.BytesIO(TRANSFORMED[scipy_release]))
    stored = pickle.dumps(old)
    assert b"scipy.stats._" not in pickle.dumps([wrapped for wrapped, _ in old])
    for pairs in zip(transformed_variables(), old, pickle.loads(stored), strict=True):
        expected, *found = (
            [wrapped.rvs(3, random_state=1), marginal.pdf([0.3, 1.2, 2.5])]
            for wrapped, marginal in pairs
        )
        assert_allclose(found, [expected] * 2, rtol=1e-12)


@pytest.mark.parametrize("name", ["rv_circular_frozen", "a sum", "rv_torus_frozen", "rv_circular"])
def test_old_objects_keep_their_random_state(name):
    state = pickle.loads(pickle.dumps(loaded()[name].random_state))
    assert state.random() == OBJECTS[name]().random_state.random()


def test_an_old_estimate_opens_though_its_data_are_refused_today():
    old = sc.load_pickle(io.BytesIO(REFUSED))["a fill code"]
    with pytest.raises(ValueError, match="fill code"):
        sc.estimate(old.dist.dist, old.data)
    assert_same(numbers(pickle.loads(pickle.dumps(old))), EXPECTED["a fill code"], 1e-9, 1e-4)


def test_an_old_estimate_keeps_independent_rows_and_counts():
    old = pickle.loads(pickle.dumps(loaded()["of a joint law"]))
    assert OBJECTS["of a joint law"]().dependence == "serial"
    assert (old.dependence, old.n_effective) == ("none", old.n_obs)
    assert old._call_of_estimate()[3]["weighting"] == "counts"


def test_an_old_estimate_stays_exact_on_a_coarse_grid():
    old = loaded()["taken as exact"]
    assert old.resolution is None
    assert sc.estimate(old.dist.dist, old.data).resolution == 30


@pytest.mark.parametrize("stored", FILES, ids=range(6))
def test_plain_pickle_refuses_an_old_file(stored):
    with pytest.raises((ImportError, AttributeError)):
        pickle.loads(stored)


def test_paths_and_streams(tmp_path):
    path = tmp_path / "laws.pickle"
    path.write_bytes(FILES[4] + pickle.dumps(sc.vonmises(2.0)))
    assert list(sc.load_pickle(path)) == list(sc.load_pickle(str(path))) == list(OBJECTS)[4::6]
    with path.open("rb") as file:
        sc.load_pickle(file)
        assert repr(sc.load_pickle(file)) == "vonmises(kappa=2.0, loc=0)"
    with pytest.raises(TypeError, match="BytesIO"):
        sc.load_pickle(FILES[4])
