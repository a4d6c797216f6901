"""Comparing the store with the records: what should be there, and what is there besides."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import IO

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError, UnavailableError
from scenesift.model.library.database import Database
from scenesift.model.library.library import Library
from scenesift.model.library.schema import File, Photo, picture_key
from scenesift.model.library.storage.store import Entry, Kind, Store

# A file is stored before its record commits. After this long no record is coming.
ABANDONED = timedelta(days=1)
KINDS: tuple[Kind, ...] = ("originals", "thumbnails")
KEY = re.compile(r"[0-9a-f]{64}(-\d+)?", re.ASCII)
CHUNK_BYTES = 4 * 1024**2
WRONG_DATABASE = (
    "This may be the wrong database for this store. Check SCENESIFT_DATABASE_URL, and that you are"
    " in the folder that has your .env."
)
_PAGE_PHOTOS = 1000


@dataclass(frozen=True)
class Needed:
    """A file that a photo's record refers to."""

    kind: Kind
    key: str
    photo_id: int
    filename: str

    def fault(self, what: str) -> str:
        return f"{self.kind}/{self.key[:2]}/{self.key} ({self.filename}) is {what}."


class LostFileError(Exception):
    """One stored file cannot be had. The message completes "It is …"."""


@contextmanager
def reading_from_store() -> Iterator[None]:
    """Tell the loss of one file from that of the whole store."""
    try:
        yield
    except (NotFoundError, FileNotFoundError) as error:
        raise LostFileError("missing") from error
    except ConnectionError:
        raise
    except OSError as error:
        # A decoder's errors are the ones with no code.
        cause = f"unreadable: {error.strerror}" if error.errno else "damaged"
        raise LostFileError(cause) from error


def needed_page(db: Session, *, after_photo: int) -> list[Needed]:
    """List the files of the next few photos, by id. A clip's original comes with its first."""
    query = select(Photo.id, Photo.offset_seconds, File.sha256, File.filename).join(File)
    rows = db.execute(query.where(Photo.id >= after_photo).order_by(Photo.id).limit(_PAGE_PHOTOS))
    page, previous = [], None
    for photo_id, offset_seconds, sha256, filename in rows:
        if photo_id > after_photo:
            if sha256 != previous:
                page.append(Needed("originals", sha256, photo_id, filename))
            key = picture_key(sha256, offset_seconds)
            page.append(Needed("thumbnails", key, photo_id, filename))
        previous = sha256
    return page


def all_needed(database: Database) -> Iterator[Needed]:
    """Hold no transaction while the caller works, and go on to photos that arrive meanwhile."""
    after_photo = 0
    while True:
        with database.reading() as db:
            page = needed_page(db, after_photo=after_photo)
        if not page:
            return
        yield from page
        after_photo = page[-1].photo_id


def is_recorded(db: Session, kind: Kind, key: str) -> bool:
    sha256 = key.partition("-")[0]
    offsets = db.scalars(select(Photo.offset_seconds).join(File).where(File.sha256 == sha256)).all()
    return any(kind == "originals" or picture_key(sha256, each) == key for each in offsets)


def is_still_needed(database: Database, needed: Needed) -> bool:
    """Tell a lost file from one whose photo was deleted since it was listed."""
    with database.reading() as db:
        return db.scalar(select(Photo.id).where(Photo.id == needed.photo_id)) is not None


def sha256_of(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(CHUNK_BYTES):
        digest.update(chunk)
    return digest.hexdigest()


def require_own_store(library: Library) -> None:
    """Keep a machine from joining a team's database and putting uploads where nobody finds them."""
    with library.database.reading() as db:
        oldest = db.scalars(select(File.sha256).order_by(File.id).limit(20)).all()
    if oldest and not any(map(library.store.has, oldest)):
        raise UnavailableError(
            f"This database's photos are not in {library.store.root}. Mount their store, or set"
            " SCENESIFT_STORAGE_URL to it."
        )


def sweep_drafts(store: Store) -> None:
    """Remove what killed processes were writing."""
    for entry in store.list_files("drafts"):
        if entry.age > ABANDONED:
            with suppress(FileNotFoundError):
                store.files.rm_file(entry.path)


def orphans(library: Library) -> Iterator[tuple[str, Entry]]:
    """Give each abandoned file that no record refers to, with its key.

    Nothing removes these unasked: beside the wrong database, every file would be one.
    """
    for prefix in (f"{number:02x}" for number in range(256)):
        found = [(k, e) for k in KINDS for e in library.store.list_files(f"{k}/{prefix}")]
        if not (old := [(kind, entry) for kind, entry in found if entry.age > ABANDONED]):
            continue
        query = select(File.sha256, Photo.offset_seconds).select_from(File).join(Photo)
        with library.database.reading() as db:
            rows = db.execute(query.where(File.sha256.startswith(prefix))).all()
        recorded = {("originals", sha256) for sha256, _ in rows}
        recorded |= {("thumbnails", picture_key(*row)) for row in rows}
        for kind, entry in old:
            key = entry.path.rpartition("/")[2]
            if KEY.fullmatch(key) and (kind, key) not in recorded:
                yield key, entry
