"""What the account commands share: where they work, and asking for a password."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scenesift.controller.cli.connecting import named_server
from scenesift.controller.serving import running_server
from scenesift.errors import InvalidInputError
from scenesift.settings import Settings
from scenesift_client.api import Accounts, Client, SignedIn

if TYPE_CHECKING:
    from scenesift.controller.cli.local_accounts import LocalAccounts


@contextmanager
def open_accounts() -> Iterator["Accounts | LocalAccounts"]:
    settings = Settings()
    if server := named_server(settings):
        with Client(*server) as client:
            yield client.accounts
        return
    from scenesift.controller.cli.local_accounts import LocalAccounts
    from scenesift.model.library.library import open_library

    yield LocalAccounts(open_library(settings))


def sign_in(name: str, *, from_stdin: bool) -> SignedIn:
    settings = Settings()
    address = settings.url or running_server(settings)
    if address is None:
        raise InvalidInputError("Set SCENESIFT_URL to the server that you want to sign in to.")
    with Client(address) as client:
        return client.accounts.sign_in(name, read_password(from_stdin=from_stdin, is_new=False))


def read_password(*, from_stdin: bool, is_new: bool = True) -> str:
    # Reading a pipe unasked would make the next name of a shell loop someone's password.
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not sys.stdin.isatty():
        raise InvalidInputError("There is no terminal to ask at. Use --password-stdin.")
    password = getpass.getpass("New password: " if is_new else "Password: ")
    if is_new and password and getpass.getpass("Again: ") != password:
        raise InvalidInputError("The two passwords differ.")
    return password


def optional_password(*, from_stdin: bool) -> str | None:
    """Give None where nobody can be asked, or they answer with Enter alone."""
    if from_stdin:
        return read_password(from_stdin=True)
    return (sys.stdin.isatty() and read_password(from_stdin=False)) or None
