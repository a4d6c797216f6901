"""The Kivy application: it joins the state, the screens and the clock."""

import time
from pathlib import Path
from threading import Event

from kivy.app import App
from kivy.clock import Clock
from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.api import Client
from scenesift_client.app.keyboard import Keyboard
from scenesift_client.app.navigation import Logo
from scenesift_client.app.pointer import Pointer
from scenesift_client.app.shell import Shell
from scenesift_client.app.state.cache import DiskCache, MemoryCache
from scenesift_client.app.state.calls import Backend, Workers
from scenesift_client.app.state.pictures import Pictures
from scenesift_client.app.state.preferences import Preferences
from scenesift_client.app.state.root import AppState
from scenesift_client.app.ui import textures, theme
from scenesift_client.app.ui.base import repaint_all

MEMORY_CACHE_BYTES = 192 * 2**20
DISK_CACHE_BYTES = 512 * 2**20
_TICK_SECONDS = 0.1
# Enough for every viewer's pictures, with threads to spare for searches.
_THREADS = 20


class SceneSiftApp(App):
    title = "SceneSift"

    def __init__(self, client: Client, cache_folder: Path, stopping: Event) -> None:
        super().__init__()
        self._stopping = stopping
        self._icon_file = cache_folder / "icon.png"
        self._preferences = Preferences(cache_folder / "preferences.json")
        self._workers = Workers(_THREADS)
        backend = Backend(
            client,
            in_background=self._workers.submit,
            on_ui_thread=lambda job: Clock.schedule_once(lambda _: job()),
            changed=Clock.create_trigger(self._update),
        )
        self.pictures = Pictures(
            backend,
            MemoryCache(MEMORY_CACHE_BYTES),
            DiskCache(cache_folder / "pictures", DISK_CACHE_BYTES),
            textures.decode,
            textures.upload,
        )
        self.state = AppState(backend, self._preferences, time.monotonic(), self.pictures.forget)

    def build(self) -> Shell:
        self._use_theme(dark=bool(self._preferences.get("dark")))
        shell = Shell(self.state, self.pictures, self._toggle_theme)
        self._keyboard, self._pointer = Keyboard(shell), Pointer()
        self._ticking = Clock.schedule_interval(self._tick, _TICK_SECONDS)
        return shell

    def on_start(self) -> None:
        logo = Logo(size=(dp(48), dp(48)))
        logo.paint_now()
        logo.export_to_png(str(self._icon_file))
        Window.set_icon(str(self._icon_file))

    def on_stop(self) -> None:
        self._ticking.cancel()
        self._keyboard.close()
        self._pointer.close()
        self._workers.close()

    def open_settings(self, *_: object) -> bool:
        """Keep F1 from opening Kivy's own settings."""
        return False

    def _tick(self, _: float) -> None:
        if self._stopping.is_set():
            self.stop()
            return
        now = time.monotonic()
        self.state.tick(now)
        self.pictures.tick(now)
        self._pointer.look()

    def _update(self, _: float) -> None:
        self.state.settle()
        self.root.update()

    def _use_theme(self, *, dark: bool) -> None:
        theme.use(dark=dark)
        Window.clearcolor = theme.rgba("background")
        repaint_all()

    def _toggle_theme(self) -> None:
        self._use_theme(dark=not theme.is_dark())
        self.root.update()
        self._preferences.set("dark", theme.is_dark())
