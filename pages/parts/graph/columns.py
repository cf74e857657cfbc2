"""Two columns that stack on a tablet. Streamlit's own columns stack only on a phone.

When they are stacked, a container with the key "first_when_stacked" moves to the top of its column.
When they are side by side, the wide column stays in view while the narrow one scrolls.
"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

_COLUMN = '.st-key-wide_first > * > [data-testid="stHorizontalBlock"] > [data-testid="stColumn"]'
_STYLE = f"""<style>
@media (max-width: 1000px) {{
  {_COLUMN} {{ min-width: 100%; }}
  div:has(> .st-key-first_when_stacked) {{ order: -1; }}
}}
@media (min-width: 1001px) {{
  {_COLUMN}:first-child {{ position: sticky; top: 4rem; align-self: flex-start; }}
}}
</style>"""


def wide_and_narrow(share: float) -> tuple[DeltaGenerator, DeltaGenerator]:
    st.html(_STYLE)
    wide, narrow = st.container(key="wide_first").columns([share, 1 - share], gap="medium")
    return wide, narrow
