"""Loading on first use, once, whichever thread asks first."""

import threading
from collections.abc import Callable
from functools import cache
from typing import TypeVar

T = TypeVar("T")


def once(load: Callable[[], T]) -> Callable[[], T]:
    """Wrap `load` so that every call returns the result of its first successful run."""
    lock, cached = threading.Lock(), cache(load)

    def get() -> T:
        with lock:
            return cached()

    return get
