"""No test here opens a socket: the door is called directly, and the server's start is caught."""

import asyncio
import os
from contextlib import suppress

import pytest
import streamlit as st
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from sda_lab.core import hosting
from sda_lab.core.cli import serve
from sda_lab.pages.server import door, lifespan


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(door, "WRONG_GUESS_SECONDS", 0)


async def inside(scope, receive, send):
    if scope["type"] == "http":
        await PlainTextResponse("inside")(scope, receive, send)
    else:
        await WebSocket(scope, receive, send).accept()


def browser(address="127.0.0.1"):
    return TestClient(door.Door(inside), client=(address, 1))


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
    assert ann.cookies[door.VISITOR_COOKIE] != bob.cookies[door.VISITOR_COOKIE]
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


@pytest.mark.parametrize(
    ("flags", "is_shared"),
    [("", False), ("--shared", True), ("--host 0.0.0.0", True), ("--passcode open", True)],
)
def test_which_flags_share_the_server(flags, is_shared, cli, monkeypatch):
    monkeypatch.setattr(serve, "_check_address", lambda *_: None)
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.setattr(serve.subprocess, "call", lambda _: 0)
    assert cli(*flags.split())[0] == 0 and bool(hosting.limits()) == is_shared


@pytest.mark.parametrize(("address", "is_shared"), [("127.0.0.1", False), ("0.0.0.0", True), (None, True)])
def test_streamlits_own_flag_for_the_address_shares_it_too(address, is_shared, monkeypatch):
    monkeypatch.setattr(st, "get_option", lambda _: address)
    monkeypatch.setattr(hosting, "_identify", hosting._identify)

    async def start():
        async with lifespan.lifespan(None):
            return bool(hosting.limits())

    assert asyncio.run(start()) == is_shared
