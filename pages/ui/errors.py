"""What a page shows in place of a traceback."""

import streamlit as st

from ...core.errors import LabError
from .text import plain


def show(error: Exception) -> bool:
    if isinstance(error, LabError):
        st.error(plain(str(error)))
    else:
        st.error(
            "Something went wrong on this page. Your saved work is safe: reload to try again. "
            "The terminal that started SDA Lab has the details."
        )
    return True
