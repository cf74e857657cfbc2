"""Keeps other sites' pages from using this server through a visitor's browser."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from ...core import hosting

# Nobody on the internet can own a name with one of these endings.
PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa")
# A browser names no origin when it loads a frame or a picture, so it is told to refuse those itself.
NO_EMBEDDING = {"x-frame-options": "SAMEORIGIN", "cross-origin-resource-policy": "same-origin"}
OTHER_NAME = (
    "This SDA Lab does not answer to that name. Use the address that your teacher gave you. "
    "Its host can allow the name, by starting it with --name."
)
OTHER_ORIGIN = (
    "This request came from a page of another site, so SDA Lab refused it. Open SDA Lab’s own address. "
    "If it runs behind a proxy, its host must start it with --public-url."
)


def about_name(connection: HTTPConnection) -> str:
    """Says why the Host header is refused, if it is.

    Any site can point its own name at this computer, and its pages would then pass for ours.
    """
    with suppress(ValueError):
        name = (urlsplit(f"//{connection.headers.get('host', '')}").hostname or "").removesuffix(".")
        own_names = socket.gethostname().lower(), *hosting.names()
        if (
            "." not in name
            or name.endswith(PRIVATE_ENDINGS)
            or name in own_names
            or ipaddress.ip_address(name)
        ):
            return ""
    return OTHER_NAME


def about_origin(connection: HTTPConnection) -> str:
    """Says why the Origin header is refused, if it is.

    Cookies are no defence here, because a browser also sends them for a page on another port.
    """
    if (origin := connection.headers.get("origin", "").lower()) in ("", _public_origin()):
        return ""
    return "" if origin.partition("://")[2] == connection.headers.get("host", "").lower() else OTHER_ORIGIN


def _public_origin() -> str:
    """Many proxies change the Host header or drop its port, so that it cannot vouch for this origin."""
    public = urlsplit(hosting.public_url())
    return public.netloc and f"{public.scheme}://{public.netloc}"
