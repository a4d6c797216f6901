"""The background worker.

The database says what is still to do. Huey carries only a nudge to do one batch of it, so a nudge
that is lost or doubled does no harm, and a sweep sends another whenever work is due.
"""

import faulthandler
import gc
import logging
import math
import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from huey import PostgresHuey, SqliteHuey, crontab
from huey.consumer import ConsumerStopped
from huey.serializer import JSONSerializer

from scenesift.controller.encoder import load_features
from scenesift.controller.work import Work
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.people.replies import forget_old_replies
from scenesift.model.library.storage.stored_files import sweep_drafts
from scenesift.model.library.work import heartbeat, tasks
from scenesift.model.library.work.stranded import settle_stranded
from scenesift.model.library.work.tasks import Kind
from scenesift.model.retrieval.search.rankings import Rankings
from scenesift.settings import Settings
from scenesift.view.problems import explain

_RETRY_SECONDS = 2
# After an outage the other workers look dead, until they too have connected again.
_RECONNECTING_SECONDS = 3 * _RETRY_SECONDS
# Tiles would otherwise slow the next of a run of uploads, or the end of `scenesift import`.
_QUIET_BEFORE_TILES_SECONDS = 2

logger = logging.getLogger(__name__)
# During an outage each thread would log a traceback five times a second. The sweep says it once.
logging.getLogger("huey.consumer.Worker").addFilter(
    lambda record: record.msg != "Error reading from queue"
)


def _cause(error: Exception) -> str:
    problem = explain(error)
    return problem.detail if problem else repr(error)


def _open_queue(settings: Settings, library: Library) -> Any:
    options = {"results": False, "serializer": JSONSerializer()}
    # Taking a writer's turn keeps two workers from creating the queue's tables at once.
    with library.database.writing():
        if library.database.is_sqlite:
            return SqliteHuey(filename=str(settings.home / "queue.db"), fsync=False, **options)
        # As a URL, libpq would read its spaces otherwise than SQLAlchemy writes them.
        engine = library.database.engine
        return PostgresHuey(**engine.dialect.create_connect_args(engine.url)[1], **options)


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._library = library = open_library(settings)
        self._work = Work(library, load_features(settings), settings.closer_look_photos)
        # When each running batch began. One of a kind runs at a time, so a crash has few suspects.
        self._running: dict[Kind, float] = {}
        # Kinds whose batch ended without being able to say so in the database.
        self._unreleased: set[Kind] = set()
        self._last_outage = -math.inf
        self._last_busy = time.monotonic()
        self._huey = _open_queue(settings, library)
        self._nudge = self._huey.task(name="run_batch")(lambda kind: self._run_batch(Kind(kind)))
        self._huey.periodic_task(crontab(), name="tidy")(lambda: self._tidy())

    def run(self, heartbeat_file: Path | None) -> None:
        """Work until SIGTERM or Ctrl-C, touching the file while the database can be reached."""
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
                    self._release_dropped()
                    self._sweep()
                    if heartbeat_file:
                        heartbeat_file.touch()
                except Exception as error:
                    logger.warning("Cannot look for work: %s", _cause(error))
                    self._last_outage = time.monotonic()
                    consumer.stop_flag.wait(_RETRY_SECONDS)
                consumer.loop()
        # After Ctrl-C the parent sends this as well.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with self._library.database.writing() as db:
            tasks.release(db, Kind)

    def _put_off_the_watchdog(self) -> None:
        """End the process if a batch outlasts its lease, since a hung thread cannot be stopped."""
        running = {k: t for k, t in self._running.copy().items() if k not in self._unreleased}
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
            self._work.run(kind)
        except Exception as error:
            logger.warning("Could not %s a batch: %s", kind, _cause(error))
            self._unreleased.add(kind)
            return
        if kind != Kind.TILE:
            self._last_busy = time.monotonic()
        del self._running[kind]
        # Waiting for the next sweep would leave the cores idle between batches.
        with suppress(Exception):
            self._sweep()

    def _release_dropped(self) -> None:
        """Hand back what an outage interrupted, rather than wait for its lease to run out."""
        for kind in self._unreleased.copy():
            with self._library.database.writing() as db:
                tasks.release(db, [kind])
            self._unreleased.remove(kind)
            del self._running[kind]

    def _has_settled(self) -> bool:
        return time.monotonic() - self._last_outage > _RECONNECTING_SECONDS

    def _sweep(self) -> None:
        database, free = self._library.database, [k for k in Kind if k not in self._running]
        if self._running or time.monotonic() - self._last_busy < _QUIET_BEFORE_TILES_SECONDS:
            free = [kind for kind in free if kind != Kind.TILE]
        with database.reading() as db:
            dead = tasks.dead_holders(db) if self._has_settled() else []
            due = [kind for kind in free if tasks.is_due(db, kind)]
        if dead:
            with database.writing() as db:
                tasks.expire(db, dead)
        queued = {task.args for task in self._huey.pending()} if due else set()
        for kind in due:
            if (kind.value,) not in queued:
                self._nudge(kind.value)

    def _tidy(self) -> None:
        Rankings(self._library.store).forget_old()
        sweep_drafts(self._library.store)
        if self._has_settled():
            settle_stranded(self._library.database)
        with self._library.database.writing() as db:
            forget_old_replies(db)


def run_worker(settings: Settings, heartbeat_file: Path | None) -> None:
    # Searches and the app come first on a shared machine.
    if hasattr(os, "nice"):
        os.nice(10)
    worker = Worker(settings)
    # In bulk work the collector would go through every loaded module again and again.
    gc.freeze()
    worker.run(heartbeat_file)
