"""Calling every route of the API, over and over, and timing each."""

import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import count, cycle, islice, product
from typing import Any

import httpx
import numpy as np
from PIL import Image

from benchmarks.harness import wait_until_idle
from benchmarks.made_up import FIRST_DAY
from benchmarks.stopwatch import Stopwatch
from scenesift_client.api import Client

CONCEPTS = ["flood", "fire", "road", "building", "traffic accident", "collapsed building", "river"]
_WORDS = ("red", "wrecked", "muddy", "white", "distant"), ("truck", "barn", "tower", "fence")
PHRASES = [" ".join(words) for words in product(*_WORDS)]
# About two thirds of the photos pass these.
FILTERS = {"from": "2024-05-03", "bbox": "-95,28,-87,33"}
ROUNDS, USERS = 5, 20
_LISTS = (
    *("health", "status", "incidents", "concepts", "teaching", "flags", "history", "me", "map"),
    *("users", "metrics", "batches", "layers", "detectors"),
)
_PASSWORD = "a password for timing"


def new_jpeg(number: int) -> bytes:
    pixels, file = np.random.default_rng(number).integers(0, 256, (6, 8, 3), np.uint8), BytesIO()
    Image.fromarray(pixels).resize((640, 480)).save(file, "JPEG")
    return file.getvalue()


