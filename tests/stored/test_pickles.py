"""A pickle holds public names and parameters only, and gives the object back whole."""

import copy
import inspect
import pickle
import pickletools

import numpy as np
import pytest
from scipy import stats

import scipy_circular as sc

from .objects import (
    ANGLES,
    OBJECTS,
    PAIRS,
    ROUNDED,
    WIND,
    WITH_VARIABLES,
    degrees,
    numbers,
    seeded,
    strong_map,
    wind,
)

pytestmark = pytest.mark.filterwarnings("ignore:the angles of column . are clustered")


class lagged_gen(sc.rv_torus):
    dim, parameters = 3, {"lag": "direction"}  # noqa: RUF012

    def __init__(self, strength):
        self._strength = strength
        super().__init__(name="lagged")

    def _pdf(self, x, lag):
        return (1 + self._strength * np.cos(x[:, 1] - x[:, 0] - lag)) / (2 * np.pi) ** 3


lagged = lagged_gen(0.8)
POLES = sc.from_latlon([80, 70, 85, 60, -10, 45], [0, 100, 200, 300, 40, 10])
MARGINALS = [sc.vonmises, (stats.lognorm, {"floc": 0})]
normals = stats.Mixture([stats.Normal(mu=8, sigma=0.5), stats.Normal()])


def tree():
    bindings = sc.circcauchy(0.6, 1), sc.vonmises(2), sc.wrapnorm(0.8, -1)
    pairs = list(map(sc.wehrly_johnson_copula, bindings, (1, -1, 1), strict=True))
    return sc.tree_copula([(0, 1), (1, 2), (2, 3)], pairs)


