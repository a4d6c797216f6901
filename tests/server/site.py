"""The real API on a loopback port inside the test's process, with background work run by hand."""

import hashlib
import threading
from dataclasses import replace

import httpx
import numpy as np
import pytest
import uvicorn
from sqlalchemy import update

from scenesift.controller.api.app import create_app
from scenesift.controller.encoder import load_encoder, load_features
from scenesift.controller.serving import address_of, listen
from scenesift.controller.work import Work
from scenesift.model.library.content.encoding import announce_encoded
from scenesift.model.library.content.vectors import STORED_TYPE
from scenesift.model.library.importing import imports
from scenesift.model.library.importing.folders import list_files
from scenesift.model.library.people import accounts, tokens
from scenesift.model.library.people.accounts import Role
from scenesift.model.library.schema import File, Photo, Task, Vector
from scenesift.model.library.work import tasks
from scenesift_client.api import Client
from tests.pictures import jpeg
from tests.samples import SAMPLES, sample_jpeg

# For tests in which the choice of database plays no part.
on_one_database = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

_vectors = {}


class _Remembering:
    """The real encoder, which is shown each picture only once in a run."""

    def __init__(self, encoder):
        self._encoder = encoder

    def __getattr__(self, name):
        return getattr(self._encoder, name)

    def encode_pictures(self, pictures):
        keys = [
            (each.size, each.mode, hashlib.sha256(each.tobytes()).digest()) for each in pictures
        ]
        new = {key: each for key, each in zip(keys, pictures, strict=True) if key not in _vectors}
        _vectors.update(zip(new, self._encoder.encode_pictures([*new.values()]), strict=True))
        return np.array([_vectors[key] for key in keys], np.float32).reshape(-1, self.dimensions)


class Site:
    def __init__(self, settings):
        self.settings = settings
        self.app = create_app(settings)
        self.library = self.app.state.services.library
        self._seed = 0

    def __enter__(self):
        listener = listen("127.0.0.1", 0)
        self._server = uvicorn.Server(uvicorn.Config(self.app, log_config=None, access_log=False))
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        self.url, token = address_of(listener), self.settings.token_file.read_text()
        self.client = Client(self.url, token)
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60)
        return self

    def __exit__(self, *_):
        self.client.close()
        self.http.close()
        self._server.should_exit = True
        self._thread.join()
        self.library.database.engine.dispose()

    def token_for(self, name, role=Role.ANALYST):
        with self.library.database.writing() as db:
            user = accounts.named(db, name) or accounts.add_user(db, name, role=role)
            return tokens.issue(db, user)[1]

    def post(self, content, name="photo.jpg", headers=None, **fields):
        return self.http.post(
            "/photos", files={"file": (name, content)}, data=fields, headers=headers
        )

    def add(self, name="photo.jpg", *, fields=None, **tags):
        """Upload a new made-up picture with these EXIF tags, and return the photo."""
        self._seed += 1
        response = self.post(jpeg(seed=self._seed, **tags), name, **fields or {})
        assert response.status_code == 201, response.text
        return response.json()

    def add_samples(self):
        """Upload the real photos under names that say nothing, and map their own names to ids."""
        ids = {name: self.post(sample_jpeg(name)).json()["id"] for name in SAMPLES}
        self.work()
        return ids

    def add_many(self, count, *, position=lambda n: None):
        """Add records with random vectors, where a test needs more photos than it could encode."""
        encoder, random = load_encoder(self.settings), np.random.default_rng(self._seed)
        self._seed += 1
        photos = []
        with self.library.database.writing() as db:
            for n in range(count):
                file = File(
                    sha256=random.bytes(32).hex(), filename="x.jpg", size_bytes=1, media_type=""
                )
                photo = Photo(file=file, width=1, height=1, words="odd" if n % 2 else "even")
                if at := position(n):
                    photo.latitude, photo.longitude = map(float, at)
                    photo.place = getattr(self.library.places.nearest(*at), "name", None)
                photos.append(photo)
            db.add_all(photos)
            db.flush()
            for photo in photos:
                vector = encoder.centre + random.normal(0, 0.02, encoder.dimensions)
                data = vector.astype(STORED_TYPE).tobytes()
                db.add(Vector(photo_id=photo.id, extractor=encoder.name, data=data))
            announce_encoded(db, {photo.id for photo in photos})
        return [photo.id for photo in photos]

    def start_import(self, listing, incident=None):
        return imports.queue_import(self.library, listing, incident=incident)

    def import_paths(self, *paths, incident=None):
        return self.import_listing(list_files(paths), incident)

    def import_listing(self, listing, incident=None):
        import_id = self.start_import(listing, incident)
        self.work()
        return self.client.import_report(import_id)

    def work(self):
        """Do all that a worker would, without the wait before training."""
        features = load_features(self.settings)
        features = replace(features, encoder=_Remembering(features.encoder))
        work = Work(self.library, features, self.settings.closer_look_photos)
        for kind in tasks.Kind:
            with self.library.database.writing() as db:
                waiting = update(Task).where(Task.failure.is_(None), Task.holder.is_(None))
                db.execute(waiting.values(due_at=tasks.now()))
            while self._is_due(kind):
                work.run(kind)

    def _is_due(self, kind):
        with self.library.database.reading() as db:
            return tasks.is_due(db, kind)

    def get(self, path, **parameters):
        response = self.http.get(path, params={k.rstrip("_"): v for k, v in parameters.items()})
        assert response.status_code == 200, response.text
        return response.json()

    def search(self, q="", **parameters):
        return self.get("/search", q=q, **parameters)

    def scores(self, q="", **parameters):
        """Map every photo's id to its score, best first."""
        items = self.search(q, all=True, limit=500, **parameters)["items"]
        return {photo["id"]: photo["score"] for photo in items}

    def ids(self, q="", **parameters):
        return [photo["id"] for photo in self.search(q, **{"limit": 500} | parameters)["items"]]
