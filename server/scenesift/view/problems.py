"""Failures as one line for a person, with the HTTP status that fits."""

import errno
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy.exc import DatabaseError, OperationalError

from scenesift import errors
from scenesift.settings import Settings

_STATUSES: dict[type[Exception], HTTPStatus] = {
    errors.TooLargeError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.InvalidInputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.NotSignedInError: HTTPStatus.UNAUTHORIZED,
    errors.NotAllowedError: HTTPStatus.FORBIDDEN,
    errors.NotFoundError: HTTPStatus.NOT_FOUND,
    errors.ConflictError: HTTPStatus.CONFLICT,
    errors.ExpiredError: HTTPStatus.GONE,
    errors.TooManyAttemptsError: HTTPStatus.TOO_MANY_REQUESTS,
    errors.UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
}


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)


def invalid_fields(faults: Iterable[Mapping[str, Any]]) -> Problem:
    def describe(fault: Mapping[str, Any]) -> str:
        names = [part for part in fault["loc"] if isinstance(part, str)]
        message = fault["msg"].removeprefix("Value error, ")
        return f"{names[-1]}: {message}" if names else str(message)

    detail = "; ".join(map(describe, faults)).encode(errors="replace").decode()
    return problem(HTTPStatus.UNPROCESSABLE_ENTITY, detail)


def explain(error: Exception) -> Problem | None:
    """Describe a failure that a user can act on. Anything else is a bug, and gives None."""
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return problem(status, str(error))
    if isinstance(error, ValidationError):
        faults = error.errors()
        if error.title == Settings.__name__:
            for fault in faults:
                fault["loc"] = (f"SCENESIFT_{fault['loc'][0]}".upper(),)
        return invalid_fields(faults)
    if isinstance(error, UnicodeEncodeError):
        character = ascii(error.object[error.start])
        return problem(
            HTTPStatus.UNPROCESSABLE_ENTITY, f"The character {character} cannot be used here."
        )
    # The driver raises the bare kind for a file that is damaged, or is no database.
    if isinstance(error, OperationalError) or type(error) is DatabaseError:
        cause = str(error.orig).strip().partition("\n")[0]
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, f"The database is unavailable: {cause}")
    if isinstance(error, OSError):
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        status = HTTPStatus.INSUFFICIENT_STORAGE if is_full else HTTPStatus.SERVICE_UNAVAILABLE
        return problem(
            status, f"{error.filename}: {error.strerror}" if error.filename else str(error)
        )
    return None
