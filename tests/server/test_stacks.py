"""Near-identical frames stack in results."""

from scenesift_client.api import Search
from tests.pictures import jpeg
from tests.samples import HOUSTON, NEW_ORLEANS, sample_image
from tests.server.site import on_one_database


def add_frame(site, name, shift, taken, position=HOUSTON):
    image = sample_image(name)
    frame = image.crop((shift, 0, image.width - 9 + shift, image.height))
    return site.post(jpeg(frame, taken=taken, position=position)).json()["id"]


@on_one_database
def test_a_burst_stacks_and_the_same_view_on_another_day_or_elsewhere_stays_apart(site):
    burst = [add_frame(site, "cat.jpg", n, f"2024:05:14 09:42:{n:02}") for n in range(4)]
    apart = [
        add_frame(site, "cat.jpg", 4, "2024:05:15 09:42:00"),
        add_frame(site, "cat.jpg", 5, "2024:05:14 09:42:02", NEW_ORLEANS),
        add_frame(site, "cat.jpg", 6, None),
        add_frame(site, "coffee.jpg", 0, "2024:05:14 09:42:01"),
    ]
    site.work()

    for q in ("", "cat"):
        search, items, cursor = Search(q, all=True, stack=True), [], None
        while not items or cursor:
            page = site.client.search(search, limit=2, cursor=cursor)
            items, cursor = items + list(page.items), page.next_cursor
        best = next(photo for photo in site.ids(q, all=True) if photo in burst)
        assert {each.id: each.stack_size for each in items} == {best: 4} | dict.fromkeys(apart, 1)
        assert (len(items), page.total) == (5, 8)
    assert sorted(site.ids("cat", stack=True, stack_of=burst[1])) == burst
    assert sum(pin.count for pin in site.client.pins(Search(stack=True), zoom=5)) == 8
    assert {photo["stack_size"] for photo in site.search()["items"]} == {1}

    site.client.give_feedback(best, Search(), "flag")
    site.client.edit_photo(apart[0], taken_at="2024-05-14T09:43")
    sizes = [photo["stack_size"] for photo in site.search(stack=True)["items"]]
    assert sorted(sizes) == [1, 1, 1, 4]
