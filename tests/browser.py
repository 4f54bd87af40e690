"""Fixtures that open HTML in a real Chromium, with the network off.

Put `from browser import chromium, open_page  # noqa: F401` in a test module and call `open_page(html)`. The test fails
if any page that it opened logged an error, threw, or asked for anything but itself.
"""

import shutil
from pathlib import Path

import pytest

DESKTOP = (1280, 800)
PHONE = (375, 740)
SMALL_PHONE = (360, 640)


def out_of_sight(page):
    """The parts of the viewer that a reader on a phone needs at once, and that are not wholly on the screen."""
    parts = ["controls", "story", "near", "sizes", "status", "table"]
    return page.evaluate(
        """(parts) => parts.filter((name) => {
            const part = document.querySelector(`.rv-${name}`);
            const { top, bottom, left, right, height } = part.getBoundingClientRect();
            const overflows = name !== "table" && part.scrollHeight > part.clientHeight + 1;
            return !height || overflows || top < -1 || left < 0 || bottom > innerHeight || right > innerWidth;
        })""",
        parts,
    )


@pytest.fixture(scope="module")
def chromium():
    # Module scope, since Playwright keeps an event loop running that would get in the way of other tests.
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium, tmp_path):
    """A function from HTML text or a file's path to a Playwright page. Its `errors` lists what has gone wrong."""
    context = chromium.new_context(offline=True)
    errors = []

    def open_page(source, size=DESKTOP):
        path = source
        if not isinstance(source, Path):
            path = tmp_path / f"page-{len(context.pages)}.html"
            path.write_text(source, encoding="utf-8")
        address = path.resolve().as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: request.url != address and errors.append(f"requested {request.url}"))
        page.goto(address)
        return page

    open_page.errors = errors
    yield open_page
    context.close()
    assert errors == []
