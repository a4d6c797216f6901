"""Failures whose message is written for the user."""


class SceneSiftError(Exception):
    """The root of every error that a user can act on."""


class InvalidInputError(SceneSiftError):
    """A value or query that cannot be used as given."""


class UnreadableFileError(InvalidInputError):
    """A file that is not a whole picture in a supported format."""


class TooLargeError(UnreadableFileError):
    """A file past a documented limit. The message names the limit."""


class NotSignedInError(SceneSiftError):
    """The token is missing or unknown, or the password is wrong."""


class TooManyAttemptsError(SceneSiftError):
    """Passwords are being tried too fast."""

    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class NotAllowedError(SceneSiftError):
    """The user's role does not permit this."""


class NotFoundError(SceneSiftError):
    """No such photo, concept, import or tile."""


class ConflictError(SceneSiftError):
    """The request contradicts something already stored."""


class ExpiredError(SceneSiftError):
    """A cursor's ranking, or a write's first reply, that is no longer kept."""


class UnavailableError(SceneSiftError):
    """Something the server needs, such as the encoder or a tile source, is out of reach."""
