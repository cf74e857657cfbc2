"""What lasts as long as the server: getting ready, knowing who asks, and deleting old uploads."""

import asyncio
import hashlib
import logging
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from threadpoolctl import threadpool_limits

from ...core import hosting
from ...core.errors import LabError
from . import navigation
from .door import VISITOR_COOKIE

SWEEP_SECONDS = 3600


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # `streamlit run` can be told to listen further afield too.
    if st.get_option("server.address") not in hosting.LOOPBACK and not hosting.limits():
        hosting.share(hosting.Limits())
    hosting.identify_with(_visitor)
    if hosting.limits():
        _get_ready(navigation.PAGES)  # or a class that arrives at once would all wait for it
    else:
        threading.Thread(target=_get_ready, args=[["start"]], daemon=True).start()
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()


def _get_ready(addresses: Iterable[str]) -> None:
    for address in addresses:
        navigation.module(address)
    from ...core.data import catalogue
    from ...core.preview import teaser

    # A page's matrices are small, and BLAS's threads wait for each other for seconds when the cores are busy.
    threadpool_limits(1, "blas")
    teaser.turned_by_up_to(0)
    catalogue.open_dataset(catalogue.ROTATED)


def _visitor() -> str:
    """Outside a page's thread, the server works for itself."""
    if not hosting.limits() or get_script_run_ctx(suppress_warning=True) is None:
        return hosting.HOST
    if not (token := st.context.cookies.get(VISITOR_COOKIE)):
        raise LabError("This server needs a cookie to keep your work apart. Allow cookies, then reload.")
    # What is stored must not be enough to pass for that visitor.
    return hashlib.sha256(token.encode()).hexdigest()[:24]


async def _sweep() -> None:
    while limits := hosting.limits():
        from ...core.runs import expiry  # not at the top, where every server would wait for it to start

        try:
            await asyncio.to_thread(expiry.sweep, limits)
        except (LabError, OSError) as error:
            logging.getLogger("sda_lab").warning("Old uploads were not deleted. %s", error)
        await asyncio.sleep(SWEEP_SECONDS)
