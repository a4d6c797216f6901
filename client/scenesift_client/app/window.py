"""The Kivy application: it joins the state, the screens and the clock."""

import os
import sqlite3
import time
from dataclasses import replace
from pathlib import Path
from threading import Event

from kivy.app import App
from kivy.clock import Clock
from kivy.core.window import Window
from kivy.graphics.texture import Texture
from kivy.metrics import dp

from scenesift_client.api import Client
from scenesift_client.app.account.connect import ConnectScreen
from scenesift_client.app.keyboard import Keyboard
from scenesift_client.app.navigation import Logo
from scenesift_client.app.pointer import Pointer
from scenesift_client.app.runtime import WindowError
from scenesift_client.app.shell import Shell
from scenesift_client.app.state.account.sign_in import SignIn, recall, remember
from scenesift_client.app.state.calls import Backend, Latest, Workers
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.state.offline.shelf import Shelf
from scenesift_client.app.state.offline.stand_in import StandIn
from scenesift_client.app.state.outbox.store import account_folder
from scenesift_client.app.state.pictures.cache import DiskCache, MemoryCache
from scenesift_client.app.state.pictures.loading import Pictures
from scenesift_client.app.state.preferences import Preferences
from scenesift_client.app.state.root import AppState
from scenesift_client.app.ui import textures, theme
from scenesift_client.app.ui.base import repaint_all

MEMORY_CACHE_BYTES = 192 * 2**20
DISK_CACHE_BYTES = 512 * 2**20
_TICK_SECONDS = 0.1
# Files that are dropped together arrive one by one.
_DROP_SECONDS = 0.1
# Enough for every viewer's pictures, with threads to spare for searches.
_THREADS = 20


def connect(url: str, token: str) -> Client:
    return Client(url, token, timeout_seconds=30)


