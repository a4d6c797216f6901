"""The link to a server, on which each feature's calls are made."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
from cattrs.preconf.json import make_converter

from scenesift_client.api.accounts import Accounts
from scenesift_client.api.errors import ForeignReplyError, RefusedError, UnreachableError

T = TypeVar("T")

# The server is silent while it reads a long clip, or prepares a large export.
PATIENT = httpx.Timeout(1800, connect=5)
converter = make_converter()


def named(path: Path) -> str:
    """Give a file's name as text that a form can carry, whatever its bytes."""
    return os.fsencode(path.name).decode(errors="replace")


class Connection:
    def __init__(
        self,
        url: str,
        token: str = "",
        *,
        timeout_seconds: float = 60,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.url = url.rstrip("/")
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(timeout_seconds, connect=5),
            transport=transport,
            # A proxy named in the environment must not see this machine's own traffic.
            mounts={"all://127.0.0.1": None, "all://localhost": None},
        )
        self._options: dict[str, Any] = {}
        self.accounts = Accounts(self.request)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def once(self, key: str) -> Self:
        """Give a client for one write, which the server applies once however often it is sent."""
        return self._with(headers={"Idempotency-Key": key})

    def within(self, timeout_seconds: float) -> Self:
        """Give a client that shares this one's connections, and waits no longer than this."""
        return self._with(timeout=httpx.Timeout(timeout_seconds, connect=5))

    def _with(self, **options: Any) -> Self:
        other = copy.copy(self)
        other._options = self._options | options
        return other

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Make any call under /api/v1, with httpx's options."""
        with self._stream(method, path, **options) as response:
            response.read()
        return response

    @contextmanager
    def _stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **self._options | options) as response:
                if response.is_success:
                    yield response
                    return
                response.read()
        except httpx.TransportError as error:
            raise UnreachableError(f"Cannot reach the server at {self.url}: {error}") from error
        if response.headers.get("content-type") == "application/problem+json":
            wait = response.headers.get("retry-after", "")
            seconds = int(wait) if wait.isdecimal() else None
            raise RefusedError(response.status_code, response.json()["detail"], seconds)
        reason = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        raise ForeignReplyError(response.status_code, reason)

    def _call(self, reply: type[T], method: str, path: str, **options: Any) -> T:
        return converter.structure(self.request(method, path, **options).json(), reply)

    def _list(
        self, item: type[T], field: str, path: str, method: str = "GET", **options: Any
    ) -> list[T]:
        body = self.request(method, path, **options).json()
        return [converter.structure(entry, item) for entry in body[field]]
