"""The row of controls that opens, saves, exports and shares the graph."""

import re
from collections.abc import Callable

import streamlit as st

from ....core import hosting
from ....core.causal import dagitty, files, pictures, store
from ....core.causal.graph import Graph
from ....core.causal.scm import Settings
from ....core.errors import LabError
from .. import ui
from ..component import component
from ..text import plain
from . import drawing as shared


def follow_link() -> Settings | None:
    """Open the graph that the address holds, if any, and give its settings. A bad link changes nothing."""
    if "graph" not in st.query_params:
        return None
    given = {name: value for name, value in st.query_params.items() if name in Settings.model_fields}
    try:
        settings = Settings.checked(**given)
        shared.current().open(files.from_link(st.query_params["graph"]))
    except LabError as error:
        st.error(plain(f"This link was not opened. {error}"), icon=":material/error:")
        st.query_params.clear()
        return None
    del st.query_params["graph"]  # Otherwise a reload would replace later edits with the link's graph.
    return settings


def examples(graph: Graph) -> None:
    presets = files.presets()
    shown = next((name for name, one in presets.items() if one.title == graph.title), None)
    key = f"example_{shown}"

    def open_example() -> None:
        # A browser that has not yet seen an edit sends the old example back, which must not reopen it.
        if (name := st.session_state[key]) not in (None, shown):
            shared.attempt(lambda: shared.current().open(presets[name]))

    ui.choose(
        "Example",
        {name: one.title for name, one in presets.items()},
        index=list(presets).index(shown) if shown else None,
        key=key,
        on_change=open_example,
        placeholder="Open an example…",
        label_visibility="collapsed",
        required=True,
        width=360,
    )


def _open(read: Callable[[], Graph]) -> None:
    def open_and_close_menu() -> None:
        shared.current().open(read())
        st.session_state["open_menu"] = False

    shared.attempt(open_and_close_menu)


def open_menu() -> None:
    def open_upload() -> None:
        if file := st.session_state[upload_key]:
            # A new key gives an empty uploader, so that the same file can be opened again.
            st.session_state["uploads"] = uploads + 1
            _open(lambda: files.read_graph(file.getvalue()))

    uploads = st.session_state.get("uploads", 0)
    upload_key = f"graph_file_{uploads}"
    if not (menu := ui.menu("Open", "folder_open", "open_menu")):
        return
    with menu:
        shared.show_problem()
        saved_tab, file_tab, text_tab = st.tabs(["Saved graphs", "From a file", "From text"])
        with saved_tab:
            _saved_graphs()
        file_tab.file_uploader(
            "SDA Lab’s JSON, DAGitty’s text or DOT", key=upload_key, on_change=open_upload, max_upload_size=2
        )
        with text_tab.form("paste", border=False):
            st.text_area(
                "DAGitty’s model code, DOT or JSON",
                key="pasted",
                placeholder="dag { a -> b -> c }",
                height=160,
                persist_state="session",
            )
            st.form_submit_button(
                "Open this text", on_click=_open, args=(lambda: files.read_graph(st.session_state["pasted"]),)
            )


def _saved_graphs() -> None:
    saved = store.saved()
    if not saved:
        st.caption("Nothing is saved yet. Use “Save” to keep the drawing under a name.")
        return
    name = st.selectbox("Saved graph", list(saved), key="saved_graph")
    if name in store.rescued():
        st.caption(
            f"Only the last {store.MAX_RESCUED} unsaved drawings are kept. To keep this one for good, open "
            "it and save it."
        )
    with st.container(horizontal=True):
        st.button("Open it", on_click=_open, args=(lambda: saved[name],), type="primary")
        # The keys name the graph, so that neither the consent nor a second click passes on to the next one.
        if st.checkbox("Allow deleting", key=f"allow_deleting_{name}"):
            st.button("Delete it", key=f"delete_graph_{name}", on_click=_delete, args=(name,))


def _delete(name: str) -> None:
    if st.session_state.get("saved_graph") == name:  # The user may have chosen another a moment ago.
        store.delete(name)
        st.toast(plain(f"Deleted “{name}”."), icon=":material/delete:")


def save_menu(graph: Graph, highlight: pictures.Highlight | None = None) -> None:
    def save() -> None:
        drawing, state = shared.current(), st.session_state
        drawing.save(state["save_name"], replace=state["save_overwrite"])
        state["save_menu"], state["just_saved"] = False, drawing.graph.title

    if name := st.session_state.pop("just_saved", None):
        st.toast(plain(f"Saved as “{name}”."), icon=":material/check:")
    if not (menu := ui.menu("Save", "save", "save_menu")):
        return
    with menu:
        shared.show_problem()
        with st.form("save", border=False):
            st.text_input("Name", graph.title, key="save_name", max_chars=200)
            st.checkbox("Replace another graph of this name", key="save_overwrite")
            st.form_submit_button(
                "Save on this server" if hosting.limits() else "Save on this computer",
                on_click=shared.attempt,
                args=(save,),
                type="primary",
            )
        st.caption("Or download it. JSON and DAGitty files can be opened here again.")
        _downloads(graph, highlight)


def _downloads(graph: Graph, highlight: pictures.Highlight | None) -> None:
    stem = re.sub(r"\W+", "-", graph.title).strip("-").lower()[:60] or "graph"
    svg = pictures.to_svg(graph, highlight)
    formats: tuple[tuple[str, str, str, Callable[[Graph], str]], ...] = (
        ("JSON", "json", "application/json", files.to_json),
        ("DAGitty", "dagitty.txt", "text/plain", dagitty.write),
        ("DOT", "dot", "text/vnd.graphviz", pictures.to_dot),
        ("SVG", "svg", "image/svg+xml", lambda _: svg),
    )
    row = st.container(horizontal=True)
    for label, ending, mime, write in formats:
        with ui.problems(st.caption):
            row.download_button(label, write(graph), f"{stem}.{ending}", mime, on_click="ignore")
    with row:
        component("png_button", parts=("svg",))(key="png", data={"svg": svg, "name": stem}, width="content")


def share_menu(graph: Graph, settings: Settings | None = None) -> None:
    if not (menu := ui.menu("Share", "link", "share_menu")):
        return
    with menu, ui.problems(st.info):
        query = {"graph": files.to_link(graph), **st.query_params.to_dict()}
        st.caption(
            f"The link holds the whole graph{' and these settings' if settings else ''}. "
            "It opens on any computer where SDA Lab runs at this address."
        )
        ui.link_to_copy(query | (settings.model_dump() if settings else {}))
