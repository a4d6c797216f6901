"""Collecting timings and other figures by name."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median


class Stopwatch:
    def __init__(self) -> None:
        self.times_ms: defaultdict[str, list[float]] = defaultdict(list)
        self.figures: dict[str, float] = {}

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.times_ms[name].append((time.perf_counter() - started) * 1000)

    @property
    def median_ms(self) -> dict[str, float]:
        return {name: round(median(times), 2) for name, times in self.times_ms.items()}
