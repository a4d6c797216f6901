"""The app's state on a fake server, and a display for the tests that open the real window."""

import os
import shutil
import subprocess
import sys
from unittest import mock

import httpx
import pytest

from scenesift_client.api import Client
from scenesift_client.app.runtime import start_kivy
from tests.app.fakes import World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.wait()
    return world


@pytest.fixture(scope="session")
def display():
    """Use the desktop if there is one, or else a virtual screen of our own."""
    if os.environ.get("DISPLAY") or sys.platform in ("darwin", "win32"):
        yield
        return
    if not shutil.which("Xvfb"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No DISPLAY is set and no Xvfb found."
        )
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1280x24", "-nolisten", "tcp"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


@pytest.fixture(scope="session")
def window(display, tmp_path_factory):
    """Kivy opens one window in a process, so all the tests share it."""
    with mock.patch.dict(os.environ):
        start_kivy(tmp_path_factory.mktemp("kivy"))
    from kivy.base import runTouchApp, stopTouchApp
    from kivy.core.window import Window

    runTouchApp(embedded=True)
    yield
    stopTouchApp()
    Window.close()


class Cable(httpx.HTTPTransport):
    plugged_in = True

    def handle_request(self, request):
        if not self.plugged_in:
            raise httpx.ConnectError("unplugged")
        return super().handle_request(request)


@pytest.fixture
def cable():
    return Cable()


@pytest.fixture
def user(window, server, cable, tmp_path):
    """Someone at the app, which is open on the module's `server`."""
    from tests.app.driver import Driver

    with Client(server.url, server.token, transport=cable) as client:
        user = Driver(client, tmp_path)
        user.results(q="")
        yield user
        user.close()
