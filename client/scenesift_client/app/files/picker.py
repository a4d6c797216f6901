"""Choosing files and folders by finger. Kivy's own chooser has rows too small to tap."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Backend, Job, Latest
from scenesift_client.app.state.files.folders import Entry, entries, readable
from scenesift_client.app.state.wording import counted
from scenesift_client.app.ui.base import Paragraph
from scenesift_client.app.ui.controls import FILLED, Button
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.overlay import Dialog, open_menu
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.rows import Rows
from scenesift_client.app.ui.text import BODY, CAPTION
from scenesift_client.cards import is_clip

# Where each system shows memory cards and other drives.
_DRIVES = ("/media", "/run/media", "/Volumes", "/sdcard", *(f"{d}:\\" for d in "CDEFGHIJ"))


class Listing(Rows):
    row_height = 48
    ticks = True

    def __init__(self, enter: Callable[[Path], object], changed: Job) -> None:
        super().__init__(size_hint_y=None, height=min(dp(480), Window.height - dp(280)))
        self.entries: list[Entry] = []
        self.ticked: set[Path] = set()
        self._enter, self._changed = enter, changed

    def present(self, listed: list[Entry]) -> None:
        self.entries, self.cursor = listed, 0
        self.recount(len(listed))
        self.jump_to(0)

    def choose(self, row: int) -> None:
        path, is_folder = self.entries[row]
        if is_folder:
            self._enter(path)
        else:
            self.ticked ^= {path}
            self.repaint()
            self._changed()

    def paint(self, painter: Painter, box: Box) -> None:
        super().paint(painter, box)
        if not self.entries:
            painter.text("Nothing to choose here", *box.centre, BODY, "muted", align=0.5)

    def paint_row(self, painter: Painter, box: Box, row: int) -> None:
        (path, is_folder), (_, y) = self.entries[row], box.centre
        if is_folder:
            icon, mark = "folder", "chevron_right"
        else:
            icon = "video_outline" if is_clip(path.name) else "file_outline"
            mark = "checkbox_marked" if path in self.ticked else "checkbox_blank_outline"
        painter.icon(icon, 20, y, "primary" if is_folder else "muted")
        painter.text(readable(path.name), 44, y, BODY, max_width=box.width - 92)
        if is_folder or self.ticks:
            painter.icon(mark, box.right - 20, y, "primary" if path in self.ticked else "muted")


class Picker(Dialog):
    """Gives the ticked files, or else the open folder. `verb` starts the button's text.

    With `suffixes` it lists only such files, and gives the one that is tapped.
    """

    def __init__(
        self,
        backend: Backend,
        folder: Path,
        verb: str,
        chosen: Callable[[list[Path]], object],
        *,
        files: bool = True,
        suffixes: tuple[str, ...] = (),
    ) -> None:
        self._folder, self._verb, self._chosen, self._files = folder, verb, chosen, files
        self._suffixes = suffixes
        self._reading = Latest(backend)
        self.address = TextBox(
            "A folder’s path", lambda: self._enter(Path(self.address.field.text))
        )
        self.listing = Listing(self._enter, self._choose if suffixes else self.update)
        self.listing.ticks = not suffixes
        self._note = Paragraph("", CAPTION, "muted", max_lines=2)
        self._finish = Button("", self._choose, look=FILLED)
        up = Button("", lambda: self._enter(self._folder.parent), icon="arrow_up")
        self._drives = Button("Drives", self._offer_drives, trailing="menu_down")
        rows = form(
            side_by_side(up, self.address, self._drives),
            self.listing,
            side_by_side(
                self._note, Button("Cancel", self.close), *[self._finish] * (not suffixes)
            ),
        )
        title = "Choose files or a folder" if files else "Choose a folder"
        super().__init__(f"Choose a {suffixes[0]} file" if suffixes else title, rows, width=680)
        self._enter(folder)

    def update(self) -> None:
        ticked, error = self.listing.ticked, self._reading.error
        self._finish.text = (
            f"{self._verb} {counted(len(ticked), 'file') if ticked else 'this folder'}"
        )
        # One slip of a finger should not send every picture on the device.
        too_wide = self._files and Path.home().is_relative_to(self._folder)
        self._finish.disabled = not ticked and bool(error or self._reading.busy or too_wide)
        hint = "A folder is added with all the folders in it." if self._files and not ticked else ""
        if too_wide:
            hint = "Open a folder, or tick files. Memory cards are under Drives."
        self._note.text = str(error or ("" if self._suffixes else hint))

    def _enter(self, path: Path) -> None:
        """A file's path, as typed, opens its folder and chooses it."""

        def read() -> tuple[Path, list[Entry]]:
            folder = path.parent if path.is_file() else path
            return folder, entries(folder)

        def show(reply: tuple[Path, list[Entry]]) -> None:
            self._folder, listed = reply
            self.listing.present(offered := [entry for entry in listed if self._offers(entry)])
            if (file := Entry(path, False)) in offered and path not in self.listing.ticked:
                self.listing.choose(offered.index(file))

        self._folder = path = path.absolute()
        self.address.field.text = readable(path)
        self._reading.call(read, show, lambda _: self.listing.present([]))

    def _offers(self, entry: Entry) -> bool:
        suits = not self._suffixes or entry.path.suffix.lower() in self._suffixes
        return entry.is_folder or (self._files and suits)

    def _offer_drives(self) -> None:
        drives = {drive: Path(drive) for drive in _DRIVES if Path(drive).is_dir()}
        places = {"Home": Path.home()} | drives
        open_menu(
            self._drives,
            [(name, False, partial(self._enter, path)) for name, path in places.items()],
        )

    def _choose(self) -> None:
        self.close()
        self._chosen(sorted(self.listing.ticked) or [self._folder])
