"""What "Keep offline" stores on the device. Any thread may use it, but not the UI's: it is slow."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TypeVar

from cattrs import BaseValidationError
from cattrs.preconf.json import make_converter

from scenesift_client.api import ConceptScore, Feedback, Photo, Question, Region, Search
from scenesift_client.app.state import storage
from scenesift_client.app.state.map.viewport import Viewport

T = TypeVar("T")

_converter = make_converter()


@dataclass(frozen=True)
class KeptSearch:
    """`photos` are its results, best first. `tiles` name the pictures and coverage of its map."""

    name: str
    title: str
    parameters: dict[str, str]
    like: Photo | None
    view: Viewport
    photos: tuple[int, ...]
    total: int
    tiles: tuple[str, ...]
    kept_at: datetime
    map_version: str
    # The part of each frame that matched this search, where it was not the whole.
    regions: dict[int, Region] = field(default_factory=dict)
    complete: bool = False
    # Those of its earlier map, which stay until this one is complete.
    older_tiles: tuple[str, ...] = ()

    @property
    def held_tiles(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.tiles + self.older_tiles))

    @property
    def search(self) -> Search:
        return Search.from_parameters(self.parameters)

    @property
    def q(self) -> str:
        return self.parameters.get("q", "")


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
    """`searches` and `photos` are replaced whole, so readers need no lock.

    A file that proves to be damaged, at any time, is `set_aside`, and the shelf goes on empty.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.set_aside: Path | None = None
        self.searches: list[KeptSearch] = []
        self.used_bytes = 0
        self._facts: dict[str, str] = {}
        self._photos: dict[int, KeptPhoto] | None = None
        self._path, self._lock = folder and folder / "kept.sqlite", RLock()
        self._database = storage.connect(self._path)
        with self._using():
            self._load()

    @property
    def photos(self) -> dict[int, KeptPhoto]:
        with self._lock:
            if self._photos is None:
                with self._using():
                    kept = self._read("photos", KeptPhoto)
                    self._photos = {each.photo.id: each for each in kept}
            return self._photos or {}

    def fact(self, name: str, kind: type[T]) -> T | None:
        if body := self._facts.get(name):
            try:
                return _parse(body, kind)
            except sqlite3.DatabaseError:
                self._start_afresh()
        return None

    def knows(self, name: str) -> bool:
        return name in self._facts

    def note(self, name: str, fact: object) -> None:
        if (body := _converter.dumps(fact)) != self._facts.get(name):
            with self._using():
                self._database.execute("REPLACE INTO facts VALUES (?, ?)", (name, body))
                self._facts[name] = body

    def picture(self, name: str) -> bytes | None:
        found = []
        with self._using():
            select = "SELECT data FROM pictures WHERE name = ?"
            found = self._database.execute(select, (name,)).fetchall()
        return next((data for (data,) in found), None)

    def put_search(self, search: KeptSearch, photos: Iterable[KeptPhoto]) -> None:
        """Store it, in place of any of the same name."""
        with self._using():
            self._put_photos(photos)
            older = next(
                (kept.held_tiles for kept in self.searches if kept.name == search.name), ()
            )
            search = replace(search, older_tiles=older)
            self._arrange([search, *(kept for kept in self.searches if kept.name != search.name)])

    def finish(self, search: KeptSearch) -> None:
        with self._using():
            # If it was kept again meanwhile, or its map changed, there is more to fetch.
            self._arrange(
                replace(kept, complete=True, older_tiles=())
                if (kept.name, kept.tiles) == (search.name, search.tiles)
                else kept
                for kept in self.searches
            )

    def replace_map(self, name: str, tiles: tuple[str, ...], version: str) -> None:
        with self._using():
            new = partial(replace, tiles=tiles, map_version=version, complete=False)
            self._arrange(
                new(kept, older_tiles=kept.held_tiles) if kept.name == name else kept
                for kept in self.searches
            )

    def put_tile(self, name: str, data: bytes) -> None:
        with self._using():
            if any(name in search.tiles for search in self.searches):
                self._put_pictures(name, {name: data})

    def change_photo(
        self,
        photo_id: int,
        change: Callable[[KeptPhoto], KeptPhoto],
        pictures: dict[str, bytes] | None = None,
    ) -> None:
        """A photo that has left the shelf meanwhile stays off it."""
        with self._using():
            if kept := self.photos.get(photo_id):
                self._put_photos([change(kept)])
                self._put_pictures(photo_id, pictures or {})

    def remove_search(self, name: str) -> None:
        with self._using():
            self._arrange(search for search in self.searches if search.name != name)
        self._measure()

    def remove_photos(self, ids: Collection[int]) -> None:
        with self._using():
            if any(photo_id in self.photos for photo_id in ids):
                self._arrange(_without(search, ids) for search in self.searches)
        self._measure()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def _using(self) -> Iterator[None]:
        """Make one transaction, which damage to the file cuts short without an error."""
        with self._lock:
            database = self._database
            try:
                with database:
                    yield
            except (sqlite3.Error, UnicodeDecodeError) as error:
                if database is self._database:
                    if not storage.is_damage(error):
                        raise
                    self._start_afresh()

    def _start_afresh(self) -> None:
        with self._lock:
            self._database.close()
            self.set_aside = self._path and storage.set_aside(self._path)
            self._database, self._photos = storage.connect(self._path), None
            self._load()

    def _load(self) -> None:
        # What is deleted may be a flagged photo, so it is overwritten.
        self._database.executescript("""
            PRAGMA secure_delete = ON;
            PRAGMA auto_vacuum = FULL;
            CREATE TABLE IF NOT EXISTS searches (name PRIMARY KEY, body);
            CREATE TABLE IF NOT EXISTS photos (id INTEGER PRIMARY KEY, body);
            CREATE TABLE IF NOT EXISTS pictures (name PRIMARY KEY, owner, data);
            CREATE INDEX IF NOT EXISTS pictures_by_owner ON pictures (owner);
            CREATE TABLE IF NOT EXISTS facts (name PRIMARY KEY, body);
        """)
        self.searches = self._read("searches", KeptSearch)
        self._facts = dict(self._database.execute("SELECT name, body FROM facts"))
        self._measure()

    def _read(self, table: str, kind: type[T]) -> list[T]:
        rows = self._database.execute(f"SELECT body FROM {table} ORDER BY rowid")
        return [_parse(body, kind) for (body,) in rows]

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
        needed = {owner for search in searches for owner in (*search.photos, *search.held_tiles)}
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


def _parse(body: str, kind: type[T]) -> T:
    try:
        return _converter.loads(body, kind)
    except (ValueError, TypeError, BaseValidationError) as error:
        raise sqlite3.DatabaseError("A row is damaged.") from error


def _without(search: KeptSearch, ids: Collection[int]) -> KeptSearch:
    left = tuple(photo_id for photo_id in search.photos if photo_id not in ids)
    return replace(search, photos=left, total=search.total - len(search.photos) + len(left))
