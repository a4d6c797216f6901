"""One API process's Prometheus metrics."""

import secrets
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from scenesift.model.library.database import Database
from scenesift.model.library.schema import Task
from scenesift.model.library.work.tasks import Kind

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class _Queue(Collector):
    """Read from the database at each scrape, so it covers every worker."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("scenesift_database_up", "Whether the database answers.")
        counted = select(Task.kind, func.count(), func.count(Task.failure)).group_by(Task.kind)
        try:
            with self._database.reading() as db:
                counts = {kind: (n - failed, failed) for kind, n, failed in db.execute(counted)}
        except OperationalError:
            up.add_metric([], 0)
            yield up
            return
        up.add_metric([], 1)
        depth = GaugeMetricFamily(
            "scenesift_queue_depth", "Background tasks still to do.", labels=["kind", "state"]
        )
        for kind in Kind:
            for state, count in zip(("pending", "failed"), counts.get(kind, (0, 0)), strict=True):
                depth.add_metric([kind.value, state], count)
        yield from (up, depth)


class Metrics:
    def __init__(self, database: Database) -> None:
        self.registry = registry = CollectorRegistry()
        registry.register(_Queue(database))
        ProcessCollector(registry=registry)
        # Processes that share an address would otherwise look like one counter that jumps about.
        # Containers can have the same host name and pid, so it is a random name.
        self._process = secrets.token_hex(4)
        self._requests = Counter(
            "scenesift_requests",
            "Requests answered.",
            ["process", "method", "route", "status"],
            registry=registry,
        )
        self._times = Histogram(
            "scenesift_request_seconds",
            "Time from a request's arrival to the end of its reply.",
            ["process", "method", "route"],
            registry=registry,
            buckets=_SECONDS,
        )
        self._stages = Histogram(
            "scenesift_search_stage_seconds",
            "Time that a request spent in one stage of searching.",
            ["process", "stage"],
            registry=registry,
            buckets=_SECONDS,
        )

    def count(
        self, method: str, route: str, status: int, seconds: float, stages: Mapping[str, float]
    ) -> None:
        self._requests.labels(self._process, method, route, status).inc()
        self._times.labels(self._process, method, route).observe(seconds)
        for stage, stage_seconds in stages.items():
            self._stages.labels(self._process, stage).observe(stage_seconds)
