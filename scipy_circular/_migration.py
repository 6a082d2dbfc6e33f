"""Pickles written by releases 0.1.0 and 0.1.1, which hold the private state of those releases.

That state is read into inert stand-ins. Each one that stood for a public object then becomes that
object, built through the public interface. Every private name below is one of those releases'.
"""

import copy
import inspect
import math
import operator
import os
import pickle
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import IO, Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from scipy import stats

from ._core.scipy_private import variable_recipe

# This package imports this module, so its names are looked up only when a pickle is loaded.
sc: Any = import_module(__package__)

TAU = 2.0 * math.pi
# The options of `estimate` that give what those releases always did.
_AS_RELEASED = {"dependence": "none", "weighting": "counts"}
_RESULTS = "Interval", "SignificanceResult", "Ranked", "GoodnessOfFitResult", "record"
# SciPy's random variables are rebuilt too, since it cannot read its earlier releases' state.
_VARIABLE_MODULES = "scipy.stats._distribution_infrastructure", "scipy.stats._new_distributions"
_VARIABLES = (
    *("Normal", "StandardNormal", "Uniform", "Logistic", "Mixture", "ShiftedScaledDistribution"),
    *("TruncatedDistribution", "FoldedDistribution", "OrderStatisticDistribution"),
)


class Old:
    """A stand-in for an instance of a private class, which only holds its attributes."""

    def __new__(cls, *_: Any) -> Any:
        return super().__new__(cls)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {"state": state})


@cache
def _stand_in(name: str) -> type:
    return type(name, (Old,), {})


def _kind(old: Any) -> str:
    return type(old).__name__


def _ends(window: Any) -> tuple[float, float]:
    return window.low, window.high


def _restored(kind: type, state: dict[str, Any]) -> Any:
    """Build an object from the state that its pickles hold today."""
    blank: Any = object.__new__(kind)
    blank.__setstate__(state)
    return blank


# The stand-in that each law on the torus was built from.
_former: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


# On the circle.


def _named_family(old: Any) -> Any:
    family = getattr(sc, _kind(old).removesuffix("_gen")).on(*_ends(old._window))
    family.name = old.name
    return family


def _users_family(state: dict[str, Any]) -> dict[str, Any]:
    """Convert the state of a user's subclass of `rv_circular` to today's."""
    low, high = _ends(state["_home_window"])
    options = {name: state[name] for name in ("name", "shapes", "xtol", "badvalue")}
    options |= {"a": low, "b": high, "momtype": state["moment_type"]}
    options |= {"window": _ends(state["_window"]), "centred": False}
    inherited = (
        "a b name shapes xtol badvalue moment_type numargs __doc__ _ctor_param _random_state "
        "_stats_has_moments _parse_arg_template _window _home_window _shape_names _law"
    )
    own = {name: value for name, value in state.items() if name not in inherited.split()}
    return own | {"rv_circular": options, "random_state": state["_random_state"]}


def _unnamed_family(old: Any, shapes: tuple[Any, ...] = ()) -> Any:
    home = _ends(old._home_window)
    if _kind(old._law) == "_Factory":
        family = _reweighted(old._law.tilted, shapes, home)
    else:
        family = _law(old._law.laws, bool(old.numargs), home).dist
    family = family.on(*_ends(old._window))
    family.name = old.name
    return family


def _law(olds: list[Any], is_array: bool, home: tuple[float, float]) -> Any:
    """Rebuild laws of one kind, of the angle from `loc`, as one frozen law in the window `home`."""
    first, kind = olds[0], _kind(olds[0])

    def each(read: Callable[[Any], Any]) -> Any:
        return np.array(list(map(read, olds))) if is_array else read(first)

    def inner(read: Callable[[Any], Any]) -> Any:
        return _law(list(map(read, olds)), is_array, home)

    if kind == "Sum":
        return inner(lambda old: old._terms[0]) + inner(lambda old: old._terms[1])
    if kind == "Multiple":
        return first._n * inner(lambda old: old._base)
    if kind == "MobiusImage":
        shrink, shear = each(lambda old: old._shrink), each(lambda old: old._shear)
        return _image(inner(lambda old: old._base), shrink, shear, home)
    if kind == "Wrapped":
        return sc.wrapped(first._line.law, 0.0, first._period).on(*home)
    if kind == "_TiltedLaw":
        values = np.transpose(each(lambda old: old.parameters))
        return _reweighted(first.tilted, tuple(values), home)(*values)
    if kind == "Uniform":
        return sc.circuniform().on(*home)
    if kind == "Cauchy":
        return sc.circcauchy(each(lambda old: old.xi)).on(*home)
    if kind in ("VonMises", "WrappedNormal"):
        family = sc.vonmises if kind == "VonMises" else sc.wrapnorm
        return family(each(lambda old: old.parameter)).on(*home)
    # The rest are densities, each a partial call of a function.
    function, (owner, _) = first._function.func.__name__, first._function.args
    if function == "_log_marginal":
        return _mardia_marginal(owner).on(*home)
    values = np.transpose(each(lambda old: old._function.args[1]))
    if function == "_with_shapes":
        return owner._distribution.on(-math.pi, math.pi)(*values).on(*home)
    copula = sc.torus_copula(owner.denominator.rho, 1.0).marginal(owner.kept)
    return copula.conditional(dict(enumerate([0.0, *values[1:]]))).on(*home)


