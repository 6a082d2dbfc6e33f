"""A pickle holds the public call that rebuilds an object, so moving a file cannot break one.

An exported family and its laws need nothing. Put `@remembered` on a function or method that builds
other laws, families or `Stored` results; list a named tuple or dataclass in `results.py`.
"""

import copy
import operator
import sys
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache, cached_property, partial, wraps
from importlib import import_module
from inspect import ismethod, signature
from types import FunctionType
from typing import Any, Self, TypeAliasType, cast

import numpy as np
from scipy import stats

from .scipy_private import check_random_state, rv_continuous_frozen, variable_recipe

_PACKAGE = "scipy_circular"


class Call:
    """A call that is put off until its pickle is loaded. Calls on it, and attributes, are too."""

    def __init__(self, function: Any, /, *args: Any, **kwds: Any) -> None:
        self._parts = function, args, kwds

    def __call__(self, /, *args: Any, **kwds: Any) -> Call:
        return Call(self, *args, **kwds)

    def __getattr__(self, name: str) -> Call:
        if name.startswith("_"):
            raise AttributeError(f"a stored call takes only public names, not {name}")
        return Call(getattr, self, name)

    def __deepcopy__(self, _: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        function, args, kwds = portable(self._parts)
        return partial(function, **kwds) if kwds else function, args


def exported(name: str, module: str = _PACKAGE) -> Call:
    """Refer to a module's attribute, whatever file defines it."""
    return Call(getattr, Call(import_module, module), name)


def find_export(matches: Callable[[Any], bool]) -> Call | None:
    """Refer to the first of our public objects that passes a test, if one does."""
    package = import_module(_PACKAGE)
    for name in package.__all__:
        if matches(getattr(package, name)):
            return exported(name)
    return None


def exported_family(family: Any) -> Call | None:
    """Refer to the family of the same class, if we export one."""
    kind: Any = type(family)
    return _exported_instance(kind)


@cache
def _exported_instance(kind: type) -> Call | None:
    return find_export(lambda found: type(found) is kind)


def is_ours(value: Any) -> bool:
    """Tell whether a module of ours defines a class."""
    return str(getattr(value, "__module__", "")).partition(".")[0] == _PACKAGE


def portable(value: Any) -> Any:
    """Swap our classes, and SciPy's laws, for calls by their public names."""
    if type(value) in (list, tuple):
        return type(value)(map(portable, value))
    if type(value) is dict:
        return {key: portable(item) for key, item in value.items()}
    if isinstance(value, Call | Stored):
        return value
    if hasattr(value, "iccdf") and not isinstance(value, type):
        return _portable_variable(value)
    if type(value) is rv_continuous_frozen:
        family = portable(value.dist)
        is_named = isinstance(family, Call | Stored)
        return Call(family, *value.args, **value.kwds) if is_named else value
    if isinstance(value, stats.rv_continuous):
        theirs = getattr(stats, value.name, None)
        same = type(theirs) is type(value) and own_seed(value) is None
        return exported(value.name, "scipy.stats") if same else value
    if isinstance(value, type) and is_ours(value):
        return find_export(lambda found: found is value) or value
    return value


def _portable_variable(variable: Any) -> Any:
    """SciPy's own pickles of these last for one release, and lose a Normal's parameters."""
    kind = type(variable)
    if kind.__module__.startswith("scipy."):
        if call := variable_recipe(variable, Call(import_module, "scipy.stats"), Call):
            return call
        if getattr(stats, kind.__name__, None) is kind:
            keys = signature(kind.__init__).parameters
            given = {key: getattr(variable, key) for key in keys if hasattr(variable, key)}
            return exported(kind.__name__, "scipy.stats")(**given)
    other = copy.copy(variable)  # Such as its exponential, which holds it.
    other.__dict__ = portable(vars(variable))
    for held in vars(other).values():
        if type(held) is dict and any(map(ismethod, held.values())):
            held.clear()  # A cache of methods, which are bound to the original.
    return other


def own_seed(law: Any) -> Any:
    """Return an object's source of draws, or None if it follows NumPy's global one."""
    source = getattr(law, "random_state", None)
    return None if source is check_random_state(None) else source


def own_attributes(instance: Any, inherited: Container[str]) -> dict[str, Any]:
    """Return what an instance holds beyond some attributes and its caches."""
    return {
        name: value
        for name, value in vars(instance).items()
        if name not in inherited
        and not isinstance(getattr(type(instance), name, None), cached_property)
    }


def public(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if not name.startswith("_")}


class Stored:
    """An object that pickles as a public call, and then the attributes in `__getstate__`."""

    _made_by: Call | None = None

    def _call(self) -> Call | None:
        """Return the call that makes a new object like this; None leaves all to its state."""
        return self._made_by

    def _needs_call(self) -> bool:
        """Tell whether only the call that made it can rebuild it, and that is not known yet."""
        is_built_from_state = type(self).__setstate__ is not Stored.__setstate__
        return not is_built_from_state and self._call() is None

    def _remember(self, call: Call) -> None:
        self._made_by = call

    def __reduce__(self) -> tuple[Any, ...]:
        call = self._call() or Call(object.__new__, type(self))
        return *call.__reduce__(), portable(self.__getstate__())

    def __getstate__(self) -> dict[str, Any]:
        return public(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    # Copies do not repeat the call, which may be costly.

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = object.__new__(type(self))
        vars(other).update(copy.deepcopy(vars(self), memo))
        return other


def needs_call(result: Any) -> bool:
    """Tell whether a law, or any in a sequence of them, must be told the call that made it."""
    if type(result) in (tuple, list):
        return any(map(needs_call, result))
    # SciPy's frozen laws leave it to their family, which may be ours.
    keeper = result if isinstance(result, Stored) else getattr(result, "dist", None)
    return isinstance(keeper, Stored) and keeper._needs_call()


def remember(result: Any, call: Call) -> None:
    if type(result) in (tuple, list):
        for index, part in enumerate(result):
            if needs_call(part):
                remember(part, Call(operator.getitem, call, index))
    elif isinstance(result, Stored):
        result._remember(call)
    else:
        result.dist._remember(call.dist)


def snapshot(value: Any) -> Any:
    """Copy what the caller could change later: arrays, containers, and a law's parameters."""
    if type(value) in (list, tuple):
        return type(value)(map(snapshot, value))
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    if isinstance(value, rv_continuous_frozen):
        law = copy.copy(value)
        law.args, law.kwds = snapshot(value.args), snapshot(value.kwds)
        return law
    is_array = hasattr(value, "__array__") and not isinstance(value, np.generic | type)
    return np.array(value, subok=True) if is_array else value


def remembered[Function: Callable[..., Any]](function: Function) -> Function:
    """Make a public function or method tell its result how it was called."""
    is_method = "." in function.__qualname__

    @wraps(function)
    def recording(*args: Any, **kwds: Any) -> Any:
        result = function(*args, **kwds)
        # A step on a law that has no call yet is part of a larger call, which will be remembered.
        if not needs_call(result) or needs_call((*args, *kwds.values())):
            return result
        given, options = snapshot(args), snapshot(kwds)
        if is_method:
            remember(result, Call(getattr, given[0], function.__name__)(*given[1:], **options))
        else:
            remember(result, exported(function.__name__)(*given, **options))
        return result

    return cast("Function", recording)


def publish(module: str) -> None:
    """Give what a public module exports that module's name, for pickles and signatures."""
    for name in sys.modules[module].__all__:
        found = getattr(sys.modules[module], name)
        if isinstance(found, type | FunctionType | TypeAliasType):
            # Methods follow their class, or doctest would skip them.
            for member in found, *_own_methods(found):
                member.__module__ = module  # type: ignore[misc]  # Writable for an alias too.


def _own_methods(kind: Any) -> Iterator[Any]:
    """Yield those that a class's body defines. What it only holds has a home elsewhere."""
    for member in vars(kind).values() if isinstance(kind, type) else ():
        function = member.func if isinstance(member, cached_property) else member
        if isinstance(function, FunctionType) and function.__qualname__.startswith(
            f"{kind.__name__}."
        ):
            yield member
