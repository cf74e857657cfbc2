"""One run: its state, its controls and its live report."""

import json
from collections.abc import Sequence
from functools import partial

import streamlit as st

from ....core import hosting
from ....core.data.imports import library
from ....core.data.names import is_built_in
from ....core.reports import bundle, explanations, page, pictures
from ....core.results.report import Fold, Report
from ....core.runs import launch, naming, owners, queue, store
from ....core.words import counted, duration
from .. import navigation, share, ui
from ..graph import measured
from ..text import plain
from . import polling, run_model, run_report, site_report

BADGES: dict[store.Status, str] = {
    "queued": ":blue-badge[Waiting]",
    "running": ":blue-badge[Running]",
    "finished": ":green-badge[Finished]",
    "cancelled": ":gray-badge[Cancelled]",
    "interrupted": ":yellow-badge[Interrupted]",
    "failed": ":red-badge[Failed]",
}
BUNDLE = "Run file"
STOPPED = {
    "cancelled": "This run was cancelled.",
    "interrupted": "This run was interrupted: its process ended, or the computer was turned off.",
    "failed": "This run failed.",
}


def badge(run: store.Run) -> str:
    return (
        ":violet-badge[From another computer, not measured here]" if run.is_imported else BADGES[run.status]
    )


def show(run: store.Run) -> None:
    st.title(plain(run.title), anchor=False)
    polling.follow_run(partial(store.get, run.id), _panel)


def _panel(run: store.Run) -> None:
    report = run.report
    with ui.slot():
        show_state(run)
    # Once a new site has its labels, their review comes before the run's controls.
    is_reviewed = bool(report and report.new_site) and run.status == "finished"
    with ui.slot():
        if report and not report.new_site:
            run_report.answer(run, report)
    if not is_reviewed:
        _controls(run)
    if report and report.new_site:
        site_report.show(run, report, report.new_site)
        _graph(run, report, report.folds[0])
    elif report:
        fold = run_report.show(run, report)
        _graph(run, report, fold)
        if run.status not in store.ACTIVE:
            run_model.show(run, report, fold)
    if is_reviewed:
        _controls(run)


def _graph(run: store.Run, report: Report, fold: Fold) -> None:
    if fold.graph and (box := ui.fold("How the sites differ, as a graph", "site_graph")):
        with box:
            measured.show(fold.graph, run.spec.data, pictures.dataset_of(run, report))


def _controls(run: store.Run) -> None:
    facts = [naming.of_run(run), f"{run.created:%d %b %Y, %H:%M}"]
    if run.report:
        facts.append(f"on the {run.report.device}")
    if run.status == "finished":
        facts.append(f"took about {duration(run.seconds)}")
    row = ui.row(horizontal_alignment="distribute")
    row.markdown(
        f"{badge(run)} &nbsp; {plain(' · '.join(facts))}", width="content", help=explanations.SETTINGS
    )
    with row, ui.row(width="content"):
        if run.status == "finished":
            _downloads(run)
        elif not owners.is_mine(run.id):
            st.caption("Someone else’s run: you can only watch.", width="content")
        elif run.status in store.RESUMABLE:
            resume_button(run.id)
        elif hosting.limits() and len(owners.of(run.id)) > 1:
            about = "Others asked for the same run, and it goes on for them."
            if st.button("Leave", icon=":material/logout:", help=about):
                owners.stop(run.id)
                navigation.go("runs")
        else:
            st.button("Cancel", icon=":material/stop:", on_click=owners.stop, args=[run.id])
        if hosting.limits() and not run.is_on_open_data and owners.is_mine(run.id):
            gives = "see this run with the pictures and file names that it shows, and download its models"
            share.offer(run.id, "run", gives, partial(owners.share, run.id))
        navigation.link_to("label" if run.spec.new_site else "select", "New run", "add")
        navigation.link_to("runs", "All runs", "list")


def _downloads(run: store.Run) -> None:
    # A download is made on the host's behalf, so what this visitor may see has to be decided here.
    entry = None if run.is_imported else library.stored(run.spec.data)
    has_pictures = is_built_in(run.spec.data) or bool(entry and (entry.is_mine or entry.is_open_to_all))
    name = naming.file_stem(run)
    names = ", though it lists the new pictures’ file names" if run.spec.new_site else ""
    # A click redraws the page, which says why nothing came if the run has been deleted elsewhere.
    button = partial(ui.download, on_click="rerun")
    with_pictures = has_pictures and st.checkbox("Pictures in the report", True, key="report_pictures")
    shows = "It shows a few of the pictures" if with_pictures else f"It holds no picture{names}"
    button(
        "Report, with pictures" if with_pictures else "Report, without pictures",
        lambda: page.of_run(run, with_pictures=with_pictures),
        f"{name}.html",
        mime="text/html",
        help=f"One page that opens in any browser, offline. {shows}. It gives no access to this computer.",
    )
    button(
        BUNDLE,
        lambda: json.dumps(bundle.of_run(run), indent=2),
        f"{name}.json",
        help="Every figure, in a file that another SDA Lab opens on its Runs page. It holds no picture or "
        f"model{names}. It gives no access to this computer.",
    )


def resume_button(run_id: str) -> None:
    if ui.start("Resume"):
        with ui.problems(partial(st.toast, duration="long")):
            launch.resubmit(run_id)
            st.rerun()


def share_done(runs: Sequence[store.Run | None]) -> float:
    return sum(run.report.progress.share_done for run in runs if run and run.report) / len(runs)


def place_in_queue(run_id: str) -> str:
    ahead, seconds = queue.place(run_id)
    if not ahead:
        return "Starting…"
    return f"Place {ahead + 1} in the queue: waiting for {counted(ahead, 'run')}, about {duration(seconds)}."


def show_state(run: store.Run) -> None:
    if run.status == "queued":
        launch.ensure_worker()
        st.progress(0, place_in_queue(run.id))
    elif run.status == "running" and run.report:
        progress = run.report.progress
        text = f"{progress.activity or 'Finishing'} · about {duration(progress.seconds_left)} left"
        ui.progress(progress.share_done, text)
    elif run.status == "running":
        st.progress(0, "Starting…")
    elif run.status in STOPPED:
        is_mine = owners.is_mine(run.id)
        way_on = "Resume picks up where it stopped." if is_mine else "Only whoever started it can resume it."
        message = f"{STOPPED[run.status]} {run.error} {way_on}"
        (st.error if run.status == "failed" else st.warning)(plain(message))
