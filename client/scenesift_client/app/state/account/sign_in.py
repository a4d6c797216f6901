"""Reaching a server, signing in to it, and remembering that on this device."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import httpx

from scenesift_client.api import Client, ClientError, RefusedError, UnreachableError


class AddressError(ClientError):
    """No SceneSift server answers at that address."""


@dataclass(frozen=True)
class SignIn:
    """With no `token`, it is only what to fill the form with."""

    url: str = ""
    name: str = ""
    token: str = field(default="", repr=False)


def recall(path: Path, url: str = "") -> SignIn:
    """Give the last sign-in, unless `url` names another server, which must not see its token."""
    with suppress(OSError, ValueError, TypeError):
        last = SignIn(**json.loads(path.read_bytes()))
        if not url or server_url(url) == last.url:
            return last
    return SignIn(url)


def remember(sign_in: SignIn, path: Path) -> None:
    """Only this user of the device can read the file. Failing that, they sign in again."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(asdict(sign_in), file)


def server_url(text: str) -> str:
    """Read an address as typed. A password goes unencrypted only if it starts with http://."""
    text = text.strip()
    url = text if "://" in text else f"https://{text}"
    with suppress(httpx.InvalidURL, UnicodeError):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and " " not in url:
            return url.rstrip("/")
    raise ValueError("Type an address such as https://photos.example.org or http://10.0.0.5:8000")


def sign_in(url: str, name: str, password: str) -> SignIn:
    """The password is sent only once a server has answered as SceneSift does."""
    with Client(url, timeout_seconds=20) as client:
        try:
            client.request("GET", "/health").json()
        except UnreachableError as error:
            hint = " If it has no certificate, start with http://" * url.startswith("https:")
            raise AddressError(f"Nothing answers at {url}.{hint}") from error
        except (RefusedError, ValueError) as error:
            raise AddressError(f"No SceneSift server is ready at {url}.") from error
        granted = client.accounts.sign_in(name, password)
    return SignIn(url, granted.name, granted.token)
