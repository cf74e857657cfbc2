"""No test here opens a socket: the access check is called directly, and the server's start is caught."""

import asyncio
import os
import re
from contextlib import suppress

import pytest
import streamlit as st
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from sda_lab.core import hosting
from sda_lab.core.cli import serve
from sda_lab.pages.server import access, lifespan


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(access, "WRONG_GUESS_SECONDS", 0)


async def inside(scope, receive, send):
    if scope["type"] == "http":
        await PlainTextResponse("inside")(scope, receive, send)
    else:
        await WebSocket(scope, receive, send).accept()


def browser(address="127.0.0.1"):
    return TestClient(access.AccessCheck(inside), client=(address, 1))


def gets_in(client):
    with suppress(WebSocketDisconnect), client.websocket_connect("/_stcore/stream"):
        return client.get("/media/x").text == "inside"
    assert client.get("/media/x").status_code == 403
    return False


def test_an_unshared_server_answers_its_own_computer_alone_and_sets_no_cookie():
    assert gets_in(own := browser()) and not own.cookies
    assert not gets_in(browser("192.0.2.7"))


def test_each_browser_gets_a_name_and_keeps_it():
    hosting.share(hosting.Limits())
    ann, bob = browser("192.0.2.7"), browser("192.0.2.7")
    assert gets_in(ann) and gets_in(bob)
    assert ann.cookies[access.VISITOR_COOKIE] != bob.cookies[access.VISITOR_COOKIE]
    assert "set-cookie" not in ann.get("/").headers


def test_the_passcode_guards_pages_files_and_the_stream_until_it_changes():
    hosting.share(hosting.Limits())
    os.environ[hosting.PASSCODE_VARIABLE] = "Kamél 7"
    ann = browser()
    assert not gets_in(ann)
    assert "not the passcode" in ann.post("/", data={"passcode": "camel"}).text and not gets_in(ann)
    arrived = ann.post("/lessons?lesson=x", data={"passcode": " kamél 7 "})
    assert str(arrived.url).endswith("/lessons?lesson=x") and gets_in(ann)
    os.environ[hosting.PASSCODE_VARIABLE] = "new term"
    assert not gets_in(ann)


@pytest.fixture
def start(cli, monkeypatch):
    """Runs `sda-lab` as from a new terminal, up to where the server would start."""
    monkeypatch.setattr(serve, "_check_address", lambda *_: None)
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.setattr(serve.subprocess, "call", lambda _: 0)
    terminal = dict(os.environ)

    def start(*flags, **variables):
        os.environ.clear()
        os.environ.update(terminal, **variables)
        return cli(*flags)

    return start


def made_up(printed):
    return re.findall(r"this passcode: (\w+)", printed)


@pytest.mark.parametrize(
    "flags", ["--host 0.0.0.0", "--public-url https://lab.example.org", "--shared --name lab.example.org"]
)
def test_a_server_that_others_can_reach_makes_up_a_passcode_that_survives_a_restart(flags, start, tmp_path):
    (passcode,) = made_up(start(*flags.split())[1])
    ann = browser()
    assert not gets_in(ann)
    ann.post("/", data={"passcode": passcode})
    assert made_up(start(*flags.split())[1]) == [passcode] and gets_in(ann)
    assert made_up(start(*flags.split(), SDA_LAB_HOME=str(tmp_path / "other"))[1]) != [passcode]


def test_going_without_a_passcode_takes_a_flag(start):
    printed = start("--host", "0.0.0.0", "--no-passcode", SDA_LAB_PASSCODE="camel")[1]
    assert "anyone who can reach" in printed and gets_in(browser())
    assert not made_up(start("--shared")[1]) and gets_in(browser())
    assert not made_up(start("--host", "0.0.0.0", SDA_LAB_PASSCODE="camel")[1])
    assert browser().post("/", data={"passcode": "camel"}).text == "inside"
    assert "not allowed with" in start("--passcode", "camel", "--no-passcode")[2]


@pytest.mark.parametrize(
    ("flags", "is_shared"),
    [("", False), ("--shared", True), ("--host 0.0.0.0", True), ("--passcode open", True)],
)
def test_which_flags_share_the_server(flags, is_shared, start):
    assert start(*flags.split())[0] == 0 and bool(hosting.limits()) == is_shared


