"""The slider for an augmentation's range."""

from typing import Any

import streamlit as st

from ...core.augment.catalogue import Strength


def range_slider(strength: Strength, **widget: Any) -> tuple[float, float]:
    low, high = st.slider(
        f"Range: {strength.meaning}",
        float(strength.limits[0]),
        float(strength.limits[1]),
        (float(strength.default[0]), float(strength.default[1])),
        float(strength.increment),
        format=f"%g{strength.unit.replace('%', '%%')}" if strength.unit else "percent",
        **widget,
    )
    return round(low, 6), round(high, 6)
