"""Listening for HTTP, and telling commands on the same home where to find the server."""

import gc
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from scenesift.errors import UnavailableError
from scenesift.settings import Settings


def listen(host: str, port: int) -> socket.socket:
    """Start queueing connections at once, so that clients can wait while the server loads."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {host} port {port} ({error.strerror}). Choose another with --port."
        ) from error
    # Accepted connections inherit this. Without it a reply's body can wait 40 ms for its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _address_lock(settings: Settings) -> FileLock:
    return FileLock(settings.home / "address.lock")


@contextmanager
def announced(settings: Settings, address: str) -> Iterator[None]:
    """Publish the address for as long as this process lives, unless another server has."""
    with ExitStack() as stack:
        with suppress(Timeout):
            stack.enter_context(_address_lock(settings).acquire(timeout=0.2))
            (settings.home / "address").write_text(address)
            stack.callback((settings.home / "address").unlink, missing_ok=True)
        yield


def running_server(settings: Settings) -> str | None:
    """Find this home's server. A dead one's port may now be another program's."""
    with suppress(FileNotFoundError):
        address = (settings.home / "address").read_text()
        try:
            with _address_lock(settings).acquire(blocking=False):
                return None
        except Timeout:
            return address
    return None


def run_server(settings: Settings, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    import uvicorn

    from scenesift.controller.api.app import create_app

    # Otherwise the collector goes through every module again and again while the index loads.
    gc.freeze()
    config = uvicorn.Config(
        create_app(settings),
        log_config=None,
        access_log=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run(sockets=[listener])
