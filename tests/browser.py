"""Opening an HTML document in the headless Chromium on PATH, with the network cut off and recorded."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page, sync_playwright


@dataclass
class Visit:
    page: Page
    requests: list = field(default_factory=list)
    """The address of everything the page asked for beside itself."""
    errors: list = field(default_factory=list)
    """Console errors and uncaught exceptions."""

    def serious_findings(self):
        """axe-core's serious and critical findings, as (rule, first offending element)."""
        violations = Axe().run(self.page).response["violations"]
        return [(v["id"], v["nodes"][0]["html"][:200]) for v in violations if v["impact"] in ("serious", "critical")]


@contextmanager
def visit(path, *, javascript=True, width=1100):
    """Open the HTML file at `path`."""
    address = path.resolve().as_uri()
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(java_script_enabled=javascript, viewport={"width": width, "height": 900}, offline=True)
        seen = Visit(page)
        page.on("request", lambda r: r.url == address or r.url.startswith("data:") or seen.requests.append(r.url))
        page.on("console", lambda message: message.type == "error" and seen.errors.append(message.text))
        page.on("pageerror", lambda error: seen.errors.append(str(error)))
        page.goto(address)
        yield seen
        browser.close()
