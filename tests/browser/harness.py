"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
from playwright.sync_api import expect, sync_playwright


def find_chromium():
    names = (os.environ.get("SDA_LAB_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])
        yield browser
        browser.close()


def settle(page):
    """Waits until the page is drawn, because a click can miss a button that is still moving."""
    page.wait_for_timeout(500)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def downloaded(button):
    """Presses the button with the keyboard, and gives the path of the file that comes."""
    with button.page.expect_download() as download:
        button.press("Enter")
    return download.value.path()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_listening(process, port):
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        assert process.poll() is None, "the server did not start"
        time.sleep(0.1)
    raise TimeoutError("the server did not answer")


class Server:
    """The app on a free loopback port. Leaving the `with` block also ends the workers it started."""

    def __init__(self, home, *flags, command=(sys.executable, "-m", "sda_lab.core.cli"), port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = home
        self.command = [*command, *flags, "--no-browser", "--port", str(self.port)]
        self.orphans = []

    def start(self):
        self.home.mkdir(parents=True, exist_ok=True)
        environment = {**os.environ, "SDA_LAB_HOME": str(self.home)}
        self.process = subprocess.Popen(self.command, env=environment, cwd=self.home)
        wait_until_listening(self.process, self.port)
        return self

    def workers(self):
        started = [*self.orphans]
        if self.process.poll() is None:
            started += psutil.Process(self.process.pid).children(recursive=True)
        return [one for one in started if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]

    def stop(self):
        with suppress(psutil.NoSuchProcess):
            psutil.Process(self.process.pid).suspend()  # or it could start a worker that nobody knows of
        self.orphans = self.workers()
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        for worker in self.orphans:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
