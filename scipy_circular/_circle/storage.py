"""How families and laws on the circle are pickled."""

from typing import Any, Self, cast

from .._core.storage import (
    Call,
    Stored,
    exported_family,
    is_ours,
    own_attributes,
    own_seed,
    public,
)


class StoredFamily(Stored):
    """Ours is stored by its name or its call. A user's is its class, options and attributes."""

    # The attributes that `rv_circular`'s constructor sets, and that constructor.
    _inherited: frozenset[str]
    _set_up: Any

    def _origin(self) -> Call | None:
        return self._made_by or exported_family(self)

    def _needs_call(self) -> bool:
        return is_ours(type(self)) and self._origin() is None

    def _call(self: Any) -> Any:
        if (origin := self._origin()) is None:
            return None
        family = origin.on(*self._window.ends)
        return family.centred() if self._window.follows_loc else family

    def __getstate__(self: Any) -> dict[str, Any]:
        own = own_attributes(self, self._inherited) | {"random_state": own_seed(self)}
        if self._origin() is not None:
            return public(own) | {"name": self.name}
        low, high = self._home_window.ends
        options = {"a": low, "b": high, "name": self.name, "shapes": self.shapes}
        options |= {"momtype": self.moment_type, "xtol": self.xtol, "badvalue": self.badvalue}
        window = {"window": self._window.ends, "centred": self._window.follows_loc}
        return own | {"rv_circular": options | window}

    def __setstate__(self: Any, state: dict[str, Any]) -> None:
        own = dict(state)
        if "rv_circular" in own:
            # A subclass's constructor may take any arguments, so only what it set is restored.
            options = dict(own.pop("rv_circular"))
            ends, centred = options.pop("window"), options.pop("centred")
            vars(self).update(own)
            vars(self).pop("random_state")
            self._set_up(**options)
            family = self.on(*ends)
            vars(self).update(vars(family.centred() if centred else family))
            own = {"random_state": own["random_state"]}
        super().__setstate__(own)


class StoredLaw(Stored):
    """A call of its family; or the call that made it, if the family has no name."""

    def _needs_call(self: Any) -> bool:
        return bool(self.dist._needs_call())

    def _remember(self: Any, call: Call) -> None:
        self._made_by = call
        self.dist._remember(call.dist)

    def _call(self: Any) -> Any:
        return self._made_by or Call(self.dist, *self.args, **self.kwds)

    def __getstate__(self) -> dict[str, Any]:
        own = public(own_attributes(self, ("args", "kwds", "dist", "a", "b")))
        return own | {"random_state": own_seed(self)}

    def __copy__(self) -> Self:
        other: Any = super().__copy__()
        other.dist = other.dist._clone()  # It holds the random state.
        return cast("Self", other)
