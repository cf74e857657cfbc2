"""What every request passes first. On a shared server it names each browser, and asks for the passcode."""

import asyncio
import hashlib
import hmac
import ipaddress
import os
import secrets
import unicodedata
from functools import cache
from urllib.parse import parse_qs

from filelock import FileLock
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ...core import hosting
from ...core.paths import ASSETS, home, replacing

VISITOR_COOKIE, PASS_COOKIE = "sda_visitor", "sda_pass"
COOKIE_SECONDS = 365 * 86400
# Passcodes are checked one at a time, so this delay caps the rate of guessing.
WRONG_GUESS_SECONDS = 0.5
MAX_FORM_BYTES = 2000
NOT_SHARED = "This SDA Lab serves its own computer only. To serve a class, start it with: sda-lab --shared"


class Door:
    def __init__(self, app: ASGIApp):
        self._app = app
        self._guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/_stcore/health":
            return await self._app(scope, receive, send)
        connection, is_http = HTTPConnection(scope), scope["type"] == "http"
        answer: ASGIApp = self._app
        if not hosting.limits():
            if _is_from_afar(connection):
                answer = PlainTextResponse(NOT_SHARED, 403) if is_http else WebSocketClose(1008)
            return await answer(scope, receive, send)

        if not (token := connection.cookies.get(VISITOR_COOKIE)):
            token = secrets.token_urlsafe(24)
            send = _also_setting(send, _cookie(connection, VISITOR_COOKIE, token))
        if _passcode() and not _same(connection.cookies.get(PASS_COOKIE, ""), _pass(token)):
            answer = await self._ask(Request(scope, receive), token) if is_http else WebSocketClose(1008)
        await answer(scope, receive, send)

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
    return hmac.new(_secret(), f"{token} {_passcode()}".encode(), hashlib.sha256).hexdigest()


@cache
def _secret() -> bytes:
    path = home() / "door.key"
    with FileLock(home("locks") / "door.lock"):
        if not path.exists():
            with replacing(path) as temporary:
                temporary.touch(0o600)
                temporary.write_bytes(secrets.token_bytes(32))
    return path.read_bytes()


def _cookie(connection: HTTPConnection, name: str, value: str) -> str:
    secure = "; Secure" if connection.url.is_secure else ""
    return f"{name}={value}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"


def _also_setting(send: Send, cookie: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).append("set-cookie", cookie)
        await send(message)

    return sending


def _form(problem: str) -> Response:
    page = (ASSETS / "templates" / "door.html").read_text(encoding="utf-8")
    return HTMLResponse(page.replace("{{ problem }}", problem), 403, {"cache-control": "no-store"})
