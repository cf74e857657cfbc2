"""One browser, one server and one worker serve the tests, because each takes seconds to start.

Every test still has a home of its own. The server and the worker are given a symbolic link as their home,
which they follow anew on each use, and the link is turned to the test's folder.
"""

import asyncio
import os
import sys
from contextlib import ExitStack, contextmanager
from subprocess import DEVNULL, Popen
from urllib.parse import urlsplit

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from sda_lab.core.runs import owners, store, worker_process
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


class MovingHome:
    def __init__(self, folder):
        self.link, self.idle = folder / "link", folder / "idle"
        (self.idle / "locks").mkdir(parents=True)
        self.turn_to(self.idle)

    def turn_to(self, home):
        (new := self.link.with_name("new")).symlink_to(home)
        new.replace(self.link)

    @contextmanager
    def at(self, home):
        home.mkdir(parents=True, exist_ok=True)
        self.turn_to(home)
        yield
        self.turn_to(self.idle)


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
def _server(_playwright, tmp_path_factory):
    moving = MovingHome(tmp_path_factory.mktemp("server"))
    with FileLock(moving.idle / "locks/worker.lock"), harness.Server(moving.link) as server:
        yield server, moving


@pytest.fixture(scope="session")
def _browser(_playwright, _server, tmp_path_factory):
    with _playwright() as playwright:
        context = launch(playwright, tmp_path_factory.mktemp("profile"), _server[0].url)
    yield context
    with _playwright():
        context.close()


@pytest.fixture(scope="session")
def _worker(tmp_path_factory):
    """Gives a function that starts the worker, unless it is alive, and gives its home."""
    moving, started = MovingHome(tmp_path_factory.mktemp("worker")), []

    def alive():
        if not started or started[-1].poll() is not None:  # It leaves when it has long been idle.
            environment = {**os.environ, "SDA_LAB_HOME": str(moving.link)}
            # It takes no lock, because each test holds that to keep the server from starting another worker.
            command = [sys.executable, "-P", "-c", "from sda_lab.core.runs.worker import work; work()"]
            started.append(Popen(command, env=environment, stdout=DEVNULL))
        return moving

    yield alive
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def playwright(_playwright):
    with _playwright() as playwright:
        yield playwright


@pytest.fixture
def no_worker(home):
    """The server starts no worker, so runs stay in the queue."""
    with worker_process.worker_lock():
        yield


@pytest.fixture
def worker(_worker, server, home):
    """The shared worker carries out this test's runs."""
    with _worker().at(home):
        yield
        for run in store.newest_first():
            owners.stop(run.id)
            with store.lock(run.id, timeout=60):
                pass


@pytest.fixture
def server(_server, home, no_worker):
    server, moving = _server
    with moving.at(home):
        yield server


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
