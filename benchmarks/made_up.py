"""Growing a few real photos into a large made-up collection, straight in the database."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from sqlalchemy import insert, select, text
from sqlalchemy.orm import Session

from scenesift.controller.encoder import load_encoder
from scenesift.model.features.layers import Floats
from scenesift.model.library.changes import collection
from scenesift.model.library.content.vectors import STORED_TYPE, unpack
from scenesift.model.library.library import open_library
from scenesift.model.library.schema import (
    Base,
    Change,
    Concept,
    Feedback,
    File,
    Label,
    Photo,
    User,
    Vector,
)
from scenesift.model.library.words import searchable_words
from scenesift.model.retrieval.search.topics import concept_key, phrase_key
from scenesift.settings import Settings

FIRST_DAY, DAYS = datetime(2024, 5, 1), 14
SOUTH_WEST, NORTH_EAST, TOWNS = (28, -95), (33, -85), 200
PHOTOS_A_LABEL, PHOTOS_A_VERDICT = 100, 10
STAND_IN_BYTES = 2000

_BLOCK = 20_000
_CAPTIONS = ("Water over the road", "Roof torn off a school", "No damage seen", "Crew at a bridge")
_JUDGED_PHRASES, _USERS = 500, 19


def _add(db: Session, table: type[Base], rows: list[dict[str, Any]]) -> None:
    if rows:
        db.connection().execute(insert(table), rows)


@cache
def _tiny_jpeg() -> bytes:
    picture = BytesIO()
    Image.new("RGB", (64, 48)).save(picture, "JPEG")
    return picture.getvalue()


def _stand_in(photo_id: int) -> tuple[str, bytes]:
    content = (_tiny_jpeg() + b"%d" % photo_id).ljust(STAND_IN_BYTES, b"\0")
    return hashlib.sha256(content).hexdigest(), content


def store_stand_ins(settings: Settings, photo_ids: Iterable[int]) -> None:
    """Give these made-up photos a tiny thumbnail and original."""
    root = open_library(settings).store.root
    for sha256, content in map(_stand_in, photo_ids):
        for kind in ("thumbnails", "originals"):
            path = Path(root, kind, sha256[:2], sha256)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


@cache
def _words(caption: str | None, town: int) -> str:
    return searchable_words([caption], [f"Town {town}"])


def _photo(number: int, count: int, town: int, position: list[float]) -> dict[str, Any]:
    caption = None if number % 5 else _CAPTIONS[number // 5 % len(_CAPTIONS)]
    return {
        **dict.fromkeys(("id", "file_id", "encoded_number"), number),
        "width": 640,
        "height": 480,
        "place": f"Town {town}",
        "description": caption,
        "local_time": FIRST_DAY + timedelta(days=DAYS * number / count),
        "utc_offset_seconds": -18000,
        "latitude": position[0],
        "longitude": position[1],
        "position_source": "camera",
        "words": f"dji {number % 10_000} jpg {_words(caption, town)}",
    }


def fill(settings: Settings, count: int) -> Floats:
    """Add photos whose vectors are mixed from the real ones, and return every vector by id."""
    database, encoder = open_library(settings).database, load_encoder(settings)
    random = np.random.default_rng(0)
    with database.reading() as db:
        real = unpack(db.scalars(select(Vector.data).order_by(Vector.photo_id)), encoder)
    vectors = np.zeros((max(count, len(real)) + 1, encoder.dimensions), np.float32)
    vectors[1 : len(real) + 1] = real
    towns = random.uniform(SOUTH_WEST, NORTH_EAST, (TOWNS, 2))
    file = {"filename": "DJI.JPG", "media_type": "image/jpeg", "size_bytes": STAND_IN_BYTES}
    for first in range(len(real) + 1, count + 1, _BLOCK):
        ids = range(first, min(first + _BLOCK, count + 1))
        picks = random.integers(len(real), size=(3, len(ids)))
        shares = random.uniform(0, 0.5, (2, len(ids), 1)).astype(np.float32)
        mixed = real[picks[0]] + shares[0] * real[picks[1]] + shares[1] * real[picks[2]]
        stored = (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).astype(STORED_TYPE)
        vectors[first : first + len(ids)] = stored
        town = random.integers(TOWNS, size=len(ids))
        positions = (towns[town] + random.normal(0, 0.02, (len(ids), 2))).tolist()
        where = zip(ids, town.tolist(), positions, strict=True)
        encoded = [{"photo_id": i, "data": v.tobytes()} for i, v in zip(ids, stored, strict=True)]
        with database.writing() as db:
            _add(db, File, [file | {"id": i, "sha256": _stand_in(i)[0]} for i in ids])
            _add(db, Photo, [_photo(i, count, near, at) for i, near, at in where])
            _add(db, Vector, [row | {"extractor": encoder.name} for row in encoded])
            _add(db, Change, [{"photo_id": i, "revision": 0} for i in ids])
    with database.writing() as db:
        collection(db).encoded_count = len(vectors) - 1
        if not database.is_sqlite:
            for table in ("files", "photos"):
                db.execute(text(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}"))
            db.execute(text("ANALYZE"))
    return vectors


def teach(settings: Settings, vectors: Floats, concepts: Sequence[str]) -> None:
    """Add labels on these concepts, and verdicts: a tenth on them, and the rest on phrases."""
    random, count = np.random.default_rng(1), len(vectors) - 1
    order = random.permutation(count) + 1
    labelled, judged = order[: count // PHOTOS_A_LABEL], order[-(count // PHOTOS_A_VERDICT) :]
    # A concept is taken to be present in the fifth of the photos that are most like its name.
    likeness = vectors @ load_encoder(settings).encode_texts(concepts).T
    present = (likeness > np.quantile(likeness, 0.8, axis=0)).tolist()
    with open_library(settings).database.writing() as db:
        ids = [db.scalars(select(Concept.id).filter_by(name=name)).one() for name in concepts]
        users = [User(name=f"analyst-{number}", role="analyst") for number in range(_USERS)]
        db.add_all(users)
        db.flush()
        labels, verdicts = [], []
        for photo in labelled.tolist():
            shown = present[photo][photo % len(ids)]
            about = {"photo_id": photo, "concept_id": ids[photo % len(ids)], "present": shown}
            labels.append(about | {"stated": shown, "answered": False})
        for number, photo in enumerate(judged.tolist()):
            column, q = photo % len(ids), f"thing {photo % _JUDGED_PHRASES}"
            shown = present[photo][column]
            topic = {"q": q, "query_key": phrase_key(q), "concept_ids": []}
            if number % 10 == 0:
                q, key = concepts[column], concept_key(ids[column])
                topic = {"q": q, "query_key": key, "concept_ids": [ids[column]]}
                about = {"photo_id": photo, "concept_id": ids[column], "present": shown}
                labels.append(about | {"stated": None, "answered": False})
            verdict = {"verdict": "up" if shown else "wrong", "user_id": users[number % _USERS].id}
            verdicts.append(topic | verdict | {"photo_id": photo})
        _add(db, Label, labels)
        _add(db, Feedback, verdicts)
