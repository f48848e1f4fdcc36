"""The floor for a full tree: the fewest DevTools calls, with no settling, and with large answers left unread."""

import json
import subprocess
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import websocket
from measures import BROWSER, STEPS, Samples, timed
from servers import COOKIE, Page

FIND_LINK = """(name) => {
    const box = [...document.links].find((a) => a.textContent.trim().startsWith(name)).getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}"""


class DevTools:
    def __init__(self, url: str) -> None:
        self.socket = websocket.create_connection(
            url, timeout=120, suppress_origin=True, skip_utf8_validation=True, http_no_proxy=["127.0.0.1"]
        )
        self.ids = count(1)
        self.tab: dict[str, str] = {}

    def send(self, method: str, **params: Any) -> int:
        session = {} if method.startswith(("Target.", "Storage.")) else self.tab
        self.socket.send(json.dumps({"id": (number := next(self.ids)), "method": method, "params": params, **session}))
        return number

    def until(self, beginning: str) -> bytes:
        while not (message := self.socket.recv_data()[1]).startswith(beginning.encode()):
            pass
        return bytes(message)

    def call(self, method: str, **params: Any) -> Any:
        return json.loads(self.until(f'{{"id":{self.send(method, **params)},'))["result"]

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def observe_once_loaded(self) -> None:
        self.until('{"method":"Page.loadEventFired"')
        self.until(f'{{"id":{self.send("Accessibility.getFullAXTree")},')
        self.until(f'{{"id":{self.send("DOMSnapshot.captureSnapshot", computedStyles=[])},')

    def start(self, url: str) -> dict[str, str]:
        context: dict[str, str] = self.call("Target.createBrowserContext")
        self.call("Storage.setCookies", cookies=[{"name": COOKIE[0], "value": COOKIE[1], "url": url}], **context)
        target = self.call("Target.createTarget", url="about:blank", width=1280, height=720, **context)
        self.tab = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.send("Page.navigate", url=url)
        self.until('{"method":"Page.frameNavigated"')
        self.observe_once_loaded()
        return context


def play(tools: DevTools, browser: psutil.Process, page: Page, episodes: int) -> Samples:
    samples, context = Samples(), tools.start(page.url)
    for _ in range(episodes):
        with timed(samples.starts):
            tools.call("Target.disposeBrowserContext", **context)
            context = tools.start(page.url)
        for name in page.clicks(STEPS):
            point = tools.evaluate(f"({FIND_LINK})({json.dumps(name)})")
            with timed(samples.steps):
                for kind in ["mousePressed", "mouseReleased"]:
                    tools.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)
                tools.observe_once_loaded()
            samples.weigh(browser)
    return samples


def measure(page: Page, episodes: int) -> Samples:
    flags = "--headless --no-sandbox --disable-gpu --remote-debugging-port=0 --disable-background-networking"
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [BROWSER, *flags.split(), f"--user-data-dir={profile}", "about:blank"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
            root = psutil.Process(browser.pid)
            try:
                url = next(line.split()[-1] for line in browser.stderr or [] if "DevTools listening" in line)
                return play(DevTools(url), root, page, episodes)
            finally:
                for process in [*root.children(recursive=True), root]:
                    process.kill()
