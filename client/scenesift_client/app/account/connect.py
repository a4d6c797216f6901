"""The card that asks for a server's address, a name and a password."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout

from scenesift_client.api import ClientError
from scenesift_client.app.navigation import Logo
from scenesift_client.app.state.account.sign_in import AddressError, SignIn, server_url, sign_in
from scenesift_client.app.state.calls import Latest
from scenesift_client.app.ui.base import Painted, Panel, Paragraph
from scenesift_client.app.ui.controls import FILLED, Button
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.form import Field
from scenesift_client.app.ui.text import BODY, HEADING


class ConnectScreen(Painted, AnchorLayout):
    def __init__(
        self, request: Latest, last: SignIn, note: str, signed_in: Callable[[SignIn], object]
    ) -> None:
        super().__init__()
        self._request, self._signed_in = request, signed_in
        self.address = Field("Server address", self._submit, last.url, "https://photos.example.org")
        self.name = Field("Name", self._submit, last.name)
        self.password = Field("Password", self._submit)
        self.password.entry.field.password, self.password.entry.field.password_mask = True, "•"
        self._fields = (self.address, self.name, self.password)
        look = replace(FILLED, centred=True)
        self._button = Button("Sign in", self._submit, look=look, size_hint=(1, None))
        card = Panel(
            Logo(size_hint_y=None, height=dp(48)),
            Paragraph("Connect to SceneSift", HEADING, align=0.5),
            Paragraph(note or "Your team’s admin has these details.", BODY, "muted", align=0.5),
            *self._fields,
            self._button,
            padding=dp(24),
            spacing=dp(12),
            fit="height",
            size_hint_x=None,
            width=dp(440),
        )
        self.show(card)
        self.start_typing()

    @property
    def screen(self) -> "ConnectScreen":
        return self

    def update(self) -> None:
        self._button.disabled = self._request.busy
        self._button.text = "Signing in…" if self._request.busy else "Sign in"

    def start_typing(self) -> Field | None:
        """Go to the first empty field, if there is one."""
        if empty := next((field for field in self._fields if not field.value), None):
            focus.set(empty.entry)
        return empty

    def handle_key(self, key: str) -> bool:
        return False

    def _submit(self) -> None:
        if self._request.busy:
            return
        for field in self._fields:
            field.complain("")
        with suppress(ValueError):
            url, typing_in = self.address.read(server_url), focus.current
            if not (empty := self.start_typing()):
                work = partial(sign_in, url, self.name.value.strip(), self.password.value)
                self._request.call(work, self._signed_in, self._explain)
            elif typing_in in (empty.entry, self._button, None):
                empty.complain("Fill this in.")

    def _explain(self, error: ClientError) -> None:
        field = self.address if isinstance(error, AddressError) else self.password
        field.complain(str(error))
        focus.set(field.entry)
