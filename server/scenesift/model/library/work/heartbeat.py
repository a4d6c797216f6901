"""Keeping the lease on a batch of files for as long as reading them makes progress.

A long clip on a slow card takes longer than a lease. A reader that hangs stops beating.
"""

import time

from scenesift.model.library.database import Database
from scenesift.model.library.work import tasks

RENEWAL_SECONDS = 30

_last_renewal = time.monotonic()


def last_renewal() -> float:
    """On the monotonic clock."""
    return _last_renewal


def beat(database: Database) -> None:
    """Call this often, outside any transaction."""
    global _last_renewal
    if time.monotonic() - _last_renewal >= RENEWAL_SECONDS:
        _last_renewal = time.monotonic()
        with database.writing() as db:
            tasks.renew(db, tasks.Kind.READ)
