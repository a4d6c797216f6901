"""Cursors, while the collection changes."""

import os

import pytest

from scenesift.model.retrieval.search.rankings import Rankings
from tests.server.site import Site


@pytest.mark.parametrize("search", [{}, {"q": "a green hill", "all": True}])
def test_paging_repeats_and_skips_nothing_while_others_write(site, search):
    site.add_many(90)
    expected = site.ids(**search)
    page = site.search(limit=20, **search)
    seen, deleted = [photo["id"] for photo in page["items"]], expected[-1]
    site.client.delete_photo(deleted)

    with Site(site.settings) as other_process:
        while page["next_cursor"]:
            site.add_many(15)
            site.client.edit_photo(seen[0], taken_at="1990-01-01T00:00", subject="moved")
            site.client.edit_photo(expected[-2], taken_at="2030-01-01T00:00", subject="green hill")
            page = other_process.search(limit=20, cursor=page["next_cursor"], **search)
            seen += [photo["id"] for photo in page["items"]]

    assert seen == expected[:-1]
    assert page["total"] == 89


def test_an_old_cursor_is_gone(site):
    site.add_many(3)
    cursor = site.search(limit=1)["next_cursor"]
    rankings = Rankings(site.library.store)

    rankings.forget_old()
    assert site.search(cursor=cursor)["total"] == 3

    for path in (site.settings.home / "store" / "rankings").iterdir():
        os.utime(path, (0, 0))
    rankings.forget_old()
    assert site.http.get("/search", params={"cursor": cursor}).status_code == 410
