"""Users who keep writing, retry as a client should, and remember what was acknowledged."""

import hashlib
import itertools
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from io import BytesIO

import httpx
from sqlalchemy import select

from scenesift.model.library import schema
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content import intake, photos
from scenesift.model.library.importing import imports
from scenesift.model.library.importing.folders import list_files
from scenesift.model.library.storage import stored_files
from scenesift.model.library.work.status import read_status
from tests.commands import wait_for
from tests.pictures import jpeg
from tests.samples import crop_of, write_files

_crop = cache(crop_of)


def new_photo(is_cat):
    """Bytes that no other call gives. Readers ignore what follows a JPEG's end."""
    crop = _crop("cat.jpg" if is_cat else "coffee.jpg", secrets.randbelow(40))
    return crop + secrets.token_hex(8).encode()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def add_photo(library, seed):
    """Store a made-up picture, without a server."""
    arrival = intake.take_in(library, BytesIO(jpeg(seed=seed)), f"{seed}.jpg")
    with library.database.writing() as db:
        (photo,), _ = photos.add_photos(db, library, arrival, user_id=None, fields={})
        announce_photos(db, [photo.id])
        return photo


def api(url, settings):
    headers = {"Authorization": f"Bearer {settings.token_file.read_text()}"}
    return httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=90)


def is_up(http):
    try:
        return http.get("/health").status_code == 200
    except httpx.TransportError:
        return False


def status_of(library):
    with library.database.reading() as db:
        return read_status(db)


def wait_until_done(library, seconds=120):
    wait_for(lambda: (now := status_of(library)).pending + now.failed == 0, seconds)


def queue_photos(library, folder, count):
    """Start an import for whichever workers are running, and return the files' hashes."""
    files = {f"{number}.jpg": new_photo(number % 2) for number in range(count)}
    imports.queue_import(library, list_files([write_files(folder, files)]), incident=None)
    return set(map(sha256, files.values()))


class Load:
    def __init__(self, http, pause_seconds=0.1, concept="tabby"):
        self._http, self._pause_seconds, self._concept = http, pause_seconds, concept
        self._stopping, self._abandoned = threading.Event(), threading.Event()
        self.photos, self.labels, self.verdicts, self.jobs = {}, {}, {}, set()
        self.refusals, self.sending, self.is_paused = [], [], False

    def __enter__(self):
        self._send("POST", "/concepts", json={"name": self._concept})
        self._threads = ThreadPoolExecutor(2)
        self._users = [self._threads.submit(self._act, is_cat) for is_cat in (True, False)]
        return self

    def __exit__(self, failure, *_):
        self._stopping.set()
        if failure:
            self._abandoned.set()
        self._threads.shutdown()
        for user in [] if failure else self._users:
            user.result()

    def wait_for_more(self, count):
        self.is_paused = False
        target = len(self.verdicts) + count
        wait_for(lambda: len(self.verdicts) >= target or any(u.done() for u in self._users))

    def _send(self, method, path, **options):
        key = {"Idempotency-Key": secrets.token_hex(8)}
        what = "labels" if "labels" in path else path.strip("/")
        while not self._abandoned.is_set():
            self.sending.append(what)
            try:
                response = self._http.request(method, path, headers=key, **options)
                if response.status_code not in (503, 507):
                    assert response.is_success, response.text
                    return response.json()
                self.refusals.append(response.json()["detail"])
            except httpx.TransportError as error:
                self.refusals.append(repr(error))
            finally:
                self.sending.remove(what)
            self._abandoned.wait(0.1)
        raise TimeoutError

    def _act(self, is_cat):
        turns = itertools.count()
        while not self._stopping.wait(self._pause_seconds):
            if self.is_paused:
                continue
            content = new_photo(is_cat)
            photo = self._send("POST", "/photos", files={"file": ("a.jpg", content)})["id"]
            self.photos[sha256(content)] = photo
            self._send("PUT", f"/photos/{photo}/labels/{self._concept}", json={"present": is_cat})
            self.labels[photo] = is_cat
            verdict = {"photo_id": photo, "q": "whiskers", "verdict": "up" if is_cat else "wrong"}
            self.verdicts[self._send("POST", "/feedback", json=verdict)["id"]] = photo
            self._send("GET", "/search", params={"q": self._concept, "limit": 2})
            if next(turns) % 10 == 0:
                self.jobs.add(
                    self._send("POST", "/training", json={"concepts": [self._concept]})["id"]
                )

    def check(self, library, imported=frozenset()):
        """All that was acknowledged is there once, with its work done, and nothing else is."""
        wait_until_done(library, seconds=120 + len(self.photos))
        with library.database.reading() as db:

            def rows(*columns):
                return sorted(map(tuple, db.execute(select(*columns))))

            found = [(p.file.sha256, p.id) for p in db.scalars(select(schema.Photo))]
            assert sorted(key for key, _ in found) == sorted({*self.photos, *imported})
            assert self.photos.items() <= set(found)
            whole = select(schema.Vector.photo_id)
            assert sorted(db.scalars(whole)) == sorted(photo for _, photo in found)
            assert rows(schema.Label.photo_id, schema.Label.present) == sorted(self.labels.items())
            verdicts = rows(schema.Feedback.id, schema.Feedback.photo_id)
            assert verdicts == sorted(self.verdicts.items())
            jobs = [(job.id, len(job.results)) for job in db.scalars(select(schema.Job))]
            assert sorted(jobs) == [(job, 1) for job in sorted(self.jobs)]
            assert rows(schema.SkippedFile.reason) == []
            assert sum(added for (added,) in rows(schema.Import.added)) == len(imported)
        for needed in stored_files.all_needed(library.database):
            content = library.store.read(needed.kind, needed.key)
            assert needed.kind == "thumbnails" or sha256(content) == needed.key
        assert self._send("GET", "/search", params={"limit": 1})["total"] == len(found)
