"""Child processes that are restarted if they die, and that end with their parent."""

import importlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from typing import Self

from scenesift.controller.logs import configure_logging
from scenesift.errors import UnavailableError

# A child's exit status when it raised, as opposed to being killed or crashing in a decoder.
_RAISED = 70
_RESTART_SECONDS, _RESTART_WHEN_FAILING_SECONDS = 0.2, 10
# A signal to the whole group stops a child first, and the parent a few seconds later.
_RESTART_WHEN_STOPPED_SECONDS = 10
_STOP_SECONDS = 10
# More deaths in a row than a few bad files would cause.
_QUICK_SECONDS, _MAX_QUICK_DEATHS = 5, 20

logger = logging.getLogger(__name__)


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _run_child(target: str, *arguments: object) -> None:
    # Ctrl-C reaches the whole group. The parent handles it, and then stops its children.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from scenesift.settings import Settings

    configure_logging(Settings())
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    module, _, function = target.partition(":")
    status = 0
    try:
        getattr(importlib.import_module(module), function)(*arguments)
    except Exception:
        logger.exception("%s failed", function)
        status = _RAISED
    # Threads may still be inside a decoder or the encoder, and all that matters is committed.
    sys.stderr.flush()
    os._exit(status)


class Supervised:
    """Runs `target`, a "module:function", so that the parent need not import it."""

    def __init__(self, target: str, *arguments: object) -> None:
        self._arguments = (target, *arguments)
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._is_failing = False
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._start()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._stopping.set()
            self._process.terminate()
        self._watcher.join(_STOP_SECONDS)
        self._process.kill()

    def check(self) -> None:
        """Raise if the child failed in a way that a restart is unlikely to mend."""
        if self._is_failing:
            raise UnavailableError("A background process failed, for the reason logged above.")

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=_run_child, args=self._arguments)
        self._process.start()

    def _watch(self) -> None:
        quick_deaths = 0
        while True:
            started = time.monotonic()
            self._process.join()
            quick_deaths = quick_deaths + 1 if time.monotonic() - started < _QUICK_SECONDS else 0
            self._is_failing = self._process.exitcode == _RAISED or quick_deaths > _MAX_QUICK_DEATHS
            if self._process.exitcode in (0, -signal.SIGTERM):
                self._stopping.wait(_RESTART_WHEN_STOPPED_SECONDS)
            self._stopping.wait(
                _RESTART_WHEN_FAILING_SECONDS if self._is_failing else _RESTART_SECONDS
            )
            with self._starting:
                if self._stopping.is_set():
                    return
                target, code = self._arguments[0], self._process.exitcode
                logger.warning("%s ended with status %s. Restarting it.", target, code)
                self._start()
