"""The simulator's views of the drawn graph: each a picture, a sentence and a download."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from ...core.causal import findings, invariance, samples
from ...core.causal.features import what_to_add
from ...core.causal.graph import Graph
from ...core.causal.scm import Settings
from ...core.causal.simulation import Simulation
from ..parts import chart, link, navigation, ui
from ..parts.graph import charts
from ..parts.text import plain

EXACT = link.switch(
    "show_exact",
    "Show the exact answer",
    True,
    st.toggle,
    help="What endless data would give with the same matrices, computed from the covariances.",
)

_simulate = lru_cache(maxsize=2)(Simulation)


@lru_cache(maxsize=4)
def _invariant_choices(graph: Graph, settings: Settings) -> dict[str, invariance.Chosen]:
    return invariance.choose(_simulate(graph, settings))


def _can_be_shown(graph: Graph, settings: Settings, *, needs_augmentation: bool = False) -> bool:
    """If the graph lacks something, this says what to add."""
    steps = what_to_add(graph)
    if not steps and needs_augmentation and not _simulate(graph, settings).chosen:
        steps = ["Draw an arrow from the site to a feature, or mark a feature as augmented."]
    if not steps:
        return True
    listed = "\n".join(f"- {plain(step)}" for step in steps)
    st.info(
        f"To see this, change the graph:\n\n{listed}\n\n“The data” works with any graph.",
        icon=":material/edit:",
    )
    return False


def _say(sentence: str) -> None:
    st.container(key="finding").markdown(plain(sentence))


def _show(
    settings: Settings, figure: Any, sentence: str, caption: str, *, key: str, height: int = 420
) -> None:
    _say(sentence)
    chart.show(figure, key=key, description=sentence, height=height)
    st.caption(f"{caption} {charts.spread(settings)}")


def _download(label: str, file_name: str, table: Callable[[], pd.DataFrame]) -> None:
    def content() -> bytes:
        # The byte order mark makes Excel read the file as UTF-8.
        return table().to_csv(index=False).encode("utf-8-sig")

    ui.download(label, content, file_name, mime="text/csv")


def _footer(file_name: str, rows: list[dict[str, Any]]) -> None:
    with ui.row():
        _download("Curves as CSV", file_name, lambda: pd.DataFrame(rows, dtype=object))
        EXACT.show()


class _Figure5(NamedTuple):
    sentence: str
    figure: dict[str, Any]
    other_cures: list[str]
    rows: list[dict[str, Any]]


@lru_cache(maxsize=256)
def _figure_5(graph: Graph, settings: Settings, exact: bool) -> _Figure5:
    """Many are kept, because a class drags the same slider over the same few hundred values."""
    simulation = _simulate(graph, settings)
    # The invariant methods augment nothing, so one choice serves every range.
    chosen = _invariant_choices(graph, settings.but(augmentation_range=Settings().augmentation_range))
    scores = simulation.baselines() | {name: one.score for name, one in chosen.items()}
    return _Figure5(
        findings.about_grid(simulation),
        charts.figure_5(simulation, chosen, exact=exact),
        [*invariance.sentences(chosen)] or [invariance.obstacle(simulation)],
        [{"model": "augmented", **row} for row in simulation.grid_rows()]
        + [{"model": name, **score.row()} for name, score in scores.items()],
    )


def figure_5(graph: Graph, settings: Settings) -> None:
    if not _can_be_shown(graph, settings):
        return
    sentence, figure, other_cures, rows = _figure_5(graph, settings, st.session_state[EXACT.key])
    caption = (
        "Lower is better. A dimension is damaged when it is augmented by mistake. The paper calls training "
        "with no augmentation ERM."
    )
    _show(settings, figure, sentence, caption, key="figure_5", height=480)
    with st.expander("Other cures, which need no augmentation", key="invariant"):
        st.markdown("\n".join(f"- {plain(one)}" for one in other_cures))
    _footer("curves.csv", rows)
    navigation.link_to("paper", "The paper’s published Figure 5", table="figure-5")


def strength(graph: Graph, settings: Settings) -> None:
    if not _can_be_shown(graph, settings, needs_augmentation=True):
        return
    simulation = _simulate(graph, settings)
    figure = charts.by_strength(simulation, exact=st.session_state[EXACT.key])
    caption = "Training error is measured on the training rows without their noise."
    _show(settings, figure, findings.about_strength(simulation), caption, key="strength")
    rows = [{"augmentation_range": one, **score.row()} for one, score in simulation.by_strength.items()]
    _footer("strength.csv", rows)


def reliance(graph: Graph, settings: Settings) -> None:
    if not _can_be_shown(graph, settings, needs_augmentation=True):
        return
    simulation = _simulate(graph, settings)
    caption = "A feature’s pull is how much it makes the prediction vary at the new site."
    _show(settings, charts.reliance(simulation), findings.about_reliance(simulation), caption, key="reliance")


def data(graph: Graph, settings: Settings) -> None:
    names = samples.variables(graph)
    if len(names) < 2:
        st.info("Draw at least two nodes on the causal graph page to see their data.", icon=":material/edit:")
        return
    pictures = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = samples.telling_pair(graph)
        across = st.selectbox("Across", names, names.index(usual[0]))
        up = st.selectbox("Up", names, names.index(usual[1]))
        drawn = samples.Samples(graph, settings, across)
        if settings.samples <= drawn.most_rows:
            _download("Samples as CSV", "samples.csv", drawn.table)
        else:
            st.caption(f"To download the samples, lower the sample size to {drawn.most_rows:,}.")
    clouds = drawn.clouds(up)
    with pictures:
        for index, (column, cloud) in enumerate(zip(st.columns(3), clouds, strict=True)):
            with column:
                st.markdown(f"**{plain(cloud.title)}**")
                figure, about = charts.scatter(cloud, across, up), f"{cloud.title}: {up} against {across}"
                chart.show(figure, key=f"cloud_{index}", description=about, height=320)
        _say(samples.about_clouds(clouds))
        st.caption(
            "One draw of the matrices. Each node is shown along the direction in which the two are most tied "
            "in observed data, in units of its spread there. "
            f"Where the graph marks no intervention or augmentation, {plain(across)} gets one."
        )
