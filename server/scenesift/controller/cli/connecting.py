"""Finding the server that a command should talk to."""

from scenesift.controller.serving import running_server
from scenesift.errors import InvalidInputError
from scenesift.settings import Settings


def find_server(settings: Settings) -> tuple[str, str] | None:
    """Give the address and token of the configured server, or else of one on this home."""
    local = running_server(settings)
    address = settings.url or local
    if address is None:
        return None
    if not address.startswith(("http://", "https://")):
        raise InvalidInputError(
            f"The server's address must start with http:// or https://: {address}"
        )
    if settings.url and settings.token:
        return address, settings.token
    # This home's token is never sent to another server.
    if address.rstrip("/") != local:
        raise InvalidInputError(f"Set SCENESIFT_TOKEN to your token for {address}.")
    return address, settings.home_token()


def require_local(settings: Settings, command: str) -> None:
    """Keep a command from working on this home when the user means a server's collection."""
    if settings.url:
        raise InvalidInputError(
            f"Run `scenesift {command}` on the server itself, or unset SCENESIFT_URL to use "
            "this machine's collection."
        )


def named_server(settings: Settings) -> tuple[str, str] | None:
    """Give the configured server, for commands that otherwise work on this home directly."""
    return find_server(settings) if settings.url else None
