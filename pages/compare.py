"""Set up a comparison of methods, or lay past runs side by side."""

from contextlib import suppress

import streamlit as st

from ..core.augment.recipe import Recipe
from ..core.errors import LabError
from ..core.experiments.methods import METHODS, PRESETS, method_of
from ..core.runs import launch, store
from ..core.runs.tables import MAX_SIDE_BY_SIDE, describe, table_of
from .parts import datasets, figures_table, link, navigation, recipes, run_settings, start_button
from .parts.hold_out import EACH, pick_hold_out
from .parts.text import plain


def _methods(text: str) -> list[str]:
    return [link.one_of(*METHODS)(name) for name in text.split(",") if name]


FIELDS = {
    "data": datasets.FIELD,
    "hold_out": link.Field("compare_hold_out", None),
    "methods": link.Field("methods", [*next(iter(PRESETS.values()))], _methods, ",".join),
    "recipe": recipes.FIELD,
    "runs": link.Field("side_by_side", [], lambda text: text.split(",")[:MAX_SIDE_BY_SIDE], ",".join),
    **run_settings.FIELDS,
}


def render() -> None:
    launch.ensure_worker()
    st.title("Does SDA beat the other methods?")
    st.markdown(
        "Each method gets the same pictures and the same choice of model, and is then tested on a site that "
        "it has never seen. Each rests on an assumption: see which holds for your pictures."
    )
    link.adopt("compare", FIELDS)
    opened = "Past runs side by side" if st.query_params.get("runs") else None
    new, past = st.tabs(
        ["A new comparison", "Past runs side by side"],
        default=st.session_state.setdefault("compare_tab", opened),
    )
    with past:
        _side_by_side()
    with new:
        _new_comparison()
    link.publish("compare", FIELDS)


def _new_comparison() -> None:
    controls, choice = st.columns([2, 5], gap="large")
    with controls:
        dataset = datasets.opened_or_stop(datasets.pick(), st.session_state["run_seed"])
        brought = st.session_state.get("hold_out")  # The Run SDA page may have set this.
        hold_out = pick_hold_out(dataset, [EACH], key="compare_hold_out", rather=brought)
        effort = run_settings.pick_effort()
    with choice:
        methods = _pick_methods()
        recipe = _pick_recipe() if any(METHODS[name].takes_users_recipe for name in methods) else None
    with st.expander(run_settings.TITLE):
        settings = run_settings.pick_all() | {"effort": effort, "recipe": recipe.text if recipe else None}
    with controls:
        if not methods:
            st.warning("Tick at least one method.")
        elif recipe and not recipe.steps:
            st.warning("Your recipe is empty. Build one or open one, or untick it.")
        else:
            left_out = None if hold_out == EACH else hold_out
            start_button.offer("Compare", dataset, hold_out=left_out, methods=methods, **settings)


def _pick_methods() -> list[str]:
    def adopt() -> None:
        st.session_state["methods"] = [name for name in METHODS if st.session_state[f"method_{name}"]]

    def adopt_preset() -> None:
        if title := st.session_state["methods_preset"]:
            st.session_state["methods"] = [*PRESETS[title]]

    chosen = st.session_state["methods"]
    st.session_state["methods_preset"] = next(
        (title for title in PRESETS if {*PRESETS[title]} == {*chosen}), None
    )
    st.pills("Choose a set, or tick your own below", PRESETS, key="methods_preset", on_change=adopt_preset)
    groups = list(dict.fromkeys(method.group for method in METHODS.values()))
    for tab, group in zip(st.tabs(groups), groups, strict=True):
        columns = tab.columns(2, gap="medium")
        for place, name in enumerate(name for name, method in METHODS.items() if method.group == group):
            st.session_state[f"method_{name}"] = name in chosen
            with columns[place % 2].container(gap=None):
                st.checkbox(plain(METHODS[name].title), key=f"method_{name}", on_change=adopt)
                st.caption(plain(METHODS[name].assumes))
    if chosen:
        st.markdown(f"**Chosen:** {plain('; '.join(METHODS[name].title for name in chosen))}.")
    return chosen


def _pick_recipe() -> Recipe:
    with st.container(border=True):
        recipe = st.session_state[recipes.FIELD.key]
        st.markdown(f"**Your recipe:** {plain(recipe.title)}")
        navigation.link_to("augmentations", "Build or change it")
        recipes.open_file()
    return recipe


def _side_by_side() -> None:
    linked = []
    for run_id in st.session_state["side_by_side"]:
        with suppress(LabError):
            linked.append(store.get(run_id))
    runs = {
        run.id: run
        for run in (*store.newest_first(), *linked)
        if run.status == "finished" and run.spec.methods
    }
    if gone := [one for one in st.session_state["side_by_side"] if one not in runs]:
        st.warning(
            plain(f"Left out, because deleted, unfinished or made on another computer: {', '.join(gone)}.")
        )
        st.session_state["side_by_side"] = [one for one in st.session_state["side_by_side"] if one in runs]
    if not runs:
        st.markdown("No run has trained a model yet. Start a comparison, and it will be listed here.")
        return
    titles = {
        one: f"{describe(run)} ({', '.join(method_of(name).title for name in run.spec.methods)}) {one[:4]}"
        for one, run in runs.items()
    }
    chosen = st.multiselect(
        "Runs",
        titles,
        format_func=titles.__getitem__,
        max_selections=MAX_SIDE_BY_SIDE,
        key="side_by_side",
        persist_state="session",
        placeholder="Choose two or more",
    )
    if chosen:
        table = table_of([runs[one] for one in chosen])
        figures_table.say(table.verdict)
        figures_table.draw(table, key="side_by_side_bars", across="Left-out site")
        figures_table.show(table, key="side_by_side_table", file_name="comparison", notes=table.notes)
