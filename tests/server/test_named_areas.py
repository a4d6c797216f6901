"""A place or a grid square among a search's words."""

import json
from datetime import date

from scenesift.model.library import usng
from scenesift.model.library.schema import Damage
from scenesift.model.retrieval.search.filters import Area, Search
from scenesift.model.retrieval.search.results import Results
from scenesift.model.retrieval.search.summary import summarise
from tests.samples import GYOR, HOUSTON
from tests.server.site import on_one_database

SQUARE = usng.reference(*HOUSTON)[:6]


def around(latitude, longitude):
    corners = [(longitude + x, latitude + y) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return {"type": "Polygon", "coordinates": [corners]}


@on_one_database
def test_photos_outside_a_named_area_do_not_pass_for_searched_and_undamaged(site):
    here, _, far = ids = site.add_many(3)
    for photo_id, (latitude, longitude) in zip(ids, (HOUSTON, HOUSTON, GYOR), strict=True):
        site.client.edit_photo(photo_id, latitude=latitude, longitude=longitude)
    layer = json.dumps([around(*HOUSTON), around(*GYOR)])
    assert site.http.post("/layers", files={"file": ("a.geojson", layer)}).status_code == 201

    def taken(q, **filters):
        return site.get("/search/coverage", q=q, **filters)["taken"]

    assert taken("flood") == taken("flood, Houston", all=True) == 3
    assert taken("flood in Houston") == taken(f"flood {SQUARE}") == 2
    assert taken("flood -Houston") == 1
    assert [site.search(f"flood {each}")["searched"] for each in (SQUARE, "18S UJ")] == [2, 0]
    searcher = site.app.state.services.searcher
    summary = summarise(Results(site.library, searcher, Search(q="flood in Houston")), None)
    assert [(each.name, each.taken) for each in summary.districts.counts] == [("Area 1", 2)]
    site.client.mark(far, damage="major")
    summary = summarise(Results(site.library, searcher, Search(damage=(Damage.MAJOR,))), None)
    assert summary.confirmed.tolist() == [True]
    unflown = Search(area=Area(0, 40, 30, 50), start=date(2030, 1, 1))
    summary = summarise(Results(site.library, searcher, unflown), None)
    assert [(each.name, each.taken) for each in summary.districts.counts] == [("Area 2", 0)]

    for photo_id in (here, far):
        site.http.put(f"/photos/{photo_id}/labels/flood", json={"present": True}).raise_for_status()
    assert site.ids("Houston", confirmed=True) == site.ids(SQUARE, confirmed=True) == [here]
