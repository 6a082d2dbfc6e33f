"""How families and laws on the torus are pickled."""

import copy
from typing import Any

from .._core.storage import (
    Call,
    Stored,
    exported,
    exported_family,
    is_ours,
    needs_call,
    own_attributes,
    own_seed,
    public,
    remember,
)


class StoredFamily(Stored):
    """Ours is stored by its name or its call. A user's is its class and its attributes."""

    # The constructor of `rv_torus`.
    _set_up: Any

    def _origin(self) -> Call | None:
        return self._made_by or exported_family(self)

    def _needs_call(self) -> bool:
        return is_ours(type(self)) and self._origin() is None

    def _is_moved(self: Any) -> bool:
        """Tell whether `on` has made it differ from the family as it is exported."""
        return bool(self._window.ends != self._frozen._home.ends)

    def _call(self: Any) -> Any:
        if (origin := self._origin()) is None:
            return None
        return origin.on(*self._window.ends) if self._is_moved() else Call(copy.copy, origin)

    def __getstate__(self: Any) -> dict[str, Any]:
        own = own_attributes(self, ("_frozen", "_window", "_random_state"))
        own["random_state"] = own_seed(self)
        if self._origin() is not None:
            return public(own)
        return own | {"rv_torus": {"window": self._window.ends}}

    def __setstate__(self: Any, state: dict[str, Any]) -> None:
        own = dict(state)
        if "rv_torus" in own:
            # A subclass's constructor may take any arguments, so only what it set is restored.
            ends, seed = own.pop("rv_torus")["window"], own.pop("random_state")
            vars(self).update(own)
            self._set_up(seed, name=own["name"])
            vars(self).update(vars(self.on(*ends)))
        else:
            super().__setstate__(own)


class StoredLaw(Stored):
    """A call of its family; or the call that made it, if it has no parameters to give."""

    _parameters: tuple[str, ...]

    def _family(self: Any) -> Any:
        """Refer to the family that takes this law's parameters as they are."""
        return exported(self._name).on(*self._window.ends)

    def _needs_call(self) -> bool:
        if not self._parameters:
            return self._made_by is None
        return any(needs_call(getattr(self, name)) for name in self._parameters)

    def _remember(self, call: Call) -> None:
        self._made_by = call
        for name in self._parameters:  # Such as the binding law of a copula's pair.
            if needs_call(part := getattr(self, name)):
                remember(part, getattr(call, name))

    def _call(self: Any) -> Any:
        if self._parameters:
            return self._family()(**self._arguments())
        # `on` copies the call along with the rest, and leaves all circles in one window.
        windows = {window.ends for window in self._windows() if window}
        return self._made_by.on(*windows.pop()) if len(windows) == 1 else self._made_by

    def __getstate__(self) -> dict[str, Any]:
        return public(own_attributes(self, ("dim", "function"))) | {"random_state": own_seed(self)}
