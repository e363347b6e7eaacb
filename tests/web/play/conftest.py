"""A person at a table in Chromium, whose clicks come at exact times however busy the machine is."""

import time

import pytest
from playwright.sync_api import expect

IDLE = "main[aria-busy=false]"
COMPILING_MS = 300_000  # the game may have to compile first


class Sitter:
    def __init__(self, page, server):
        self.page, self.server = page, server
        page.emulate_media(reduced_motion="reduce")
        page.add_init_script("localStorage.setItem('tiltyard-pace', 'Infinity')")
        page.clock.install()

    def open(self, game, *seats, seed=4, **options):
        """A seat is a person's name, or a request for a bot."""
        seats = [{"person": seat} if isinstance(seat, str) else seat for seat in seats]
        data = {"game": game, "seats": seats, "seed": seed, "options": options}
        id = self.page.request.post(f"{self.server}/api/play", data=data).json()["id"]
        self.url, self.api = f"{self.server}/play/{id}", f"{self.server}/api/play/{id}"
        return self

    def view(self):
        return self.page.request.get(self.api).json()

    def do(self, action, view=None, **more):
        data = {"do": action, "answers": (view or self.view())["answers"], "has_log": True} | more
        return self.page.request.post(self.api, data=data, timeout=COMPILING_MS).json()

    def play(self, *lines):
        for line in lines:
            self.skip_to(lambda view: True)
            assert "error" not in self.do("play", line=line)
        return self

    def skip_to(self, wanted):
        """Let a bot play for the people until the view, or the name of its phase, is as wanted."""
        if isinstance(phase := wanted, str):
            return self.skip_to(lambda view: view["now"]["position"]["phase"] == phase)
        view = self.view()
        while not view["result"] and (view["seat"] is None or not wanted(view)):
            due = "look" if view["seat"] is None else "hand_over"
            view = self.do("run_bots" if view["bots_due"] else due, view)
        return self

    def sit(self):
        self.page.goto(self.url)
        return self.settle()

    def settle(self):
        self.page.wait_for_selector(IDLE, timeout=COMPILING_MS)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()
        return self

    def stop_the_clock(self):
        """From here on, the page's time passes only in `wait`."""
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 600)
        return self

    def wait(self, milliseconds, until=IDLE):
        """The page first gets all its answers, so what a later click would hit is there."""
        deadline = time.monotonic() + 120
        while not self.page.evaluate(_RESTING, until):
            assert time.monotonic() < deadline, f"the page never came to {until}"
            self.page.clock.run_for(0)
        self.page.clock.run_for(milliseconds)

    def spot(self, name):
        target = self.button(name) if isinstance(name, str) else name
        expect(target).to_be_visible()
        return target.evaluate(_MIDDLE)

    def click(self, name, right=0, down=0):
        """Unlike Playwright's own click, it does not wait for the way to be clear."""
        x, y = self.spot(name)
        self.page.mouse.click(*(spot := [x + right, y + down]))
        return spot

    def beneath(self, spot):
        """The label of the control at a spot, whether or not a click would get through."""
        return self.page.evaluate(_BENEATH, spot)


_RESTING = "(selector) => document.querySelector(selector) !== null"
_MIDDLE = """(control) => {
    control.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = (control.querySelector(":scope > circle") ?? control)
        .getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""
_BENEATH = """([x, y]) => document.elementsFromPoint(x, y)
    .map((one) => one.closest("a, button, [role=button]")).filter(Boolean)
    .map((one) => one.ariaLabel ?? one.textContent)[0]"""


@pytest.fixture
def sitter(page, serve, tmp_path):
    return Sitter(page, serve(tmp_path))
