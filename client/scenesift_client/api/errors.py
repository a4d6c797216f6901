"""What a call to the server can raise."""


class ClientError(Exception):
    """The root of the client's errors. The message can be shown to the user."""


class UnreachableError(ClientError):
    """No reply came."""


class RefusedError(ClientError):
    """The server answered with an error status."""

    def __init__(self, status: int, detail: str, retry_after_seconds: int | None = None) -> None:
        super().__init__(detail)
        self.status, self.retry_after_seconds = status, retry_after_seconds


class ForeignReplyError(RefusedError):
    """Something else gave that status, such as a proxy or a Wi-Fi sign-in page."""
