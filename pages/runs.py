"""Past and present runs. `?run=ID` opens one."""

import streamlit as st

from ..core import hosting
from ..core.errors import LabError
from ..core.experiments.methods import method_of
from ..core.reports import bundle, explanations
from ..core.runs import launch, naming, owners, reviews, store
from ..core.words import counted
from .parts import navigation, ui, uploads
from .parts.run import run_panel
from .parts.text import plain

RUNS_PER_PAGE = 20
POLL_SECONDS = 2


def render() -> None:
    if run_id := st.query_params.get("run"):
        run = None
        with ui.problems(st.warning):
            run = store.get(run_id)
        if run:
            run_panel.show(run)
            return
    st.title("Runs")
    with st.expander("Open a run from another computer", icon=":material/upload_file:"):
        _open_bundle()
    _listing()


def _open_bundle() -> None:
    label, most = f"The file that its button “{run_panel.BUNDLE}” gave", bundle.MAX_BYTES // 10**6
    if file := st.file_uploader(label, ["json"], max_upload_size=uploads.megabytes(most)):
        with ui.problems():
            navigation.go("runs", run=bundle.open_file(file.getvalue()))


@st.fragment(run_every=POLL_SECONDS)
def _listing() -> None:
    runs = store.with_damaged()
    if not runs:
        where = "in this browser" if hosting.limits() else "here or in a terminal"
        st.markdown(f"No runs yet. Every run that you start, {where}, is kept on this page.")
        navigation.link_to("select", "Start one")
    if any(isinstance(run, store.Run) and run.status == "queued" for run in runs):
        launch.ensure_worker()
    shown = st.session_state.setdefault("runs_shown", RUNS_PER_PAGE)
    for run in runs[:shown]:
        _card(run)
    if len(runs) > shown:
        st.button(
            "Show older runs", on_click=st.session_state.update, args=[{"runs_shown": shown + RUNS_PER_PAGE}]
        )


def _card(run: store.Run | store.Damaged) -> None:
    with ui.row(border=True, key=f"run_{run.id}"):
        about, when = st.container(gap="xxsmall"), f"{run.created:%d %b %Y, %H:%M}"
        if isinstance(run, store.Damaged):
            about.markdown(f"**{plain(run.title)}** &nbsp; :red-badge[Damaged]")
            about.caption(f"{when}. {store.DAMAGED}")
        else:
            about.markdown(f"**{plain(run.title)}** &nbsp; {run_panel.badge(run)}")
            about.caption(plain(f"{when} · {_kind(run)} · {naming.of_run(run)}"), help=explanations.SETTINGS)
            about.caption(plain(_outcome(run)), wrap=run.status != "finished")
            navigation.link_to("runs", "Open", "open_in_full", run=run.id)
        with st.popover("Delete", icon=":material/delete:", type="tertiary", key=f"delete_menu_{run.id}"):
            st.button("Delete this run for good", key=f"delete_{run.id}", on_click=_delete, args=[run.id])


def _delete(run_id: str) -> None:
    if owners.is_mine(run_id):  # The second click of a double click finds the run gone.
        owners.delete(run_id)


def _kind(run: store.Run) -> str:
    if run.spec.new_site:
        return "Labels for a new site"
    if run.spec.methods:
        return ", ".join(method_of(name).title for name in run.spec.methods)
    return f"Selection among {counted(len(run.spec.candidates), 'candidate')}"


def _outcome(run: store.Run) -> str:
    if run.status == "queued":
        return run_panel.place_in_queue(run.id)
    if run.report is None or run.error:
        return run.error
    if run.status != "finished":
        return f"{run.report.progress.share_done:.0%} done."
    if run.report.new_site:
        try:
            return reviews.verdict(run)
        except LabError as error:
            return str(error)
    selection = run.report.folds[0].selection
    return run.report.verdict or (selection.verdict if selection else "")
