"""The background worker.

The database says what is still to do. Huey carries only a nudge to do one batch of it, so a nudge
that is lost or doubled does no harm, and a sweep sends another whenever work is due.
"""

import faulthandler
import logging
import os
import time
from contextlib import suppress
from typing import Any

from huey import PostgresHuey, SqliteHuey, crontab
from huey.consumer import ConsumerStopped
from huey.serializer import JSONSerializer

from scenesift.controller.batches import Batches
from scenesift.controller.encoder import load_features
from scenesift.model.library import heartbeat, tasks
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.replies import forget_old_replies
from scenesift.model.library.tasks import Kind
from scenesift.model.retrieval.rankings import Rankings
from scenesift.settings import Settings

logger = logging.getLogger(__name__)


def _open_queue(settings: Settings, library: Library) -> Any:
    options = {"results": False, "serializer": JSONSerializer()}
    # Taking a writer's turn keeps two workers from creating the queue's tables at once.
    with library.database.writing():
        if library.database.is_sqlite:
            return SqliteHuey(filename=str(settings.home / "queue.db"), fsync=False, **options)
        address = library.database.address.set(drivername="postgresql")
        return PostgresHuey(dsn=address.render_as_string(hide_password=False), **options)


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._library = library = open_library(settings)
        self._batches = Batches(library, load_features(settings))
        # When each running batch began. One of a kind runs at a time, so a crash has few suspects.
        self._running: dict[Kind, float] = {}
        self._huey = _open_queue(settings, library)
        self._nudge = self._huey.task(name="run_batch")(lambda kind: self._run_batch(Kind(kind)))
        self._huey.periodic_task(crontab(), name="tidy")(lambda: self._tidy())

    def run(self) -> None:
        """Work until SIGTERM or Ctrl-C."""
        consumer = self._huey.create_consumer(
            workers=len(Kind),
            initial_delay=0.05,
            max_delay=0.2,
            graceful_signal="TERM",
            shutdown_timeout=3,
        )
        consumer.start()
        with suppress(ConsumerStopped):
            while True:
                self._put_off_the_watchdog()
                try:
                    self._sweep()
                except Exception as error:
                    logger.warning("Cannot look for work: %s", error)
                    consumer.stop_flag.wait(2)
                consumer.loop()
        with self._library.database.writing() as db:
            tasks.release(db)

    def _put_off_the_watchdog(self) -> None:
        """End the process if a batch outlasts its lease, since a hung thread cannot be stopped."""
        running = self._running.copy()
        if Kind.READ in running:
            running[Kind.READ] = max(running[Kind.READ], heartbeat.last_renewal())
        oldest = min(running.values(), default=time.monotonic())
        left_seconds = tasks.LEASE.total_seconds() - (time.monotonic() - oldest)
        faulthandler.dump_traceback_later(max(left_seconds, 0.01), exit=True)

    def _run_batch(self, kind: Kind) -> None:
        started = time.monotonic()
        if self._running.setdefault(kind, started) is not started:
            return
        try:
            self._batches.run(kind)
        finally:
            del self._running[kind]
        # Waiting for the next sweep would leave the cores idle between batches.
        self._sweep()

    def _sweep(self) -> None:
        database = self._library.database
        with database.reading() as db:
            dead = tasks.dead_holders(db)
            due = [kind for kind in Kind if kind not in self._running and tasks.is_due(db, kind)]
        if dead:
            with database.writing() as db:
                tasks.expire(db, dead)
        queued = {task.args for task in self._huey.pending()} if due else set()
        for kind in due:
            if (kind.value,) not in queued:
                self._nudge(kind.value)

    def _tidy(self) -> None:
        Rankings(self._library.store).forget_old()
        with self._library.database.writing() as db:
            forget_old_replies(db)


def run_worker(settings: Settings) -> None:
    # Searches and the app come first on a shared machine.
    if hasattr(os, "nice"):
        os.nice(10)
    Worker(settings).run()
