import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import harness

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    if not harness.find_chromium():
        reason = "no Chromium found: put it on PATH or name it in SDA_LAB_CHROMIUM"
        (pytest.fail if os.environ.get("SDA_LAB_REQUIRE_BROWSER") else pytest.skip)(reason)
    with harness.chromium() as browser:
        yield browser


@pytest.fixture
def server(browser, home):
    with harness.Server(home) as server:
        yield server


@pytest.fixture
def page(browser, server):
    """A tab whose `goto` takes paths. It fails the test on a request to another host."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1400, "height": 1000})
    foreign = []

    def refuse(route):
        foreign.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
    yield context.new_page()
    context.close()
    assert not foreign
