"""Keep a peer that crashes, hangs or eats memory from stopping a benchmark, or the machine."""

import multiprocessing
import sys
from collections.abc import Callable
from multiprocessing.pool import Pool
from typing import Any

MEMORY_LIMIT = 4 * 10**9


def limit_memory() -> None:
    """Make allocations fail beyond the limit, in this process and in those that it starts."""
    if sys.platform == "linux":  # Other systems do not enforce it.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if not 0 <= soft <= MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, hard))


def _context() -> Any:
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    # A process is replaced after every hang, and would spend seconds on these imports.
    multiprocessing.set_forkserver_preload(["scipy_circular", "pycircstat2.distributions"])
    return multiprocessing.get_context("forkserver")


class Guard:
    """A process to make calls in. `prepare` runs there first, with no limit on its time."""

    def __init__(self, prepare: Callable[[], object], patience: float) -> None:
        self._prepare, self._patience = prepare, patience
        self._pool: Pool | None = None

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """Return ``function(*args)``. If it crashes or takes too long, raise TimeoutError."""
        if self._pool is None:
            self._pool = _context().Pool(1, limit_memory)
            self._pool.apply_async(self._prepare).get(300)
        try:
            return self._pool.apply_async(function, args).get(self._patience)
        except multiprocessing.TimeoutError:
            self.close()
            raise TimeoutError from None

    def close(self) -> None:
        if self._pool is not None:
            self._pool.terminate()
            self._pool = None