class SceneSiftApp(App):
    """`root` is the shell while someone is signed in, and otherwise the Connect screen."""

    title = "SceneSift"

    def __init__(
        self,
        client: Client | None,
        cache_folder: Path,
        stopping: Event,
        data_folder: Path | None = None,
        given: SignIn | None = None,
        *,
        starting: bool = False,
    ) -> None:
        """`given` has the token of `client`, or with no client any address to sign in at.

        `starting` says that the server is this machine's own, and has just been launched.
        """
        super().__init__()
        self._stopping, self._starting = stopping, starting
        self._icon_file = cache_folder / "icon.png"
        self._data_folder = data_folder or cache_folder
        self._sign_in_file = self._data_folder / "sign-in.json"
        self._preferences = Preferences(cache_folder / "preferences.json")
        self._disk = DiskCache(cache_folder / "pictures", DISK_CACHE_BYTES)
        self._workers = Workers(_THREADS)
        self._changed = Clock.create_trigger(self._update)
        self._dropped: list[Path] = []
        self._adding = Clock.create_trigger(self._add_dropped, _DROP_SECONDS)
        self._connected = False
        given = given or SignIn()
        self._sign_in = SignIn(client.url) if client else recall(self._sign_in_file, given.url)
        if client:
            # A laptop's own server may take another port each time, but its token stays.
            self._open(client, account_folder(self._data_folder, "", given.token))
        elif self._sign_in.token:
            self._resume()

    def build(self) -> Shell | ConnectScreen:
        self._use_theme(dark=bool(self._preferences.get("dark")))
        self._pointer = Pointer()
        self._ticking = Clock.schedule_interval(self._tick, _TICK_SECONDS)
        Window.bind(on_drop_file=self._on_drop)
        return self._screen()

    def on_start(self) -> None:
        logo = Logo(size=(dp(48), dp(48)))
        logo.paint_now()
        logo.export_to_png(str(self._icon_file))
        Window.set_icon(str(self._icon_file))

    def on_stop(self) -> None:
        self._ticking.cancel()
        self._keyboard.close()
        self._pointer.close()
        Window.unbind(on_drop_file=self._on_drop)
        if self._connected:
            self.device.close()
        self._workers.close()

    def open_settings(self, *_: object) -> bool:
        """Keep F1 from opening Kivy's own settings."""
        return False

    def _tick(self, _: float) -> None:
        if self._stopping.is_set():
            self.stop()
            return
        if self._connected:
            now = time.monotonic()
            self.state.tick(now)
            self.device.tick(now)
            self.pictures.tick(now)
            if self.state.account.revoked:
                self._disconnect("Sign in again. Any unsent changes are kept.")
        self._pointer.look()

    def _update(self, _: float) -> None:
        if self._connected:
            self.state.settle()
        self.root.update()

    def _backend(self, client: Client) -> Backend:
        return Backend(
            client,
            in_background=self._workers.submit,
            on_ui_thread=lambda job: Clock.schedule_once(lambda _: job()),
            changed=self._changed,
        )

    def _open(self, client: Client, folder: Path) -> None:
        try:
            self._join(client, folder)
        except (OSError, sqlite3.Error) as error:
            raise WindowError(f"Cannot keep changes in {folder}: {error}") from error

    def _join(self, client: Client, folder: Path) -> None:
        backend, memory = self._backend(client), MemoryCache[Texture](MEMORY_CACHE_BYTES)
        stand_in = StandIn(client, Shelf(folder), backend.link)
        backend = stand_in.behind(backend)
        self.pictures = Pictures(backend, memory, self._disk, textures.decode, textures.upload)
        choices = Preferences(folder / "preferences.json")
        self.state = AppState(backend, choices, time.monotonic(), self.pictures.forget, folder)
        self.device = Device(self.state, stand_in, self.pictures, starting=self._starting)
        self._connected = True

    def _resume(self) -> None:
        url, name = self._sign_in.url, self._sign_in.name
        self._open(connect(url, self._sign_in.token), account_folder(self._data_folder, url, name))

    def _screen(self, note: str = "") -> Shell | ConnectScreen:
        screen: Shell | ConnectScreen
        if self._connected:
            # Signing out with a token that was given would revoke it for its other uses too.
            sign_out = self._sign_out if self._sign_in.token else None
            screen = Shell(self.device, self.pictures, self._toggle_theme, sign_out)
        else:
            request = Latest(self._backend(Client("")))
            screen = ConnectScreen(request, self._sign_in, note, self._signed_in)
        self._keyboard = Keyboard(screen)
        return screen

    def _switch(self, note: str = "") -> None:
        self._keyboard.close()
        for widget in list(Window.children):
            Window.remove_widget(widget)
        self.root = self._screen(note)
        Window.add_widget(self.root)

    def _signed_in(self, sign_in: SignIn) -> None:
        self._sign_in = sign_in
        remember(sign_in, self._sign_in_file)
        self._resume()
        self._switch()

    def _sign_out(self) -> None:
        # With no connection the token is only forgotten, and lapses on the server in time.
        backend = self.state.backend
        backend.call(backend.client.accounts.sign_out, lambda _: None, lambda _: None)
        self._disconnect("You have signed out.")

    def _disconnect(self, note: str) -> None:
        self.device.close()
        self._connected = False
        if self._sign_in.token:
            self._sign_in = replace(self._sign_in, token="")
            remember(self._sign_in, self._sign_in_file)
        self._switch(note)

    def _on_drop(self, _: object, name: bytes, *_point: float) -> None:
        self._dropped.append(Path(os.fsdecode(name)))
        self._adding()

    def _add_dropped(self, _: float) -> None:
        dropped, self._dropped = self._dropped, []
        if self._connected:
            self.state.start_adding(dropped)

    def _use_theme(self, *, dark: bool) -> None:
        theme.use(dark=dark)
        Window.clearcolor = theme.rgba("background")
        repaint_all()

    def _toggle_theme(self) -> None:
        self._use_theme(dark=not theme.is_dark())
        self.root.update()
        self._preferences.set("dark", theme.is_dark())
