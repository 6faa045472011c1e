"""Opens a file in the Chromium that is on PATH, and notes what it does there."""

import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

# In milliseconds. The chart library is slow to start on a busy machine.
PATIENCE = 120_000
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("No chromium is on PATH. Install it to test pages in a browser.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()


@contextmanager
def opened(file, fragment="", **device):
    with chromium() as browser:
        page = browser.new_page(offline=True, **device)
        page.set_default_timeout(PATIENCE)
        seen = SimpleNamespace(page=page, requests=[], complaints=[])
        page.on("request", lambda request: seen.requests.append(request.url))
        page.on("console", lambda message: seen.complaints.append(message.text))
        page.on("pageerror", lambda error: seen.complaints.append(str(error)))
        page.goto(file.as_uri() + fragment)
        yield seen
