"""Collecting the changes that a user left waiting under another token.

A token that is given to the app has a folder of its own, since only the server knows whose it is.
"""

from contextlib import closing
from functools import partial
from pathlib import Path

from scenesift_client.app.state.calls import Latest
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.store import Outbox, account_folder
from scenesift_client.app.state.outbox.writes import Writes

_Strays = dict[Path, list[Write]]


def collect(writes: Writes, folder: Path, user: str) -> None:
    """They leave their old folder only once they are stored in this one."""
    request = Latest(writes.backend)

    def adopt(strays: _Strays) -> None:
        if found := [write for left in strays.values() for write in left]:
            writes.adopt(found)
            if not writes.disk_error:
                request.call(partial(_remove, strays), lambda _: None)

    request.call(partial(_find, folder, writes.backend.client.url, user), adopt)


def _find(folder: Path, url: str, user: str) -> _Strays:
    owner, strays = account_folder(folder, url, user).name, {}
    (folder / "owner").write_text(owner)
    for other in folder.parent.glob("*/owner"):
        if other.parent != folder and other.read_text() == owner:
            with closing(Outbox(other.parent)) as outbox:
                strays[other.parent] = outbox.found
            for write in outbox.found:
                write.tried = True
    return strays


def _remove(strays: _Strays) -> None:
    for folder, left in strays.items():
        with closing(Outbox(folder)) as outbox:
            outbox.update(remove=left)