@pytest.mark.parametrize(("address", "is_shared"), [("127.0.0.1", False), ("0.0.0.0", True), (None, True)])
def test_streamlits_own_flag_for_the_address_shares_it_too(address, is_shared, monkeypatch, capsys):
    options = {"server.address": address, "server.baseUrlPath": "", "server.headless": True}
    monkeypatch.setattr(st, "get_option", options.get)
    monkeypatch.setattr(hosting, "_identify", hosting._identify)
    monkeypatch.setattr(hosting, "_has_host_key", hosting._has_host_key)

    async def start():
        async with lifespan.lifespan(None):
            return bool(hosting.limits())

    assert asyncio.run(start()) == is_shared
    assert bool(made_up(capsys.readouterr().out)) == is_shared != gets_in(browser())


def let_in_by_passcode():
    hosting.share(hosting.Limits())
    os.environ[hosting.PASSCODE_VARIABLE] = "camel"
    ann = browser()
    ann.post("/", data={"passcode": "camel"}, headers={"origin": "http://testserver"})
    assert gets_in(ann)
    return ann


@pytest.mark.parametrize(
    "origin", ["http://other.example", "http://testserver:81", "http://localhost", "null"]
)
def test_another_origins_page_can_neither_post_the_passcode_nor_use_a_pass(origin):
    ann, bob = let_in_by_passcode(), browser()
    assert bob.post("/", data={"passcode": "camel"}, headers={"origin": origin}).status_code == 403
    assert not gets_in(bob)
    assert ann.get("/").headers["x-frame-options"] == "SAMEORIGIN"
    ann.headers["origin"] = origin
    assert not gets_in(ann)
    del os.environ[hosting.SHARED_VARIABLE]
    assert not gets_in(ann)


@pytest.mark.parametrize(
    ("name", "is_answered"),
    [
        *((name, True) for name in ("192.0.2.1:8501", "[::1]:8501", "lab7", "lab7.local", "Lab.Example.org")),
        *(
            (name, False)
            for name in ("other.example:8501", "192.0.2.1.example", "lab.example.org.example", "[")
        ),
    ],
)
def test_a_shared_server_answers_only_to_names_that_no_other_site_can_own(name, is_answered):
    ann = let_in_by_passcode()
    os.environ[hosting.NAMES_VARIABLE] = "lab.example.org"
    pass_ = "; ".join(f"{cookie}={value}" for cookie, value in ann.cookies.items())
    ann.headers.update({"host": name, "origin": f"http://{name}", "cookie": pass_})
    assert gets_in(ann) == is_answered


def test_the_printed_link_makes_a_browser_the_hosts_and_leaves_the_address(start):
    assert "a name alone" in start("--shared", "--name", "https://lab.example.org")[2]
    (link,) = re.findall(r"/lessons\?\S+", start("--passcode", "camel", "--name", "lab.example.org")[1])
    assert "lab.example.org" in hosting.names()
    teacher, ann = browser(), let_in_by_passcode()
    assert ann.get(link[:-1]).status_code == 403 and not access.has_host_key(ann.cookies)
    assert "host_key" not in str(teacher.get(link).url)
    assert gets_in(teacher) and access.has_host_key(teacher.cookies)


def test_a_public_address_is_printed_and_its_pages_alone_are_let_in(start, caplog):
    for wrong in ("lab.example.org", "https://lab.example.org/a;b", "https://lab.example.org/../a"):
        assert "takes an address" in start("--public-url", wrong)[2]
    printed = start("--public-url", "https://Lab.example.org:443/", "--no-passcode")[1]
    assert " https://lab.example.org/lessons?host_key=" in printed and "Only this computer" not in printed

    access._tell_the_host_once.cache_clear()
    origins = ["https://lab.example.org", "http://lab.example.org", "https://lab.example.org:8443"]
    for origin, is_ours in zip(origins, (True, False, False), strict=True):
        (ann := browser()).headers.update({"host": "127.0.0.1:8501", "origin": origin})
        assert gets_in(ann) == is_ours
    assert caplog.text.count("--public-url") == 1


def test_below_a_base_path_only_its_health_check_needs_no_passcode(monkeypatch):
    hosting.share(hosting.Limits())
    os.environ[hosting.PASSCODE_VARIABLE] = "camel"
    monkeypatch.setattr(st, "get_option", {"server.baseUrlPath": "sda/"}.get)
    ann = browser()
    assert ann.get("/sda/_stcore/health").text == "inside"
    assert "is at /sda/" in ann.get("/").text and "is at /sda/" in ann.get("/sda2").text
    assert ann.get("/sda/runs").status_code == 403
    assert ann.post("/sda/runs", data={"passcode": "camel"}).text == "inside"
