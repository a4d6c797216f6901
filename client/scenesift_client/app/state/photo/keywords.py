"""What is known of the open photo, the questions about it, and the user's corrections."""

from dataclasses import dataclass
from functools import partial

from scenesift_client.api import ClientError, ConceptScore, Photo, Question
from scenesift_client.app.state.calls import Job, is_missing, is_unreachable
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.reads import AfterWrites
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.teach.answers import Answer, TapGuard
from scenesift_client.app.state.wording import answer_text, capitalised

QUESTIONS_PER_ROUND = 3
_LISTED = 10


@dataclass(eq=False)
class Change(Answer):
    """An answer or a correction. `earlier` is the label that it replaced, if any."""

    concept: str
    present: bool | None
    earlier: bool | None
    order: int
    question: Question | None
    write: Write
    saved: bool = False
    withdrawing: bool = False


class KeywordsState:
    def __init__(self, writes: Writes, photo: Photo, gone: Job) -> None:
        self.scores: dict[str, ConceptScore] | None = None
        # Rows are only ever added at the end, so that none moves under a finger.
        self.listed: list[str] = []
        self.before: dict[str, float] = {}
        self.questions: list[Question] = []
        self.request = AfterWrites(writes)
        self._refreshing = AfterWrites(writes)
        self._writes, self._photo, self._gone = writes, photo, gone
        self._changes: list[Change] = []
        self._round_start = 0
        self._guard = TapGuard()

    @property
    def _answered(self) -> int:
        return sum(change.question is not None for change in self._standing)

    @property
    def answered_in_round(self) -> int:
        return max(self._answered - self._round_start, 0)

    @property
    def question(self) -> Question | None:
        return self.questions[0] if self.questions else None

    @property
    def last_change(self) -> Change | None:
        return next(reversed(self._standing), None)

    @property
    def unlisted(self) -> list[str]:
        return sorted((self.scores or {}).keys() - set(self.listed), key=str.casefold)

    @property
    def _standing(self) -> list[Change]:
        return [change for change in self._changes if not change.withdrawing]

    def score(self, concept: str) -> ConceptScore:
        """Give the server's score, or the user's answer while that is on its way."""
        for change in reversed(self._standing):
            if change.concept == concept and change.present is not None and not change.saved:
                return ConceptScore(concept, float(change.present), confirmed=True)
        return (self.scores or {}).get(concept, ConceptScore(concept, 0, confirmed=False))

    def label(self, concept: str) -> bool | None:
        score = self.score(concept)
        return score.probability >= 0.5 if score.confirmed else None

    def is_mine(self, concept: str) -> bool:
        own = [change.present for change in self._standing if change.concept == concept]
        return bool(own) and own[-1] is not None

    def load(self) -> None:
        client, photo_id = self._writes.backend.client, self._photo.id

        def fetch() -> tuple[list[ConceptScore], list[Question]]:
            scores = client.photo_concepts(photo_id)
            left = QUESTIONS_PER_ROUND - self.answered_in_round
            return scores, client.photo_questions(photo_id, limit=left) if scores and left else []

        def show(reply: tuple[list[ConceptScore], list[Question]]) -> None:
            scores, self.questions = reply
            self._take(scores)

        self.request.call(fetch, show, self._fail)

    def refresh(self) -> None:
        """Read the estimates again, as after training. The question on screen stays."""
        read = partial(self._writes.backend.client.photo_concepts, self._photo.id)
        self._refreshing.call(read, self._take)

    def ask_more(self) -> None:
        self._round_start = self._answered
        self.load()

    def answer(self, present: bool | None, now: float) -> None:
        # The next question depends on this answer, so there is none until the server has it.
        if (question := self.question) and not self.request.busy and self._guard.admits(now):
            self._change(question.concept, present, question)

    def correct(self, concept: str, present: bool | None) -> None:
        """Say yes or no, or with None go back to the estimate."""
        if present != self.label(concept):
            self._change(concept, present, None)

    def undo(self) -> None:
        if not (change := self.last_change):
            return

        def done(scores: list[ConceptScore]) -> None:
            if change in self._changes:
                self._changes.remove(change)
            self._slide_to(scores)

        def roll_back(_: ClientError) -> None:
            change.withdrawing = False

        change.withdrawing = True
        self._round_start = min(self._round_start, self._answered)
        if change.question and change.question not in self.questions:
            self.questions.insert(0, change.question)
        if self._writes.withdraw(change.write):
            self._changes.remove(change)
        else:
            self._writes.send(self._setting(change.concept, change.earlier), done, roll_back)
        self.load()

    def _setting(self, concept: str, present: bool | None) -> Write:
        if present is None:
            return changes.remove_label(self._photo, concept)
        return changes.label(self._photo, concept, present)

    def _change(self, concept: str, present: bool | None, question: Question | None) -> None:
        setting = partial(changes.label, self._photo) if question else self._setting
        change = Change(
            asked=question.text if question else f"{capitalised(concept)}:",
            said="Estimated" if present is None and not question else answer_text(present),
            concept=concept,
            present=present,
            earlier=self.label(concept),
            order=self._writes.count + 1,
            question=question,
            write=setting(concept, present),
        )

        def roll_back(_: ClientError) -> None:
            if change in self._changes:
                self._changes.remove(change)

        self._changes.append(change)
        if present is not None and concept not in self.listed:
            self.listed.append(concept)
        self._writes.send(change.write, partial(self._save, change), roll_back)
        self.load()

    def _save(self, change: Change, scores: list[ConceptScore]) -> None:
        change.saved = True
        if change.present is not None or not change.question:
            self._slide_to(scores)

    def _slide_to(self, scores: list[ConceptScore]) -> None:
        estimates = (score for score in (self.scores or {}).values() if not score.confirmed)
        self.before = {score.concept: score.probability for score in estimates}
        self._take(scores)

    def _take(self, scores: list[ConceptScore]) -> None:
        first = not self.scores
        self.scores = {score.concept: score for score in scores}
        worth = scores[:_LISTED] if first else []
        worth += [score for score in scores if score.probability >= 0.5]
        rows = dict.fromkeys([*self.listed, *(score.concept for score in worth)])
        self.listed = [concept for concept in rows if concept in self.scores]

    def _fail(self, error: ClientError) -> None:
        # With no connection, the questions that are loaded can still be answered.
        answered = {change.concept for change in self._standing}
        loaded = self.questions if is_unreachable(error) else []
        self.questions = [question for question in loaded if question.concept not in answered]
        if is_missing(error):
            self.request.cancel()
            self._gone()
