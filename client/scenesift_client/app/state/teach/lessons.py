"""The concepts, how far each has been taught, and adding one."""

import re
from collections.abc import Callable

from scenesift_client.api import ClientError, Concept, Lesson
from scenesift_client.app.state.calls import Latest
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.writes import Writes


def has_begun(lesson: Lesson) -> bool:
    return bool(lesson.yes or lesson.no or lesson.trained_at)


class LessonsState:
    def __init__(self, writes: Writes) -> None:
        self.lessons: list[Lesson] = []
        self.request = Latest(writes.backend)
        self._writes, self._client = writes, writes.backend.client
        self._adding = False
        self._places: dict[str, int] = {}

    def load(self, *, reorder: bool = False) -> None:
        """Rows keep their places unless `reorder` is set. New concepts come first."""
        if reorder:
            self._places = {}
        self.request.call(self._client.lessons, self._show)

    def add_concept(
        self,
        name: str,
        question: str,
        synonyms: str,
        done: Callable[[Concept], object],
        failed: Callable[[ClientError], object],
    ) -> None:
        """`synonyms` is as typed, with commas between. With no connection, it waits its turn."""
        if not name.strip():
            failed(ClientError("Give the concept a name."))
        elif not self._adding:
            others = [word for word in map(str.strip, re.split("[,;]", synonyms)) if word]
            write = changes.concept(name, question, others)
            outcome: Concept | ClientError = Concept(name.strip(), tuple(others), question, ())

            def settle(reply: Concept | ClientError) -> None:
                nonlocal outcome
                outcome = reply
                self.load()

            def report() -> None:
                self._adding = False
                if isinstance(outcome, ClientError):
                    # The form shows the refusal, and still holds what was typed.
                    self._writes.discard(write)
                    failed(outcome)
                else:
                    done(outcome)

            self._adding = True
            self._writes.send(write, settle, settle)
            self._writes.then(report)

    def _show(self, lessons: list[Lesson]) -> None:
        def place(lesson: Lesson) -> tuple[int, bool]:
            # Otherwise the concepts that someone cares for would sink below dozens of others.
            return self._places.get(lesson.concept, -1), not has_begun(lesson)

        self.lessons = sorted(lessons, key=place)
        self._places = {lesson.concept: row for row, lesson in enumerate(self.lessons)}
