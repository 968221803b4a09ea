"""A real `pcagrade review`, and a marker at it in a real browser."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def desk_of(
    root, *options, program=(sys.executable, "-m", "pcagrade", "review"), stop=signal.SIGKILL, env=None
):
    """Yields the printed address. By default the desk is killed, so that only what is on disk survives."""
    command = [*program, *options, "--no-browser"]
    with subprocess.Popen(
        command, cwd=root, env=os.environ | (env or {}), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(stop)
            try:
                process.wait(120)
            finally:
                process.kill()


def marking(part):
    """The name of the queue's link to a part, however many answers wait."""
    return re.compile(rf"^Mark \d+ in {part}$")


class Marker:
    def __init__(self, page, address, name=None):
        self.page = page
        page.goto(address)
        if name:
            page.get_by_label("Marking as").fill(name)
            page.keyboard.press("Escape")

    def _wait(self):
        self.page.locator("body:not(.busy)").wait_for(timeout=600_000)
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self._wait()
        return self

    def follow(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name, exact=True).first.click()
            self._wait()
        return self

    def choose(self, label, option):
        self.page.get_by_label(label).select_option(option)
        return self._wait()

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).click()
        return self._wait()

    def card(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    @property
    def news(self):
        return self.page.inner_text("#news")

    @property
    def text(self):
        return self.page.inner_text("main")
