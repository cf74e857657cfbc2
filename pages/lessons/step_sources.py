"""Offers what the user has on the other pages as a lesson's next step."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ...core.causal.scm import Settings
from ...core.data import catalogue
from ...core.lessons import new_steps
from ...core.lessons.lesson import Step
from ...core.runs import store
from ...core.runs.tables import describe
from ...core.words import counted
from ..parts import datasets, link, recipes, ui
from ..parts.graph import drawing
from ..parts.text import plain
from ..simulator import controls


def offer(revision: int) -> Step | None:
    """Gives the step that was asked for. The keys change with the draft, so a double click adds one."""
    st.subheader("Add a step", anchor=False)
    graph, recipe, data = drawing.current().graph, _value(recipes.FIELD), _value(datasets.FIELD)
    settings = Settings.checked(**{name: _value(field) for name, field in controls.FIELDS.items()})
    called, images = graph.title or "your drawing", catalogue.titles(data).get(catalogue.family(data), data)
    tried = link.latest("tried") or [recipe.text]
    sources: dict[str, tuple[str, Callable[[], Step]]] = {
        "graph": (f"From the Causal graph page: {called}", lambda: new_steps.from_graph(graph)),
        "simulation": (
            f"From the Simulator: {called}, with {controls.in_words(settings)}",
            lambda: new_steps.from_simulation(graph, settings),
        ),
        "scoreboard": (
            f"From the Augmentations page: {counted(len(tried), 'recipe')}, on {images}",
            lambda: new_steps.from_scoreboard(tried, data, link.latest("hold_out")),
        ),
    }
    for noun, (about, make) in sources.items():
        with st.container(gap="xxsmall"):
            is_asked = st.button(f"The current {noun}", icon=":material/add:", key=f"add_{noun}_{revision}")
            st.caption(plain(about))
        if is_asked:
            return make()
    if not (menu := ui.menu("One of my runs", "add", f"add_run_{revision}")):
        return None
    with menu:
        return _from_run()


def _value(field: link.Field) -> Any:
    return link.latest(field.key, field.default)


def _from_run() -> Step | None:
    runs = {run.id: run for run in store.newest_first() if not run.spec.new_site}
    if not runs:
        st.markdown(
            "You have no selection or comparison yet. Start one on the Run SDA page or the Compare page."
        )
        return None
    # Streamlit tells the options apart by their words, so each has its run's id.
    titles = {run.id: f"{describe(run)} · {run.id}" for run in runs.values()}
    run = runs[ui.choose("Run", titles)]
    steps = {step.question: step for step in new_steps.from_run(run.title, run.spec)}
    if not steps:
        st.markdown("This run leaves no site out and selects nothing, so it answers no question.")
        return None
    question = st.radio("What to ask", steps, format_func=plain)
    return steps[question] if st.button("Add this step", type="primary") else None
