"""The marking desk in Chromium: from a key or a click until the next page stands in its place."""

import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.desk.session import Marker, desk_of, marking

_SAVES = 100
_TIMED = """action => new Promise(done => {
  const start = performance.now();
  new MutationObserver((_, watcher) => {
    watcher.disconnect();
    document.body.offsetHeight;
    done(performance.now() - start);
  }).observe(document.body, { childList: true });
  document.querySelector(action).click();
})"""


def time_the_desk(root: Path, size: int) -> list[float]:
    """Prints the times, and returns those of the saves, in milliseconds."""
    print(f"\n| On the desk, with {size} students | Median (ms) | Slowest (ms) |\n|---|--:|--:|")

    def show(label: str, action: Callable[[], float], repeat: int = 3) -> list[float]:
        times = [action() for _ in range(repeat)]
        print(f"| {label} | {statistics.median(times):.0f} | {max(times):.0f} |", flush=True)
        return times

    start = time.perf_counter()
    with desk_of(root, "pca") as address, sync_playwright() as playwright:
        ready = 1000 * (time.perf_counter() - start)
        show("Starting it", lambda: ready, 1)
        marker = Marker(
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), address
        )

        def click(selector: str) -> float:
            return float(marker.page.evaluate(_TIMED, selector))

        def save(key: str) -> float:
            marker.press(key)
            return click("#mark .primary")

        for place, tab in enumerate(("Queue", "Parts", "Corrections", "Students"), start=1):
            show(f"Opening {tab}", lambda place=place: click(f"#tabs a:nth-child({place})"))
        marker.follow("Queue", marking("advice_on_components"))
        saves = show(
            "Saving an essay's mark, and showing the next", lambda: save("1"), min(_SAVES, size // 2)
        )
        marker.follow("Parts", "fit_pca")
        show("The same for a function, among others of its kind", lambda: save("2"), min(20, size // 2))
        marker.follow("Parts", "Make a correction to explained_fraction")
        marker.page.fill("[name=key]", "1 - key")
        show("Who would move under a second key", lambda: click("[name=key] + button"), 1)
        show("Applying it", lambda: click(".primary"), 1)
        show("The queue after that", lambda: click("#tabs a"), 1)
    return saves
