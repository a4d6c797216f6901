"""Frozen rankings, and the cursors that page through them.

They are kept in the file store, so any process can continue one, and a search never waits for
its turn to write to the database.
"""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from scenesift.errors import ExpiredError, InvalidInputError
from scenesift.model.learning.pooling import Views
from scenesift.model.library.storage.store import Entry, Store
from scenesift.model.retrieval.memory.columns import Columns, Ids
from scenesift.model.retrieval.memory.scan import Scores

KEPT = timedelta(hours=12)
KEPT_BYTES = 1024**3

_ID_BITS = 28
# Times from the year 1425 to 2514 fit above the id in 63 bits.
_TIME_LIMIT_SECONDS = 2**34 - 1
_CURSOR = re.compile(r"([0-9a-f]{24})_(-?\d{1,19})", re.ASCII)


@dataclass(frozen=True)
class Ranking:
    """Photos in no order, each with a key that holds its id. The highest key ranks first."""

    keys: Ids
    scores: Scores | None
    searched: int
    # The view that each photo was scored by, and how many of `searched` have yet to be tiled.
    views: Views
    awaiting: int

    @property
    def ids(self) -> Ids:
        return self.keys & ((1 << _ID_BITS) - 1)

    def top(self, count: int, *, among: Ids | None = None) -> Ids:
        """Give the best of the ascending places in order, without sorting the rest."""
        keys = self.keys if among is None or len(among) == len(self.keys) else self.keys[among]
        # Partitioning the keys themselves is several times as fast as partitioning their places.
        lowest = np.partition(keys, -count)[-count] if len(keys) > count else keys.min(initial=0)
        best = np.flatnonzero(keys >= lowest)
        best = best[np.argsort(keys[best])[::-1]]
        return best if among is None else among[best]


def keys_by_score(ids: Ids, scores: Scores | Ids) -> Ids:
    return scores.astype(np.int64) << _ID_BITS | ids


def keys_by_time(ids: Ids, columns: Columns) -> Ids:
    """Rank the newest first, and undated photos last."""
    seconds = np.fmin(np.fmax(columns.seconds(ids), -_TIME_LIMIT_SECONDS), _TIME_LIMIT_SECONDS)
    return seconds.astype(np.int64) << _ID_BITS | ids


class Rankings:
    def __init__(self, store: Store) -> None:
        self._store, self._files = store, store.files
        self._folder = f"{store.root}/rankings"
        self._written_bytes = 0

    def freeze(self, ranking: Ranking) -> str:
        """Keep the ranking, and return its name. Equal rankings share a name and a file."""
        counts = len(ranking.keys), ranking.searched, ranking.awaiting
        header = json.dumps([*counts, ranking.scores is not None])
        scores = b"" if ranking.scores is None else ranking.scores.tobytes()
        parts = ranking.keys.tobytes(), scores, ranking.views.tobytes()
        content = b"".join([header.encode(), b"\n", *parts])
        name = hashlib.sha256(content).hexdigest()[:24]
        path = f"{self._folder}/{name}"
        # On a full disk the first page is still worth having; its cursor will count as expired.
        with suppress(OSError):
            if not self._is_fresh(path):
                self._store.write_unsynced(path, content)
                # Workers tidy on a timer, but a server may be running without one.
                self._written_bytes += len(content)
                if self._written_bytes > KEPT_BYTES / 4:
                    self._written_bytes = 0
                    self.forget_old()
        return name

    def _is_fresh(self, path: str) -> bool:
        try:
            return Entry.of(self._files.info(path)).age < KEPT / 2
        except FileNotFoundError:
            return False

    def thaw(self, name: str) -> Ranking:
        try:
            header, _, body = self._files.cat_file(f"{self._folder}/{name}").partition(b"\n")
            count, searched, awaiting, has_scores = json.loads(header)
            scores = np.frombuffer(body, np.int16, count, offset=8 * count) if has_scores else None
            views = np.frombuffer(body, np.uint8, count, offset=(10 if has_scores else 8) * count)
            return Ranking(np.frombuffer(body, np.int64, count), scores, searched, views, awaiting)
        except (FileNotFoundError, ValueError) as error:
            raise ExpiredError("This cursor has expired. Search again.") from error

    def forget_old(self) -> None:
        """Remove rankings past their time, and the oldest of the rest while they are too big."""
        total_bytes = 0
        for entry in sorted(self._store.list_files("rankings"), key=lambda entry: entry.age):
            total_bytes += entry.size_bytes
            if total_bytes > KEPT_BYTES or entry.age > KEPT:
                # Every worker tidies.
                with suppress(FileNotFoundError):
                    self._files.rm_file(entry.path)


def write_cursor(name: str, last_key: int) -> str:
    return f"{name}_{last_key}"


def read_cursor(cursor: str) -> tuple[str, int]:
    parts = _CURSOR.fullmatch(cursor)
    if parts is None:
        raise InvalidInputError("The cursor is not one that a search returned.")
    return parts[1], int(parts[2])
