import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboards import Dashboard

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")  # While it lives, Playwright keeps an event loop running in this thread.
def browser():
    """Chromium from the PATH, else the one that `playwright install chromium` fetched.

    Its headless shell, which is Playwright's choice too, needs half the processor time of the whole browser.
    """
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        executable = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        if not executable and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("needs Chromium, which `make chromium` installs")
        yield playwright.chromium.launch(executable_path=executable, args=quiet)


@pytest.fixture
def dashboard(workspace, model):
    with Dashboard("--allow", model) as dashboard:
        yield dashboard


@pytest.fixture
def visit(browser, dashboard):
    """Opens a tab. The test fails if a page throws, or asks any other host for anything."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on(
        "request", lambda request: request.url.startswith((dashboard.url, "blob:")) or faults.append(request.url)
    )

    def visit(url=None, first=lambda page: None):
        page = context.new_page()
        page.goto(url or dashboard.url)
        first(page)
        page.wait_for_selector("body[data-ready]", state="attached")
        return page

    yield visit
    context.close()
    assert faults == []
