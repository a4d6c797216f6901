"""An in-memory server, and a backend whose replies arrive when the test says so."""

from dataclasses import fields, replace

from scenesift_client.api import (
    BaseMap,
    Cell,
    Concept,
    ConceptScore,
    Coverage,
    Feedback,
    Lesson,
    Page,
    Photo,
    Pin,
    Question,
    RefusedError,
    Status,
    Term,
)
from scenesift_client.app.state.calls import Backend
from scenesift_client.app.state.map.viewport import holds
from scenesift_client.app.state.preferences import Preferences
from scenesift_client.app.state.root import AppState


def make_photo(number, **values):
    blank = dict.fromkeys(field.name for field in fields(Photo))
    usual = {"id": number, "filename": f"{number}.jpg", "sha256": f"{number:064x}", "keywords": ()}
    usual |= {"stack_size": 1, "twins": (), "priority": False}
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
        self.coverage_views = []
        self.hurried = []
        self.streets = False
        self.changes = self.training = 0
        self.write_error = None
        self.verdicts = {}
        self.labels = {}
        self.concepts = [f"concept {number}" for number in range(12)]

    def add_photo(self, **values):
        self.photos.append(make_photo(len(self.photos), **values))

    def once(self, key):
        return self

    def is_ready(self):
        return self.ready

    def status(self):
        if self.error:
            raise self.error
        return Status(
            len(self.photos), self.training, self.failed, len(self.photos) + self.changes, None
        )

    def search(self, search, *, limit, cursor=None):
        self.searches.append(search)
        if self.error:
            raise self.error
        found = self.photos
        if search.q:
            found = found[self.matches :] if search.less_likely else found[: self.matches]
        found = [photo for photo in found if self.verdict_on(photo.id) not in ("wrong", "flag")]
        if search.pin:
            found = [photo for photo in found if str(photo.id) == search.pin]
        start = int(cursor or 0)
        end = start + limit
        following = str(end) if end < len(found) else None
        terms = (Term(search.q, search.q.startswith("-"), ()),) if search.q else ()
        return Page(len(found), 0, len(self.photos), terms, tuple(found[start:end]), following, 0)

    def pins(self, search, *, zoom, view=None):
        self.pin_searches.append(search)
        located = [photo for photo in self.photos if photo.latitude is not None]
        return [Pin(str(p.id), p.latitude, p.longitude, 1, None, 1, None) for p in located]

    def coverage(self, search, *, zoom, view=None):
        self.coverage_views.append(view)
        if self.error:
            raise self.error
        located = [p for p in self.photos if holds(view, p.latitude, p.longitude)]
        cells = [Cell(int(p.id < self.matches), 1, None, p.latitude, p.longitude) for p in located]
        return Coverage(sum(cell.matches for cell in cells), len(cells), None, tuple(cells))

    def look_closer(self, search):
        self._write()
        self.hurried.append(search)
        return 1

    def layers(self):
        return []

    def saved_searches(self):
        return []

    def incidents(self):
        return []

    def concept_counts(self, search):
        return []

    def photo(self, photo_id):
        if self.verdict_on(photo_id) == "flag":
            raise RefusedError(404, "No such photo.")
        return self.photos[photo_id]

    def photo_concepts(self, photo_id):
        """Estimates fall with the concept's number, and each yes adds 0.1 to them all."""
        self.photo(photo_id)
        labels = {concept: self.labels.get((photo_id, concept)) for concept in self.concepts}
        lift = 0.1 * list(labels.values()).count(True)
        scores = [
            ConceptScore(concept, 0.3 - 0.02 * number + lift, confirmed=False)
            if labels[concept] is None
            else ConceptScore(concept, float(labels[concept]), confirmed=True)
            for number, concept in enumerate(self.concepts)
        ]
        return sorted(scores, key=lambda score: -score.probability)

    def photo_questions(self, photo_id, *, limit):
        return self._unanswered([photo_id], self.concepts)[:limit]

    def questions(self, concept, *, limit):
        if self.error:
            raise self.error
        ids = [photo.id for photo in self.photos]
        return self._unanswered(ids, [concept or self.concepts[0]])[:limit]

    def _unanswered(self, ids, concepts):
        cells = [(photo_id, concept) for photo_id in ids for concept in concepts]
        return [
            Question(*cell, f"{cell[1]}?", "unsure") for cell in cells if cell not in self.labels
        ]

    def lessons(self):
        return [Lesson(concept, 0, 0, 10, None, None) for concept in self.concepts]

    def add_concept(self, name, *, question, synonyms):
        self._write()
        self.concepts.append(name)
        return Concept(name, tuple(synonyms), question, ())

    def label(self, photo_id, concept, *, present):
        self._write()
        self.labels[self.photo(photo_id).id, concept] = present
        return self.photo_concepts(photo_id)

    def remove_label(self, photo_id, concept):
        self._write()
        self.labels.pop((photo_id, concept), None)
        return self.photo_concepts(photo_id)

    def mark(self, photo_id, **marks):
        self._write()
        self.photos[photo_id] = replace(self.photos[photo_id], **marks)
        return self.photos[photo_id]

    def give_feedback(self, photo_id, search, verdict):
        self._write()
        if verdict != self.verdict_on(self.photo(photo_id).id):
            self.verdicts[self.changes] = Feedback(self.changes, photo_id, verdict)
        return self._standing()[photo_id]

    def undo_feedback(self, feedback_id):
        self._write()
        if not self.verdicts.pop(feedback_id, None):
            raise RefusedError(404, "No such verdict.")

    def feedback(self, search):
        return list(self._standing().values())

    def verdict_on(self, photo_id):
        given = self._standing().get(photo_id)
        return given and given.verdict

    def _standing(self):
        return {given.photo_id: given for given in self.verdicts.values()}

    def _write(self):
        if self.write_error:
            raise self.write_error
        self.changes += 1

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


class World:
    """The app's whole state on a fake server, with a clock that the test turns."""

    def __init__(self, folder, count=150):
        self.client = FakeClient(count)
        self.network = Network(self.client)
        self.now = 0
        self.forgotten = []
        preferences = Preferences(folder / "choices")
        self.state = AppState(self.network.backend, preferences, self.now, self.forgotten.append)
        self.search, self.map, self.viewer = self.state.search, self.state.map, self.state.viewer

    def wait(self, seconds=0.5):
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            self.state.tick(self.now)
            self.network.deliver()

    def find(self, q):
        self.search.submit(q)
        self.wait()
        return self.search.results

    @property
    def ids(self):
        return [photo.id for photo in self.search.results.photos]
