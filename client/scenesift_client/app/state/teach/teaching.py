"""The queue of questions about the whole collection."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from scenesift_client.api import ClientError, Photo, Question
from scenesift_client.app.state.calls import Latest, is_missing
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.teach.answers import Answer, TapGuard
from scenesift_client.app.state.wording import answer_text

ROUND = 20
UP_NEXT = 4
# The server may still list what is queued, or answered a moment ago.
_ASKED_FOR = 3 * UP_NEXT


@dataclass(frozen=True)
class Prompt:
    question: Question
    photo: Photo


@dataclass(eq=False)
class Taught(Answer):
    prompt: Prompt
    write: Write


def _cell(question: Question) -> tuple[int, str]:
    return question.photo_id, question.concept


class TeachState:
    """The queue is short and only grows at its end: "Up next" holds, yet follows the training."""

    def __init__(self, writes: Writes, forget_pictures: Callable[[Photo], object]) -> None:
        self.active = False
        self.concept = ""
        self.queue: list[Prompt] = []
        self.exhausted = False
        self.answers: list[Taught] = []
        self.request = Latest(writes.backend)
        self._writes, self._client = writes, writes.backend.client
        self._forget_pictures = forget_pictures
        self._guard = TapGuard()
        self._wants_more = False

    @property
    def done_in_round(self) -> int:
        """A finished round shows as full until the next answer."""
        return (len(self.answers) - 1) % ROUND + 1 if self.answers else 0

    def enter(self) -> None:
        # Photos may have been flagged or labelled on other screens since.
        self.active, self.answers = True, []
        self.limit_to(self.concept)

    def leave(self) -> None:
        self.active = False
        self.request.cancel()
        self._writes.backend.changed()

    def limit_to(self, concept: str) -> None:
        """Ask about one concept, or with "" about any."""
        self.concept, self.queue, self.exhausted = concept, [], False
        self.request.cancel()
        self.refill()

    def answer(self, present: bool | None, now: float) -> None:
        if not (self.queue and self._guard.admits(now)):
            return
        prompt = self.queue.pop(0)
        write = changes.label(prompt.photo, prompt.question.concept, present)
        answer = Taught(prompt.question.text, answer_text(present), prompt, write)

        def roll_back(error: ClientError) -> None:
            if answer in self.answers:
                self.answers.remove(answer)
                if not is_missing(error) and self.concept in ("", prompt.question.concept):
                    # Not first, or a tap meant for the photo on screen would land on it.
                    self.queue.insert(1, prompt)
            if is_missing(error):
                self._forget_pictures(prompt.photo)
                self.refill()

        self.answers.append(answer)
        self.exhausted = False
        self._writes.send(write, lambda _: self.refill(), roll_back)
        if self._writes.backend.link.down:
            self.refill()

    def undo(self) -> None:
        """Take the last answer back, and ask its question again."""
        if not self.answers:
            return
        answer = self.answers.pop()
        prompt, place = answer.prompt, len(self.answers)

        def roll_back(_: ClientError) -> None:
            self.answers.insert(place, answer)
            with suppress(ValueError):
                self.queue.remove(prompt)
            self.refill()

        self.queue.insert(0, prompt)
        if not self._writes.withdraw(answer.write):
            self._writes.send(
                changes.remove_label(prompt.photo, prompt.question.concept), None, roll_back
            )

    def refill(self) -> None:
        if self.request.busy:
            self._wants_more = True
        elif self.active and len(self.queue) <= UP_NEXT:
            self._wants_more = False
            concept, room = self.concept, UP_NEXT + 1 - len(self.queue)
            taken = self._taken()
            self.request.call(lambda: self._fetch(concept, room, taken), self._extend, self._fail)

    def _taken(self) -> set[tuple[int, str]]:
        prompts = [*self.queue, *(answer.prompt for answer in self.answers)]
        return {_cell(prompt.question) for prompt in prompts}

    def _fetch(self, concept: str, room: int, taken: set[tuple[int, str]]) -> list[Prompt]:
        questions = self._client.questions(concept, limit=_ASKED_FOR)
        prompts = []
        for question in [asked for asked in questions if _cell(asked) not in taken][:room]:
            try:
                prompts.append(Prompt(question, self._client.photo(question.photo_id)))
            except ClientError as error:
                if not is_missing(error):
                    raise
        return prompts

    def _extend(self, prompts: list[Prompt]) -> None:
        taken = self._taken()
        self.queue += [prompt for prompt in prompts if _cell(prompt.question) not in taken]
        self.exhausted = not (self.queue or self._wants_more)
        if self._wants_more:
            self.refill()

    def _fail(self, error: ClientError) -> None:
        if self.concept and is_missing(error):
            # Someone has deleted or renamed the concept.
            self.limit_to("")
