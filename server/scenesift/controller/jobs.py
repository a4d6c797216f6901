"""The background worker.

The database says what is still to do. Huey carries only a nudge to do one batch of it, so a nudge
that is lost or doubled does no harm, and a sweep sends another whenever work is due.
"""

import faulthandler
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from huey import PostgresHuey, SqliteHuey, crontab
from huey.consumer import ConsumerStopped
from huey.serializer import JSONSerializer

from scenesift.controller.encoder import load_encoder
from scenesift.model.library import tasks
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.reading import read_batch
from scenesift.model.library.replies import forget_old_replies
from scenesift.model.library.tasks import Kind
from scenesift.model.library.vectors import adopt_extractor, encode_batch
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
        encoder = load_encoder(settings)
        with library.database.writing() as db:
            adopt_extractor(db, encoder)
        self._jobs: dict[Kind, Callable[[], None]] = {
            Kind.READ: lambda: read_batch(library),
            Kind.ENCODE: lambda: encode_batch(library, encoder),
        }
        self._huey = _open_queue(settings, library)
        self._nudge = self._huey.task(name="run_batch")(lambda kind: self._run_batch(Kind(kind)))
        self._huey.periodic_task(crontab(), name="tidy")(lambda: self._tidy())

    def run(self) -> None:
        """Work until SIGTERM or Ctrl-C."""
        # One thread, because a batch uses every core itself, and a crash then has one suspect.
        consumer = self._huey.create_consumer(
            workers=1, initial_delay=0.02, max_delay=0.1, graceful_signal="TERM", shutdown_timeout=3
        )
        consumer.start()
        with suppress(ConsumerStopped):
            while True:
                try:
                    self._sweep()
                except Exception as error:
                    logger.warning("Cannot look for work: %s", error)
                    consumer.stop_flag.wait(2)
                consumer.loop()
        with self._library.database.writing() as db:
            tasks.release(db)

    def _run_batch(self, kind: Kind) -> None:
        # A thread that hangs inside a decoder cannot be stopped, so the whole process ends instead.
        faulthandler.dump_traceback_later(tasks.LEASE.total_seconds(), exit=True)
        try:
            self._jobs[kind]()
        finally:
            faulthandler.cancel_dump_traceback_later()

    def _sweep(self) -> None:
        database = self._library.database
        with database.reading() as db:
            dead = tasks.dead_holders(db)
            due = [kind for kind in Kind if tasks.is_due(db, kind)]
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
