"""Answers to questions, which the Photo and Teach screens both take."""

from dataclasses import dataclass

# A second tap this soon was meant for the question that has just gone.
_DOUBLE_TAP_SECONDS = 0.3


@dataclass(eq=False)
class Answer:
    """What was asked and what was said, in words."""

    asked: str
    said: str


class TapGuard:
    def __init__(self) -> None:
        self._last = float("-inf")

    def admits(self, now: float) -> bool:
        if now - self._last < _DOUBLE_TAP_SECONDS:
            return False
        self._last = now
        return True
