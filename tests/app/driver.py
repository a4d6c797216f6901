"""Works the real window as a user would. Import it only after `start_kivy`."""

import time
from threading import Event

from kivy.base import EventLoop
from kivy.clock import Clock
from kivy.core.window import Keyboard, Window
from kivy.graphics.opengl import GL_RGBA, GL_UNSIGNED_BYTE, glReadPixels
from kivy.input import MotionEvent
from kivy.metrics import dp

from scenesift_client.app.ui.overlay import top_overlay
from scenesift_client.app.window import SceneSiftApp


class Finger(MotionEvent):
    def __init__(self, number, x, y):
        super().__init__("test", number, (x, y), is_touch=True, type_id="touch")
        self.profile = ["pos"]

    def depack(self, point):
        self.sx, self.sy = point[0] / (Window.width - 1), point[1] / (Window.height - 1)
        super().depack(point)

    def send(self, phase, *point):
        if point:
            self.move(point)
        EventLoop.post_dispatch_input(phase, self)
        self.dispatch_done()


class Driver:
    def __init__(self, client, cache_folder):
        self.app = SceneSiftApp(client, cache_folder, Event())
        self.resize(1280, 800)
        self.app.root = self.app.build()
        Window.add_widget(self.shell)
        self.pause()

    # These are made anew at each sign-in.
    shell = property(lambda self: self.app.root)
    state = property(lambda self: self.app.state)
    map = property(lambda self: self.shell.search.map)
    grid = property(lambda self: self.shell.search.results.grid)

    def close(self):
        self.app.on_stop()
        for widget in list(Window.children):
            Window.remove_widget(widget)

    def frame(self):
        EventLoop.idle()
        Window.mainloop()

    def pause(self, seconds=0.0):
        """Let at least that long pass, and enough frames for the layout to follow."""
        end, frames = time.monotonic() + seconds, Clock.frames + 3
        while time.monotonic() < end or Clock.frames < frames:
            self.frame()

    def until(self, condition, seconds=20):
        end = time.monotonic() + seconds
        while not (outcome := condition()):
            assert time.monotonic() < end, f"Gave up waiting. On screen: {self.texts()}"
            self.frame()
        self.pause()
        return outcome

    def results(self, **wanted):
        """Wait until the list and the pins show a search with these fields, and return it."""

        def shown():
            search, results = self.state.search, self.state.search.results
            busy = search.request.busy or self.state.map.pin_request.busy
            return results and not busy and vars(results.search).items() >= wanted.items()

        self.until(shown)
        self.until(shown)
        return self.state.search.results

    @property
    def overlay(self):
        return top_overlay()

    def widgets(self):
        everything = (self.overlay or self.shell).walk(restrict=True)
        return [widget for widget in everything if getattr(widget, "text", "")]

    def texts(self):
        return [widget.text for widget in self.widgets()]

    def find(self, text):
        return self.until(lambda: [widget for widget in self.widgets() if widget.text == text])[0]

    def spot(self, widget, x, y):
        """Turn dp from a widget's top left into a point of the window."""
        return widget.x + dp(x), widget.y + widget.height - dp(y)

    def click(self, target):
        """Click a text, a widget or a point."""
        target = self.find(target) if isinstance(target, str) else target
        self.mouse(target if isinstance(target, tuple) else self.spot(target, *target.box.centre))

    def judge(self, index, verdict):
        """Click a button at the foot of a card."""
        card = self.grid.cards[index]
        self.click(self.spot(card, *card.actions.targets(card.action_row)[verdict].centre))

    def saved(self):
        self.until(lambda: not self.state.writes.busy)

    def mouse(self, point, button="left"):
        x, y = point[0], Window.height - 1 - point[1]
        scale = Window.system_size[0] / Window.width
        for event in ("on_mouse_down", "on_mouse_up"):
            Window.dispatch(event, x * scale, y * scale, button, [])
            self.frame()
        self.pause()

    def swipe(self, *strokes):
        """Move one finger for each pair of points, all at once."""
        fingers = [Finger(number, *start) for number, (start, _) in enumerate(strokes)]
        for finger in fingers:
            finger.send("begin")
        for finger, (_, end) in zip(fingers, strokes, strict=True):
            finger.send("update", *end)
        for finger in fingers:
            finger.send("end")
        self.pause()

    def type(self, text):
        for character in text:
            Window.dispatch("on_textinput", character)
        self.pause()

    def press(self, *names):
        for name in names:
            Window.dispatch("on_key_down", Keyboard.keycodes[name], 0, None, [])
            Window.dispatch("on_key_up", Keyboard.keycodes[name], 0)
            self.pause()

    def search(self, q):
        self.type(q)
        self.press("enter")
        return self.results(q=q)

    def resize(self, width, height):
        if tuple(Window.size) != (dp(width), dp(height)):
            Window.size = width, height
            self.pause(0.3)

    def colour_at(self, x, y):
        Window.dispatch("on_draw")
        return (
            bytes(glReadPixels(int(x), int(y), 1, 1, GL_RGBA, GL_UNSIGNED_BYTE))[:3].hex().upper()
        )
