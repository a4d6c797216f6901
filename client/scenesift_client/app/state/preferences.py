"""The few choices that outlast a run of the app."""

import json
from contextlib import suppress
from pathlib import Path

from scenesift_client.api.saving import save


class Preferences:
    """A file that is missing, damaged or read-only only means that choices are forgotten."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values: dict[str, object] = {}
        with suppress(OSError, ValueError, TypeError):
            self._values.update(json.loads(path.read_bytes()))

    def get(self, name: str) -> object:
        return self._values.get(name)

    def set(self, name: str, value: str | bool) -> None:
        self._values[name] = value
        with suppress(OSError):
            save([json.dumps(self._values).encode()], self._path)
