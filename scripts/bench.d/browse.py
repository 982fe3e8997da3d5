"""Times the console in headless Chromium, through chromedriver.

Usage: browse.py URLS screens RUNS | grid RUNS | watch COMMAND...
"""
import json
import re
import statistics
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

# What a user first has something to read in, on each screen.
SCREENS = {
    "Overview": ("", "tr[data-name]"),
    "Rows": ("rows?table=tasks", ".tabulator-cell"),
    "Errors": ("errors", "article"),
    "Record": ("record?table=matters&key=150", "tr[data-name]"),
    "Mapping": ("mapping?table=tasks", "#targets tr[data-name]"),
    "SQL": ("sql", ".CodeMirror-line"),
    "Profile": ("profile", "tr[data-name]"),
    "Profile of a table": ("profile?table=tasks", "article"),
    "Runs": ("runs", "tbody tr"),
}
# What is done in the grid, from its first page.
GRID = {
    "Next page": "document.querySelector('#next').click()",
    "Last rows first": "location.hash = 'sort=row_id&descending=1'",
    "A common value": "location.hash = '.name=abc'",
    "A rare value": "location.hash = '.amount=77'",
    "Sort by a number": "location.hash = 'sort=amount'",
    "Sort by a text": "location.hash = 'sort=name'",
}
IDLE = "!document.querySelector('.loading, [aria-busy=true]')"
# Gives the seconds until a test holds and that has been painted.
UNTIL = """
const done = arguments[0], start = %s;
const look = () => (%s)
  ? requestAnimationFrame(() => done((performance.now() - start) / 1000))
  : setTimeout(look, 10);
setTimeout(look, %d);
"""
OPTIONS = ["--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
           "--disable-background-networking", "--window-size=1366,900",
           "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self) -> None:
        self.driver = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        assert self.driver.stdout
        line = next(each for each in self.driver.stdout if "success" in each)
        port = re.findall(r"\d+", line)[-1]
        self.address = f"http://127.0.0.1:{port}/session"
        wanted = {"goog:chromeOptions": {"args": OPTIONS},
                  "timeouts": {"script": 600_000}}
        session = self.ask("", {"capabilities": {"alwaysMatch": wanted}})
        self.address += "/" + session["sessionId"]

    def ask(self, path: str, body: Any, method: str = "POST") -> Any:
        request = urllib.request.Request(
            self.address + path, json.dumps(body).encode(), method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request) as reply:
            return json.load(reply)["value"]

    def open(self, url: str) -> None:
        self.ask("/url", {"url": "about:blank"})
        self.ask("/url", {"url": url})

    def until(self, test: str, action: str = "") -> float:
        """Counts from the action, or else from the page's request."""
        start = f"performance.now(); {action}" if action else "0"
        script = UNTIL % (start, test, 20 if action else 0)
        seconds = self.ask("/execute/async", {"script": script, "args": []})
        problem = self.run(
            "document.querySelector('[role=alert]:not([hidden])')?.innerText")
        if problem:
            sys.exit(f"error: the page says: {problem}")
        return float(seconds)

    def run(self, expression: str) -> Any:
        script = "return " + expression
        return self.ask("/execute/sync", {"script": script, "args": []})

    def close(self) -> None:
        self.ask("", {}, "DELETE")
        self.driver.terminate()


def median(times: list[float]) -> str:
    return f"{statistics.median(times):10.2f}"


def time_screens(browser: Browser, url: str, runs: int) -> None:
    print(f"{'Screen':20}{'First':>10}{'Whole':>10}  Each first")
    for name, (path, content) in SCREENS.items():
        first, whole = [], []
        for _ in range(runs):
            browser.open(url + path)
            first.append(browser.until(f"document.querySelector('{content}')"))
            whole.append(browser.until(IDLE))
        each = " ".join(f"{seconds:.2f}" for seconds in first)
        print(f"{name:20}{median(first)}{median(whole)}  {each}")


def time_grid(browser: Browser, url: str, runs: int) -> None:
    opened = []
    for name, action in GRID.items():
        times = []
        for _ in range(runs):
            browser.open(url + "rows")
            opened.append(browser.until(IDLE))
            browser.until("/ of /.test(position.textContent)")
            times.append(browser.until(IDLE, action))
            browser.until("/ of /.test(position.textContent)")
        print(f"{name:20}{median(times)}")
    print(f"{'First page':20}{median(opened)}")


def watch(browser: Browser, url: str, command: list[str]) -> None:
    """Prints the seconds that a command takes while the Overview shows it."""
    browser.open(url)
    browser.until(IDLE)
    browser.run("document.addEventListener('loaded', () => "
                "window.seen ||= !!document.querySelector('progress'))")
    start = time.monotonic()
    subprocess.run(command, check=True, stdout=sys.stderr)
    print(f"{time.monotonic() - start:.2f}")
    if not browser.run("window.seen"):
        sys.exit("error: the Overview never showed the run.")


def main(urls: str, part: str, *rest: str) -> None:
    url = re.findall(r"http\S+", Path(urls).read_text())[0]
    browser = Browser()
    try:
        if part == "watch":
            watch(browser, url, list(rest))
        else:
            timer = time_screens if part == "screens" else time_grid
            timer(browser, url, int(rest[0]))
    finally:
        browser.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
