"""The bodies of replies about the server and its imports."""

from scenesift.view.replies.base import Out


class SkippedOut(Out):
    file: str
    reason: str


class ImportOut(Out):
    added: int
    duplicates: int
    skipped: list[SkippedOut]


class HealthOut(Out):
    status: str = "ok"
