"""The paper's appendix, made visible. These two views do not depend on the drawn graph."""

from itertools import permutations

import numpy as np
import streamlit as st

from ...core import palette
from ...core.causal import appendix
from ...core.charts.base import blank
from ..parts import chart

PIXELS = 4
ORDERS = {" ".join(str(pixel + 1) for pixel in order): order for order in permutations(range(PIXELS))}


def equivariance(seed: int) -> None:
    st.markdown(
        "**When does augmenting equal intervening?** A picture of four pixels is the sum of what the site "
        "and the class add: $x = C h_d + D h_y + e$. We can shuffle its pixels, or change the site’s "
        "features (h_d) to match and make the picture again."
    )
    order = ORDERS[st.select_slider("New order of the pixels", list(ORDERS), list(ORDERS)[-1])]
    cases = (("The class brightens all pixels alike", True), ("The class draws a pattern", False))
    for column, (title, label_is_even) in zip(st.columns(2), cases, strict=True):
        routes = appendix.permutation_routes(order, label_is_even=label_is_even, seed=seed)
        figure = blank("Pixel", "Brightness").update_layout(xaxis_dtick=1, legend={"orientation": "v"})
        for name, values, colour in (
            ("Original", routes.original, palette.BASELINE),
            ("Make, then shuffle (augment)", routes.augmented, palette.SELECTED),
            ("Change h_d, then make (intervene)", routes.intervened, palette.DOMAIN),
        ):
            figure.add_bar(name=name, x0=1, y=values.tolist(), marker_color=colour, yhoverformat=".2f")
        with column:
            st.markdown(f"**{title}**")
            if routes.commutes:
                st.success("Equivariance holds: the routes agree.")
            else:
                st.warning(f"Equivariance fails: the routes differ by {routes.gap:.2f}.")
            chart.show(figure, key=f"routes_{label_is_even}", description=title, height=320)
    st.caption("A shuffle imitates an intervention on the site only if it leaves what the class adds alone.")


def invariance_bound() -> None:
    st.markdown(
        "**What does hiding the site cost?** Features that look the same at every site make a model predict "
        "each class equally often everywhere. If the true shares differ, it must be wrong somewhere."
    )
    left, right = st.columns(2)
    gap = left.slider("Gap between the sites’ class shares", 0, 100, 60, 2, "%d points") / 100
    domains = right.slider("Sites", 2, 6, 2)
    gaps = np.linspace(0, 1, 51).tolist()
    figure = blank("Gap between the highest and lowest share of one class", "Mean error over the sites")
    shaded = {"fill": "tozeroy", "fillcolor": palette.faded(palette.WARNING, 0.15)}
    for name, error, colour, more in (
        ("Lower bound", appendix.error_bound, palette.WARNING, shaded),
        ("Best that invariant features can do", appendix.least_error, palette.SELECTED, {}),
        ("A perfect model, without invariance", lambda _: 0.0, palette.BASELINE, {"line_dash": "dash"}),
    ):
        errors = [error(appendix.spread_shares(one, domains)) for one in gaps]
        figure.add_scatter(name=name, x=gaps, y=errors, mode="lines", line_color=colour, line_width=3, **more)
    figure.add_shape(type="line", x0=gap, x1=gap, y0=0, y1=1, yref="paper", line_dash="dot")
    figure.update_layout(xaxis_tickformat=".0%", yaxis_tickformat=".0%", legend={"traceorder": "normal"})

    shares = appendix.spread_shares(gap, domains)
    sentence = (
        f"With shares from {shares[0]:.0%} to {shares[-1]:.0%} in {domains} sites, the bound says that "
        f"invariant features are wrong at least {appendix.error_bound(shares):.1%} of the time. The best of "
        f"them are wrong {appendix.least_error(shares):.1%} of the time."
    )
    chart.show(figure, key="bound", description=sentence, height=340)
    st.container(key="finding").markdown(sentence)
    st.caption(
        "Both curves are exact. The bound uses the Jensen-Shannon distance, the square root of the "
        "divergence: only the root obeys the triangle inequality that the proof needs."
    )
