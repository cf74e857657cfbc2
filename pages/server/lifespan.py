"""What lasts as long as the server: getting ready, knowing who asks, and deleting old files."""

import asyncio
import gc
import hashlib
import logging
import os
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from importlib import import_module

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from threadpoolctl import threadpool_limits

from ...core import hosting
from ...core.data import catalogue
from ...core.errors import LabError
from ...core.runs import database, expiry, leftovers
from ..parts import navigation
from . import greeting
from .access import VISITOR_COOKIE, has_host_key

EXPIRY_SECONDS, SWEEP_SECONDS = 3600, 30


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # `streamlit run` can be given an address or a passcode too, and the server must then be shared.
    is_for_others = greeting.listening_on() not in hosting.LOOPBACK or os.environ.get(
        hosting.PASSCODE_VARIABLE
    )
    if is_for_others and not hosting.limits():
        hosting.share(hosting.Limits())
        print(hosting.ensure_passcode())
        print(hosting.host_invitation(greeting.own_address()), flush=True)
    hosting.identify_with(_visitor, lambda: has_host_key(st.context.cookies))
    _get_ready()
    greeting.greet()
    chores = [
        asyncio.create_task(_repeat(_expire, EXPIRY_SECONDS)),
        asyncio.create_task(_repeat(leftovers.sweep, SWEEP_SECONDS)),
    ]
    with ExitStack() as stack:
        # SQLite makes and deletes its log with every use of the store, unless a connection stays open.
        if hosting.limits():
            with suppress(LabError):  # The pages say what is wrong with the store.
                stack.enter_context(database.transaction())
        yield
    for chore in chores:
        chore.cancel()


def _get_ready() -> None:
    # Plotly looks pandas up without importing it, and fails if another thread is half-way through that.
    import_module("pandas")
    # A page's matrices are small, and BLAS's threads wait for each other for seconds when the cores are busy.
    threadpool_limits(1, "blas")
    database.keep_reserve()
    # Pages and digits are loaded now, so that a class that arrives together does not wait for them.
    if hosting.limits():
        for address in navigation.PAGES:
            navigation.module(address)
        catalogue.open_dataset(catalogue.ROTATED)
        # Otherwise each full collection would look through all that has been loaded, while every page waits.
        gc.freeze()


def _visitor() -> str:
    """The key of the visitor whose page is being drawn. Outside a page's thread, it is the host's."""
    if not hosting.limits() or get_script_run_ctx(suppress_warning=True) is None:
        return hosting.HOST
    if not (token := st.context.cookies.get(VISITOR_COOKIE)):
        raise LabError("This server needs a cookie to keep your work apart. Allow cookies, then reload.")
    # The cookie is hashed, so that nobody who reads the stored key can pose as this visitor.
    return hashlib.sha256(token.encode()).hexdigest()[:24]


def _expire() -> None:
    if limits := hosting.limits():
        expiry.sweep(limits)


async def _repeat(deleting: Callable[[], None], seconds: float) -> None:
    while True:
        try:
            await asyncio.to_thread(deleting)
        except (LabError, OSError) as error:
            logging.getLogger("sda_lab").warning("Old files were not deleted. %s", error)
        await asyncio.sleep(seconds)