def _image(law: Any, shrink: Any, shear: Any, home: tuple[float, float]) -> Any:
    """Return a law whose family is that of the image under t -> t/(shrink + shear t).

    That is how a contraction by k towards zero looks from some angle.
    """
    along, across = shrink - (1.0 + shear * shear) / shrink, -2.0 * shear
    # Seen from nearer its far pole it is an expansion, and the angle from that keeps more digits.
    sign = math.copysign(1.0, np.ravel(along)[0])
    half = 0.5 * float(np.hypot(along, across).max())
    k = (half + math.hypot(half, 1.0)) ** sign
    angle = np.arctan2(sign * across, sign * along) * ((home[1] - home[0]) / TAU)
    state = {"rotation": 0.0, "beta": complex(sign * half / (1.0 + math.hypot(half, 1.0)))}
    state |= {"source": 0.0, "contraction": k, "target": 0.0}
    turned = law.dist(*law.args, loc=angle)
    image = turned.transform(_restored(sc.Mobius, {**state, "window": home}))
    return image.dist(*image.args)


def _mardia_marginal(exponent: Any) -> Any:
    (_, second, b), (first, a, _), (c, _, d) = exponent
    kappa = max(-first - a, 0.0), max(-second - a, 0.0)
    return sc.bivariate_vonmises((0.0, 0.0), kappa, [[a, b], [c, d]]).marginal(0)


def _reweighted(tilted: Any, parameters: tuple[Any, ...], home: Any = None) -> Any:
    """Return the family of a joint law's conditional. Any valid shapes lead to it."""
    shapes = [np.ravel(value)[0] for value in parameters[:-1]] or [0.5] * tilted.rising.numargs
    copula = sc.wehrly_johnson_copula(tilted.rising(*shapes))
    marginal = tilted.flat.on(*home) if home else tilted.flat
    return sc.torus_joint(copula, [sc.circuniform(), marginal]).conditional({0: 0.0}).dist


def _variable(old: Any) -> Any:
    copula = sc.wehrly_johnson_copula(sc.circuniform())
    return sc.torus_joint(copula, [old.line.law] * 2).marginal(0).dist


def _frozen(old: Any) -> Any:
    family, args, kwds = old.state
    return family(*args, **kwds)


def _mobius(old: Any) -> Any:
    state = {"rotation": old._rotation, "beta": old._beta, "window": _ends(old._window)}
    state |= {"source": old._source, "contraction": old._k, "target": old._target}
    return _restored(sc.Mobius, state)


# On the torus.


def _torus_family(old: Any) -> Any:
    family = copy.copy(getattr(sc, _kind(old).removesuffix("_gen")))
    if _kind(old) != "torus_joint_gen" or vars(old).get("_moves_marginals"):
        family = family.on(*_ends(old._window))
    family.name = old.name
    return family


def _pair(family: Any, old: Any, *parameters: Any) -> Any:
    return family.on(0.0, old._given_period)(old._given_mu, *parameters).on(*_ends(old._window))


def _section(old: Any) -> Any:
    law = sc.torus_copula(old._denominator.rho, 1.0)
    law = law.conditional(old._given) if old._given else law
    return law.marginal([old._free.index(j) for j in old._shown]).on(*_ends(old._window))


def _joint(copula: Any, margins: list[Any]) -> Any:
    return sc.torus_joint(copula, *zip(*margins, strict=True))


