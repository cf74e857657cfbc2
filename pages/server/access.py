"""What every request passes first. On a shared server it names each browser, and asks for the passcode."""

import asyncio
import hmac
import ipaddress
import logging
import os
import secrets
import unicodedata
from collections.abc import Mapping
from functools import cache
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ...core import hosting
from ...core.paths import ASSETS
from . import origins
from .greeting import base_path

VISITOR_COOKIE, PASS_COOKIE, HOST_COOKIE = "sda_visitor", "sda_pass", "sda_host"
COOKIE_SECONDS = 365 * 86400
# Passcodes are checked one at a time, so this delay caps the rate of guessing.
WRONG_GUESS_SECONDS = 0.5
MAX_FORM_BYTES = 2000
NOT_SHARED = "This SDA Lab serves its own computer only. To serve a class, start it with: sda-lab --shared"
NOT_THE_KEY = "This is not the host’s link. Copy all of it from the terminal that started SDA Lab."


class AccessCheck:
    def __init__(self, app: ASGIApp):
        self._app = app
        self._guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == f"{base_path()}/_stcore/health":
            return await self._app(scope, receive, send)
        connection, is_http = HTTPConnection(scope), scope["type"] == "http"
        answer: ASGIApp = self._app
        if refusal := _refusal(connection):
            answer = PlainTextResponse(refusal, 403) if is_http else WebSocketClose(1008)
            if not is_http:
                _tell_the_host_once(refusal)
        if refusal or not hosting.limits():
            return await answer(scope, receive, send)

        headers = dict(origins.NO_EMBEDDING)
        if not (token := connection.cookies.get(VISITOR_COOKIE)):
            token = secrets.token_urlsafe(24)
            headers["set-cookie"] = _cookie(connection, VISITOR_COOKIE, token)
        if is_http and hosting.HOST_KEY_PARAMETER in connection.query_params:
            answer = _greet_host(connection)
        elif not _may_come_in(connection.cookies, token):
            answer = await self._ask(Request(scope, receive), token) if is_http else WebSocketClose(1008)
        await answer(scope, receive, _also_sending(send, headers))

    async def _ask(self, request: Request, token: str) -> Response:
        if request.method != "POST":
            return _form("")
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_FORM_BYTES:
                break
        typed = parse_qs(body.decode("latin-1")).get("passcode", [""])[0]
        async with self._guessing:
            if not _same(_as_meant(typed), _passcode()):
                await asyncio.sleep(WRONG_GUESS_SECONDS)
                return _form("That is not the passcode. Check it with your teacher, and try again.")
        # The redirect is relative, so that it leads to the page that was asked for, even behind a proxy.
        cookie = _cookie(request, PASS_COOKIE, _pass(token))
        return RedirectResponse(f"?{request.url.query}", 303, {"set-cookie": cookie})


def has_host_key(cookies: Mapping[str, str]) -> bool:
    return _same(cookies.get(HOST_COOKIE, ""), hosting.host_key())


@cache
def _tell_the_host_once(refusal: str) -> None:
    """A browser shows no reason for a refused WebSocket, and its page just never finishes loading."""
    logging.getLogger("sda_lab").warning("A browser’s WebSocket was refused. %s", refusal)


def _refusal(connection: HTTPConnection) -> str:
    if not f"{connection.scope['path']}/".startswith(f"{base_path()}/"):
        return f"This SDA Lab is at {base_path()}/. A proxy in front of it must pass that path on."
    if hosting.limits():
        return origins.about_name(connection) or origins.about_origin(connection)
    return NOT_SHARED if _is_from_afar(connection) else origins.about_origin(connection)


def _may_come_in(cookies: Mapping[str, str], token: str) -> bool:
    return not _passcode() or _same(cookies.get(PASS_COOKIE, ""), _pass(token)) or has_host_key(cookies)


def _greet_host(connection: HTTPConnection) -> Response:
    if not _same(connection.query_params[hosting.HOST_KEY_PARAMETER], hosting.host_key()):
        return PlainTextResponse(NOT_THE_KEY, 403)
    # The key leaves the address at once, because this browser is about to be shown on a projector.
    cookie = _cookie(connection, HOST_COOKIE, hosting.host_key())
    return RedirectResponse("lessons", 303, {"set-cookie": cookie})


def _is_from_afar(connection: HTTPConnection) -> bool:
    if not connection.client:  # A Unix socket has no client address, and is always local.
        return False
    return not ipaddress.ip_address(connection.client.host.removeprefix("::ffff:")).is_loopback


def _as_meant(passcode: str) -> str:
    """The passcode without the capitals and outer spaces that tablets add by themselves."""
    return unicodedata.normalize("NFKC", passcode).strip().casefold()


def _passcode() -> str:
    return _as_meant(os.environ.get(hosting.PASSCODE_VARIABLE, ""))


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


def _pass(token: str) -> str:
    """Proof that this visitor gave the passcode. It survives a restart, but not a change of the passcode."""
    return hosting.signature(f"{token} {_passcode()}")


def _cookie(connection: HTTPConnection, name: str, value: str) -> str:
    secure = "; Secure" if connection.url.is_secure else ""
    # Other apps under the same name are not sent the cookie.
    path = base_path() or "/"
    return f"{name}={value}; Max-Age={COOKIE_SECONDS}; Path={path}; HttpOnly; SameSite=Lax{secure}"


def _also_sending(send: Send, headers: Mapping[str, str]) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            for name, value in headers.items():
                MutableHeaders(scope=message).append(name, value)
        await send(message)

    return sending


def _form(problem: str) -> Response:
    page = (ASSETS / "templates" / "passcode.html").read_text(encoding="utf-8")
    return HTMLResponse(page.replace("{{ problem }}", problem), 403, {"cache-control": "no-store"})
