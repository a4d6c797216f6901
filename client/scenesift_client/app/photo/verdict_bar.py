"""The buttons under the open photo."""

from dataclasses import replace
from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.state.root import AppState
from scenesift_client.app.ui.base import Row
from scenesift_client.app.ui.controls import FILLED, OUTLINED, Button, Look
from scenesift_client.app.ui.verdicts import VERDICTS

# With less room than this the words are shorter, and More like this is an icon.
_ROOMY = 800


class VerdictBar(Row):
    def __init__(self, state: AppState) -> None:
        super().__init__(
            background="surface", padding=(dp(16), dp(12)), spacing=dp(8), fit="height"
        )
        self._viewer, self._account = state.viewer, state.account
        self._buttons = {
            verdict: Button("", partial(state.viewer.judge, verdict), height=dp(56))
            for verdict in VERDICTS
        }
        self._gap = Widget()
        self._similar = Button(
            "", state.more_like_this, icon="image_search_outline", look=FILLED, height=dp(56)
        )
        self.bind(width=self.update)

    def update(self, *_: object) -> None:
        results, photo = self._viewer.results, self._viewer.photo
        if not (results and photo):
            return
        verdicts = results.verdicts
        roomy = self.width >= dp(_ROOMY) or not verdicts.can_rank
        for verdict, button in self._buttons.items():
            look, chosen = VERDICTS[verdict], verdict == verdicts.on(photo)
            button.text = look.long_text if roomy else look.text
            button.icon = look.icon_for(chosen=chosen)
            if verdict == "flag" and photo.twins:
                button.text = f"Flag: hide {photo.stack_size:,}"
            if chosen and verdict == "flag":
                button.text, button.icon = "Undo flag", "undo"
            style = Look(look.colour, ink="surface") if chosen else OUTLINED
            button.look = replace(style, padding=16 if roomy else 12)
            button.disabled = not verdicts.allows(photo, verdict)
        self._similar.text = "More like this" if roomy else ""
        self._similar.disabled = self._viewer.hidden
        offered = self._buttons.values() if verdicts.can_rank else [self._buttons["flag"]]
        self.show(*(offered if self._account.may_edit else ()), self._gap, self._similar)