# A row for every kind of object. That of a public class or family has its name.
TABLE = {
    **OBJECTS,
    **WITH_VARIABLES,
    "kde": lambda: sc.kde(ROUNDED, high=360),
    "a kde on the torus": lambda: sc.kde(PAIRS, bandwidth=(4, 9)).on(0, 24),
    "a kde's conditional": lambda: sc.kde(PAIRS).conditional({0: 1.0}),
    "cardioid": lambda: [sc.cardioid, sc.cardioid(0.3) + sc.vonmises(2)],
    "kato_jones": lambda: [sc.kato_jones, 2 * sc.kato_jones.on(0, 360)(0.4, 0.3, 40)],
    "jones_pewsey": lambda: [sc.jones_pewsey, sc.jones_pewsey([1, 2], -0.5)],
    "sine_skewed": lambda: [sc.sine_skewed(degrees), sc.sine_skewed(degrees(2, 30), -0.3)],
    "a skewed sum": lambda: (
        -sc.sine_skewed(degrees(2, 30), 0.3).on(0, 24) - sc.vonmises(2).on(0, 24)
    ),
    "mixture": lambda: [
        sc.mixture([degrees(2, 30), sc.circcauchy.on(0, 360)(0.5, 200)], weights=[0.3, 0.7]) + 40,
        sc.mixture([sc.product(degrees(2, 30), stats.gamma(3))] * 2),
        sc.mixture([stats.norm(), stats.gamma(3)]),
        sc.estimate(sc.mixture(degrees), ROUNDED),
    ],
    "markov": lambda: [
        law := sc.markov(degrees(2, 30), sc.circcauchy(0.7), q=-1),
        sc.estimate(sc.markov(degrees, sc.circcauchy), law.rvs(90, 1), groups=np.arange(90) // 9),
    ],
    "regress": lambda: sc.regress(degrees, ROUNDED, sc.harmonics(np.arange(len(ROUNDED)), high=7)),
    "Regression": lambda: sc.regress(degrees, ROUNDED, np.arange(len(ROUNDED))).dist,
    "harmonics": lambda: sc.harmonics([1.0, 2.0]),
    "hidden_markov": lambda: [
        law := sc.hidden_markov([degrees(9, 30), degrees(9, 200)], [[0.9, 0.1], [0.2, 0.8]]),
        sc.estimate(sc.hidden_markov(degrees, 2), law.rvs(180, 1), groups=np.arange(180) // 9),
    ],
    "a mixture on the line": lambda: seeded(sc.mixture([stats.norm(), stats.gamma(3)])),
    "HypothesisResult": lambda: sc.uniformity_test(ROUNDED, "kuiper", high=360, rng=1),
    "Check": lambda: sc.estimate(degrees, ROUNDED).check,
    "Derived": lambda: sc.estimate(degrees, ROUNDED).derived(lambda law: law.prob(0, 90)),
    "product": lambda: sc.estimate(sc.product(sc.vonmises, stats.gamma), WIND),
    "abe_ley": lambda: [
        sc.abe_ley.on(0, 360),
        law := sc.abe_ley.on(0, 360)(240, 1.0, 0.3, 2.0, 6.0),
        law.marginal(1),
        sc.mixture([law, law]).marginal(1),
        sc.estimate(sc.abe_ley, np.vstack([WIND, [np.nan, 0.0]])),
    ],
    "spherical_cauchy": lambda: [sc.spherical_cauchy, sc.estimate(sc.spherical_cauchy, POLES)],
    "poisson_kernel": lambda: [sc.poisson_kernel, seeded(sc.poisson_kernel([0.6, 0.8], 0.5))],
    "vonmises_fisher": lambda: [
        sc.vonmises_fisher,
        sc.mixture([sc.product(stats.vonmises_fisher([0, 0.6, 0.8], 3), degrees(2))] * 2),
    ],
    "SphereMobius": lambda: sc.SphereMobius([0.3, 0.1], [[0, -1], [1, 0]]),
    "from_latlon": lambda: POLES,
    "to_latlon": lambda: sc.to_latlon(POLES),
    "LatLon": lambda: sc.to_latlon(POLES),
    "centred": lambda: degrees.centred()(2, 350),
    "a user's family, centred": lambda: OBJECTS["rv_circular"]().centred(),
    "a sum, centred": lambda: (degrees(2, 30) + degrees(3)).centred(),
    "a sum with SciPy's law": lambda: sc.vonmises(2) + stats.vonmises(3, 1),
    "wrapped": lambda: sc.wrapped(stats.gamma(2, scale=3), high=24),
    "wrapped Normals": lambda: sc.wrapped(normals),
    "a truncated Normal": lambda: sc.wrapped(stats.truncate(stats.Normal(mu=8, sigma=2), 5, 9)),
    "a scaled Normal": lambda: sc.wrapped(2 * stats.Normal(mu=8, sigma=0.3) + 1),
    "a joint law with Normals": lambda: wind(normals),
    "a conditional on the line, refrozen": lambda: wind().conditional({0: 250}).dist(2.0, 0.5),
    "rv_torus": lambda: seeded(lagged.on(0, 360)),
    "a user's torus law": lambda: lagged.on(0, 360)(40).on(0, 24),
    "its marginal": lambda: lagged(1.0).marginal([1, 0]).on(0, 24),
    "its conditional": lambda: lagged(1.0).conditional({0: 0.5, 2: [1.0, 2.0]}),
    "tree_copula": lambda: [sc.tree_copula, tree().on(0, 360)],
    "a tree's marginals": lambda: [
        tree().marginal(kept) for kept in ([3, 0], [3, 1, 0], [0, 2, 3])
    ],
    "a pair of those": lambda: tree().marginal([3, 1, 0]).pairs[0].binding,
    "a tree's conditionals": lambda: [
        tree().conditional({0: 0.5}).on(0, 24),
        tree().conditional({0: 0.5, 2: [1.0, 2.0], 3: 0.1}),
        tree().conditional({0: 0.5, 3: 0.1}).marginal(0),
    ],
    "a fitted tree": lambda: sc.estimate(sc.tree_copula, PAIRS, fedges=[(0, 1)], fq=1),
    "a joint family": lambda: seeded(sc.torus_joint(sc.wehrly_johnson_copula, MARGINALS).on(0, 24)),
    "its estimate": lambda: sc.estimate(sc.torus_joint(sc.wehrly_johnson_copula, MARGINALS), WIND),
    "ranked by the whole likelihood": lambda: sc.compare(
        WIND, [(sc.torus_joint, sc.wehrly_johnson_copula, MARGINALS)]
    ),
    "a grid that was found": lambda: sc.estimate(degrees, ROUNDED // 30 * 30),
    "single precision": lambda: sc.estimate(sc.vonmises, np.radians(ROUNDED // 30 * 30, dtype="f")),
    "a comparison on the torus": lambda: sc.compare(PAIRS, [sc.wehrly_johnson_copula]),
}


def private_names(stored):
    """Return the private modules of ours that a pickle names, and its private attributes."""
    texts = {text for _, text, _ in pickletools.genops(stored) if isinstance(text, str)}
    return {text for text in texts if "scipy_circular._" in text or text in ("_window", "_law")}


@pytest.mark.parametrize("name", TABLE)
def test_pickles_are_public_and_whole(name):
    original = TABLE[name]()
    expected = numbers(original)
    for protocol in 0, pickle.HIGHEST_PROTOCOL:
        stored = pickle.dumps(original, protocol)
        assert not private_names(stored)
    twin = pickle.loads(stored)
    assert type(twin) is type(original)
    assert not private_names(pickle.dumps(twin))
    assert_same(numbers(twin), expected, 1e-9)
    for duplicate in copy.copy(original), copy.deepcopy(original):
        assert type(duplicate) is type(original)
        assert not private_names(pickle.dumps(duplicate))


def assert_same(found, expected, tolerance, searched=None, path=""):
    if isinstance(expected, dict):
        assert list(found) == list(expected), path
        for key in expected:
            within = searched if searched and key in ("stderr", "intervals") else tolerance
            assert_same(found[key], expected[key], within, searched, f"{path}/{key}")
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, tolerance, searched, path)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=tolerance, abs=1e-14, nan_ok=True), path
    else:
        assert found == expected, path


# These give plain numbers, or a result whose class has a row.
NEED_NO_ROW = """
    circkurtosis circquantile circskew homogeneity_test uniformity_test
    circcorr circmean circmedian circstd circvar compare estimate goodness_of_fit independence_test
    kl_divergence load_pickle mean_resultant_length rayleigh_test record results to_angles
    autocorrelation overlap trig_moment wrap
"""


def test_every_public_name_has_a_row():
    missing = {*sc.__all__, *sc.results.__all__} - {*TABLE, *NEED_NO_ROW.split()}
    assert not missing, "add each to TABLE, or to NEED_NO_ROW if it builds no new kind of object"


@pytest.mark.parametrize(
    "name", ["wrapped", "wrapped Normals", "a joint law", "a joint law with a variable"]
)
def test_scipys_named_laws_are_stored_by_their_public_names_too(name):
    assert b"scipy.stats._" not in pickle.dumps(TABLE[name]())


def test_public_functions_are_stored_by_their_public_names():
    functions = [f for f in map(vars(sc).get, sc.__all__) if inspect.isfunction(f)]
    assert not private_names(pickle.dumps(functions))
    assert pickle.loads(pickle.dumps(functions)) == functions


@pytest.mark.parametrize(
    "name",
    [
        "rv_circular_frozen",
        "a sum",
        "rv_torus_frozen",
        "a copula's conditional",
        "a mixture on the line",
    ],
)
def test_draws_go_on_where_they_were(name):
    law = TABLE[name]()
    law.rvs(size=3)
    twins = pickle.loads(pickle.dumps(law)), copy.deepcopy(law)
    expected = law.rvs(size=3)
    for twin in twins:
        np.testing.assert_allclose(twin.rvs(size=3), expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["circcauchy", "rv_circular", "kato_pewsey", "rv_torus"])
def test_a_family_keeps_its_random_state_to_itself(name):
    twin = pickle.loads(pickle.dumps(TABLE[name]()))
    assert twin.random_state.random() == np.random.RandomState(5).random()
    assert sc.circcauchy.random_state is sc.kato_pewsey.random_state is stats.norm.random_state


def test_an_unseeded_law_still_follows_numpys_global_state():
    assert pickle.loads(pickle.dumps(sc.vonmises(2))).random_state is stats.norm.random_state


def test_later_changes_to_the_arguments_do_not_reach_a_pickle():
    kappa, given = np.array([1.0, 2.0]), {1: np.array([4.0, 9.0])}
    laws = [sc.vonmises(kappa) + sc.vonmises(3), wind().conditional(given)]
    expected = numbers(laws)
    kappa *= 5
    given[1] += 1
    assert numbers(pickle.loads(pickle.dumps(laws))) == expected


def test_a_map_keeps_every_digit():
    twin = pickle.loads(pickle.dumps(strong_map()))
    assert (
        twin.derivative(0.0) == strong_map().derivative(0.0) == pytest.approx(1999.0**-4, 1e-12, 0)
    )


@pytest.mark.parametrize("name", ["vonmises", "a multiple", "a copula", "Mobius", "Comparison"])
def test_a_users_labels_are_kept(name):
    labelled = copy.copy(TABLE[name]())
    labelled.station = "north"
    assert pickle.loads(pickle.dumps(labelled)).station == "north"


def test_a_notebooks_families_pass_through_dasks_pickler():
    cloudpickle = pytest.importorskip("cloudpickle")

    class circular(sc.rv_circular):
        def _pdf(self, x, height):
            return (1 + height * np.cos(x)) / (2 * np.pi)

    class toroidal(lagged_gen):
        pass

    laws = [circular().on(0, 360)(0.5, 20) + degrees(2), toroidal(0.5)(1.0)]
    assert numbers(pickle.loads(cloudpickle.dumps(laws))) == numbers(laws)


def test_an_estimate_is_not_refitted():
    state = sc.estimate(sc.vonmises, ANGLES).__getstate__()
    fit = object.__new__(sc.Estimate)
    fit.__setstate__(state | {"dist": sc.vonmises(3.0, 0.9)})
    assert repr(fit).splitlines()[2].split()[:2] == ["kappa", "3.000"]


@pytest.mark.parametrize("name", ["Estimate", "Ranked", "GoodnessOfFitResult"])
def test_an_estimate_stores_every_option_so_that_defaults_may_change(name):
    result = TABLE[name]()
    stored = getattr(result, "estimate", result).__getstate__()["estimate"]["options"]
    parameters = inspect.signature(sc.estimate).parameters.values()
    assert {p.name for p in parameters if p.kind is p.KEYWORD_ONLY} - {"axis", "progress"} <= set(
        stored
    )
