"""The standing verdicts in memory, and what they do to the scores of the photos judged."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from scenesift.model.learning.mediator import Mediator
from scenesift.model.library.schema import Feedback, Verdict
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.scan import CONFIRMED, DENIED, PER_LOGIT, Scores

# The most that the mediator adds to a match's log-odds.
AFFINITY_LOGITS, POPULARITY_LOGITS = 2.0, 0.25
# "Down" leaves a match this share of its log-odds, counted up to a limit.
_DOWN_DIVISOR, _DOWN_FROM = 4, 4 * PER_LOGIT

_REMEMBERED_QUERIES, _REMEMBERED_FAVOURS = 4096, 64
_CODES: dict[str, int] = {Verdict.UP: 0, Verdict.DOWN: 1, Verdict.WRONG: 2}
_ROW = np.dtype([(name, np.int64) for name in ("id", "photo", "key", "pattern", "code")])


@dataclass(frozen=True)
class Judged:
    """One query's latest verdict on each photo, oldest first."""

    rows: NDArray[np.void]

    def photos(self, verdict: Verdict) -> Ids:
        return np.extract(self.rows["code"] == _CODES[verdict], self.rows["photo"])

    def examples(self, *, after_id: int, limit: int) -> tuple[Ids, NDArray[np.bool_]]:
        """Give the newest photos to learn from, and whether each is right."""
        teaches = (self.rows["id"] > after_id) & (self.rows["code"] != _CODES[Verdict.DOWN])
        rows = self.rows[teaches][-limit:]
        return rows["photo"], rows["code"] == _CODES[Verdict.UP]


def overrule(scores: Scores, up: Ids, down: Ids, wrong: Ids) -> Scores:
    """Apply verdicts to the given rows. A label that says "no" outranks approval."""
    judged = scores.copy()
    judged[up], judged[wrong] = CONFIRMED, DENIED
    judged[down] = np.maximum(np.minimum(scores[down], _DOWN_FROM) // _DOWN_DIVISOR, 1)
    right = np.concatenate([up, down])
    judged[right[scores[right] == DENIED]] = DENIED
    return judged


def sunk(scores: Scores, down: Ids) -> Scores:
    """Take lowered matches past the next match, since a smaller score alone may pass none."""
    others = np.delete(scores, down)
    steps = np.union1d(others[(others > 0) & (others <= scores[down].max())], [1])
    passed = steps[np.searchsorted(steps, scores[down], side="right") - 1]
    return np.asarray(np.maximum(passed - 1, 1), np.int16)


class Verdicts:
    def __init__(self) -> None:
        self._rows = np.zeros(0, _ROW)
        self._patterns: dict[tuple[int | None, int], int] = {}
        self._mediator: Mediator | None = None
        self.on = lru_cache(_REMEMBERED_QUERIES)(self._on)
        self.favour = lru_cache(_REMEMBERED_FAVOURS)(self._favour)

    def update(self, db: Session, changed: Ids, is_changed: ColumnElement[bool]) -> bool:
        """Read again the verdicts on the changed photos, and say whether there are or were any."""
        query = select(
            Feedback.id, Feedback.photo_id, Feedback.query_key, Feedback.user_id, Feedback.verdict
        ).where(is_changed, Feedback.stands, Feedback.verdict != Verdict.FLAG)
        numbers = self._patterns
        fresh = [
            (id_, photo, key, numbers.setdefault((user, key), len(numbers)), _CODES[verdict])
            for id_, photo, key, user, verdict in db.connection().execute(query)
        ]
        stale = np.isin(self._rows["photo"], changed, kind="table")
        if not fresh and not stale.any():
            return False
        kept = self._rows[~stale] if stale.any() else self._rows
        self._rows = np.concatenate([kept, np.array(fresh, _ROW)])
        self._mediator = None
        self.on.cache_clear()
        self.favour.cache_clear()
        return True

    def photos(self, verdict: Verdict | None = None) -> Ids:
        """Give the photos that have this verdict, or any, on whatever query. Some come twice."""
        return Judged(self._rows).photos(verdict) if verdict else self._rows["photo"]

    def _on(self, key: int) -> Judged:
        rows = self._rows[self._rows["key"] == key]
        rows = rows[np.argsort(-rows["id"])]
        _, newest = np.unique(rows["photo"], return_index=True)
        return Judged(rows[np.sort(newest)[::-1]])

    def _favour(self, key: int) -> tuple[Ids, NDArray[np.int64]]:
        """Give the photos approved anywhere, in order, and what each gains in this query."""
        if self._mediator is None:
            approvals = self._rows[self._rows["code"] == _CODES[Verdict.UP]]
            self._mediator = Mediator(approvals["photo"], approvals["pattern"])
        mediator, judged = self._mediator, self.on(key)
        approved = judged.photos(Verdict.UP)
        logits = POPULARITY_LOGITS * mediator.initial / mediator.initial.max(initial=1e-9)
        if len(approved):
            logits += AFFINITY_LOGITS * mediator.affinity(approved)
            # Approval for this very query is worth more than the two together.
            logits[np.isin(mediator.photos, approved)] += AFFINITY_LOGITS + POPULARITY_LOGITS
        logits[np.isin(mediator.photos, judged.photos(Verdict.DOWN))] = 0
        return mediator.photos, (logits * PER_LOGIT).astype(np.int64)
