"""One run: its state, its controls and its live report."""

import json
from functools import partial

import streamlit as st

from ...core.errors import LabError
from ...core.reports import bundle, page
from ...core.runs import launch, store
from ...core.words import counted, duration
from . import navigation, run_model, run_report
from .text import plain

POLL_SECONDS = 0.8

BADGES: dict[store.Status, str] = {
    "queued": ":blue-badge[Waiting]",
    "running": ":blue-badge[Running]",
    "finished": ":green-badge[Finished]",
    "cancelled": ":gray-badge[Cancelled]",
    "interrupted": ":orange-badge[Interrupted]",
    "failed": ":red-badge[Failed]",
}
STOPPED = {
    "cancelled": "This run was cancelled.",
    "interrupted": "This run was interrupted: its process ended, or the computer was turned off.",
    "failed": "This run failed.",
}


def show(run: store.Run) -> None:
    st.title(plain(run.title), anchor=False)
    is_active = run.status in store.ACTIVE
    st.fragment(_panel, run_every=POLL_SECONDS if is_active else None)(run.id, is_active)


def _panel(run_id: str, was_active: bool) -> None:
    try:
        run = store.get(run_id)
    except LabError:
        st.rerun()  # it was deleted, and the page explains that
    if (run.status in store.ACTIVE) != was_active:
        st.rerun()  # to start or stop the polling
    _controls(run)
    with st.container():  # always there, so that the charts below keep their place and do not remount
        show_state(run)
    if run.report:
        fold = run_report.show(run.title, run.report, run.spec, was_active)
        if not was_active:
            run_model.show(run.report, fold)


def _controls(run: store.Run) -> None:
    facts = [f"{run.spec.effort} effort", f"seed {run.spec.seed}", f"{run.created:%d %b %Y, %H:%M}"]
    if run.report:
        facts.append(f"on the {run.report.device}")
    if run.status == "finished":
        facts.append(f"took about {duration(run.seconds)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{BADGES[run.status]} &nbsp; {plain(' · '.join(facts))}", width="stretch")
        if run.status in store.ACTIVE:
            st.button(
                "Cancel",
                icon=":material/stop:",
                on_click=_cancel,
                args=[run.id],
            )
        elif run.status in store.RESUMABLE:
            st.button(
                "Resume",
                type="primary",
                icon=":material/play_arrow:",
                on_click=launch.resubmit,
                args=[run.id],
            )
        else:
            _downloads(run)
        st.page_link(navigation.page("select"), label="New run", icon=":material/add:")
        st.page_link(navigation.page("runs"), label="All runs", icon=":material/list:", query_params={})


def _downloads(run: store.Run) -> None:
    button = partial(st.download_button, icon=":material/download:", on_click="ignore")
    button(
        "Report",
        lambda: page.of_run(run),
        f"sda-run-{run.id}.html",
        "text/html",
        help="One page that opens in any browser, offline. It shows a few of the images.",
    )
    button(
        "Bundle",
        lambda: json.dumps(bundle.of_run(run), indent=2),
        f"sda-run-{run.id}.json",
        help="Every figure, as JSON that another SDA Lab opens on its Runs page. It holds no image or model.",
    )


def _cancel(run_id: str) -> None:
    store.move(run_id, store.ACTIVE, "cancelled")


def show_state(run: store.Run) -> None:
    if run.status == "queued":
        launch.ensure_worker()
        queue = [*store.with_status("running"), *store.with_status("queued")]
        ahead = queue.index(run.id) if run.id in queue else 0
        st.progress(0, f"Waiting for {counted(ahead, 'run')} ahead of this one…" if ahead else "Starting…")
    elif run.status == "running" and run.report:
        progress = run.report.progress
        text = f"{progress.activity or 'Finishing'} · about {duration(progress.seconds_left)} left"
        st.progress(min(max(progress.share_done, 0.0), 1.0), plain(text))
    elif run.status == "running":
        st.progress(0, "Starting…")
    elif run.status in STOPPED:
        message = f"{STOPPED[run.status]} {run.error} Resume picks up from its finished trials."
        (st.error if run.status == "failed" else st.warning)(plain(message))
