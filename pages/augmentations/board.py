"""The scoreboard's controls. The link holds what was tried, and the store of runs holds how that went."""

from functools import partial

import streamlit as st

from ...core.augment.recipe import NONE, Recipe
from ...core.data.images import Dataset
from ...core.experiments.methods import SDA
from ...core.experiments.spec import RunSpec
from ...core.runs import launch, scoreboard, store
from ...core.runs.scoreboard import MOST_ATTEMPTS
from ..parts import hold_out, link, ui
from ..parts import scoreboard as drawing
from ..parts.run import polling, run_panel


def _tried(text: str) -> list[str]:
    parts = text.replace(" ", "+").split(",")[:MOST_ATTEMPTS]
    return [one if one == SDA else Recipe.parse(one).text for one in parts]


FIELDS = {"hold_out": link.Field("hold_out", None), "tried": link.Field("tried", [], _tried, ",".join)}


def show(data: str, dataset: Dataset, recipe: Recipe) -> None:
    st.subheader("Scoreboard", anchor=False)
    launch.ensure_worker()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row.container(width=220):
        site = hold_out.pick_hold_out(dataset, (), key="hold_out", rather=dataset.domain_names[-1])
    with row:
        asked = [recipe.text] if ui.start("Try this recipe") else []
        asked += [SDA] if st.button("Let SDA choose", icon=":material/auto_fix_high:") else []
        if st.session_state["tried"] and st.button("Clear the board", type="tertiary"):
            st.session_state["tried"] = []
    tried = [*dict.fromkeys([*st.session_state["tried"], *asked])][-MOST_ATTEMPTS:]
    st.session_state["tried"] = tried
    specs = [scoreboard.spec(data, site, [name]) for name in dict.fromkeys([NONE, *tried]) if tried]
    missing = [spec for spec in specs if not _run_of(spec, dataset)]
    with ui.slot(), ui.problems(st.warning):
        if asked or (missing and st.button("Train the attempts that have no bar here yet")):
            for spec in missing:
                launch.submit(spec, reuse=True)
    draw = partial(_draw, dataset, site)
    polling.follow(lambda: [run for spec in specs if (run := _run_of(spec, dataset))], list, draw)


def _run_of(spec: RunSpec, dataset: Dataset) -> store.Run | None:
    run = store.current(spec, lambda: dataset.fingerprint)
    return run or (own if (own := store.my_run_of(spec)) and own.status in store.RESUMABLE else None)


def _draw(dataset: Dataset, site: str, runs: list[store.Run]) -> None:
    if not runs:
        st.markdown("Each recipe that you try trains a small network in seconds, and adds its bar here.")
        return
    board = scoreboard.attempts(runs)
    drawing.bars(board, dataset, site)
    with ui.slot():
        for run in [one for one in runs if one.status in store.ACTIVE][:1]:
            run_panel.show_state(run)
        for run in [one for one in runs if one.status in store.RESUMABLE][:1]:
            run_panel.show_state(run)
            run_panel.resume_button(run.id)
    drawing.details(board, dataset)
    if any(one.scored for one in board):
        ui.download("The board (CSV)", partial(scoreboard.as_csv, board, site), "scoreboard.csv")
