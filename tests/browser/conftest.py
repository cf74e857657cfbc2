"""One browser and one server serve the tests, because each takes seconds to start and to warm up.

The server's home is emptied after every test. Runs are carried out in this process, which loads PyTorch once.
"""

import asyncio
import math
import os
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from sda_lab.core.runs import owners, store, worker_process
from sda_lab.core.runs import worker as worker_loop
from tests.browser import harness

expect.set_options(timeout=30_000)

FLAGS = [
    "--disable-quic",
    # Without a graphics card, Chromium would imitate one on the cores that the tests need.
    "--disable-gpu",
    "--disable-software-rasterizer",
    # Playwright's own way to refuse other hosts would turn the cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost",
]
# Drawing the frames of spinners and progress bars would cost as much as the trainings that they wait for.
STILL = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { animation-duration: 0s !important; transition-duration: 0s !important }");
    document.adoptedStyleSheets = [sheet];
}"""


@pytest.fixture(scope="session")
def _playwright():
    if not harness.find_chromium():
        reason = "no Chromium found: put it on PATH or name it in SDA_LAB_CHROMIUM"
        (pytest.fail if os.environ.get("SDA_LAB_REQUIRE_BROWSER") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        loop = asyncio.get_running_loop()

        @contextmanager
        def in_use():
            """Playwright marks its event loop as running, which would keep other tests from starting one."""
            asyncio._set_running_loop(loop)
            try:
                yield playwright
            finally:
                asyncio._set_running_loop(None)

        asyncio._set_running_loop(None)
        yield in_use
        asyncio._set_running_loop(loop)


def launch(playwright, profile, url, **options):
    """Only a profile on disk keeps compiled scripts, without which a page takes three times as long."""
    context = playwright.chromium.launch_persistent_context(
        profile,
        executable_path=harness.find_chromium(),
        args=FLAGS,
        base_url=url,
        reduced_motion="reduce",
        **{"viewport": {"width": 1400, "height": 1000}, **options},
    )
    context.add_init_script(STILL)
    return context


@contextmanager
def staying_local(context):
    """Fails the test on a request to another host."""
    hosts = set()

    def note(request):
        hosts.add(urlsplit(request.url).hostname)

    context.on("request", note)
    yield
    context.remove_listener("request", note)
    assert hosts <= {"127.0.0.1", "lab.localhost", None}


@pytest.fixture(scope="session")
def worker_lock(tmp_path_factory):
    """While the tests hold this lock, the shared server starts no worker, and its runs stay in the queue."""
    (locks := tmp_path_factory.mktemp("server") / "locks").mkdir()
    with FileLock(locks / "worker.lock") as lock:
        yield lock


@pytest.fixture(scope="session")
def shared_server(_playwright, worker_lock):
    with harness.Server(Path(worker_lock.lock_file).parents[1]) as server:
        yield server


@pytest.fixture(scope="session")
def _browser(_playwright, shared_server, tmp_path_factory):
    with _playwright() as playwright:
        context = launch(playwright, tmp_path_factory.mktemp("profile"), shared_server.url)
    yield context
    with _playwright():
        context.close()


@pytest.fixture
def playwright(_playwright):
    with _playwright() as playwright:
        yield playwright


@pytest.fixture
def no_worker(home):
    """A test's own server starts no worker, so its runs stay in the queue."""
    with worker_process.worker_lock():
        yield


@pytest.fixture
def server(shared_server, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SDA_LAB_HOME", str(shared_server.home))
    yield shared_server
    # Moving is safe even while the server finishes the last page, and deleting is not.
    used = tmp_path_factory.mktemp("used")
    for path in [*shared_server.home.iterdir()]:
        if path.name != "locks":
            with suppress(FileNotFoundError):
                path.rename(used / path.name)


@pytest.fixture
def worker(server, monkeypatch):
    """The worker's own loop carries out this test's runs, in a thread."""
    monkeypatch.setattr(worker_loop, "IDLE_SECONDS", math.inf)
    (thread := Thread(target=worker_loop.work)).start()
    yield
    monkeypatch.setattr(worker_loop, "IDLE_SECONDS", 0)
    for run in store.newest_first():
        owners.stop(run.id)
    thread.join()


@pytest.fixture
def page(_browser, server, playwright):
    """A new tab, whose `goto` takes paths."""
    blank, *_ = _browser.pages
    with staying_local(_browser):
        yield _browser.new_page()
        for page in _browser.pages:
            if page != blank:
                page.close()
        _browser.set_offline(False)


@pytest.fixture(scope="session")
def class_port():
    """Servers with flags of their own take turns on one port, so that the browsers' caches serve them all."""
    return harness.free_port()


@pytest.fixture
def visit(playwright, tmp_path_factory):
    """Opens a tab in a further browser, which has cookies of its own."""
    with ExitStack() as stack:
        contexts = []

        def visit(url, **options):
            profile = tmp_path_factory.getbasetemp() / f"visitor-{len(contexts)}"
            contexts.append(context := stack.enter_context(launch(playwright, profile, url, **options)))
            context.clear_cookies()
            stack.enter_context(staying_local(context))
            return context.pages[0]

        yield visit
