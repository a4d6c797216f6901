"""An in-memory server, and a backend whose replies arrive when the test says so."""

from dataclasses import fields

from scenesift_client.api import BaseMap, Page, Photo, Pin, Status
from scenesift_client.app.state.calls import Backend


def make_photo(number, **values):
    blank = dict.fromkeys(field.name for field in fields(Photo))
    usual = {"id": number, "filename": f"{number}.jpg", "sha256": f"{number:064x}", "keywords": ()}
    return Photo(**(blank | usual | values))


class FakeClient:
    """Any words match the first `matches` photos. Each photo with a position is its own pin."""

    url = "http://server.invalid"

    def __init__(self, count):
        self.photos = [make_photo(number) for number in range(count)]
        self.matches = count
        self.failed = 0
        self.ready = True
        self.error = None
        self.searches = []
        self.pin_searches = []
        self.streets = False

    def add_photo(self, **values):
        self.photos.append(make_photo(len(self.photos), **values))

    def is_ready(self):
        return self.ready

    def status(self):
        if self.error:
            raise self.error
        return Status(len(self.photos), 0, self.failed, len(self.photos), None)

    def search(self, search, *, limit, cursor=None):
        self.searches.append(search)
        if self.error:
            raise self.error
        found = self.photos
        if search.q:
            found = found[self.matches :] if search.less_likely else found[: self.matches]
        if search.pin:
            found = [photo for photo in found if str(photo.id) == search.pin]
        start = int(cursor or 0)
        end = start + limit
        following = str(end) if end < len(found) else None
        return Page(len(found), 0, len(self.photos), (), tuple(found[start:end]), following)

    def pins(self, search, *, zoom, view=None):
        self.pin_searches.append(search)
        located = [photo for photo in self.photos if photo.latitude is not None]
        return [Pin(str(p.id), p.latitude, p.longitude, 1, None) for p in located]

    def concept_counts(self, search):
        return []

    def photo_concepts(self, photo_id):
        return []

    def base_map(self):
        source = "openstreetmap" if self.streets else "overview"
        return BaseMap(source, "", 19, source, can_switch=True)

    def use_openstreetmap(self, *, enabled):
        self.streets = enabled
        return self.base_map()


class Network:
    def __init__(self, client):
        self.jobs = []
        self.backend = Backend(client, self.jobs.append, lambda job: job(), lambda: None)

    def deliver(self):
        while self.jobs:
            self.jobs.pop(0)()
