import os
import re
import shlex

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from sda_lab.core import hosting
from tests.browser import nginx
from tests.browser.harness import Server, downloaded, free_port
from tests.files import tinted_files, write_zip


@pytest.fixture(scope="module")
def proxied(_playwright, tmp_path_factory):
    """The app, started by the docs' command, and the port that is kept for its proxy."""
    if not nginx.find():
        (pytest.fail if os.environ.get("SDA_LAB_REQUIRE_BROWSER") else pytest.skip)("nginx is not installed")
    port = free_port()
    flags = shlex.split(nginx.documented("sh").replace("lab.example.org", f"{nginx.NAME}:{port}"))[2:]
    with Server(tmp_path_factory.mktemp("proxied"), *flags) as server:
        yield server, port


@pytest.fixture
def home(proxied, monkeypatch):
    monkeypatch.setenv("SDA_LAB_HOME", str(proxied[0].home))
    return proxied[0].home


@pytest.fixture
def newcomer(visit, proxied, no_worker):
    """Opens a new browser's tab. It fails the test on a request that leaves the app's address."""
    public, strays = f"https://{nginx.NAME}:{proxied[1]}/sda", []

    def note(request):
        if not request.url.startswith((public, "blob:", "data:")):
            strays.append(request.url)

    def newcomer():
        page = visit(f"{public}/", ignore_https_errors=True)
        page.context.on("request", note)
        return page

    yield newcomer
    # Streamlit finds its own base path by also trying the page's address as one, which stays below ours.
    assert not strays


def come_in(page, address):
    page.goto(address)
    page.get_by_role("textbox").fill("two humps")
    page.keyboard.press("Enter")


def test_a_class_works_through_the_documented_nginx(proxied, newcomer, tmp_path):
    server, port = proxied
    public = f"https://{nginx.NAME}:{port}/sda"
    with nginx.running(tmp_path / "nginx", nginx.documented("nginx"), port, server.port):
        ann, teacher = newcomer(), newcomer()
        come_in(ann, public)
        ann.get_by_test_id("stMain").get_by_role("button", name="Learn").press("Enter")
        expect(ann).to_have_url(f"{public}/lessons")
        ours = [one for one in ann.context.cookies() if one["name"].startswith("sda_")]
        assert [(one["path"], one["secure"]) for one in ours] == [("/sda", True)] * 2

        ann.goto("simulator")
        expect(ann.locator(".js-plotly-plot").first).to_be_visible()

        # The upload is larger than nginx's default limit of 1 MB.
        ann.goto("data")
        files = tinted_files() | {"notes.bin": np.random.default_rng(0).bytes(2 * 10**6)}
        ann.locator("input[type=file]").first.set_input_files(write_zip(tmp_path / "Ann.zip", files))
        expect(ann.get_by_text("It will be deleted on")).to_be_visible()
        ann.get_by_role("link", name="Next:").hover()
        assert ann.get_by_role("link", name="Next:").evaluate("link => link.href").startswith(f"{public}/")

        teacher.goto(f"lessons?host_key={hosting.host_key()}")
        teacher.get_by_role("button", name="Present").nth(1).press("Enter")
        picture = np.frombuffer(teacher.get_by_role("img", name="QR code").screenshot(), np.uint8)
        link = cv2.QRCodeDetectorAruco().detectAndDecode(cv2.imdecode(picture, cv2.IMREAD_GRAYSCALE))[0]
        assert link == f"{public}/lessons?vote=1"
        ann.goto(link)
        ann.get_by_role("button", name="No, they are unrelated").press("Enter")
        expect(teacher.locator(".sda-tally li b")).to_have_text(["0", "1"])
        teacher.get_by_role("button", name="Votes").click()
        assert (
            b"unrelated" in downloaded(teacher.get_by_role("button", name="Download the tally")).read_bytes()
        )


def test_a_proxy_need_not_pass_on_the_host_header(proxied, newcomer, tmp_path):
    server, port = proxied
    site, removed = re.subn(r"proxy_set_header Host .*", "", nginx.documented("nginx"))
    with nginx.running(tmp_path / "nginx", site, port, server.port):
        come_in(page := newcomer(), "runs")
        expect(page.get_by_text("No runs yet")).to_be_visible()
    assert removed
