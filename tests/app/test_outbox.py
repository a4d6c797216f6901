"""Changes that are settled out of turn, or that the disk cannot take at once."""

from contextlib import closing

import pytest

from scenesift_client.api import RefusedError
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.store import Outbox
from scenesift_client.app.state.outbox.writes import Writes
from tests.app.fakes import make_photo


@pytest.fixture
def viewer(world):
    world.state.open_photo(0)
    world.wait()
    return world.viewer


def test_two_refused_marks_leave_the_photo_as_the_server_has_it(world, viewer):
    world.client.write_error = RefusedError(403, "No.")
    viewer.mark(damage="minor")
    viewer.mark(damage="major")
    world.wait()

    assert viewer.photo.damage is None


def test_discarding_a_mark_leaves_a_later_one_on_show(world, viewer):
    viewer.mark(damage="minor")
    viewer.mark(damage="major")
    world.state.writes.discard(world.state.writes.waiting[0])

    assert viewer.photo.damage == "major"


@pytest.mark.parametrize("is_sent", [True, False])
def test_undo_takes_back_marks_and_answers_newest_first(world, viewer, is_sent):
    concept, seen = world.client.concepts[0], []
    viewer.mark(damage="minor")
    viewer.keywords.correct(concept, True)
    viewer.mark(damage="major")
    for _ in range(3):
        if is_sent:
            world.wait()
        viewer.undo()
        seen.append((viewer.photo.damage, viewer.keywords.last_change is not None))
    world.wait()

    assert seen == [("minor", True), ("minor", False), (None, False)]
    assert (world.client.photos[0].damage, world.client.labels) == (None, {})


def test_changes_that_a_full_disk_refused_are_stored_in_order_once_there_is_room(world, tmp_path):
    world.network.backend.link.down = True
    writes = Writes(world.network.backend, outbox := Outbox(tmp_path))
    notes = [changes.mark(make_photo(n), priority_note="x" * 9000) for n in range(3)]
    outbox._database.execute("PRAGMA max_page_count = 1")
    for note in notes:
        writes.send(note)
    writes.withdraw(notes[1])
    assert "Keep the app open" in writes.disk_error

    outbox._database.execute("PRAGMA max_page_count = 1000")
    writes.tick(60)

    assert writes.disk_error is None
    with closing(Outbox(tmp_path)) as reopened:
        assert [write.key for write in reopened.found] == [notes[0].key, notes[2].key]
    writes.close()