def _joint_conditional(old: Any) -> Any:
    """Find a copula with the stored law of angles as a conditional, and condition a joint law."""
    angles = _former[old._angles]
    margins = [(m.law, m.sign, m.offset) for m in old._margins]
    if _kind(angles) == "Section":
        copula, given = sc.torus_copula(angles._denominator.rho, 1.0), angles._given
        shown = list(angles._shown)
    else:
        # A trivariate copula's couplings are proportional to psi/(1 - psi**2) of its pairs.
        psi = np.abs([*old._angles.xi, old._angles.rho])
        copula, given, shown = sc.trivariate_copula(*psi / (1.0 - psi * psi)), {0: 0.0}, [1, 2]
        lags = old._angles.mu - copula.conditional(given).mu
        margins = [(*m[:2], m[2] + lag) for m, lag in zip(margins, lags, strict=True)]
    # At 0, a uniform marginal gives the copula's angle as minus its offset.
    every = {j: (sc.circuniform(), 1, -given.get(j, 0.0)) for j in range(copula.dim)}
    every |= dict(zip(shown, margins, strict=True))
    law = _joint(copula, list(every.values())).conditional(dict.fromkeys(given, 0.0))
    free = [j for j in every if j not in given]
    return law.marginal([free.index(j) for j in shown])


# Results.


def _estimate(old: Any) -> Any:
    model, args = old._model, []
    family = model.family
    if _kind(model) == "TorusModel":
        # The title shows which arguments were passed by name.
        options = {k: v for k, v in model.options.items() if f"{k}=" in model.title}
        args = [value for name, value in model.options.items() if name not in options]
    elif "loc=" in model.title:
        family, options = old.dist, {}
    else:
        names = [*(f"f{i}" for i in range(len(model.fixed) - 1)), "floc"]
        options = {k: v for k, v in zip(names, model.fixed, strict=True) if v is not None}
        if not model.free:  # A uniform law's direction was fixed by the fit, not by its caller.
            del options["floc"]
        options |= {"fscale": model.scale, "method": "MM" if model.by_moments else "MLE"}
    options |= _AS_RELEASED
    options["resolution"] = 0.0 if old.resolution is None else old.resolution
    options["nan_policy"] = "propagate" if vars(model).get("spoiled") else "omit"
    call = {"family": family, "args": tuple(args), "options": options, "dtype": "<f8"}
    call["ranked"] = False
    return _restored(sc.Estimate, _public(old) | {"estimate": call})


def _public(old: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(old).items() if not name.startswith("_")}


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(
        ("vonmises_gen", "circcauchy_gen", "wrapcauchy_gen", "wrapnorm_gen", "circuniform_gen"),
        _named_family,
    ),
    "numerical_gen": _unnamed_family,
    "conditional_gen": lambda old, shapes=(): _reweighted(old.tilted, shapes),  # type: ignore[misc]
    "variable_gen": _variable,
    "rv_circular_frozen": _frozen,
    "cauchy_frozen": _frozen,
    "Mobius": _mobius,
    **dict.fromkeys(
        (
            "kato_pewsey_gen",
            "bivariate_vonmises_gen",
            "trivariate_copula_gen",
            "wehrly_johnson_copula_gen",
            "torus_copula_gen",
            "torus_joint_gen",
        ),
        _torus_family,
    ),
    "KatoPewsey": lambda old: _pair(sc.kato_pewsey, old, old._xi, old._rho),
    "BivariateVonMises": lambda old: _pair(
        sc.bivariate_vonmises, old, old._kappa, old._interaction
    ),
    "Trivariate": lambda old: sc.trivariate_copula(*old._opposite[::-1]).on(*_ends(old._window)),
    "WehrlyJohnson": lambda old: sc.wehrly_johnson_copula(old._given, old._q).on(
        *_ends(old._window)
    ),
    "TorusCopula": lambda old: sc.torus_copula(old._rho, old._c1).on(*_ends(old._window)),
    "Section": _section,
    "TorusJoint": lambda old: _joint(
        old._copula, [(m.law, m.sign, m.offset) for m in old._margins]
    ),
    "Joint": _joint_conditional,
    "Estimate": _estimate,
    "Comparison": lambda old: sc.Comparison(
        {row.name: row.estimate for row in old._rows}, old.failures, old.criterion
    ),
}


