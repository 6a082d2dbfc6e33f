"""Progress of long work, shown by a user's callback such as `tqdm`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .hints import Progress

# Work nests deeply, as a mixture's search does inside a joint law inside a comparison.
_progress: ContextVar[Progress] = ContextVar("progress", default=None)


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    """Pass long work through ``progress(steps, desc=, total=)``, which returns the same steps."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def tracked[Step](steps: Iterable[Step], title: str, total: int | None) -> Iterable[Step]:
    progress = _progress.get()
    return steps if progress is None else progress(iter(steps), desc=title, total=total)
