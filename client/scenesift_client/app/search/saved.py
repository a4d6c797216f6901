"""The dialog that opens, saves and deletes the team's searches."""

from functools import partial

from scenesift_client.api import SavedSearch
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import capitalised, filter_names
from scenesift_client.app.ui.base import Paragraph, Row
from scenesift_client.app.ui.controls import FILLED, FILTER, QUIET, Button
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.listing import ShortList, confirm
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.option import Option
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import BODY


class SavedDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        self._state, self._saved = state, state.saved
        self._shown: tuple[object, ...] = ()
        self._list, self._progress = ShortList(), ProgressLine()
        self._none = Paragraph(
            "None yet. A saved search is shared with the team, and counts the photos that are new "
            "since you last opened it.",
            BODY,
            "muted",
        )
        self._error = Paragraph("", BODY, "no")
        self.name = TextBox("Name the current search", self._save, lambda _: self.update())
        self._save_button = Button("Save", self._save, look=FILLED)
        self._foot, self._form = side_by_side(self.name, self._save_button), form()
        super().__init__("Saved searches", self._progress, self._form, width=580)
        self._saved.acting.error = None
        self._saved.load()

    def update(self) -> None:
        saved, may_edit = self._saved, self._state.account.may_edit
        if (saved.listed, may_edit) != self._shown:
            self._shown = saved.listed, may_edit
            self._list.rows.show(*(self._row(each, may_edit) for each in saved.listed or ()))
        self._progress.active = saved.loading.busy or saved.acting.busy
        self._save_button.disabled = saved.acting.busy or not self.name.field.text.strip()
        self._error.text = str(saved.acting.error or saved.loading.error or "")
        self._form.show(
            self._list if saved.listed else self._none if saved.listed == [] else None,
            self._foot if may_edit else None,
            self._error if self._error.text else None,
        )

    def _row(self, saved: SavedSearch, may_edit: bool) -> Row:
        detail = saved.problem or capitalised(filter_names(saved.search)) or "Every photo"
        icon = "alert_outline" if saved.problem else "bookmark_outline"
        whole = Option(icon, saved.name, detail, partial(self._open, saved, False))
        new = Button(f"{saved.new:,} new", partial(self._open, saved, True), look=FILTER)
        delete = Button("", partial(self._delete, saved), icon="delete_outline", look=QUIET)
        parts = whole, new if saved.new else None, delete if may_edit else None
        return side_by_side(*filter(None, parts))

    def _open(self, saved: SavedSearch, only_new: bool) -> None:
        # A second tap would open it again, and find nothing new.
        if not self._saved.acting.busy:
            self._state.open_saved(saved, self.close, only_new=only_new)

    def _save(self) -> None:
        def forget_name() -> None:
            self.name.field.text = ""

        if not self._save_button.disabled:
            self._saved.save(" ".join(self.name.field.text.split()), forget_name)

    def _delete(self, saved: SavedSearch) -> None:
        warning = f"“{saved.name}” will be deleted for the whole team. Photos are not affected."
        confirm("Delete this search?", warning, "Delete", partial(self._saved.delete, saved))