def _become(old: Any, *shapes: Any) -> None:
    """Turn a stand-in into its object in place, so that all that refers to it has the object."""
    new = copy.copy(_BUILDERS[_kind(old)](old, *shapes))
    former = object.__new__(type(old))
    vars(former).update(vars(old))
    if "_random_state" in vars(old):
        new.random_state = old._random_state
    if not hasattr(former, "_ctor_param"):  # Labels that the user attached.
        vars(new).update({k: v for k, v in _public(old).items() if k not in ("dim", "state")})
    old.__dict__, old.__class__ = vars(new), type(new)
    if isinstance(old, sc.rv_torus_frozen):
        _former[old] = former


def _needs_shapes(old: Any) -> bool:
    """Tell whether this is the family of a conditional, which waits for its law's parameters."""
    factory = vars(old).get("_law") if isinstance(old, Old) else None
    return isinstance(old, Old) and (
        _kind(old) == "conditional_gen" or _kind(factory) == "_Factory"
    )


# Only the unpickler that is written in Python lets a subclass see an object's state.
class _Unpickler(pickle._Unpickler):
    stack: list[Any]

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._waiting: list[Any] = []

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("scipy_circular._"):
            if name in _RESULTS:
                return getattr(sc.results, name)
            is_function = name in sc.__all__ and inspect.isfunction(getattr(sc, name))
            return getattr(sc, name) if is_function else _stand_in(name)
        if module in _VARIABLE_MODULES and name in _VARIABLES:
            return _stand_in(name)
        try:
            found = super().find_class(module, name)
        except ImportError, AttributeError:
            if module not in _VARIABLE_MODULES:
                raise
            return _stand_in(name)  # A part of a variable, which its recipe does not need.
        if found is getattr:  # This is how a bound method is stored.
            return lambda owner, key: None if isinstance(owner, Old) else getattr(owner, key)
        if name == "_reconstructor":  # And this an instance, before protocol 2.
            return lambda kind, *rest: kind() if issubclass(kind, Old) else found(kind, *rest)
        return found

    def load_build(self) -> None:
        instance, state = self.stack[-2:]
        fields = state if isinstance(state, dict) else {}
        if isinstance(instance, sc.rv_circular) and "_home_window" in fields:
            self.stack[-1] = _users_family(fields)
        elif _needs_shapes(fields.get("dist")) and "args" in fields:  # SciPy's frozen law.
            _become(fields["dist"], fields["args"])
        elif type(instance) is _stand_in("rv_circular_frozen") and _needs_shapes(state[0]):
            _become(state[0], state[1])
        super().load_build()  # type: ignore[misc]
        if _needs_shapes(instance):
            self._waiting.append(instance)
        elif isinstance(instance, Old) and _kind(instance) in _BUILDERS:
            _become(instance)
        elif isinstance(instance, Old) and _kind(instance) in _VARIABLES:
            new = variable_recipe(instance, stats, operator.call)
            instance.__dict__, instance.__class__ = vars(new), type(new)

    dispatch: ClassVar[Any] = pickle._Unpickler.dispatch | {pickle.BUILD[0]: load_build}

    def load(self) -> Any:
        loaded = super().load()
        for family in filter(_needs_shapes, self._waiting):
            _become(family)
        return loaded


def load_pickle(file: str | os.PathLike[str] | IO[bytes]) -> Any:
    """Load a pickle that any release of this package wrote.

    `pickle.load` is enough for those of 0.2.0 and later. This also opens those of 0.1.0 and 0.1.1,
    with the numbers that they had; store the result again to be done with it. As with any pickle,
    loading can run code, so open only files that you trust.

    Parameters
    ----------
    file : path or binary file
        For bytes, pass ``io.BytesIO(stored)``. A file is read up to the end of one pickle.

    Returns
    -------
    object
        What was stored: families, laws, maps and results, in any containers.

    Examples
    --------
    >>> import io, pickle, scipy_circular as sc
    >>> sc.load_pickle(io.BytesIO(pickle.dumps({"wind": sc.vonmises.on(0, 360)(4.0, loc=350)})))
    {'wind': vonmises.on(0, 360)(kappa=4.0, loc=350)}
    """
    if isinstance(file, str | os.PathLike):
        with open(file, "rb") as opened:
            return _Unpickler(opened).load()
    if not hasattr(file, "readline"):
        raise TypeError(
            f"file must be a path or a binary file, not {type(file).__name__}; for the bytes of a "
            "pickle, pass io.BytesIO(stored)"
        )
    return _Unpickler(file).load()
