"""The concepts, how far each has been taught, and adding one."""

import re
from collections.abc import Callable

from scenesift_client.api import ClientError, Concept, Lesson
from scenesift_client.app.state.calls import Backend, Latest


def has_begun(lesson: Lesson) -> bool:
    return bool(lesson.yes or lesson.no or lesson.trained_at)


class LessonsState:
    def __init__(self, backend: Backend) -> None:
        self.lessons: list[Lesson] = []
        self.request = Latest(backend)
        self.adding = Latest(backend)
        self._client = backend.client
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
        """`synonyms` is as typed, with commas between them."""
        if not name.strip():
            failed(ClientError("Give the concept a name."))
        elif not self.adding.busy:
            others = [word for word in map(str.strip, re.split("[,;]", synonyms)) if word]

            def added(concept: Concept) -> None:
                self.load()
                done(concept)

            self.adding.call(
                lambda: self._client.add_concept(name, question=question, synonyms=others),
                added,
                failed,
            )

    def _show(self, lessons: list[Lesson]) -> None:
        def place(lesson: Lesson) -> tuple[int, bool]:
            # Otherwise the concepts that someone cares for would sink below dozens of others.
            return self._places.get(lesson.concept, -1), not has_begun(lesson)

        self.lessons = sorted(lessons, key=place)
        self._places = {lesson.concept: row for row, lesson in enumerate(self.lessons)}
