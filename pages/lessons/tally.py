"""The presenter's side of voting: how to join, and how the class has voted so far."""

import os
from functools import partial
from html import escape
from urllib.parse import urlsplit

import segno
import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ...core import hosting
from ...core.lessons import projector, votes
from ...core.lessons.projector import Slide
from ...core.words import counted
from ..parts import navigation, ui
from ..server.greeting import listening_on

POLL_SECONDS = 1
LONGEST_COLUMN = 6


def show(slide: Slide) -> None:
    """Lists the predictions on offer. On a shared server, each has a live count of its votes."""
    if hosting.limits():
        _project(slide)
        navigation.on_leaving("present", partial(projector.end, slide))
        st.fragment(_live, run_every=POLL_SECONDS)(slide)
    else:
        _draw(slide, None)


def _project(slide: Slide) -> None:
    context = get_script_run_ctx()
    assert context
    projector.show(slide, partial(get_instance().is_active_session, context.session_id))


def _live(slide: Slide) -> None:
    # Of two tabs that present, the class follows the one that was last turned.
    if projector.current() in (None, slide):
        _project(slide)
    with ui.problems(st.warning):
        _draw(slide, votes.tally(slide))


def _draw(slide: Slide, counts: dict[str, int] | None) -> None:
    total, items = sum((counts or {}).values()), []
    for choice, words in slide.step.choices.items():
        came_out = slide.answer and choice in slide.answer.outcomes
        share = counts[choice] / total if counts and total else 0
        items.append(
            f'<li class="{"came-out" if came_out else ""}" style="--share: {share:.0%}">{escape(words)}'
            + (" <small>came out</small>" if came_out else "")
            + (f" <b>{counts[choice]}</b>" if counts else "")
            + "</li>"
        )
    columns = -(-len(items) // LONGEST_COLUMN)
    summary = f'<p role="status">{counted(total, "vote")}</p>' if counts else ""
    st.html(f'<div class="sda-tally"><ul style="--columns: {columns}">{"".join(items)}</ul>{summary}</div>')


def class_addresses() -> list[str]:
    """Where the class can open this page. The host may be using loopback, which no phone reaches."""
    if public := hosting.public_url():
        return [f"{public}/lessons"]
    own = urlsplit(st.context.url or "")
    if own.hostname not in (*hosting.LOOPBACK, *hosting.EVERYWHERE, None):
        return [own.geturl()]
    return [f"{one}{own.path}" for one in hosting.addresses(listening_on(), st.get_option("server.port"))]


def invite() -> None:
    addresses = class_addresses()
    chosen = st.session_state.get("class_address")
    link = f"{chosen if chosen in addresses else addresses[0]}?vote=1"
    # The code stays black on white in the dark theme, because some cameras cannot read it inverted.
    code = segno.make_qr(link).svg_data_uri(light="white", omitsize=True)
    server, _, page = escape(link.removeprefix("http://")).rpartition("/")
    lines = ["To vote, scan this or open", f"<b>{server}<span>/{page}</span></b>"]
    if passcode := os.environ.get(hosting.PASSCODE_VARIABLE):
        lines.append(f"Passcode: <b>{escape(passcode)}</b>")
    if urlsplit(link).hostname in hosting.LOOPBACK:
        lines.append(
            "<small>Only this computer can reach it. SDA Lab’s terminal says how a class can.</small>"
        )
    st.html(
        f'<div class="sda-join"><img alt="QR code of {escape(link)}" src="{escape(code)}">'
        f"<p>{'<br>'.join(lines)}</p></div>"
    )


def menu(slide: Slide) -> None:
    with st.popover("Votes", icon=":material/how_to_vote:"):
        tally = partial(votes.as_csv, slide.name, slide.lesson)
        ui.download("Download the tally (CSV)", tally, f"{slide.name}-votes.csv", mime="text/csv")
        st.button("Reset this step’s votes", on_click=votes.reset_step, args=[slide])
        st.button("Reset the whole lesson’s votes", on_click=votes.reset, args=[slide.name])
        if len(addresses := class_addresses()) > 1:
            st.selectbox("The address that the class can reach", addresses, key="class_address")
