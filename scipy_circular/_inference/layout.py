"""A torus law's parameters as one flat list of named numbers, and which of them a fit estimates.

A parameter may be a law itself, or a sequence of laws, so names run like ``marginals[0].kappa``.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from .._circle.fitting.options import fixed_parameters
from .._circle.frozen import rv_circular_frozen
from .._core import scales
from .._core.elementwise import TAU, Real
from .._core.records import record
from .._core.scales import Scale
from .._torus.base import rv_torus_frozen
from .._torus.joint.fit import marginal_entries
from . import probing


def _parameters(law: Any) -> dict[str, Any]:
    if isinstance(law, rv_torus_frozen):
        return {name: getattr(law, name) for name in getattr(law, "_parameters", ())}
    shapes, loc, scale = law.dist._parse_args(*law.args, **law.kwds)
    names = (law.dist.shapes or "").replace(",", " ").split()
    return dict(zip([*names, "loc", "scale"], [*shapes, loc, scale], strict=True))


class Layout:
    """A parameter, with the `names` and `numbers` of everything in it."""

    def __init__(self, value: Any, name: str = "") -> None:
        self.value = value
        self.fields: tuple[str, ...] = ()
        self.parts: list[Layout] = []
        if hasattr(value, "pdf"):
            named, prefix = _parameters(value), f"{name}." if name else ""
            self.fields = tuple(named)
            self.parts = [Layout(part, prefix + field) for field, part in named.items()]
        elif isinstance(value, tuple | list):
            self.parts = [Layout(part, f"{name}[{i}]") for i, part in enumerate(value)]
        self.names: list[str] = [name for part in self.parts for name in part.names]
        self.numbers: list[float] = [number for part in self.parts for number in part.numbers]
        self.is_array = not (self.parts or hasattr(value, "pdf"))
        if self.is_array:
            self.shape = np.shape(value)
            self.names = [f"{name}{list(i) if i else ''}" for i in np.ndindex(self.shape)]
            self.numbers = np.ravel(value).astype(float).tolist()

    def shares(self, numbers: list[float]) -> Iterator[tuple["Layout", list[float]]]:
        start = 0
        for part in self.parts:
            yield part, numbers[start : start + len(part.numbers)]
            start += len(part.numbers)

    def arranged(self, numbers: list[float]) -> Any:
        """Put any numbers in this layout, with a named tuple in place of each law."""
        if self.is_array:
            return np.reshape(numbers, self.shape)[()]
        parts = (part.arranged(share) for part, share in self.shares(numbers))
        return record(self.fields, parts) if self.fields else tuple(parts)

    def rebuilt(self, numbers: list[float]) -> Any:
        """Return the parameter with other numbers. Invalid ones may raise `ValueError`."""
        if numbers == self.numbers:
            return self.value  # Freezing can be costly.
        if self.is_array:
            return np.array(numbers).reshape(self.shape) if self.shape else numbers[0]
        parts = [part.rebuilt(share) for part, share in self.shares(numbers)]
        if isinstance(self.value, rv_torus_frozen):
            return type(self.value)(self.value._window, *parts)  # type: ignore[call-arg]
        return self.value.dist(*parts) if self.fields else parts


def estimated(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    """Return the working scale of each number that `fit` estimated, given its options.

    Signs are chosen rather than estimated, and are not among them.
    """
    if isinstance(law, rv_torus_frozen):
        return _FAMILIES[law._name](law, options)
    family, values = law.dist, _parameters(law)
    *names, _, _ = values
    *shapes, _, unit = map(float, values.values())
    held_shapes, *held = fixed_parameters(
        names, (), {k: options[k] for k in {*options} - {"method"}}
    )
    if isinstance(law, rv_circular_frozen):
        found = [
            *probing.of_shapes(family, shapes),
            probing.direction(unit * family._window.period),
        ]
        # The scale is never estimated, and a uniform law has no direction to estimate.
        known = None not in held_shapes and not law.mean_resultant_length()
        held = [0.0 if known else held[0]]
    else:
        found = [*probing.probed_each(family._argcheck, shapes), Scale(reach=unit), scales.POSITIVE]
    free = (value is None for value in (*held_shapes, *held))
    return {name: s for name, s, is_free in zip(values, found, free, strict=False) if is_free}


def _within(name: str, law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    return {f"{name}.{label}": scale for label, scale in estimated(law, options).items()}


def _pair(name: str, scale: Scale, held: Any = None) -> dict[str, Scale]:
    return {f"{name}[{j}]": scale for j in (0, 1) if held is None or list(held)[j] is None}


def _kato_pewsey(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    mu = _pair("mu", probing.direction(law._window.period), options.get("fmu"))
    xi = _pair("xi", scales.LENGTH, options.get("fxi"))
    rho = {"rho": scales.CORRELATION} if options.get("frho") is None else {}
    # A marginal that is held uniform has no direction, except as a lag behind the other.
    uniform = [f"mu[{j}]" for j in (0, 1) if f"xi[{j}]" not in xi and not law.xi[j]]
    if not rho and not law.rho:
        mu = {label: scale for label, scale in mu.items() if label not in uniform}
    elif len(uniform) == len(mu) == 2:
        del mu["mu[0]"]
    return mu | xi | rho


def _bivariate_vonmises(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    places = np.ndindex(2, 2) if options.get("model") == "full" else [(1, 1)]
    interaction = {f"interaction{list(place)}": scales.COUPLING for place in places}
    mu = _pair("mu", probing.direction(law._window.period))
    return mu | _pair("kappa", scales.KAPPA) | interaction


def _wehrly_johnson(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    return _within("binding", law.binding, {})


def _trivariate(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    return {name: scales.size(getattr(law, name)) for name in law._parameters}


def _torus_copula(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    pairs = itertools.combinations(range(law.dim), 2)
    return {f"rho{list(pair)}": Scale(low=-0.5, high=0.5, reach=0.1) for pair in pairs}


def _joint(law: Any, options: Mapping[str, Any]) -> dict[str, Scale]:
    found = _within("copula", law.copula, {})
    for j, (family, own) in enumerate(marginal_entries(options["marginal_families"], law.dim)):
        if isinstance(family, rv_continuous):
            found |= _within(f"marginals[{j}]", law.marginals[j], own)
    if law.copula._name != "wehrly_johnson_copula":  # Whose binding law has the lag.
        found |= {f"offsets[{j}]": probing.direction(TAU) for j in range(1, law.dim)}
    return found


_FAMILIES = {
    "torus_copula": _torus_copula,
    "torus_joint": _joint,
    "kato_pewsey": _kato_pewsey,
    "bivariate_vonmises": _bivariate_vonmises,
    "wehrly_johnson_copula": _wehrly_johnson,
    "trivariate_copula": _trivariate,
}


def copies(names: list[str], labels: list[str], options: Mapping[str, Any]) -> Real:
    """Return the places in `names` that take an estimated number, and its place in `labels`."""
    sources = {name: name for name in labels}
    if options.get("model") == "cosine":
        sources["interaction[0, 0]"] = "interaction[1, 1]"
    sources |= {re.sub(r"rho\[(\d+), (\d+)", r"rho[\2, \1", name): name for name in labels}
    place, index = ({name: i for i, name in enumerate(among)} for among in (names, labels))
    pairs = [(place[name], index[source]) for name, source in sources.items()]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T
