"""Who is signed in, and the way out."""

from functools import partial

from scenesift_client.app.account.flags import FlagsDialog
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.root import AppState
from scenesift_client.app.ui.base import Paragraph
from scenesift_client.app.ui.form import form
from scenesift_client.app.ui.listing import confirm
from scenesift_client.app.ui.option import Option
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import BODY, BODY_BOLD

_ROLES = {
    "viewer": "As a viewer, you can search and export.",
    "analyst": "As an analyst, you can also add, correct, judge and teach.",
    "admin": "As an admin, you can do everything, and review flagged photos.",
}


class AccountDialog(Dialog):
    def __init__(self, state: AppState, sign_out: Job | None) -> None:
        """`sign_out` is None for someone who never signed in."""
        self._state, account = state, state.account
        who = f"{account.name or 'Connecting'} at {state.backend.client.url}"
        options = []
        if account.is_admin:
            detail = "Restore them, or delete them for good"
            options.append(Option("flag_outline", "Flagged photos", detail, self._review))
        if sign_out:
            detail = "Unsent changes wait here until you sign in again"
            options.append(Option("logout", "Sign out", detail, partial(self._leave, sign_out)))
        role = Paragraph(_ROLES.get(account.role, ""), BODY, "muted")
        super().__init__("Account", form(Paragraph(who, BODY_BOLD), role, *options))

    def _leave(self, sign_out: Job) -> None:
        if self._state.server.offline:
            warning = "You cannot sign in again, or open kept photos, until the connection is back."
            confirm("Sign out while offline?", warning, "Sign out anyway", sign_out)
        else:
            sign_out()

    def _review(self) -> None:
        self.close()
        FlagsDialog(self._state.backend).open()
