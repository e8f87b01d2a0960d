"""Real Chromium, from the system."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.rig import sandbox


@contextmanager
def browser_page(**options):
    with sync_playwright() as playwright:
        variables = {"HOME": str(sandbox.folder() / "home"), "PATH": "/usr/bin:/bin"}
        browser = playwright.chromium.launch(executable_path=sandbox.program("chromium"), env=variables)
        yield browser.new_page(**options)
        browser.close()
