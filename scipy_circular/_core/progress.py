"""Progress of long work, shown by a user's callback such as `tqdm`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# Called as ``progress(steps, desc=text, total=count or None)``. It returns the same steps.
Progress = Callable[..., Iterable[Any]]

# Work nests deeply, as a mixture's search does inside a joint law inside a comparison.
_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_to(progress: Progress | None) -> Iterator[None]:
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def tracked[Step](steps: Iterable[Step], title: str, total: int | None) -> Iterable[Step]:
    progress = _progress.get()
    return steps if progress is None else progress(iter(steps), desc=title, total=total)
