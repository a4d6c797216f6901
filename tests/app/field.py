"""A poor link on loopback, and the app's whole state, without a window, at the far end of it."""

import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, SimpleQueue
from threading import Thread

import httpx

from scenesift_client.api import Client
from scenesift_client.app.state.calls import Backend, Workers
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.state.offline.shelf import Shelf
from scenesift_client.app.state.offline.stand_in import StandIn
from scenesift_client.app.state.pictures.cache import DiskCache, MemoryCache
from scenesift_client.app.state.pictures.loading import Pictures, photo_source
from scenesift_client.app.state.preferences import Preferences
from scenesift_client.app.state.root import AppState

LOSE_REQUEST, LOSE_REPLY = "lose the request", "lose the reply"


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fate = proxy.fate(self)
        if fate == LOSE_REQUEST:
            return
        if isinstance(fate, int):
            reply = httpx.Response(fate)
        else:
            url, headers = proxy.upstream + self.path, dict(self.headers)
            reply = proxy.http.request(self.command, url, headers=headers, content=body)
            proxy.passed.append((self.command, self.path, fate))
        if fate != LOSE_REPLY:
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers.get("Content-Type", "text/plain"))
            self.send_header("Content-Length", len(reply.content))
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    """`fate` may dawdle, and gives None to pass a request on, a loss, or a status to answer."""

    request_queue_size = 64

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream, self.url = upstream, f"http://127.0.0.1:{self.server_port}"
        self.http, self.passed = httpx.Client(timeout=60, trust_env=False), []
        self.mend()
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def cut(self):
        self.fate = lambda _: LOSE_REQUEST

    def mend(self):
        self.fate = lambda _: None

    def handle_error(self, *_):
        """With the server stopped, the connection just drops."""


class Tablet:
    """Its clock runs fast, so that pauses between tries cost the tests little."""

    def __init__(self, url, token, folder):
        self._jobs, self._workers, self.now = SimpleQueue(), Workers(8), 0
        backend = Backend(Client(url, token), self._workers.submit, self._jobs.put, lambda: None)
        self.client = StandIn(backend.client, Shelf(folder), backend.link)
        backend, self.disk = self.client.behind(backend), DiskCache(folder / "pictures", 2**28)
        self.pictures = Pictures(backend, MemoryCache(2**28), self.disk, bytes, lambda b: (b, 1))
        choices = Preferences(folder / "choices")
        self.state = AppState(backend, choices, self.now, self.pictures.forget, folder)
        self.device = Device(self.state, self.client, self.pictures)
        self.writes, self.search = self.state.writes, self.state.search

    def close(self):
        self.device.close()
        self._workers.close()

    def until(self, condition, seconds=60):
        end = time.monotonic() + seconds
        while not (outcome := condition()):
            assert time.monotonic() < end, (self.state.error, self.device.banner)
            time.sleep(0.01)
            with suppress(Empty):
                while True:
                    self._jobs.get_nowait()()
            self.now += 0.2
            for part in (self.state, self.device, self.pictures):
                part.tick(self.now)
        return outcome

    def results(self):
        self.until(lambda: self.search.results or self.search.request.error)
        self.until(lambda: not self.search.request.busy)
        self.state.settle()
        self.until(lambda: not self.state.map.pin_request.busy)
        return self.search.results

    def find(self, q):
        self.search.submit(q)
        return self.results()

    def names(self):
        return {photo.filename.removesuffix(".jpg") for photo in self.results().photos}

    def look_at(self, photo, kind="thumbnail"):
        source = photo_source(photo, kind)
        self.pictures.want("test", [source], lambda: None)
        return self.until(lambda: self.pictures.get(source))

    def keep(self):
        self.device.keep()
        keeping = self.device.keeping
        self.until(lambda: not (keeping.listing.busy or keeping.unfinished))
        assert keeping.listing.error is None
