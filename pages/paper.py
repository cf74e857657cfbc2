"""The paper's figure and tables, run here and set beside the published ones."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ..core import hosting
from ..core.data import catalogue
from ..core.data.names import BLOOD
from ..core.experiments.efforts import DESCRIPTIONS
from ..core.experiments.spec import RunSpec
from ..core.paper import assemble
from ..core.paper.exhibits import EXHIBITS, FIGURE, PACS_TITLE, Exhibit, Reproduction
from ..core.runs import launch, owners, store
from ..core.selection.rules import DEFAULT_RULE
from ..core.training.pretrained import lasting_name
from ..core.words import duration
from .parts import figures_table, link, navigation, run_settings, ui
from .parts.run import polling, run_panel
from .parts.text import plain

ACROSS = {
    "figure-5": "Domain dimensions augmented",
    "3": "Tested on",
    "4": "Data set",
    "5": "Range",
    "6": "Augmentation",
}

FIELDS = {
    "table": link.choice(
        "exhibit", "Experiment", {name: one.title for name, one in EXHIBITS.items()}, st.segmented_control
    ),
    "pacs": link.Field("pacs_copy", None),
    **run_settings.SETTINGS,
    # The paper's tables keep the models of the paper's protocol, so this page has a usual rule of its own.
    "rule": replace(run_settings.FIELDS["rule"], key="paper_rule", default=Reproduction().rule),
}
# Figure 5 repeats a simulation and not a training, so it keeps its effort and repeats apart.
FIGURE_FIELDS = FIELDS | {
    "effort": replace(FIELDS["effort"], key="figure_effort"),
    "seeds": link.amount(
        "figure_repeats", "Repeats of the simulation", None, assemble.REPEAT_RANGE, placeholder="by effort"
    ),
}
Specs = dict[str, list[RunSpec]]


def render() -> None:
    st.title("Does the paper hold up?")
    st.markdown(
        "Run the experiments of Ilse, Tomczak and Forré’s *Selecting Data Augmentation for Simulating "
        "Interventions* here, and set your figures beside the published ones. The paper calls a site a "
        "**domain**, and a class a **label**."
    )
    # A rule that was picked on another page comes along, unless it is merely that page's default.
    if (
        st.session_state.get("linked_page") != "paper"
        and st.session_state.get("rule", DEFAULT_RULE) != DEFAULT_RULE
    ):
        st.session_state[FIELDS["rule"].key] = st.session_state["rule"]
    link.adopt("paper", _fields(st.query_params.get("table", FIGURE)))
    exhibit = EXHIBITS[FIELDS["table"].show(required=True, label_visibility="collapsed")]
    st.subheader(exhibit.question, anchor=False)
    effort_place, pacs_place, start_place = st.columns(3, gap="large")
    results = st.container()
    with effort_place:
        repeats = {effort: f"{count} repeats." for effort, count in assemble.REPEATS.items()}
        effort = run_settings.pick_effort(
            DESCRIPTIONS if exhibit.data else repeats, _fields(exhibit.name)["effort"].key
        )
        settings: dict[str, Any] = {"effort": effort}
    with st.expander("Other settings"):
        settings |= run_settings.pick_others(FIELDS) if exhibit.data else _pick_for_figure()
        if PACS_TITLE in exhibit.data:
            st.caption("For PACS:")
            of_model = run_settings.pick_model(with_folds=False)
            with pacs_place:
                settings |= of_model | {"model": lasting_name(of_model["model"]), "pacs": _pick_pacs()}
    link.publish("paper", _fields(exhibit.name))
    with ui.problems(results.warning):
        how = Reproduction.checked(**settings)
        specs = exhibit.specs(how)
        with start_place, ui.problems(st.warning):
            _offer(exhibit, _runs(specs))
        with results:
            polling.follow(partial(_runs, specs), dict.values, partial(_results, exhibit, how, specs))


def _fields(table: str) -> dict[str, link.Field]:
    return FIELDS if table in EXHIBITS and EXHIBITS[table].data else FIGURE_FIELDS


def _pick_for_figure() -> dict[str, Any]:
    places = dict(zip(("seed", "seeds"), st.columns(2), strict=True))
    return {name: FIGURE_FIELDS[name].show(place) for name, place in places.items()}


def _pick_pacs() -> str | None:
    titles = catalogue.titles(st.session_state["pacs_copy"] or "")
    own = {name: title for name, title in titles.items() if name not in (*catalogue.BENCHMARKS, BLOOD)}
    if st.session_state["pacs_copy"] not in own:
        st.session_state["pacs_copy"] = next(
            (name for name, title in own.items() if "pacs" in title.lower()), None
        )
    if own:
        ui.choose("Your copy of PACS", own, index=None, key="pacs_copy", persist_state="session")
    if st.session_state["pacs_copy"] is None and hosting.limits():
        st.caption("Your teacher has not added PACS to this server.")
    elif st.session_state["pacs_copy"] is None:
        navigation.link_to("data", "Download or add PACS on the Data page", "download")
    return st.session_state["pacs_copy"]


def _runs(specs: Specs) -> dict[RunSpec, store.Run | None]:
    return {spec: store.my_run_of(spec) for some in specs.values() for spec in some}


def _offer(exhibit: Exhibit, runs: dict[RunSpec, store.Run | None]) -> None:
    wanted = [spec for spec, run in runs.items() if run is None or run.status in store.RESUMABLE]
    if not wanted:
        return
    launch.ensure_worker()
    seconds = sum(launch.foresee(spec, catalogue.open_dataset(spec.data, spec.seed))[0] for spec in wanted)
    st.space("small")
    if ui.start(f"Run {exhibit.title}", width="stretch"):
        launch.submit_job(runs)
        st.rerun()
    st.caption(f"Takes up to about {duration(seconds)}. You can leave the page and come back.")


def _results(
    exhibit: Exhibit, how: Reproduction, specs: Specs, runs: dict[RunSpec, store.Run | None]
) -> None:
    begun = [run for run in runs.values() if run]
    active = [run for run in begun if run.status in store.ACTIVE]
    with ui.slot():
        _progress(begun, active)
    reports = {
        data: [run.report if (run := runs[spec]) else None for spec in some] for data, some in specs.items()
    }
    table = assemble.table(exhibit, how, reports)
    with ui.slot():
        figures_table.say(table.verdict)
    figures_table.draw(
        table,
        key=f"paper_chart_{exhibit.name}",
        across=ACROSS.get(exhibit.name, "Test domain"),
        rows_across=exhibit.kind == "selection",
        height=420,
    )
    with ui.slot():
        if any(cell.error for row in table.rows if not row.is_published for cell in row.cells):
            st.caption(
                "Whiskers are one standard error of our figures. The published ones are drawn without."
            )
        if exhibit.data and not begun:
            st.info(
                "Nothing has been measured yet with these settings. The figures here are the published ones."
            )
    figures_table.show(
        table, key="paper_table", file_name=exhibit.title.lower().replace(" ", "-"), notes=table.notes
    )
    with st.container(horizontal=True):
        for run in begun:
            label = f"{plain(run.title)} {run_panel.BADGES[run.status]}"
            navigation.link_to("runs", label, run=run.id)


def _progress(begun: list[store.Run], active: list[store.Run]) -> None:
    for run in begun:
        if run.status == "failed":
            st.error(plain(f"{run.title} failed. {run.error}"))
    if not active:
        return
    launch.ensure_worker()
    doing = next(
        (
            f"{run.title}: {run.report.progress.activity}"
            for run in active
            if run.status == "running" and run.report
        ),
        run_panel.place_in_queue(active[0].id),
    )
    with ui.row():
        ui.progress(run_panel.share_done(begun), doing)
        if st.button("Cancel", icon=":material/stop:"):
            for run in active:
                owners.stop(run.id)
            st.rerun()
