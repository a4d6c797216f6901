"""Changing photos by the thousand, where the ORM's tracking would cost more than the work."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import cast

from sqlalchemy import ColumnElement, bindparam, select, update
from sqlalchemy.orm import Session

from scenesift.model.library.schema import File, Photo

_COLUMNS = Photo.__table__.columns
_NAMES = _COLUMNS.keys()


class _PlainPhoto(SimpleNamespace):
    taken_at = Photo.taken_at


@contextmanager
def plain_photos(db: Session, wanted: ColumnElement[bool]) -> Iterator[list[Photo]]:
    """Lend stand-ins with a photo's columns and its file's name, then save what was set on them."""
    rows = db.execute(select(*_COLUMNS, File.filename).join(Photo.file).where(wanted))
    stored = [dict(zip(_NAMES, row, strict=False), file=row) for row in rows]
    photos = [_PlainPhoto(**each) for each in stored]
    yield cast(list[Photo], photos)
    changes = [(old, new) for old, new in zip(stored, map(vars, photos), strict=True) if old != new]
    if names := [name for name in _NAMES if any(old[name] != new[name] for old, new in changes)]:
        values = [{name: new[name] for name in names} | {"key": new["id"]} for _, new in changes]
        db.connection().execute(update(Photo).where(Photo.id == bindparam("key")), values)
