"""A scoreboard: its bars, accuracy against how well the site is hidden, and the pictures that changed."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from ...core import palette
from ...core.charts.base import blank, chart_text
from ...core.charts.ranking import Bar, ranking
from ...core.data.images import Dataset
from ...core.experiments.methods import method_of
from ...core.runs import scoreboard
from ...core.runs.scoreboard import Attempt
from ...core.words import counted
from . import chart, gallery
from .text import plain

SHOWN = 8
WHISKERS = "A whisker is what luck can do: if it reaches the dotted line, the gap may be luck."


def bars(board: Sequence[Attempt], dataset: Dataset, site: str) -> None:
    drawn = [
        Bar(
            f"{place}. {chart_text(one.title)}",
            one.title,
            one.accuracy,
            one.luck,
            method_of(one.method).colour,
        )
        for place, one in enumerate(board, 1)
    ]
    title = f"Balanced accuracy at {dataset.domain_title(site)}"
    guessing = 1 / len({*dataset.test_images(site).labels})
    figure = ranking(chart_text(title), drawn, guessing).update_layout(meta={"spread": WHISKERS})
    if board[0].scored:
        figure.add_vline(board[0].accuracy, line_dash="dot", line_width=2, opacity=1)
    chart.show(figure, key="scoreboard", description=title, height=130 + 38 * len(board))
    st.caption(f"{WHISKERS} {scoreboard.WARNING}")


def details(board: Sequence[Attempt], dataset: Dataset) -> None:
    base, others = board[0].scored, {one.title: one for one in board[1:] if one.scored}
    if not (base and others):
        return
    left, right = st.columns(2, gap="large")
    with left:
        chart.show(_against(board), key="site_against_accuracy", description="Hiding the site, and accuracy")
        st.caption(
            "The paper’s rule picks what lies furthest left. Top left, hiding the site helped, and bottom "
            "left, it destroyed the class too. With one site to train on, the left-out one is told from it."
        )
    with right:
        chosen = others[st.selectbox("Look closer at", others, len(others) - 1)]
        assert chosen.scored
        st.markdown(plain(chosen.sentence))
        rows = []
        for title, pair in (
            ("Wrong, now right", (base, chosen.scored)),
            ("Right, now wrong", (chosen.scored, base)),
        ):
            places, labels = scoreboard.turned_right(*pair)
            some = slice(None, None, max(len(places) // SHOWN, 1))
            tiles = [
                gallery.Tile(dataset.test.store[place], dataset.class_names[label])
                for place, label in zip(places[some][:SHOWN], labels[some], strict=False)
            ]
            rows.append(gallery.Row(title, tiles, counted(len(places), "picture")))
        gallery.show(rows, key="turned", columns=SHOWN // 2)


def _against(board: Sequence[Attempt]) -> go.Figure:
    figure, guessing = blank("How often the site can still be told", "Accuracy at the left-out site"), 0.0
    for number, one in enumerate(board, 1):
        if one.scored and one.site_told:
            told, guessing = one.site_told
            figure.add_scatter(
                x=[told],
                y=[one.accuracy],
                error_y={"array": [one.luck], "thickness": 1, "width": 0, "color": palette.BASELINE},
                text=[number],
                hovertext=f"{chart_text(one.title)}: site {told:.0%}, accuracy {one.accuracy:.0%}",
                hoverinfo="text",
                mode="markers+text",
                marker={"size": 24, "color": method_of(one.method).colour},
                textfont_color="#111",
                showlegend=False,
            )
    figure.add_vline(guessing, line_dash="dash", opacity=1, annotation_text="guessing")
    return figure.update_xaxes(tickformat=".0%", range=[guessing - 0.08, 1.04]).update_yaxes(tickformat=".0%")
