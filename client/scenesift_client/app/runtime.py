"""Configures Kivy, which reads its settings and opens its window as it is imported."""

import os
import sys
from pathlib import Path

from scenesift_client.api import ClientError

_CONFIG = {
    "graphics": {
        "width": 1280,
        "height": 800,
        "minimum_width": 600,
        "minimum_height": 600,
        # Multisampling more than halves the frame rate without a GPU. Shapes smooth themselves.
        "multisamples": 0,
    },
    "kivy": {"exit_on_escape": 0, "log_maxfiles": 5},
    "input": {"mouse": "mouse,disable_multitouch"},
}


class WindowError(ClientError):
    """The app's window could not be opened."""


def start_kivy(home: Path) -> None:
    """Open the window, keeping Kivy's files in `home` and its log off the console."""
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WindowError(f"Cannot create the app's cache folder: {error}") from error
    os.environ.update(
        KIVY_HOME=str(home),
        KIVY_NO_ARGS="1",
        KIVY_NO_CONSOLELOG="1",
        # The default mode takes over stderr and the root logger.
        KIVY_LOG_MODE="MIXED",
        KIVY_WINDOW="sdl2",
        KIVY_IMAGE="sdl2",
        KIVY_TEXT="sdl2",
        KIVY_CLIPBOARD="sdl2",
    )
    if sys.platform == "linux":
        # Left to itself, SDL falls back on a window that nobody can see.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,wayland")
    from kivy.config import Config

    for section, options in _CONFIG.items():
        Config.setall(section, options)

    from kivy.core.window import Window

    if Window is None:
        raise WindowError(
            f"Cannot open a window: the app needs a display and OpenGL 2. See {home / 'logs'}."
        )

    # A tablet's keys on screen must not cover the field being typed in.
    Window.softinput_mode = "below_target"

    from kivy.core import clipboard

    # Selecting text would start xclip, which outlives the app and holds its output open.
    clipboard.CutBuffer = None
