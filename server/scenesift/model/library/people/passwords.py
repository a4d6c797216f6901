"""Hashing passwords with Argon2id, a few at a time."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from pwdlib import PasswordHash

from scenesift.errors import InvalidInputError, TooManyAttemptsError

MIN_CHARACTERS, MAX_CHARACTERS = 8, 1024
# Each hash takes 64 MiB, and each caller that waits holds one of the server's 40 threads.
MAX_HASHING, MAX_WAITING = 2, 22

_argon2 = PasswordHash.recommended()
_hashing = threading.Semaphore(MAX_HASHING)
_admitted = threading.Semaphore(MAX_HASHING + MAX_WAITING)


@contextmanager
def turn() -> Iterator[None]:
    """Wait until this thread may hash, or refuse at once if too many are waiting."""
    if not _admitted.acquire(blocking=False):
        raise TooManyAttemptsError(
            f"The limit of {MAX_HASHING + MAX_WAITING} passwords at once is reached. Try again.", 2
        )
    try:
        with _hashing:
            yield
    finally:
        _admitted.release()


def _normalised(password: str) -> str:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password)


def hash_new(password: str) -> str:
    if not MIN_CHARACTERS <= len(password) <= MAX_CHARACTERS:
        raise InvalidInputError(
            f"A password has from {MIN_CHARACTERS} to {MAX_CHARACTERS:,} characters."
        )
    with turn():
        return _argon2.hash(_normalised(password))


def matches(password: str, stored: str | None) -> bool:
    """Check a password, during a `turn`. It takes as long when there is none to check against."""
    if stored is None:
        _argon2.hash(_normalised(password))
        return False
    return _argon2.verify(_normalised(password), stored)