def _districts() -> str:
    """Cut the area into squares of one degree."""
    corners = (0, 0), (1, 0), (1, 1), (0, 1), (0, 0)
    features = [
        {
            "type": "Feature",
            "properties": {"name": f"District {x} {y}"},
            "geometry": {"type": "Polygon", "coordinates": [[(x + i, y + j) for i, j in corners]]},
        }
        for x, y in product(range(-95, -85), range(28, 33))
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def _track() -> str:
    points = "".join(
        f'<trkpt lat="30" lon="{-90 + n / 1e4}"><time>{FIRST_DAY:%F}T05:{n:02}:00Z</time></trkpt>'
        for n in range(60)
    )
    return f'<gpx version="1.1"><trk><trkseg>{points}</trkseg></trk></gpx>'


class Tour:
    def __init__(self, client: Client, watch: Stopwatch) -> None:
        self._client, self._watch = client, watch
        self._called: set[str] = set()
        self._numbers = count(1)

    def call(self, route: str, *parts: object, name: str = "", **options: Any) -> Any:
        """Time one request, under its route's name unless it has another."""
        method, template = route.split()
        with self._watch.timing(name or route):
            reply = self._client.request(method, template.format(*parts), **options)
        self._called.add(route)
        is_json = reply.content and reply.headers["content-type"] == "application/json"
        return reply.json() if is_json else reply.content

    def get(self, path: str, *parts: object, name: str = "", **query: object) -> Any:
        return self.call(f"GET {path}", *parts, name=name, params=query)

    def missed(self) -> list[str]:
        """List the routes that the server documents and that were not called."""
        paths = httpx.get(f"{self._client.url}/openapi.json").json()["paths"]
        routes = (f"{method.upper()} {path}" for path in paths for method in paths[path])
        plain = {re.sub(r"{\w+}", "{}", route.replace("/api/v1", "")) for route in routes}
        return sorted(plain - self._called)

    def search(self) -> None:
        """Each request differs from the one before it, so that none reuses its scan."""
        for q in PHRASES:
            self.get("/search", name="phrase_search", q=q, **FILTERS)
        for name, path, more in (
            ("concept_search", "/search", {}),
            ("concept_search_filtered", "/search", FILTERS),
            ("concept_search_stacked", "/search", {"stack": True}),
            ("concept_search_unreviewed", "/search", {"reviewed": False}),
            ("concept_pins", "/search/pins", {"zoom": 7}),
            ("concept_coverage", "/search/coverage", {"zoom": 7}),
            ("concept_counts", "/search/concepts", {}),
        ):
            for q in CONCEPTS * 3:
                self.get(path, name=name, q=q, **more)
        for photo in range(1, 4 * ROUNDS):
            self.get("/photos/{}/questions", photo, name="photo_questions")
        for photo, q in enumerate(CONCEPTS, 1):
            page = self.get("/search", name="everything")
            self.get("/search", name="next_page", cursor=page["next_cursor"])
            self.get("/search", name="like_search", like=photo)
            self.get("/search/pins", name="everything_pins", zoom=7)
            self.get("/search", name="place_search", q=f"{q}, Town {photo}")
            self.call("POST /search/by-photo", files={"file": new_jpeg(photo)})
            self.get("/questions", name="teach_queue", concept=q)

    def search_together(self) -> None:
        for users in (1, USERS):
            started, queries = time.perf_counter(), CONCEPTS * 30
            with ThreadPoolExecutor(users) as threads:
                list(threads.map(lambda q: self.get("/search", name="searching", q=q), queries))
            rate = len(queries) / (time.perf_counter() - started)
            self._watch.figures[f"searches_a_second_{users}_at_once"] = round(rate)
        del self._watch.times_ms["searching"]

    def search_during(self, importing: list[str]) -> None:
        """Compare the 95th percentiles while this command runs, and before it."""
        queries = cycle(CONCEPTS)
        for q in islice(queries, 100):
            self.get("/search", name="search_idle", q=q)
        with subprocess.Popen(importing, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                self.get("/search", name="search_during_import", q=next(queries))
                time.sleep(0.05)
        for name in ("search_idle", "search_during_import"):
            slow_ms = np.percentile(self._watch.times_ms[name], 95)
            self._watch.figures[f"{name}_p95_ms"] = round(float(slow_ms), 1)

    def read(self) -> None:
        for photo in range(1, ROUNDS + 1):
            for path in _LISTS:
                self.get(f"/{path}")
            for path in ("", "/thumbnail", "/preview", "/original", "/concepts"):
                self.get("/photos/{}" + path, photo)
            self.get("/photos/{}/detail", photo, region="0,0,0.5,0.5")
            self.get("/concepts/{}", CONCEPTS[photo])
            self.get("/concepts/{}/detectors", CONCEPTS[photo])
            self.get("/feedback", q=CONCEPTS[photo])
            self.get("/tiles/{}/{}/{}", 7, 28 + photo, 52)
            self.call("POST /gone", json={"ids": list(range(5000))})
        self.get("/imports/{}", 1)
        self.call("POST /search/closer-look", params=FILTERS)
        self.get("/export", name="export_concept", q=CONCEPTS[0], format="geojson")
        self.get("/report", q=CONCEPTS[0])

    def train(self) -> None:
        """The last three concepts stay as their words and verdicts make them."""
        for concept in CONCEPTS[:-3]:
            with self._watch.timing("retrained_concept_in_service"):
                job = self.call("POST /training", json={"concepts": [concept]})
                wait_until_idle(self._client)
                self.get("/search", name="search_after_training", q=concept)
            self.get("/jobs/{}", job["id"])

    def share(self) -> None:
        self.call("POST /detectors", files={"file": self.get("/detectors")})
        self.call("POST /concepts/{}/detectors/{}/activate", CONCEPTS[1], 0)

    def judge(self) -> None:
        for name, queries in (("phrase", PHRASES[:3] * 7), ("concept", CONCEPTS * 3)):
            for q in queries:
                photo = next(self._numbers)
                verdict = {"photo_id": photo, "q": q, "verdict": "up" if photo % 3 else "wrong"}
                with self._watch.timing(f"verdict_and_{name}_search"):
                    given = self.call("POST /feedback", json=verdict)
                    self.get("/search", name="search_after_verdict", q=q)
            self.call("DELETE /feedback/{}", given["id"])

    def edit(self) -> None:
        fields = {"batch": "timing", "taken_at": f"{FIRST_DAY:%F}T00:10-05:00"}
        for number in islice(self._numbers, ROUNDS):
            photo = self.call("POST /photos", files={"file": new_jpeg(number)}, data=fields)["id"]
            self.call("PATCH /photos/{}", photo, json={"subject": "A corrected caption"})
            self.call("PATCH /photos/{}/marks", photo, json={"priority": True})
            self.call("PUT /photos/{}/labels/{}", number, "boat", json={"present": True})
            self.get("/search", name="search_after_edits", q=CONCEPTS[0])
            self.call("DELETE /photos/{}/labels/{}", number, "boat")
            self.call("POST /feedback", json={"photo_id": photo, "q": "", "verdict": "flag"})
            self.get("/flags/{}/preview", photo)
            self.call("DELETE /flags/{}", photo)
            batch = self.get("/photos/{}", photo)["batch"]
            self.call("POST /batches/{}/track", batch, files={"file": _track()})
            shift = self.call("POST /batches/{}/clock", batch, json={"seconds": 3600})
            self.call("DELETE /adjustments/{}", shift["id"])
            self.call("DELETE /photos/{}", photo)

    def organise(self) -> None:
        for phrase, q in zip(PHRASES[:ROUNDS], CONCEPTS, strict=False):
            self.call("POST /concepts", json={"name": phrase})
            self.get("/search", name="new_concept_search", q=phrase)
            self.call("PATCH /concepts/{}", phrase, json={"question": "Is it there?"})
            self.call("DELETE /concepts/{}", phrase)
            saved = self.call("POST /saved-searches", json={"name": q, "filters": {"q": q}})["id"]
            self.get("/saved-searches")
            self.call("POST /saved-searches/{}/opened", saved)
            self.call("DELETE /saved-searches/{}", saved)
            layer = self.call("POST /layers", files={"file": ("a.geojson", _districts())})["id"]
            self.get("/layers/{}", layer)
            district = self.get("/layers/{}/districts", layer)["districts"][0]["id"]
            self.get("/search", name="district_search", q=q, district=district)
            self.get("/districts", q=q, layer=layer)
            self.call("DELETE /layers/{}", layer)
            self.call("PUT /map", json={"openstreetmap": False})

    def administer(self) -> None:
        for name in map("user-{}".format, range(ROUNDS)):
            self.call("POST /users", json={"name": name, "password": _PASSWORD})
            self.call("PATCH /users/{}", name, json={"role": "analyst"})
            token = self.call("POST /sign-in", json={"name": name, "password": _PASSWORD})["token"]
            theirs = {"Authorization": f"Bearer {token}"}
            change = {"current": _PASSWORD, "new": f"{_PASSWORD} again"}
            self.call("PUT /me/password", json=change, headers=theirs)
            self.call("POST /sign-out", headers=theirs)
            for method in ("POST", "GET", "DELETE"):
                self.call(method + " /users/{}/tokens", name)
            self.call("DELETE /users/{}", name)
