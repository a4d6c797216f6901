"""What "Keep offline" stores on the device. Any thread may use it, but not the UI's: it is slow."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from threading import RLock
from typing import TypeVar

from cattrs.preconf.json import make_converter

from scenesift_client.api import ConceptScore, Feedback, Photo, Question
from scenesift_client.app.state.outbox import open_database
from scenesift_client.app.state.viewport import Viewport

T = TypeVar("T")

_converter = make_converter()


@dataclass(frozen=True)
class KeptSearch:
    """`photos` are its results, best first. `tiles` name the pictures of its map."""

    name: str
    title: str
    q: str
    like: Photo | None
    incident: str | None
    view: Viewport
    photos: tuple[int, ...]
    total: int
    tiles: tuple[str, ...]
    kept_at: datetime
    complete: bool = False


@dataclass(frozen=True)
class KeptPhoto:
    """`scores` is None until the photo's turn comes. `verdicts` are by query, newest last."""

    photo: Photo
    scores: tuple[ConceptScore, ...] | None = None
    questions: tuple[Question, ...] = ()
    answered: tuple[str, ...] = ()
    verdicts: tuple[tuple[str, Feedback], ...] = ()
    fresh: bool = False


class Shelf:
    """`searches` and `photos` are replaced whole, so readers need no lock."""

    def __init__(self, folder: Path | None) -> None:
        self._lock = RLock()
        self._database = open_database(folder, "kept.sqlite")
        self._database.executescript("""
            PRAGMA auto_vacuum = FULL;
            CREATE TABLE IF NOT EXISTS searches (name PRIMARY KEY, body);
            CREATE TABLE IF NOT EXISTS photos (id INTEGER PRIMARY KEY, body);
            CREATE TABLE IF NOT EXISTS pictures (name PRIMARY KEY, owner, data);
            CREATE INDEX IF NOT EXISTS pictures_by_owner ON pictures (owner);
            CREATE TABLE IF NOT EXISTS facts (name PRIMARY KEY, body);
        """)
        self.searches = self._read("searches", KeptSearch)
        self._facts = dict(self._database.execute("SELECT name, body FROM facts"))
        self._photos: dict[int, KeptPhoto] | None = None
        self.used_bytes = 0
        self._measure()

    @property
    def photos(self) -> dict[int, KeptPhoto]:
        with self._lock:
            if self._photos is None:
                self._photos = {kept.photo.id: kept for kept in self._read("photos", KeptPhoto)}
            return self._photos

    def fact(self, name: str, kind: type[T]) -> T | None:
        return _converter.loads(self._facts[name], kind) if name in self._facts else None

    def note(self, name: str, fact: object) -> None:
        if (body := _converter.dumps(fact)) != self._facts.get(name):
            with self._lock, self._database as database:
                database.execute("REPLACE INTO facts VALUES (?, ?)", (name, body))
                self._facts[name] = body

    def picture(self, name: str) -> bytes | None:
        with self._lock:
            found = self._database.execute("SELECT data FROM pictures WHERE name = ?", (name,))
            return next((data for (data,) in found.fetchall()), None)

    def put_search(self, search: KeptSearch, photos: Iterable[KeptPhoto]) -> None:
        """Store it, in place of any of the same name."""
        with self._lock, self._database:
            self._put_photos(photos)
            self._arrange([search, *(kept for kept in self.searches if kept.name != search.name)])

    def finish(self, search: KeptSearch) -> None:
        with self._lock, self._database:
            done = (search.name, search.kept_at)
            self._arrange(
                replace(kept, complete=True) if (kept.name, kept.kept_at) == done else kept
                for kept in self.searches
            )

    def put_tile(self, name: str, data: bytes) -> None:
        with self._lock, self._database:
            if any(name in search.tiles for search in self.searches):
                self._put_pictures(name, {name: data})

    def change_photo(
        self,
        photo_id: int,
        change: Callable[[KeptPhoto], KeptPhoto],
        pictures: dict[str, bytes] | None = None,
    ) -> None:
        """A photo that has left the shelf meanwhile stays off it."""
        with self._lock, self._database:
            if kept := self.photos.get(photo_id):
                self._put_photos([change(kept)])
                self._put_pictures(photo_id, pictures or {})

    def remove_search(self, name: str) -> None:
        with self._lock, self._database:
            self._arrange(search for search in self.searches if search.name != name)
        self._measure()

    def remove_photos(self, ids: Collection[int]) -> None:
        with self._lock, self._database:
            if any(photo_id in self.photos for photo_id in ids):
                self._arrange(_without(search, ids) for search in self.searches)
        self._measure()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _read(self, table: str, kind: type[T]) -> list[T]:
        rows = self._database.execute(f"SELECT body FROM {table} ORDER BY rowid")
        return [_converter.loads(body, kind) for (body,) in rows]

    def _put_photos(self, photos: Iterable[KeptPhoto]) -> None:
        added = {kept.photo.id: kept for kept in photos}
        rows = [(photo_id, _converter.dumps(kept)) for photo_id, kept in added.items()]
        self._database.executemany("REPLACE INTO photos VALUES (?, ?)", rows)
        self._photos = self.photos | added

    def _put_pictures(self, owner: int | str, pictures: dict[str, bytes]) -> None:
        rows = [(name, owner, data) for name, data in pictures.items()]
        self._database.executemany("REPLACE INTO pictures VALUES (?, ?, ?)", rows)
        self._measure()

    def _arrange(self, searches: Iterable[KeptSearch]) -> None:
        """Make these the searches, and drop whatever none of them needs."""
        database, searches = self._database, list(searches)
        needed = {owner for search in searches for owner in (*search.photos, *search.tiles)}
        owners = [owner for (owner,) in database.execute("SELECT DISTINCT owner FROM pictures")]
        spare = [(owner,) for owner in {*owners, *self.photos} - needed]
        database.executemany("DELETE FROM pictures WHERE owner = ?", spare)
        database.executemany("DELETE FROM photos WHERE id = ?", spare)
        database.execute("DELETE FROM searches")
        rows = [(search.name, _converter.dumps(search)) for search in searches]
        database.executemany("INSERT INTO searches VALUES (?, ?)", rows)
        self.searches = searches
        self._photos = {id_: kept for id_, kept in self.photos.items() if id_ in needed}

    def _measure(self) -> None:
        with self._lock:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ((self.used_bytes,),) = self._database.execute(size).fetchall()


def _without(search: KeptSearch, ids: Collection[int]) -> KeptSearch:
    left = tuple(photo_id for photo_id in search.photos if photo_id not in ids)
    return replace(search, photos=left, total=search.total - len(search.photos) + len(left))
