"""Timing the stages of a search, for the log and the metrics."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Threads that serve a request inherit its context, and so share its dictionary.
_seconds: ContextVar[defaultdict[str, float] | None] = ContextVar("stages", default=None)


@contextmanager
def timing_stages() -> Iterator[dict[str, float]]:
    """Give the seconds spent in each stage within this block, by name."""
    seconds: defaultdict[str, float] = defaultdict(float)
    before = _seconds.set(seconds)
    try:
        yield seconds
    finally:
        _seconds.reset(before)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Time a block, or as a decorator a function. It includes any stages inside it."""
    started = time.perf_counter()
    try:
        yield
    finally:
        if (seconds := _seconds.get()) is not None:
            seconds[name] += time.perf_counter() - started
